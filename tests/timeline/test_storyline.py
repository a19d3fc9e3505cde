import pytest

LEAD = "He was [jailed] on {Monday|2024-02-05}.\n\n"


def story(doc):
    return " ".join(event.text for event in doc.timeline)


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("He [stole] in {2015|2015}. He [hid].\n\nThe judge [spoke].", "stole hid jailed spoke"),
        ("He [stole] in {2015|2015}.\n\nIn that raid he [fell].", "stole fell jailed"),
        ("Police [said] he [stole] in {2015|2015}.", "stole jailed said"),
        ("He [said] so in {2015|2015}, and [told] her.", "said told jailed"),
        ("He [wed] in {1990|1990}.\n\nHe [moved].\n\nHe [stole] in {2015|2015}.", "wed moved stole jailed"),
        ("She has [run|ongoing] it since {1998|1998}. She [wept].", "run jailed wept"),
        ("He [knew] in {2015|2015} that it was [sinking|ongoing].", "knew sinking jailed"),
        ("It [leaked] in {2015|2015}.\n\nHe [spoke] of the [leak].", "leaked leak jailed spoke"),
        ("It [leaked] in {2015|2015}.\n\nHe [spoke] of a [leak].", "leaked jailed spoke leak"),
    ],
)
def test_an_undated_event_is_on_the_main_line_or_in_its_flashback(arranged, rest, expected):
    assert story(arranged(LEAD + rest, date="2024-02-12")) == expected


def test_a_life_told_forwards_stays_in_order(arranged):
    doc = arranged(
        "She [came] in {1920|1920}.\n\nShe [studied].\n\nShe [wed] in {1950|1950}. She [said] little.\n\n"
        "She [wrote].\n\nShe [died] in {1990|1990}."
    )
    assert story(doc) == "came studied wed said wrote died"


def test_a_headline_word_sits_with_its_mention_in_the_text(arranged):
    doc = arranged("Wall [repairs]\n\nIt [fell] in {2015|2015}. It was [repaired] in {2019|2019}.")
    assert story(doc) == "fell repairs repaired"
