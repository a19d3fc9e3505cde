import pytest

from whenabouts.timeline import arrange


@pytest.mark.parametrize(
    "text",
    [
        "He [retired] in {2020|2020} before he [joined] in {1988|1988}.",
        "He [joined] in {1988|1988}, after he had [retired] in {2020|2020}.",
        "After he [retired] in {2020|2020}, he [joined] in {1988|1988}.",
        "He [retired] in {2020|2020} and then [joined] in {1988|1988}.",
        "He [retired] in {2020|2020}. Then he [joined] in {1988|1988}.",
    ],
)
def test_dates_against_a_connective_are_reported(arranged, text):
    doc = arranged(text)
    assert [event.text for event in doc.timeline] == ["joined", "retired"]
    (notice,) = doc.warnings
    assert (notice.kind, set(notice.about)) == ("contradiction", {"e1", "e2", "t1", "t2"})
    assert '"joined" after "retired"' in notice.message
    assert arrange(doc).warnings == doc.warnings


@pytest.mark.parametrize(
    "text",
    [
        "He [retired] in {2020|2020} after he [joined] in {1988|1988}.",
        "He [spoke] in {2020|2020} before a court that [opened] in {1900|1900}.",
        "He [met] in {2020|2020} the then president, [elected] in {1988|1988}.",
        "He [left] in {1988|1988}, and after he [retired] in {2020|2020} came back.",
        "In {2015|2015} came an attack, and a bill was [proposed] in {2016|2016}.",
        "He was [found] on {Monday|2024-02-05}, according to police on {Tuesday|2024-02-06}.",
        "It [began] at {19:00|2019-04-15T19:00}, {17:00 UTC|2019-04-15T17:00Z}.",
        "He [announced] his {2020|2020} candidacy in {2013|2013}.",
        "It [ran] from {22:00|2024-02-12T22:00} to {02:00|2024-02-12T02:00}.",
        "He [joined] in {1988|1988} and [retired] in {2020|2020|e1 e2}.",
    ],
)
def test_sound_text_and_model_errors_are_not_reported(arranged, text):
    assert arranged(text).warnings == ()


@pytest.mark.parametrize(("probability", "count"), [(0.995, 1), (0.9, 0)])
def test_only_a_certain_relation_counts_as_wording(arranged, probability, count):
    doc = arranged(
        "The [fire] of {2020|2020} brought the [ban] of {1988|1988}.", f"e1 before e2 {probability}"
    )
    assert len(doc.warnings) == count


@pytest.mark.parametrize(
    "text",
    ["In {1990|1990} he was [born] in {1995|1995}.", "It [ran] from {1995|1995} to {1990|1990}."],
)
def test_two_dates_for_one_event_are_reported_and_the_nearer_kept(arranged, text):
    doc = arranged(text)
    assert len(doc.warnings) == 1
    assert doc.events[0].when.earliest == "1995-01-01"
