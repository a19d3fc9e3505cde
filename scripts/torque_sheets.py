"""Sheets on which to answer TORQUE's unanswered training questions. See labels/torque/GUIDELINE.md."""

import argparse
import random
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numbering import answer_lines, with_numbers

from whenabouts.corpora import torque
from whenabouts.corpora.location import data_folder
from whenabouts.corpora.splits import is_held_out
from whenabouts.corpora.tempeval import platinum_names
from whenabouts.corpora.torque_labels import ANSWERS, DOUBTFUL, Key, as_lines, key_of, read_answers
from whenabouts.evaluation.torque import answer_scores
from whenabouts.files import write_text
from whenabouts.text.spans import Span

PASSAGES = 60
#: The share of the passages with three answers or more in which one is hidden, to check the labeller by.
CHECKED = 0.3

Answers = Mapping[Key, Mapping[Span, float]]


@dataclass(frozen=True)
class Entry:
    passage: torque.Passage
    hidden: torque.Question | None
    asked: list[str]


def entries(data: Path) -> list[Entry]:
    platinum, found = platinum_names(data), []
    for passage in torque.read_training(data):
        if passage.unanswered and passage.document not in platinum and not is_held_out(passage.document):
            draw = random.Random(passage.text)
            is_checked = len(passage.questions) >= 3 and draw.random() < CHECKED
            hidden = draw.choice(passage.questions) if is_checked else None
            asked = list(dict.fromkeys(passage.unanswered))
            if hidden:
                asked.insert(draw.randint(0, len(asked)), hidden.text)
            found.append(Entry(passage, hidden, asked))
    return found


def numbered(passage: torque.Passage, spans: Sequence[Span]) -> str:
    named = (f"{passage.text[slice(*s)]}#{n}" for n, s in enumerate(passage.events, 1) if s in spans)
    return " ".join(named) or "-"


def show(sheet: Sequence[Entry]) -> None:
    for number, entry in enumerate(sheet, 1):
        passage = entry.passage
        print(f"\n[{number}] {with_numbers(passage.text, passage.events, passage.unsure)}")
        for question in passage.questions:
            if question is not entry.hidden:
                print(f"= {question.text} {numbered(passage, sorted(question.answer))}")
        for index, asked in enumerate(entry.asked, 1):
            print(f"q{index} {asked}")


def parse(sheet: Sequence[Entry], path: Path) -> Answers:
    """One line for each passage: `[7] q1: 1 3 4? q2: - q3: 2`."""
    lines = answer_lines(path)
    answers, faults = {}, []
    for number, entry in enumerate(sheet, 1):
        given, events = dict(re.findall(r"q(\d+):([^q]*)", lines.get(number, ""))), entry.passage.events
        if given.keys() != {str(index + 1) for index in range(len(entry.asked))}:
            faults.append(f"[{number}] needs q1 to q{len(entry.asked)}")
            continue
        for index, asked in enumerate(entry.asked, 1):
            words = re.findall(r"(\d+)(\??)", given[str(index)])
            if not all(1 <= int(word) <= len(events) for word, _ in words):
                faults.append(f"[{number}] q{index}: the events are 1 to {len(events)}")
                continue
            chances = {events[int(word) - 1]: DOUBTFUL if doubt else 1.0 for word, doubt in words}
            answers[key_of(entry.passage.text, asked)] = chances
    if faults:
        sys.exit("\n".join(faults))
    return answers


def agreement(sheet: Sequence[Entry], answers: Answers, *, explain: bool) -> None:
    scores = []
    for number, entry in enumerate(sheet, 1):
        passage, hidden = entry.passage, entry.hidden
        if hidden and (key := key_of(passage.text, hidden.text)) in answers:
            said = {span for span, chance in answers[key].items() if chance == 1} - hidden.unsure
            gold = hidden.answer - hidden.unsure
            scores.append(answer_scores({start for start, _ in said}, [{start for start, _ in gold}]))
            if explain and said != gold:
                print(f"[{number}] {hidden.text}")
                print(f"  yours: {numbered(passage, [*said])}\n  people's: {numbered(passage, [*gold])}")
    overlap, exact = 100 * np.mean(scores or [(0, 0)], axis=0)
    print(f"On {len(scores)} hidden answers: F1 {overlap:.1f}, exact match {exact:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("show", "take", "agreement"))
    parser.add_argument("sheet", type=int, nargs="?", default=1)
    parser.add_argument("answers", type=Path, nargs="?")
    parser.add_argument("--data", type=Path)
    arguments = parser.parse_args()
    everything = entries(data_folder(arguments.data))
    sheet = everything[(arguments.sheet - 1) * PASSAGES : arguments.sheet * PASSAGES]
    output = ANSWERS / f"{arguments.sheet:02}.tsv"
    if arguments.action == "agreement":
        agreement(everything, read_answers(), explain=False)
    elif not sheet:
        parser.error(f"the sheets are 1 to {-(-len(everything) // PASSAGES)}")
    elif arguments.action == "show":
        show(sheet)
    elif not arguments.answers:
        parser.error("take needs a file of answers")
    elif output.exists():
        parser.error(f"{output} exists, and its hidden answers have been shown")
    else:
        answers = parse(sheet, arguments.answers)
        write_text(output, "".join(as_lines(answers)))
        agreement(sheet, answers, explain=True)


if __name__ == "__main__":
    main()
