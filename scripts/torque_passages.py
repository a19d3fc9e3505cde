"""Sheets of newswire passages to write questions on, in TORQUE's manner. See labels/torque/GUIDELINE.md."""

import argparse
import json
import random
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from whenabouts.corpora import torque
from whenabouts.corpora.location import data_folder
from whenabouts.corpora.splits import HeldBackText, is_held_out
from whenabouts.corpora.standoff import articles, checksum
from whenabouts.corpora.torque_labels import CORPUS, DOUBTFUL, WRITTEN, as_spans
from whenabouts.documents.decoding import read_text
from whenabouts.files import write_text
from whenabouts.text.sentences import split_sentences
from whenabouts.text.spans import Span
from whenabouts.text.words import find_words

PASSAGES = 60
WARMUPS = {
    "F": (
        "What events have already finished?",
        "What event has already finished?",
        "What has already happened?",
    ),
    "O": (
        "What events have begun but has not finished?",
        "What event has begun but has not finished?",
        "What is happening now?",
    ),
    "W": ("What will happen in the future?",),
}

Entry = tuple[str, Span, str]


def entries(data: Path) -> list[Entry]:
    """Pairs of sentences that are in no split of TORQUE, and in no held-out document."""
    held_back, found = HeldBackText(data), []
    known = {text[:40] for p in torque.read_training(data) for text in _sentences(p.text)}
    for document, text in articles(data, CORPUS):
        spans = [] if is_held_out(document) else split_sentences(text)
        for (start, _), (_, end) in zip(spans[::2], spans[1::2], strict=False):
            passage = text[start:end]
            openings = {sentence[:40] for sentence in _sentences(passage)}
            if 25 <= len(passage.split()) <= 70 and not openings & known and not held_back.is_in(passage):
                found.append((document, (start, end), passage))
                known |= openings
    random.Random(1).shuffle(found)
    return found


def _sentences(text: str) -> list[str]:
    return [" ".join(text[start:end].split()) for start, end in split_sentences(text)]


def parse(sheet: Sequence[Entry], written: str) -> list[str]:
    blocks = dict(re.findall(r"^\[(\d+)\]\s*\n([^\[]*)", written + "\n", re.M))
    lines, faults = [], []
    for number, (document, span, text) in enumerate(sheet, 1):
        questions, draw = {}, random.Random(text)
        for line in filter(str.strip, blocks.get(str(number), "").splitlines()):
            question, bar, answer = (part.strip() for part in line.partition("|"))
            words = {}
            for word, nth, doubt in re.findall(r"([^\s/?]+)(?:/(\d+))?(\??)", answer.removeprefix("-")):
                places = [place for place in find_words(text, (0, len(text))) if text[slice(*place)] == word]
                if not 1 <= int(nth or len(places) == 1) <= len(places):
                    faults.append(f"[{number}] {word!r} stands {len(places)} times in the passage: {line}")
                else:
                    words[places[int(nth or 1) - 1]] = DOUBTFUL if doubt else 1.0
            if not bar:
                faults.append(f"[{number}] has a line without |")
            questions[draw.choice(WARMUPS.get(question, (question,)))] = as_spans(words)
        if questions:
            row = {"document": document, "span": span, "crc32": checksum(text), "questions": questions}
            lines.append(json.dumps(row, ensure_ascii=False) + "\n")
    if faults:
        sys.exit("\n".join(faults))
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=int)
    parser.add_argument("questions", type=Path, nargs="?", help="take these in, instead of showing the sheet")
    parser.add_argument("--data", type=Path)
    arguments = parser.parse_args()
    everything = entries(data_folder(arguments.data))
    sheet = everything[(arguments.sheet - 1) * PASSAGES : arguments.sheet * PASSAGES]
    if not sheet:
        parser.error(f"the sheets are 1 to {-(-len(everything) // PASSAGES)}")
    if arguments.questions:
        lines = parse(sheet, read_text(arguments.questions))
        write_text(WRITTEN / f"{arguments.sheet:02}.jsonl", "".join(lines))
        print(f"Took {len(lines)} of {len(sheet)} passages.")
    else:
        for number, (_, _, text) in enumerate(sheet, 1):
            print(f"[{number}] {' '.join(text.split())}")


if __name__ == "__main__":
    main()
