"""The shorthand of case notes, logs, tickets and chats, and numbers that have no unit."""

import datetime

import pytest

from whenabouts.documents.blocks import date_blocks
from whenabouts.pipeline import _block_dates
from whenabouts.text.parsed import Text
from whenabouts.timex import find, parse_reference, resolve


def times(original, date="2021-10-12"):
    text = Text(original)
    blocks, _ = date_blocks(text, (), date and datetime.date.fromisoformat(date), None)
    return resolve(text, find(text), parse_reference(date), block_dates=_block_dates(blocks, date))[0]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Admitted 7/2. Started chemo 8/3.", ["2021-07-02", "2021-08-03"]),
        ("Hospitalized 6/2-6/8 with a fever.", ["2021-06-02", "2021-06-08"]),
        ("Cardiology review 09/21.", ["2021-09-21"]),
        ("Swab taken 14.9.21: clear.", ["2021-09-14"]),
        ("Reported pain 7/10. Given 1/2. Passed 8/9. Completed 2/3 of it.", []),
        ("The pump failed on 12 June 19.", ["2019-06-12"]),
        ("From 1742 onwards it grew.", ["1742"]),
        ("It was roofed in 1958 per the deeds.", ["1958"]),
        ("We painted it between the 4th and the 8th.", ["2021-10-04", "2021-10-08"]),
        ("It grew between the 4th and the 8th floors.", []),
        (
            "2 Jun 1990\n0615 Cast off.\n1245 Anchored.",
            ["1990-06-02T06:15", "1990-06-02T12:45"],
        ),
        (
            "2 Jun 1990\n\n0615 Fuel was bought on 30 May.\n0700 Cast off.",
            ["1990-06-02", "1990-06-02T06:15", "1990-05-30", "1990-06-02T07:00"],
        ),
        ("Tyre changed 03 JUN 2012 1415 - no delay.", ["2012-06-03T14:15"]),
        ("He arrived at 6.", ["2021-10-12TXX:XX"]),
        ("She woke at about six.", ["2021-10-12T06:00"]),
        ("The shares closed at 6. The toll was put at nine. He looked at two.", []),
    ],
)
def test_shorthand(text, values):
    assert [time.value for time in times(text)] == values


@pytest.mark.parametrize(
    ("sent", "said", "value"),
    [
        ("09:40", "The van left at 8.", "2020-03-27T08:00"),
        ("17:05", "The van left at about 3", "2020-03-27T15:00"),
        ("22:00", "The van left at 8.", "2020-03-27TXX:XX"),
    ],
)
def test_a_past_hour_is_before_its_message(sent, said, value):
    chat = f"27/03/2020, {sent} - Ines: {said}\n27/03/2020, 23:00 - Bo: ok"
    assert [time.value for time in times(chat, None)] == [value]


def test_a_chat_takes_its_year_and_its_order_from_the_reference():
    chat = "[27/03 08:12] Ines: I fell yesterday\n[27/03 08:14] Bo: are you ok"
    assert [time.value for time in times(chat, "2020-04-01")] == ["2020-03-26"]
    chat = "[03/06/2020, 08:12] Ines: I fell yesterday\n[05/06/2020, 08:14] Bo: are you ok"
    assert [time.value for time in times(chat, "2020-06-05")] == ["2020-06-02"]


@pytest.mark.parametrize(
    "byline",
    [
        "Opened by Ines Roca on 16 March 2020",
        "iroca commented on Mar 16, 2020",
        "Ines Roca added a comment - 16/Mar/20 4:10 PM",
        "Created: 16/Mar/20 9:03 AM   Priority: High",
        "Visit 2 - 16 Mar 2020 - Tech: Ines",
        "16-Mar-2020 16:00 - I. Roca",
        "Gesendet: 16.03.2020 11:48",
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_byline_dates_its_note(byline, gap):
    text = (
        f"Boiler fault\n\n{byline}{gap}It leaked yesterday.\n\nBo commented on 2 May 2020\nI fixed it today."
    )
    found = {time.text: time.value for time in times(text, None)}
    assert (found["yesterday"], found["today"]) == ("2020-03-15", "2020-05-02")


def test_a_sentence_is_no_byline():
    text = "The mayor replied on 16 March 2020 that it was safe.\n\nIt fell yesterday."
    assert times(text)[-1].value == "2021-10-11"


@pytest.mark.parametrize(
    ("text", "offsets"),
    [
        (
            "Born in Leeds, she joined a circus at fifteen and retired at 40.",
            [("P15Y", "birth"), ("P40Y", "birth")],
        ),
        ("At twenty he sailed east.", [("P20Y", "birth")]),
        ("He learnt chess and won a cup aged eight.", [("P8Y", "birth")]),
        ("She was 91 when she died.", [("P91Y", "birth")]),
        ("He quit on his 60th birthday.", [("P60Y", "birth")]),
        ("The driver, aged 40, fled. It was 30 when we left.", []),
        ("The patient had a two-week history of cough.", [("-P2W", "admission")]),
        ("Fell four days PTA.", [("-P4D", "admission")]),
        ("The club has a 90-year history of losing.", []),
        ("It took two to three days.", []),
        ("HD 3: drain out.", [("P2D", "admission")]),
        ("Walked day 2 post-op.", [("P2D", "surgery")]),
        ("One day following the jab, it swelled.", [("P1D", "event")]),
    ],
)
def test_offsets(text, offsets):
    assert [(time.offset.value, time.offset.origin) for time in times(text) if time.offset] == offsets
