import pytest

from whenabouts.timex import find_times


def offsets(text):
    found = (time.offset for time in find_times(text, "2021-10-12")[0] if time.offset)
    return [(one.value, one.origin, one.end and text[one.start : one.end]) for one in found]


@pytest.mark.parametrize(
    ("text", "value", "origin", "name"),
    [
        ("Two days before the fire he left.", "-P2D", "event", "the fire"),
        ("Two days before\r\n  the  fire, he left.", "-P2D", "event", "the  fire"),
        ("It shut 12 days after it opened.", "P12D", "event", "it opened"),
        ("He quit the day after the vote.", "P1D", "event", "the vote"),
        ("She fled the night before the wedding.", "-P1D", "event", "the wedding"),
        ("On the 8th day after the bite, it swelled.", "P8D", "event", "the bite"),
        ("Ten minutes into the flight it shook.", "PT10M", "event", "the flight"),
        ("On hospital day 4 she woke.", "P3D", "admission", None),
        ("On day 20 of admission she woke.", "P19D", "admission", "admission"),
        ("On the day of admission she woke.", "P0D", "admission", "admission"),
        ("It began 2 weeks prior to presentation.", "-P2W", "admission", "presentation"),
        ("She left on postoperative day 5.", "P5D", "surgery", None),
        ("She left on POD#2.", "P2D", "surgery", None),
        ("She left on the third postoperative day.", "P3D", "surgery", None),
        ("The surgery went well. At 6-month follow-up she ran.", "P6M", "surgery", None),
        ("At 6-month follow-up she ran.", "P6M", "start", None),
        ("At the age of 12 she left.", "P12Y", "birth", None),
        ("It began when he was six months old.", "P6M", "birth", None),
        ("On day 8 it settled.", "P7D", "start", None),
        ("At T+15 min it failed.", "PT15M", "start", None),
        ("At T-10 seconds it held.", "-PT10S", "start", None),
        ("Three days later she died.", "P3D", "previous", None),
        ("She came on 3 May 2020. The next morning she left.", "P1D", "previous", None),
        ("A few days earlier he had left.", "-PXD", "previous", None),
        ("He left the same day.", "P0D", "previous", None),
        ("After three days, she left.", "P3D", "previous", None),
    ],
)
def test_an_offset(text, value, origin, name):
    assert offsets(text) == [(value, origin, name)]


@pytest.mark.parametrize(
    "text",
    [
        "It smoked for two days after the fire.",
        "She is three weeks pregnant.",
        "The T-34 tanks left two days ago.",
        "The 45-year-old man left after a two-day trial.",
        "Rent is due on the first day of each month.",
    ],
)
def test_what_is_no_offset(text):
    assert offsets(text) == []
