import random

import pytest

from whenabouts.results.rows import RowOffset

FERRY = [
    ("[Ines Varga was *born*] on 2 May 1980.", "1980-05-02"),
    ("[{Varga} *bought* the ferry] in 2015.", "2015"),
    ("[The engine *failed*] on 3 June 2019 at 09:15.", "2019-06-03T09:15"),
    ("[{The coastguard} *towed* the ferry] at 11:45.", "2019-06-03T11:45"),
    ("[{A mechanic} *repaired* the engine] on 13 June 2019.", "2019-06-13"),
    ("[{The crew} went on *strike*] from 1 to 22 July 2019.", "2019-07-01", {"end": "2019-07-22"}),
    ("[{The mayor} *visited* the harbour] on 9 July 2019.", "2019-07-09"),
    ("[{The insurer} never *paid* the claim].", None, {"factuality": "negated", "key": False}),
    ("[{Varga} *sold* the ferry] on 1 March 2021.", "2021-03-01"),
    ("[{The buyer} will *scrap* the hull] in May 2023.", "2023-05", {"factuality": "planned"}),
]
CLINIC = [
    ("[A 40-year-old man was *admitted*].", None),
    ("[He underwent *surgery*] two days later.", None, {"offset": RowOffset("r1", "P2D")}),
    ("[He *took* antibiotics] for three weeks.", None),
    ("[He was *discharged*] a week after that.", None, {"offset": RowOffset("r2", "P1W")}),
]


@pytest.fixture(scope="module")
def ask(asker):
    return asker(FERRY, "2023-03-01")


@pytest.mark.parametrize(
    ("question", "kind", "value"),
    [
        ("When did the engine break down?", "date", "2019-06-03T09:15"),
        ("when was the engine fixed", "date", "2019-06-13"),
        ("WHAT YEAR DID VARGA PURCHASE THE FERRY?", "date", "2015"),
        ("When did the strike end?", "date", "2019-07-22"),
        ("Did the mayor visit the harbour?", "yesno", True),
        ("Did the insurer pay?", "yesno", False),
        ("Was the engine repaired before the strike?", "yesno", True),
        ("Did the mayor visit after the sale?", "yesno", False),
        ("Was the ferry sold in 2020?", "yesno", False),
        ("Did the engine fail before 2020?", "yesno", True),
        ("Did the mayor visit during the strike?", "yesno", True),
        ("Did the sale happen during the strike?", "yesno", False),
        ("Was the strike still going on when the mayor visited?", "yesno", True),
        ("Did the engine fail before noon?", "yesno", True),
        ("Was the engine already repaired when the mayor visited?", "yesno", True),
        ("Did the strike last more than two weeks?", "yesno", True),
        ("Did the strike last less than a week?", "yesno", False),
        ("Was the engine repaired within a week of the failure?", "yesno", False),
        ("Was the engine repaired within 10 days of the failure?", "yesno", True),
        ("Was the ferry sold more than a year after the strike?", "yesno", True),
        ("Was the ferry sold more than a year before the strike?", "yesno", False),
        ("How old was Varga in 2000?", "length", "P20Y"),
        ("How long did the strike last?", "length", "P21D"),
        ("How many weeks did the strike last?", "length", "P3W"),
        ("How long after the engine failed was the ferry towed?", "length", "PT2H30M"),
        ("How many days passed between the failure and the repair?", "length", "P10D"),
        ("How old was Varga when she sold the ferry?", "length", "P40Y"),
        ("How long ago was the ferry sold?", "length", "P2Y"),
        ("How long does an engine repair usually take?", "length", "PT1H"),
    ],
)
def test_a_value_is_computed_and_has_its_evidence(ask, question, kind, value):
    answer = ask(question)
    assert (answer.kind, answer.value, answer.warning) == (kind, value, None)
    assert answer.text.endswith(".") and answer.rows and answer.events


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("What happened in June 2019?", [3, 4, 5]),
        ("What happened on 3 June?", [3, 4]),
        ("What happened between 10 June and 5 July 2019?", [5, 6]),
        ("What happened before 2019?", [1, 2]),
        ("What is planned for 2023?", [10]),
        ("What happened in 2017?", []),
        ("What did Varga do?", [2, 9]),
        ("What did Varga do in 2021?", [9]),
        ("What happened before the engine failed?", [1, 2]),
        ("What happened right after the engine failed?", [4]),
        ("What happened during the strike?", [7]),
        ("What happened between the towing and the strike?", [5]),
        ("Which came first, the strike or the repair?", [5]),
        ("Which was later, the strike or the repair?", [6]),
        ("Which came first, the sale, the strike or the repair?", [5]),
        ("Which came last, the strike, the sale or the repair?", [9]),
        ("What else happened in the year of the strike?", [3, 4, 5, 7]),
        ("What happened first?", [1]),
        ("What happened last?", [9]),
    ],
)
def test_rows_are_listed_in_time_order(ask, question, rows):
    answer = ask(question)
    assert (answer.kind, answer.rows, answer.warning) == ("events", tuple(f"r{row}" for row in rows), None)


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("When did the lighthouse collapse?", "does not seem to mention"),
        ("When did the mayor resign?", "does not s"),
        ("When did the insurer pay?", "did not happen"),
        ("On what day did Varga buy the ferry?", "no more exactly than 2015"),
        ("Did the buyer scrap the hull?", "only planned"),
        ("Did Varga buy the ferry in March 2015?", "dated only 2015"),
        ("How long did the mayor's visit last?", "does not say how long"),
        ("What happened in March 2015?", "leaves it open for “Varga bought the ferry”"),
        ("Who repaired the engine?", "does not ask about time"),
        ("How much did the ferry cost?", "does not ask about time"),
        ("What came next?", "does not name the event"),
        ("What did the harbourmaster do?", "“the harbourmaster”"),
    ],
)
def test_a_refusal_says_why_and_holds_nothing(ask, question, reason):
    answer = ask(question)
    assert reason in answer.warning
    assert (answer.value, answer.events, answer.rows) == (None, (), ())


def test_lengths_come_from_offsets_and_statements_where_there_are_no_dates(asker):
    ask = asker(CLINIC)
    assert ask("How many days after the admission was he discharged?").value == "P9D"
    assert ask("How long did he take antibiotics?").value == "P3W"
    assert ask("How old was he when he was admitted?").value == "P40Y"
    assert ask("How old was the man?").value == "P40Y"
    assert ask("What treatments were given after he was admitted?").rows == ("r2", "r3")
    assert "no full date" in ask("When was he discharged?").warning


def test_times_without_a_year_still_give_a_gap_and_a_day(asker):
    ask = asker([("[The roof *leaked*] on 3 May.", None), ("[The tenant *complained*] on 9 May.", None)])
    assert ask("How many days passed between the leak and the complaint?").value == "P6D"
    assert ask("What happened on 9 May?").rows == ("r2",)


def test_a_name_that_fits_two_events_gives_both(asker):
    ask = asker([(f"[The pump *failed*] on 4 May {year}.", f"{year}-05-04") for year in (2018, 2020)])
    warning = ask("When did the pump fail?").warning
    assert "two events" in warning and "2018" in warning and "2020" in warning
    assert [ask(f"When did the pump {which} fail?").value for which in ("first", "last")] == [
        "2018-05-04",
        "2020-05-04",
    ]


def test_a_verb_that_two_names_share_picks_their_rows(asker):
    told = [("Ann", "married", 1990), ("Bob", "died", 2001), ("Ann", "died", 2005)]
    ask = asker([(f"[{{{who}}} *{verb}*] in {year}.", str(year)) for who, verb, year in told])
    assert ask("Who died first, Ann or Bob?").rows == ("r2",)


def test_a_date_beside_a_mention_refines_its_row_but_not_a_correction(asker):
    lines = [
        ("[The pump *failed*] on 4 May 2020.", "2020"),
        ("[The town *flooded*] on 6 May 2020.", "2020-05"),
    ]
    assert asker(lines)("How many days after the pump failed did the town flood?").value == "P2D"
    assert asker([(*lines[0], {"corrected": ("date",)})])("When did the pump fail?").value == "2020"


def test_nothing_is_not_said_of_a_day_that_the_text_puts_beside_an_event(asker):
    ask = asker([("[The pump *failed*] on 4 May 2020.", "2020-05-03")])
    assert "The pump failed" in ask("What happened on 4 May 2020?").warning


def test_a_pronoun_stands_for_the_last_person_and_initials_for_a_name(asker):
    told = ["{Okoye} *arrived*", "{The boiler} *burst*", "{She} *called* for help", "{BTP} *closed* the line"]
    ask = asker([(f"[{words}] on {day} May 2020.", f"2020-05-0{day}") for day, words in enumerate(told, 1)])
    assert ask("What did Okoye do?").rows == ("r1", "r3")
    assert ask("What did British Transport Police do?").rows == ("r4",)


def test_a_long_text_s_other_rows_do_not_cast_doubt_on_a_short_list(asker):
    lines = [(f"[The crew *inspected* the pump] in {year}.", str(year)) for year in range(1700, 2000)]
    ask = asker([*lines, ("[Ann *resigned*] in 2001.", "2001"), ("[Bob *sold* the mill] in 2005.", "2005")])
    assert ask("What happened after Ann quit?").rows == ("r302",)


def test_two_events_of_one_year_are_not_put_in_order(asker):
    ask = asker([("[Ann *married*] in 2019.", "2019"), ("[Bob *retired*] in 2019.", "2019")])
    assert "does not settle" in ask("Did Ann marry before Bob retired?").warning


@pytest.mark.parametrize("lines", [FERRY, CLINIC, []])
def test_any_wording_gets_an_answer_or_a_refusal(asker, lines):
    ask, chance = asker(lines), random.Random(1)
    openings = ["When did", "How long", "How old was", "What happened", "Did", "Which came first,"]
    openings += ["What did", "What tests", ""]
    words = (  # noqa: SIM905
        "the engine ferry he strike surgery before after between and or in on do 2019 June 31 Tuesday 09:15 "
        "yesterday last first during not 's … ( ? , é 0000 9999 within more than a week still when year"
    ).split()
    for _ in range(200):
        answer = ask(" ".join([chance.choice(openings), *chance.choices(words, k=chance.randint(1, 7))]))
        assert answer.text
        assert not answer.warning or (answer.value, answer.events) == (None, ())
