from dataclasses import replace

from whenabouts import Answer, Match
from whenabouts.view.answers import quote_answers


def _ask(doc, *places, question="When?", source="text"):
    events = [doc.events[at] for at in places]
    matches = tuple(
        Match(event=e.id, start=e.start, end=e.end, text=e.text, probability=0.874, source=source)
        for e in events
    )
    answer = Answer(question=question, events=tuple(e.id for e in events), matches=matches)
    return replace(doc, answers=(*doc.answers, answer))


def _quoted(doc):
    ((_, quotes),) = quote_answers(doc)
    return ["".join(f"*{words}*" if match else words for words, match in quote) for quote in quotes]


def test_each_sentence_is_quoted_once(plant):
    assert _quoted(_ask(plant, 0, 1, 4)) == [
        "The plant *closed* on 9 February for three days, well after a pipe *burst*.",
        "It will *reopen* in March.",
    ]


def test_a_very_long_sentence_is_shortened_visibly(build):
    filler = "and so on " * 200
    (quote,) = _quoted(_ask(build(f"{filler}[she *left*] {filler}[he *came*] {filler}end."), 0, 1))
    assert quote.count("…") == 3 and len(quote) < 700
    assert set(quote.split()) == {"…", "and", "so", "on", "she", "*left*", "he", "*came*"}
