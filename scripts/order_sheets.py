"""Sheets on which to put the verbs of news passages in order. See labels/order/GUIDELINE.md."""

import argparse
import json
import random
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from numbering import answer_lines, with_numbers

from whenabouts.corpora import ordered, tempeval
from whenabouts.corpora.location import data_folder
from whenabouts.corpora.splits import HeldBackText, is_held_out, without_test_text
from whenabouts.corpora.standoff import articles, checksum
from whenabouts.files import write_text
from whenabouts.text.english import load_parser
from whenabouts.text.sentences import split_sentences
from whenabouts.text.spans import Span

SHEETS = 32
#: How many passages of each corpus a sheet has.
PASSAGES = {ordered.CHECK: 6, "news": 24, "newswire": 24, "wikinews": 10}
#: A passage fits one window of the encoder.
LONGEST = 780

Entry = dict[str, Any]


def passage_of(name: str, text: str) -> Span | None:
    """Three sentences or more: for every second article, its opening."""
    sentences, draw = split_sentences(text[:4000])[:-1], random.Random(name)
    first = draw.choice([0, draw.randrange(max(1, len(sentences) - 4))])
    chosen = [span for span in sentences[first:] if span[1] - sentences[first][0] <= LONGEST]
    return (chosen[0][0], chosen[-1][1]) if len(chosen) >= 3 else None


def entry(corpus: str, name: str, text: str, span: Span) -> Entry:
    text = text[slice(*span)]
    return {"corpus": corpus, "document": name, "span": span, "crc32": checksum(text), "text": text}


def unlabelled(data: Path, corpus: str) -> Iterator[Entry]:
    """Passages with at least six verbs in the past tense or its participle."""
    texts, test_text = list(articles(data, corpus)), HeldBackText(data)
    for name, text in random.Random(corpus).sample(texts, len(texts)):
        if not is_held_out(name) and (span := passage_of(name, text)) and not test_text.is_in(text):
            words = load_parser()(text[slice(*span)], disable=["parser", "ner", "lemmatizer"])
            verbs = [w for w in words if w.tag_.startswith("VB") and w.pos_ != "AUX" and w.is_alpha]
            if sum(w.tag_ in ("VBD", "VBN") for w in verbs) >= 6:
                yield entry(corpus, name, text, span) | {"verbs": [(w.idx, w.idx + len(w)) for w in verbs]}


def checks(data: Path) -> Iterator[Entry]:
    """Passages of MATRES's training documents, with the verbs and the labels that it has."""
    documents = without_test_text(tempeval.read_training(data), data)
    for document in random.Random(0).sample(documents, len(documents)):
        if not is_held_out(document.document) and (span := passage_of(document.document, document.text)):
            gold = [
                [[at - span[0] for at in verb] for verb in pair] + [label]
                for pair, label in document.relations.items()
                if span[0] <= pair[0][0] and pair[1][1] <= span[1]
            ]
            if verbs := sorted({tuple(verb) for *pair, _ in gold for verb in pair}):
                yield entry(ordered.CHECK, document.document, document.text, span) | {
                    "verbs": verbs,
                    "gold": gold,
                }


def write(data: Path, folder: Path) -> None:
    sources = {name: checks(data) if name == ordered.CHECK else unlabelled(data, name) for name in PASSAGES}
    for number in range(1, SHEETS + 1):
        sheet = [each for name, count in PASSAGES.items() for each in islice(sources[name], count)]
        write_text(folder / f"{number:02}.json", json.dumps(sheet))
        shown = (f"[{n}] {with_numbers(e['text'], e['verbs'])}\n\n" for n, e in enumerate(sheet, 1))
        write_text(folder / f"{number:02}.txt", "".join(shown))


def take(sheet: Sequence[Entry], answers: Path, output: Path) -> None:
    """One line for each passage: `[7] 3 < 1 4 < 2; 5 < 2`."""
    lines = answer_lines(answers)
    rows, faults, notes = [], [], []
    for number, each in enumerate(sheet, 1):
        line, verbs = lines.get(number, "?"), each["verbs"]
        if re.search(r"[^\d\s<;-]", line) or any(
            not 0 < int(n) <= len(verbs) for n in re.findall(r"\d+", line)
        ):
            faults.append(f"[{number}] needs a line of the numbers 1 to {len(verbs)}, with < and ; or just -")
            continue
        order = " ".join(
            "{}-{}".format(*verbs[int(word) - 1]) if word.isdigit() else word
            for word in re.findall(r"\d+|[<;]", line)
        )
        rows.append({key: each[key] for key in ("corpus", "document", "span", "crc32")} | {"order": order})
        said = ordered.directions(each["text"], order)
        for a, b, label in each.get("gold", ()):
            if (own := said.get((tuple(a), tuple(b)), "unordered")) != label and label in ("before", "after"):
                notes.append(f"[{number}] #{verbs.index(a) + 1} {label} #{verbs.index(b) + 1}; yours: {own}")
    if faults:
        sys.exit("\n".join(faults))
    write_text(output, "".join(f"{json.dumps(row)}\n" for row in rows))
    print("Where MATRES differs:", *notes, sep="\n")


def agreement(data: Path) -> None:
    gold = {document.document: document for document in tempeval.read_training(data)}
    texts, pairs = {name: document.text for name, document in gold.items()}, []
    for place, row in ordered.read_rows():
        if row.corpus == ordered.CHECK:
            start, people = row.span[0], gold[row.document].relations
            for pair, label in ordered.labelled(place, row, texts).directions.items():
                pairs.append((label, people.get(tuple((a + start, b + start) for a, b in pair))))
    decided = [ours == theirs for ours, theirs in pairs if theirs in ("before", "after")]
    print(f"Of {len(decided):,} pairs that both order, {sum(decided) / len(decided):.1%} agree.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("write").add_argument("folder", type=Path)
    taking = actions.add_parser("take")
    taking.add_argument("sheet", type=Path)
    taking.add_argument("answers", type=Path)
    actions.add_parser("agreement")
    given = parser.parse_args()
    if given.action == "write":
        write(data_folder(given.data), given.folder)
    elif given.action == "agreement":
        agreement(data_folder(given.data))
    elif (output := ordered.ORDER / f"{given.sheet.stem}.jsonl").exists():
        parser.error(f"{output} exists, and MATRES's labels for it have been shown")
    else:
        take(json.loads(given.sheet.with_suffix(".json").read_bytes()), given.answers, output)


if __name__ == "__main__":
    main()
