"""Questions about the chronology of many documents."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from whenabouts.encoder.heads import rounded
from whenabouts.questions.answering import checked_questions
from whenabouts.questions.chronicle import Chronicle, Entry, Mention, mentions_of, title_mention
from whenabouts.questions.matcher import Matcher
from whenabouts.questions.replies import Reply, listed, on, quoted
from whenabouts.questions.respondent import Respondent
from whenabouts.results.chronology import Chronology, CitedRow, Passage
from whenabouts.results.doc import Answer, Doc, Match


def answer_all(
    chronology: Chronology,
    questions: Sequence[str],
    matcher: Matcher,
    *,
    docs: Sequence[Doc] = (),
    day_first: bool | None = None,
) -> tuple[Answer, ...]:
    """`docs` are the sources' results, in their order. They add the lengths and ages that sentences state."""
    asked = checked_questions(questions)
    known = {
        f"{source.id}:{name}": mention
        for source, doc in zip(chronology.sources, docs, strict=False)
        for name, mention in mentions_of(doc).items()
    }
    texts = {source.id: source.text for source in chronology.sources}
    entries = [Entry(row, _mentions(row, known, texts)) for row in chronology.rows]
    latest = max((source.date for source in chronology.sources if source.date), default=None)
    respondent = Respondent(Chronicle(entries, latest), matcher, day_first=day_first)
    return tuple(_answer(chronology, question, respondent.reply(question)) for question in asked)


def _mentions(row: CitedRow, known: Mapping[str, Mention], texts: Mapping[str, str]) -> tuple[Mention, ...]:
    def bare(each: Passage) -> Mention:
        return Mention(source=texts[each.source], start=each.start, end=each.end, sentence=each.sentence)

    mentions = tuple(known.get(each.id or "") or bare(each) for each in row.mentions)
    return mentions or (title_mention(row),)


def _answer(chronology: Chronology, question: str, reply: Reply) -> Answer:
    about = tuple(name for at in reply.about for name in chronology.rows[at].events[:1])
    answer = Answer(question=question, kind=reply.kind, text=reply.text, about=about)
    if reply.refused:
        return replace(answer, warning=reply.text)
    rows = [chronology.rows[at] for at in sorted(set(reply.rows))]
    chance = rounded(min(reply.chance, 1))
    matches = tuple(
        Match(
            event=m.id,
            start=m.start,
            end=m.end,
            text=chronology.words(m),
            probability=chance,
            source="timeline",
        )
        for row in rows
        for m in row.mentions
        if m.id
    )
    return replace(
        answer,
        value=reply.value,
        text=reply.text + (_dissent(chronology, rows) if reply.kind in ("yesno", "length") else ""),
        rows=tuple(row.id for row in rows),
        events=tuple(match.event for match in matches),
        matches=matches,
    )


def _dissent(chronology: Chronology, rows: Sequence[CitedRow]) -> str:
    """An answer that is worked out from a disputed date says so, as one that gives a date does already."""
    others = [
        f"{chronology.source(conflict.mentions[0].source).name} has {quoted(row.title)} {on(conflict.date)}"
        for row in rows
        for conflict in row.conflicts
        if conflict.mentions
    ]
    return f" The sources disagree: {listed(others)}." if others else ""
