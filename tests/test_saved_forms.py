"""However a text was saved, every layer reads the same thing from it."""

import json
import random
import re
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest

from whenabouts.documents.reading import read
from whenabouts.results.doc import Choice, Doc, Event, Relation
from whenabouts.text.sentences import split_sentences
from whenabouts.text.words import find_words, overlaps, plain
from whenabouts.timeline import arrange
from whenabouts.timex import find_times
from whenabouts.timex.phrases import remove_time_phrases

ROOT = Path(__file__).parents[1]
EXAMPLES = [path.read_text(encoding="utf-8") for path in sorted((ROOT / "examples").glob("*.txt"))]
CASES = (ROOT / "tests/timex/cases.jsonl").read_text(encoding="utf-8").splitlines()
SENTENCES = [
    *(text for line in CASES if re.fullmatch(r"[A-Z][ -~]*[a-z0-9]\.", text := json.loads(line)["text"])),
    '"We hadn\'t opened until May," she said, "and we closed on Friday."',
    'He called it "the end of last week". On Monday\'s ferry they argued.',
    '"On Monday, we painted the well-known fence for two hours."',
    "It was postponed ahead of Friday's vote, and she went to bed at 11:30.",
]


def text_for(seed):
    """An example, or a few paragraphs of sentences that are full of times."""
    if seed < len(EXAMPLES):
        return EXAMPLES[seed]
    draw = random.Random(seed)
    paragraphs = (" ".join(draw.sample(SENTENCES[:-4], 3) + draw.sample(SENTENCES[-4:], 1)) for _ in range(3))
    return "\n\n".join(["Café's pump failed", *paragraphs])


def saved(text, draw):
    """`text` as some editor would save it, and as it is then read."""
    if draw.random() < 0.7:
        wrapper = textwrap.TextWrapper(
            draw.randint(50, 100), initial_indent=(margin := draw.choice(["", "  "]))
        )
        wrapper.subsequent_indent = margin
        text = "\n".join(map(wrapper.fill, text.split("\n")))
    if draw.random() < 0.5:
        text = re.sub(r'(?<!\S)"', "“", text).replace('"', "”").replace("'", "’")
    if draw.random() < 0.5:
        text = re.sub(" ", lambda _: draw.choice(" \xa0"), text)
    text = text.replace("\n", draw.choice(["\n", "\r\n", "\r", " \r\n"]))
    data = text.encode(draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    assert read(data).text == text
    return text


def reading(text):
    """What each layer makes of `text`, with a stand-in for the model that only sees words and sentences."""

    def spelt(start, end):
        return plain(text[start:end])[0]

    sentences = split_sentences(text)
    times, notices = find_times(text, "2024-04-02")
    assert all(time.text == text[time.start : time.end] for time in times)
    events = []
    for number, (left, right) in enumerate(sentences):
        near = [time for time in times if left <= time.start < right]
        for start, end in find_words(text, (left, right)):
            if text[start:end].endswith(("ed", "ing", "leak")) and not overlaps(
                (start, end), [(t.start, t.end) for t in near]
            ):
                event = Event(
                    id=f"e{len(events) + 1}", start=start, end=end, text=text[start:end], phrase="",
                    sentence=number, probability=1.0, status=Choice("finished", {}),
                    times=tuple(time.id for time in near[len(events) % 2 :][:2]),
                )  # fmt: skip
                events.append(event)
    relations = [
        Relation(source=a.id, target=b.id, label="after", probability=0.45)
        for a, b in zip(events[::3], events[1::3], strict=False)
    ]
    found = {"events": tuple(events), "times": times, "relations": tuple(relations), "warnings": notices}
    doc = arrange(Doc(text=text, date="2024-04-02", **found))
    assert doc.text == text
    assert all(event.text == text[event.start : event.end] for event in doc.events)
    return {
        "sentences": [spelt(*span) for span in sentences],
        "times": [
            replace(time, start=0, end=0, text=spelt(time.start, time.end), offset=None) for time in doc.times
        ],
        "offsets": [
            (offset.value, offset.origin, offset.end and spelt(offset.start, offset.end))
            for time in doc.times
            if (offset := time.offset)
        ],
        "events": [
            replace(event, start=0, end=0, text=spelt(event.start, event.end)) for event in doc.events
        ],
        "relations": doc.relations,
        "warnings": doc.warnings,
        "without times": [plain(remove_time_phrases(text[start:end]).text)[0] for start, end in sentences],
    }


@pytest.mark.parametrize("seed", range(30))
def test_every_layer_reads_the_same(seed):
    text, draw = text_for(seed), random.Random(seed)
    expected = reading(text)
    for _ in range(4):
        for layer, found in reading(saved(text, draw)).items():
            assert found == expected[layer], layer


def test_a_log_in_colour_reads_as_a_plain_one():
    line = "{0}2024-03-05 09:3{2}:01{1} the pump in the northern hall {0}failed{1} without a sound\n"
    coloured, bare = (
        "".join(line.format(*codes, n) for n in range(3)) for codes in [("\x1b[1;31m", "\x1b[0m"), ("", "")]
    )
    assert reading(coloured) == reading(bare)
    assert len(reading(coloured)["sentences"]) == 3


@pytest.mark.parametrize(
    "text",
    [
        "Plant in the north of the town to shut in March\n- 12 jobs go",
        "To shut in March\n12 people lost their jobs, the firm said in a note.",
    ],
)
def test_a_time_stays_in_its_headline_or_item(text):
    assert [time.text for time in find_times(text)[0]] == ["March"]
