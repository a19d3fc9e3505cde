import json
import math
import random
from dataclasses import replace
from itertools import combinations

import pytest

from whenabouts import Chronology
from whenabouts.corpora.corrected import as_labels
from whenabouts.timeline.collection import merging
from whenabouts.timeline.collection.bags import Bags, cosines
from whenabouts.timeline.collection.clustering import cluster
from whenabouts.timeline.collection.lexicon import term
from whenabouts.timeline.collection.merging import merge
from whenabouts.timeline.corrections import correct
from whenabouts.timex.prefixes import extent

LETTER = (
    "The roof of the Kestrel warehouse [collapsed] on {4 May 2021|2021-05-04}. "
    "Dana Whitlock [sued] the builder on {1 July|2021-07-01}."
)
REPORT = (
    "The Kestrel warehouse roof [collapsed] in a storm. Engineers [propped] the walls {two days later|P2D}."
)
REPLY = "Dana Whitlock [sued] the builder of the Kestrel warehouse on {3 July|2021-07-03}."


@pytest.fixture
def merged(told):
    return lambda **texts: merge((name, told(text)) for name, text in texts.items())


def summary(chronology):
    return [
        (
            chronology.words(row.mentions[0]),
            row.date,
            sorted(chronology.source(m.source).name for m in row.mentions),
        )
        for row in chronology
    ]


def test_one_sources_date_dates_anothers_mention_and_what_counts_from_it(merged):
    assert summary(merged(letter=LETTER, report=REPORT)) == [
        ("collapsed", "2021-05-04", ["letter", "report"]),
        ("propped", "2021-05-06", ["report"]),
        ("sued", "2021-07-01", ["letter"]),
    ]


def test_sources_that_disagree_give_a_conflict_with_its_words(merged):
    chronology = merged(letter=LETTER, reply=REPLY)
    [conflict] = (row := chronology.rows[-1]).conflicts
    dated = {each.date: chronology.words(each.evidence[0]) for each in (row, conflict)}
    assert dated == {"2021-07-01": "1 July", "2021-07-03": "3 July"}
    assert Chronology.from_dict(json.loads(json.dumps(chronology.to_dict()))) == chronology


@pytest.mark.parametrize(("confidence", "conflicts"), [(0.7, []), (0.85, ["2021-07-03"])])
def test_only_a_sure_guess_contradicts_a_stated_date(told, confidence, conflicts):
    reply = told(REPLY)
    guess = replace(reply.chronology[0], basis="context", confidence=confidence)
    row = merge([("letter", told(LETTER)), ("reply", replace(reply, chronology=(guess,)))]).rows[-1]
    assert (row.date, [each.date for each in row.conflicts]) == ("2021-07-01", conflicts)


def test_a_plan_comes_after_what_happened_before_it_was_made(told):
    mail = "Raj [called] on {15 May|2021-05-15}. We will [quote|planned] in {May|2021-05}."
    diary = "The cheese [spoiled] on {16 May|2021-05-16}. A buyer [left] on {20 May|2021-05-20}."
    rows = summary(merge([("mail", told(mail, date="2021-05-17")), ("diary", told(diary))]))
    assert [words for words, *_ in rows] == ["called", "spoiled", "quote", "left"]


def test_a_finer_date_is_no_conflict(merged):
    row = merged(letter=LETTER, reply=REPLY.replace("3 July|2021-07-03", "July|2021-07")).rows[-1]
    assert (row.date, row.conflicts, len(row.mentions)) == ("2021-07-01", (), 2)


def test_a_duplicate_does_not_outvote_the_others(merged):
    other = "Whitlock [sued] the Kestrel builder on {1 July|2021-07-01}."
    row = merged(letter=LETTER, other=other, a=REPLY, b=REPLY, c=REPLY).rows[-1]
    assert row.date == "2021-07-01" and sum(each.is_copy for each in row.mentions) == 2
    assert [len(each.mentions) for each in row.conflicts] == [1]


def test_a_quoted_message_keeps_the_date_of_its_original(told):
    first = told("The server [crashed] {yesterday|2024-03-04}.", date="2024-03-05")
    reply = told("Thanks.\n\n> The server [crashed] {yesterday|2024-03-07}.", date="2024-03-08")
    [row] = merge([("reply", reply), ("first", first)])
    assert (row.date, row.conflicts, [each.is_copy for each in row.mentions]) == (
        "2024-03-04",
        (),
        [False, True],
    )


def test_one_sources_two_occurrences_stay_two(merged):
    visits = "Roe [visited] the mill on {3 April|2021-04-03}. He [visited] the mill on {9 June|2021-06-09}."
    dates = [row.date for row in merged(a=visits, b="Inspector Roe [visited] the mill.") if row.date]
    assert dates == ["2021-04-03", "2021-06-09"]


def test_unrelated_documents_share_no_row(merged):
    other = "The orchestra [performed] in Lisbon on {2 June|2021-06-02}. Its cellist [retired]."
    assert all(len(row.mentions) == 1 for row in merged(letter=LETTER, other=other))


def test_a_phrase_is_known_by_its_meaning(merged):
    first, second = (
        "Edna Moss [passed] away at Bayview.",
        "Edna Moss [died] on {4 May|2021-05-04} at Bayview.",
    )
    assert summary(merged(a=first, b=second))[0][1:] == ("2021-05-04", ["a", "b"])


def test_of_two_files_with_one_text_the_shorter_name_is_the_original(told):
    chronology = merge([("a (copy).txt", told(REPLY)), ("a.txt", told(REPLY))])
    cited = [(chronology.source(each.source).name, each.is_copy) for each in chronology.rows[0].mentions]
    assert cited == [("a.txt", False), ("a (copy).txt", True)]


@pytest.mark.parametrize("seed", range(5))
def test_cosines_agree_with_their_definition(seed):
    chance = random.Random(seed)

    def bag():
        keys = [term("a"), term("b"), 1, 2, -1, -2]  # Groups of synonyms have small numbers.
        return {key: chance.uniform(0.1, 1) for key in chance.sample(keys, chance.randint(0, 3))}

    def cosine(a, b):
        product = sum(a[key] * b[key] for key in a.keys() & b.keys())
        return product and product / math.hypot(*a.values()) / math.hypot(*b.values())

    left, right = ([[bag() for _ in range(3)] for _ in range(rows)] for rows in (2, 4))
    expected = [cosine(a[kind], b[kind]) for kind in range(3) for a in left for b in right]
    assert cosines(Bags.of(left), Bags.of(right)).ravel().tolist() == pytest.approx(expected, abs=1e-5)


def test_one_document_keeps_its_rows(told):
    doc = told("Bo [woke]. " + LETTER + " He [left] {a week later|P7D}.")
    assert merge([("a", doc)]) == Chronology.of(doc, "a")
    assert merge([]) == Chronology() and not merge([("a", told("")), ("b", told("Hello."))]).rows


def random_texts(chance, count):
    things = [f"{who} [{did}] the {what}" for who in ("Ana", "Boris", "Chen") for did, what in _ACTS]
    days = {thing: chance.randint(1, 28) for thing in things}
    for _ in range(count):
        told = sorted(chance.sample(things, chance.randint(1, 4)), key=days.get)
        yield " ".join(
            thing + chance.choice(["", f" on {{{days[thing]} May|2021-05-{days[thing]:02}}}"]) + "."
            for thing in told
        )


_ACTS = [("sold", "barge"), ("painted", "chapel"), ("audited", "ledger"), ("repaired", "turbine")]


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_the_inputs_changes_no_row(told, seed):
    chance = random.Random(seed)
    docs = [(f"{at}.txt", told(text)) for at, text in enumerate(random_texts(chance, 4 + 4 * seed))]
    chronology, shuffled = merge(docs), chance.sample(docs, len(docs))
    again = merge(shuffled)
    assert again.rows == chronology.rows
    assert [source.name for source in again.sources] == [name for name, _ in shuffled]
    mentions = [each for row in chronology for each in row.mentions]
    assert len(set(mentions)) == len(mentions) == sum(len(doc.events) for _, doc in docs)
    extents = [extent(row.date) for row in chronology if row.date]
    assert not any(later.end <= earlier.start for earlier, later in combinations(extents, 2))


def test_a_large_collection_compares_each_document_with_a_few_and_finds_its_match(told, monkeypatch):
    compared, compare = [], merging.compare
    monkeypatch.setattr(merging, "compare", lambda a, b: compared.append(a is not b) or compare(a, b))
    filler = [told(f"Clerk {at} [filed] parcel {at * 7} at depot {at % 9}.") for at in range(40)]
    chronology = merge([*(("filler", doc) for doc in filler), ("a", told(LETTER)), ("b", told(REPORT))])
    assert sum(compared) <= 12 * 42 and ("collapsed", "2021-05-04", ["a", "b"]) in summary(chronology)


def test_average_linkage_does_not_chain():
    links = [(0, 1, 0.9), (1, 2, 0.6)]
    arguments = ([[0], [1], [2]], links, {0: 0, 1: 1, 2: 2})
    every = {(0, 1), (0, 2), (1, 2)}
    assert cluster(*arguments, every, 0.4, lambda *_: True) == [[0, 1], [2]]
    assert cluster(*arguments, every - {(0, 2)}, 0.4, lambda *_: True) == [[0, 1, 2]]


def test_corrections_survive_a_new_document(merged):
    quote = {"source": "reply", "exact": "sued", "prefix": "Whitlock "}
    fixes = {"format": 1, "corrections": [{"action": "set", "at": quote, "date": "2021-06-30"}]}
    for chronology in (merged(reply=REPLY), merged(letter=LETTER, reply=REPLY)):
        fixed = correct(chronology, fixes)
        assert (fixed.rows[-1].date, fixed.warnings) == ("2021-06-30", ())


def test_two_corrections_whose_rows_became_one_are_reported(merged):
    def fixed(*sources):
        at = ({"source": name, "exact": "sued"} for name in sources)
        fixes = [{"action": "set", "at": own, "date": f"2021-07-0{day}"} for day, own in enumerate(at, 1)]
        return correct(merged(letter=LETTER, reply=REPLY), {"format": 1, "corrections": fixes})

    [warning] = fixed("letter", "reply").warnings
    assert warning.kind == "correction_unapplied" and "1 (set) no longer gives its date" in warning.message
    assert not fixed("letter", "letter").warnings


def test_labels_hold_what_each_source_tells(merged):
    chronology = merged(letter=LETTER, report=REPORT)
    rows = (*chronology.rows[:2], replace(chronology.rows[2], key=False))
    letter, report = as_labels(replace(chronology, rows=rows))
    assert [(row.date, row.basis) for row in letter.rows] == [("2021-05-04", "stated")]
    assert letter.text[slice(*letter.rows[0].title[0])].endswith("collapsed on 4 May 2021")
    assert [(row.date, row.date_known) for row in report.rows] == [(None, False), (None, False)]
    assert report.rows[1].offset.origin == 0
