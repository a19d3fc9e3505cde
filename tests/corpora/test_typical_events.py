import random
from collections import Counter

import pytest

from whenabouts.corpora.typical_events import HELD_OUT, TRAINING, TypicalEvent, read_events
from whenabouts.errors import DataError
from whenabouts.scales import UNITS
from whenabouts.typical.commonsense import remove_time_phrases


@pytest.fixture(scope="module")
def events():
    return [*read_events(TRAINING), *read_events(HELD_OUT)]


def test_a_line_gives_the_text_without_its_mark(tmp_path):
    lines = "text\tduration\tfrequency\ttypical_time\r\nAnn *dry-cleaned it.\thour\t-\tmonday spring\r\n\r\n"
    (tmp_path / "a.tsv").write_bytes(lines.encode("utf-8-sig"))
    values = {"duration": ("hour",), "typical_time": ("monday", "spring")}
    assert list(read_events(tmp_path)) == [TypicalEvent("Ann dry-cleaned it.", (4, 15), values)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("*nap hour - -", "tabs"),
        ("nap\thour\t-\t-", "one \\*"),
        ("*nap *again\thour\t-\t-", "one \\*"),
        ("*nap\thours\t-\t-", "hours"),
        ("*nap\t-\tday\t-", "needs a duration"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    (tmp_path / "a.tsv").write_text(f"*blink\tsecond\t-\t-\n{line}\n")
    with pytest.raises(DataError, match=f"a.tsv:2: .*{cause}"):
        list(read_events(tmp_path))


def test_a_folder_without_labels_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"no \.tsv files"):
        list(read_events(tmp_path))


def test_no_text_is_there_twice(events):
    assert [text for text, count in Counter(e.text.lower() for e in events).items() if count > 1] == []


def test_no_event_comes_round_before_it_is_over(events):
    ranks = [
        (e.text, UNITS.index(e.values["duration"][0]), UNITS.index(e.values["frequency"][0]))
        for e in events
        if "frequency" in e.values
    ]
    assert [text for text, duration, frequency in ranks if duration > frequency] == []


def test_the_texts_have_no_time_phrase(events):
    texts = [event.text for event in random.Random(1).sample(events, 250)]
    assert [text for text in texts if remove_time_phrases(text).text != text] == []
