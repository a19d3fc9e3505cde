"""Everyday phrasing. The reference date is Tuesday 2021-10-12."""

import pytest

from whenabouts.timex import find_times


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("We leave a fortnight on Thursday.", ["2021-10-28"]),
        ("It is due Friday week.", ["2021-10-22"]),
        ("It starts a week tomorrow at 9am.", ["2021-10-20T09:00"]),
        ("It is due a month today.", ["2021-11-12"]),
        ("It happened a week last Friday.", ["2021-10-01"]),
        ("It happened two weeks ago yesterday.", ["2021-09-27"]),
        ("It happened a year ago today.", ["2020-10-12"]),
        ("It shut for a week on Friday.", ["P1W", "2021-10-08"]),
        ("They were given two weeks on Friday.", ["P2W", "2021-10-08"]),
        ("It was two Fridays ago.", ["2021-10-01"]),
        ("It was two weekends ago.", ["2021-W39-WE"]),
        ("It broke the night before last.", ["2021-10-10TNI"]),
        ("Ring me Monday next.", ["2021-10-18"]),
        ("It broke on Monday last week.", ["2021-10-04"]),
        ("It sank on 4 May 2021. He had left the Friday before.", ["2021-05-04", "2021-04-30"]),
        ("It sank on 4 May 2021. On the morrow we dived.", ["2021-05-04", "2021-05-05"]),
        ("He left the Friday before Christmas 2019.", ["2019-12-20"]),
        ("He left the Monday after 3 June 2021 at 9am.", ["2021-06-07T09:00"]),
        ("We pay next month on the 3rd.", ["2021-11-03"]),
        ("It came around 6 yesterday evening.", ["2021-10-11T18:00"]),
        ("We sold about six this morning.", ["2021-10-12TMO"]),
        ("It came at 10 30 pm.", ["2021-10-12T22:30"]),
        ("It came at half after 6 a.m.", ["2021-10-12T06:30"]),
        ("It came on June 19. 2020 and we left.", ["2020-06-19"]),
        ("It came on June 19, 2019. 2020 was worse.", ["2019-06-19", "2020"]),
        ("It is due end Oct.", ["2021-10"]),
        ("It is due nxt mth.", ["2021-11"]),
        ("It broke ages ago.", ["PAST_REF"]),
        ("It took a good hour.", ["PT1H"]),
        ("It began at 15:30 local time (1430 UTC) on 7 October.", ["2021-10-07T15:30"]),
        ("It began at 8:30 p.m. (9:30 p.m. ET) yesterday.", ["2021-10-11T20:30"]),
        ("He was a son of William Scott (died 1775), a shipwright.", ["1775"]),
        ("There died 1500 soldiers.", []),
    ],
)
def test_idiom(text, values):
    assert [time.value for time in find_times(text, "2021-10-12")[0]] == values


def test_ago_is_an_offset_only_where_no_year_is_known():
    (time,), _ = find_times("She sighed. He had left 20 years ago.")
    assert (time.value, time.offset.value, time.offset.origin) == ("XXXX", "-P20Y", "previous")
    assert find_times("He left 20 years ago.", "2021-10-12")[0][0].offset is None
    assert find_times("It opened in 1950. It shut 20 years ago.")[0][1].offset is None
