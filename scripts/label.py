"""Show texts for labelling, and turn sheets, as labels/chronology/GUIDELINE.md has them, into labels.

FILE is JSON Lines with `id`, `text` and perhaps `date`. In SHEETS, each sheet follows a line `=== ID`.
"""

import argparse
import json
import re
import sys
from pathlib import Path

from sheets import read_sheet

from whenabouts.documents.decoding import read_lines, read_text
from whenabouts.text.parsed import Text


def show(records: list[dict]) -> None:
    for record in records:
        text = Text(record["text"])
        print(f"=== {record['id']} (written {record.get('date') or 'on an unknown date'})")
        for number, sentence in enumerate(text.sentences, 1):
            print(f"<{number}>", *text[sentence].split())


def read(records: list[dict], sheets: Path) -> list[str]:
    """Print the labels of each document whose sheet is sound, and return the faults of the others."""
    _, *parts = re.split(r"^=== *(\S+).*\n", read_text(sheets), flags=re.MULTILINE)
    by_id, faults = dict(zip(parts[::2], parts[1::2], strict=True)), []
    for record in records:
        name, text = str(record["id"]), record["text"]
        lines = [line.strip() for line in by_id.get(name, "").splitlines() if line.strip()]
        try:
            if not lines:
                raise ValueError("it has no sheet")
            if lines != ["skip"]:
                labels = read_sheet(lines, text, Text(text).sentences)
                print(json.dumps({"id": name, "date": record.get("date"), "text": text} | labels))
        except ValueError as error:
            faults.append(f"{name}: {error}")
    return faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["show", "read"])
    parser.add_argument("file", type=Path)
    parser.add_argument("sheets", type=Path, nargs="?")
    options = parser.parse_args()
    documents = [json.loads(line) for line in read_lines(options.file) if line.strip()]
    if options.step == "show":
        show(documents)
    elif not options.sheets:
        parser.error("read needs SHEETS")
    else:
        sys.exit("\n".join(read(documents, options.sheets)) or 0)
