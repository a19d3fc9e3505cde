import pytest

from whenabouts.results.doc import When

TODAY = "2024-02-12"


@pytest.mark.parametrize(
    ("text", "earliest", "latest"),
    [
        ("It [closed] {last Friday|2024-02-09}.", "2024-02-09", "2024-02-09"),
        ("It [closed] on {Friday night|2024-02-09TNI}.", "2024-02-09", "2024-02-09"),
        ("It [closed] {this year|2024}.", "2024-01-01", TODAY),
        ("It will [close|future] {this year|2024}.", TODAY, "2024-12-31"),
        ("It [closed] in {2030|2030}.", "2030-01-01", "2030-12-31"),
        ("It will [close|future] in {1990|1990}.", "1990-01-01", "1990-12-31"),
        ("It [closed] in {late 2020|2020||END}.", "2020-07-01", "2020-12-31"),
        ("He [died] in {44 BC|BC0044}.", "-0043-01-01", "-0043-12-31"),
        ("It [closed] in {May|XXXX-05}.", None, TODAY),
        ("It may [close|other].", None, None),
        ("It did not [close|other] {recently|PAST_REF}.", None, TODAY),
        ("It may [close|other] {soon|FUTURE_REF}.", TODAY, None),
        ("It [closed] {soon|FUTURE_REF}.", None, TODAY),
        ("It is [running|ongoing] {today|2024-02-12}.", None, TODAY),
        ("It has [run|ongoing] since {2019|2019}.", "2019-01-01", "2019-12-31"),
        ("It has [run|ongoing] since {this month|2024-02}.", "2024-02-01", TODAY),
        ("It has [won] twice since {2019|2019}.", "2019-01-01", TODAY),
        ("It [ran] from {1990|1990} to {1995|1995}.", "1990-01-01", "1990-12-31"),
        ("It [ran] {1990|1990|e9}–{1995|1995}.", "1990-01-01", "1990-12-31"),
        ("It [ran] between {1990|1990} and {1995|1995|e9}.", "1990-01-01", "1995-12-31"),
        ("It [ran] until {1995|1995}.", None, "1995-12-31"),
        ("It didn’t [open] until {1995|1995}.", "1995-01-01", "1995-12-31"),
        ("Not until {1995|1995} did it [open].", "1995-01-01", "1995-12-31"),
        ("It will [end|future] by the end of {May|2024-05}.", TODAY, "2024-05-31"),
        ("It [ran] before {1995|1995}.", None, "1994-12-31"),
        ("It [ran] before the end of {1995|1995}.", None, "1995-12-31"),
        ("It [ran] before {the end of 1995|1995||END}.", None, "1995-12-31"),
        ("It [ran] after {1995|1995}.", "1996-01-01", TODAY),
        ("It [ran] after the start of {1995|1995}.", "1995-01-01", TODAY),
        ("After {Friday|2024-02-09}’s huge [fire].", "2024-02-09", "2024-02-09"),
        ("He [quit] after {Friday|2024-02-09}'s fire.", "2024-02-09", TODAY),
        ("Before the {2020|2020} [election].", "2020-01-01", "2020-12-31"),
        ("Before the {2020|2020} election he [quit].", None, "2020-12-31"),
        ("It [ran] no later than {1995|1995}.", None, "1995-12-31"),
        ("It [ran] {more than two years ago|2022||MORE_THAN}.", None, "2022-12-31"),
        ("It [ran] {less than two years ago|2022||LESS_THAN}.", "2022-01-01", TODAY),
        ("It [ran] on {Monday|2024-02-05} and {Tuesday|2024-02-06}.", "2024-02-05", "2024-02-05"),
        ("It [ran] in {1990|1990} or {1991|1991}.", "1990-01-01", "1991-12-31"),
        ("A [vote|future] is set for {Friday|2024-02-16}.", "2024-02-16", "2024-02-16"),
        ("A vote was [set] for {Friday|2024-02-16}.", None, TODAY),
        ("It [published] results for {2022|2022}.", None, TODAY),
        ("Sales [rose] 5% from {2022|2022}.", None, TODAY),
        ("It [sold] more than in {2022|2022}.", None, TODAY),
        ("It was [postponed] from {Monday|2024-02-19} to {Friday|2024-02-23}.", None, TODAY),
        ("It [failed] at {9:30|2024-02-09T09:30}.", "2024-02-09T09:30", "2024-02-09T09:30"),
        ("It [failed] at {x|2024-02-09T09:30:59.5+05:30}.", *["2024-02-09T09:30:59+05:30"] * 2),
        ("It [failed] after {9:30|2024-02-12T09:30}.", "2024-02-12T09:30", "2024-02-12T23:59"),
        ("On {Friday|2024-02-09} it [failed] at {9:30|XXXX-XX-XXT09:30}.", *["2024-02-09T09:30"] * 2),
    ],
)
def test_wording_and_status_bound_the_start(arranged, text, earliest, latest):
    doc = arranged(text, date=TODAY)
    assert (doc.events[0].when.earliest, doc.events[0].when.latest) == (earliest, latest)
    assert doc.warnings == ()


def test_only_confident_relations_carry_a_bound(arranged):
    doc = arranged(
        "[a] [b] in {2020|2020} [c] [d].",
        "e1 before e2 .95",
        "e2 before e3 .95",
        "e2 before e4 .6",
        date=TODAY,
    )
    assert [event.when for event in doc.events] == [
        When(None, "2020-12-31", ("t1", "e2")),
        When("2020-01-01", "2020-12-31", ("t1",)),
        When("2020-01-01", TODAY, ("t1", "e2", "date")),
        When(None, TODAY, ("date",)),
    ]


def test_two_zones_are_written_in_one(arranged):
    doc = arranged("It [failed] after {x|2024-02-12T23:00+09:00}.", date="2024-02-12T10:00:00-05:00")
    assert doc.events[0].when == When("2024-02-12T23:00+09:00", "2024-02-13T00:00+09:00", ("t1", "date"))
