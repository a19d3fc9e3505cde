import pytest

from whenabouts.mining import mine_sentences
from whenabouts.mining.labels import length_in_seconds


def facts(sentence):
    return [(t.sentence[slice(*t.event)], t.dimension, t.value) for t in mine_sentences([sentence])]


@pytest.mark.parametrize(
    ("sentence", "event", "dimension", "value"),
    [
        ("He takes a break for 15 minutes.", "takes", "duration", "minute"),
        ("He held it for 50 seconds.", "held", "duration", "minute"),
        ("It took me an hour to get up from bed.", "get", "duration", "hour"),
        ("She spent two years writing it.", "writing", "duration", "year"),
        ("The meeting lasted three hours.", "meeting", "duration", "hour"),
        ("They went on a two-week trip.", "trip", "duration", "week"),
        ("He served as mayor from 1990 to 2005.", "served", "duration", "decade"),
        ("The wall stood for hundreds of years.", "stood", "duration", "century"),
        ("He paused for a second.", "paused", "duration", "second"),
        ("She studied all night.", "studied", "duration", "hour"),
        ("Cook the onions until soft, 5 to 7 minutes.", "Cook", "duration", "minute"),
        ("Amy makes breakfast everyday.", "makes", "frequency", "day"),
        ("He exercises daily.", "exercises", "frequency", "day"),
        ("He runs twice a week.", "runs", "frequency", "day"),
        ("He eats three times a day.", "eats", "frequency", "hour"),
        ("They vote every ten years.", "vote", "frequency", "decade"),
        ("She bought a car yesterday.", "bought", "upper_bound", "day"),
        ("He finished the test in ten minutes.", "finished", "upper_bound", "minute"),
        ("They built it in the 1990s.", "built", "upper_bound", "decade"),
        ("I wake up early in the morning.", "wake", "typical_time", "morning"),
        ("We went to a bar last Friday.", "went", "typical_time", "friday"),
        ("I graduated in June.", "graduated", "typical_time", "june"),
        ("They married in the fall.", "married", "typical_time", "autumn"),
        ("He left at 7 p.m.", "left", "typical_time", "evening"),
    ],
)
def test_a_phrase_labels_its_event(sentence, event, dimension, value):
    assert facts(sentence) == [(event, dimension, value)]


@pytest.mark.parametrize(
    "sentence",
    [
        "He called for the second time.",
        "They may march, and prices may fall.",
        "She is ten years old.",
        "The vote is scheduled for Monday.",
        "He was sentenced to ten years.",
        "It will open in ten years.",
        "She smiled for the first time in years.",
        "I have not seen him for years.",
        "Nobody spoke for an hour.",
        "He never runs on Mondays.",
        "He left two years ago.",
        "She went to work one day.",
        "The town is named after a king.",
        "While Tom likes tea, Ann prefers coffee.",
    ],
)
def test_look_alikes_give_nothing(sentence):
    assert facts(sentence) == []


def test_each_phrase_gives_a_tuple_and_all_are_removed():
    mined = mine_sentences(["On Friday, she swam for an hour."])
    assert [(t.sentence, t.event, t.value, t.phrase) for t in mined] == [
        ("She swam.", (4, 8), "friday", "On Friday"),
        ("She swam.", (4, 8), "hour", "for an hour"),
    ]


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("I opened the door during the alarm.", ["opened", "during", "alarm"]),
        ("Two days after she arrived, he resigned.", ["resigned", "After", "arrived"]),
        ("He sang while she was cooking.", ["sang", "while", "cooking"]),
        ("She stretched before leaving.", ["stretched", "before", "leaving"]),
    ],
)
def test_hierarchy_keeps_the_connective_and_both_events(sentence, words):
    (mined,) = mine_sentences([sentence])
    assert [mined.sentence[slice(*span)] for span in (mined.event, mined.connective, mined.other)] == words
    assert mined.value == words[1].lower()


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("half an hour", 1800),
        ("10-20 seconds", 15),
        ("two or three minutes", 150),
        ("1 hour 30 minutes", 5400),
        ("an hour and a half", 5400),
        ("1 1/2 hours", 5400),
        ("twenty-five minutes", 1500),
        ("30 seconds to 1 minute", 45),
        ("5 more minutes", 300),
        ("many days", 86400),
    ],
)
def test_lengths(text, seconds):
    assert length_in_seconds(text) == seconds
