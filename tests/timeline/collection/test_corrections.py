import json
import random
from itertools import combinations

import pytest

from whenabouts import Chronology, Doc
from whenabouts.errors import InputError
from whenabouts.timeline.corrections import correct, correct_doc, read_corrections
from whenabouts.timex.prefixes import extent

STORY = (
    "A pipe [burst] on {3 June|2019-06-03}. Ann [complained] {two days later|P2D}. "
    "The landlord’s agent [replied] {a week after that|P7D}. Bo [paid] the rent. "
    "A plumber [came] on {1 July|2019-07-01}. Ann left the flat. His [visit] was on {2 July|2019-07-02}."
)


def file(*corrections):
    return {"format": 1, "corrections": list(corrections)}


def at(words, **more):
    return {"exact": words, **more}


@pytest.fixture
def fix(told):
    return lambda *each, story=STORY: correct(Chronology.of(told(story), "a.txt"), file(*each))


def dates(chronology):
    return [
        (chronology.words(row.mentions[0]) if row.mentions else row.title, row.date) for row in chronology
    ]


def test_a_corrected_date_moves_what_was_computed_from_it(fix):
    fixed = fix({"action": "set", "at": at("burst"), "date": "2019-08-01"})
    assert dates(fixed)[-3:] == [
        ("burst", "2019-08-01"),
        ("complained", "2019-08-03"),
        ("replied", "2019-08-10"),
    ]
    assert [(row.basis, row.corrected) for row in fixed.rows[-3:-1]] == [
        ("corrected", ("date",)),
        ("computed", ()),
    ]
    assert fixed.rows[-1].offset.origin == fixed.rows[-2].id == "r5"


def test_a_date_reaches_rows_that_had_only_an_offset_and_clearing_it_takes_theirs(fix):
    story = "She was [admitted]. She [left] {three days later|P3D}."
    dating = {"action": "set", "at": at("admitted"), "date": "2020-02-27"}
    assert dates(fix(dating, story=story))[1] == ("left", "2020-03-01")
    assert dates(fix(dating, dating | {"date": None}, story=story)) == [("admitted", None), ("left", None)]


def test_a_corrected_date_is_not_moved_by_its_origins(fix):
    fixed = fix(
        {"action": "set", "at": at("complained"), "date": "2019-06-20"},
        {"action": "set", "at": at("burst"), "date": "2019-06-01"},
    )
    assert dates(fixed)[1:3] == [("complained", "2019-06-20"), ("replied", "2019-06-27")]


def test_merging_shows_the_disagreement_and_splitting_undoes_it(fix):
    merge = {"action": "merge", "at": at("visit"), "into": at("came")}
    row = fix(merge).rows[-1]
    assert (row.title, row.date, len(row.mentions)) == ("A plumber came on 1 July", "2019-07-01", 2)
    assert [(each.date, each.events) for each in row.conflicts] == [("2019-07-02", ("s1:e6",))]
    for words in ("visit", "came"):
        again = fix(merge, {"action": "split", "at": at(words)})
        assert dates(again) == dates(fix()) and not any(row.conflicts for row in again)


def test_choosing_between_conflicting_dates_keeps_the_other_in_view(fix):
    merge = {"action": "merge", "at": at("visit"), "into": at("came")}
    row = fix(merge, {"action": "set", "at": at("came"), "date": "2019-07-02"}).rows[-1]
    assert (row.date, [each.date for each in row.conflicts]) == ("2019-07-02", ["2019-07-01"])


def test_rows_are_added_moved_and_annotated(fix):
    fixed = fix(
        {"action": "add", "title": "The lease ended", "date": "2019-06-30"},
        {"action": "add", "title": "Ann left", "at": at("left")},
        {"action": "move", "at": at("paid"), "after": {"added": "The lease ended"}},
        {"action": "set", "at": at("paid"), "note": "See the bank statement.", "key": False},
    )
    assert [words for words, _ in dates(fixed)][3:] == ["The lease ended", "paid", "came", "left", "visit"]
    assert (fixed.rows[4].note, fixed.rows[4].key) == ("See the bank statement.", False)
    assert fixed.quotation(fixed.rows[6].mentions[0]) == "Ann left the flat." and not fixed.warnings


@pytest.mark.parametrize(
    ("correction", "cause"),
    [
        ({"action": "set", "at": at("flooded"), "key": False}, "was not found"),
        ({"action": "set", "at": at("paid", prefix="Cy "), "key": False}, "was not found"),
        ({"action": "set", "at": at("left"), "key": False}, "is no event"),
        ({"action": "set", "at": at("burst on 3 June. Ann complained"), "key": False}, "holds 2 events"),
        ({"action": "set", "at": at("came"), "end": "2018"}, "lies before"),
        ({"action": "set", "at": {"added": "Lunch"}, "key": False}, "no earlier correction"),
        ({"action": "add", "at": at("Ann"), "title": "Ann"}, "occurs 2 times"),
        ({"action": "move", "at": at("came"), "before": at("burst")}, "the dates do not let"),
    ],
)
def test_a_correction_that_does_not_apply_is_reported_and_changes_nothing(fix, correction, cause):
    fixed = fix(correction)
    assert fixed.rows == fix().rows
    assert [each.kind for each in fixed.warnings] == ["correction_unapplied"]
    assert cause in fixed.warnings[0].message


def test_a_quotation_survives_new_text_another_name_and_retyping(fix):
    quote = at("REPLIED", prefix="the landlord's\nagent ", suffix=" a week", source="old/name.txt", start=3)
    fixed = fix({"action": "set", "at": quote, "title": "Reply"}, story="Cy [replied]. " + STORY)
    assert [row.id for row in fixed if row.title == "Reply"] == ["r4"] and not fixed.warnings


def test_a_quotation_whose_surroundings_changed_applies_with_a_warning(fix):
    quote = at("replied", prefix="The landlord's agent ", suffix=" rudely", source="a.txt")
    fixed = fix({"action": "set", "at": quote, "title": "Reply"})
    assert fixed.rows[2].title == "Reply" and [each.kind for each in fixed.warnings] == ["correction_loose"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "is not a corrections file"),
        ("[]", "must be a JSON object"),
        ('{"format": 2}', "Upgrade"),
        (file({"action": "set", "at": at("x"), "date": "3 May"}), "correction 1, date: '3 May' is not YYYY"),
        (file({"action": "set", "at": at("x"), "date": "2021-02-30"}), "correction 1, date"),
        (file({"action": "set", "at": at("x"), "titel": "y"}), "titel: unknown key"),
        (file({"action": "move", "at": at("x")}), "before"),
    ],
)
def test_a_malformed_file_is_refused(tmp_path, content, message):
    (path := tmp_path / "c.json").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(InputError, match=message):
        read_corrections(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_opens_as_editors_save_it(tmp_path, encoding):
    content = file({"action": "add", "title": "Zoë left", "date": 2019})
    (path := tmp_path / "c.json").write_text(json.dumps(content, ensure_ascii=False), encoding=encoding)
    assert read_corrections(path).corrections[0].given == {"title": "Zoë left", "date": "2019"}


@pytest.mark.parametrize("seed", range(30))
def test_any_corrections_leave_a_valid_result_in_time_order(told, seed):
    doc, chance = told(STORY), random.Random(seed)

    def one():
        a, b = (at(words) for words in chance.sample([*(each.text for each in doc.events), "left"], 2))
        date = chance.choice([None, "2019", "2019-06", "2019-06-04", "2019-07-01T10:00", "2020-01-01"])
        return chance.choice(
            [
                {"action": "set", "at": a, "date": date},
                {"action": "merge", "at": a, "into": b},
                {"action": "split", "at": a},
                {"action": "move", "at": a, "before": b},
                {"action": "add", "title": "New", "date": date, **chance.choice([{}, {"at": a}])},
            ]
        )

    fixed = correct_doc(doc, file(*(one() for _ in range(12))))
    assert Doc.from_dict(json.loads(json.dumps(fixed.to_dict()))) == fixed
    extents = [extent(row.date) for row in fixed.chronology if row.date]
    assert not any(later.end <= earlier.start for earlier, later in combinations(extents, 2))
    ranks = {event.id: event.rank for event in fixed.events}
    listed = [ranks[name] for row in fixed.chronology for name in row.events]
    assert listed == sorted(listed) and len(listed) == len(fixed.events)
