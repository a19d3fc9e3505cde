import pytest

from whenabouts.timex.values import HOUR, midnight
from whenabouts.view.axis import Axis
from whenabouts.view.sections import lay_out
from whenabouts.view.wording import rows


def _sections(doc):
    return lay_out(doc, rows(doc))


def test_decades_and_minutes_get_an_axis_each(build):
    early, day = _sections(
        build(
            "[It *opened*] in 1988. [It *grew*] in 2001. On 5 March 2024 at 14:00 [it *failed*]. "
            "At 14:30 [it *ran*] for 30 minutes. At 15:00 [it *stopped*]."
        )
    )
    assert (early.title, day.title) == ("1988–2001", "5 Mar 2024")
    failed, ran, stopped = day.marks
    assert ran.at == pytest.approx((failed.at + stopped.at) / 2)
    assert ran.until == pytest.approx(stopped.at)
    assert {name: at for at, name in day.ticks}["14:30"] == pytest.approx(ran.window[0])


def test_without_dates_the_axis_counts_steps(build):
    (section,) = _sections(build("[She *blinked*||second]. [She *slept*||hour]. [She *woke*]."))
    blinked, slept, woke = section.marks
    assert (section.kind, [name for _, name in section.ticks]) == ("order", ["1", "2", "3"])
    assert 0 < blinked.until - blinked.at < slept.until - slept.at
    assert woke.until is None


def test_clock_times_on_an_unknown_day_get_a_clock(build):
    (section,) = _sections(build("At 23:30 [it *failed*]. At 00:20 [it *restarted*]."))
    assert section.kind == "clock"
    assert "00:00" in [name for _, name in section.ticks]


def test_the_date_of_writing_parts_past_from_future(build):
    (section,) = _sections(build("[It *shut*] on Friday. [It *opens*|future] on Friday.", date="2024-02-12"))
    assert section.marks[0].at < section.now < section.marks[1].at


@pytest.mark.parametrize(
    ("start", "end", "names"),
    [
        (midnight(2024, 3, 5) + 21 * HOUR, midnight(2024, 3, 6) + 5 * HOUR, "22:00|6 Mar|02:00|04:00"),
        (midnight(2023, 11), midnight(2024, 3), "Nov|Dec|2024|Feb"),
        (midnight(1987), midnight(2011), "1990|1995|2000|2005|2010"),
        (0, 3, "1 Jan|00:00:01|00:00:02"),
    ],
)
def test_ticks_are_round(start, end, names):
    assert "|".join(name for _, name in Axis(start, end).ticks()) == names


@pytest.mark.parametrize("seed", range(60))
def test_every_event_is_drawn_once_in_order_and_within_its_window(random_doc, seed):
    doc = random_doc(seed, 1 + seed)
    sections = _sections(doc)
    assert tuple(mark.row.event for section in sections for mark in section.marks) == doc.timeline
    for section in sections:
        places = [mark.at for mark in section.marks]
        assert places == sorted(places)
        assert places[0] > 0
        assert places[-1] < 1
        assert 1 <= len(section.ticks) <= 7
        for mark in section.marks:
            assert not mark.window or mark.window[0] - 1e-9 <= mark.at <= mark.window[1] + 1e-9


def test_an_undated_plan_does_not_stretch_an_old_days_axis(build):
    marked = "On 5 March 2020 at 14:00 [it *failed*]. At 15:00 [it *ran*]. [We will *mend* it|future]."
    assert [section.kind for section in _sections(build(marked, date="2024-02-12"))] == ["calendar", "order"]


def test_a_day_is_not_drawn_on_an_axis_of_decades(build):
    marked = "[It *opened*] in 1988. [It *grew*] in 2009." + " [It *shook*] on 10 April 2024." * 3
    assert [section.title for section in _sections(build(marked))] == ["1988–2009", "10 Apr 2024"]


def test_an_undated_event_told_far_from_a_date_stays_off_its_calendar(build):
    sections = _sections(build("[It *opened*] in 2019. [It *grew*]. It is big. [It *shut*]."))
    assert [(section.title, len(section.marks)) for section in sections] == [("2019", 2), ("Order only", 1)]


def test_a_lone_clock_time_is_shown_within_its_hour(build):
    (section,) = _sections(build("[It *failed*] on 5 March 2024 at 14:00."))
    assert [name for _, name in section.ticks] == ["13:30", "13:45", "14:00", "14:15", "14:30"]
