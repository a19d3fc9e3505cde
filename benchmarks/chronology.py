"""How stable the chronology is, and what it costs, on the tuning documents.

python benchmarks/chronology.py stability --data DIR
python benchmarks/chronology.py cost --data DIR --against OTHER/src
"""

import argparse
import json
import os
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import whenabouts
from whenabouts.corpora.chronologies import read_split
from whenabouts.corpora.location import data_folder

UNRELATED = "The kettle in the staff kitchen is blue.\n\n"
# A process of its own for each source tree. CPU time on one thread is little moved by other work.
TIMER = """
import json, sys, time, whenabouts
nlp = whenabouts.load(sys.argv[1], typical=False, threads=1)
nlp("It rained on Friday.")
for text in json.load(sys.stdin):
    started = time.process_time()
    nlp(text)
    print(time.process_time() - started)
"""


def by_mention(doc, shift):
    """For each event's offset, its row's place, date and key."""
    starts = {event.id: event.start - shift for event in doc.events}
    return {
        starts[name]: (at, row.date, row.key) for at, row in enumerate(doc.chronology) for name in row.events
    }


def stability(model, documents):
    nlp = whenabouts.load(model, typical=False)
    dates, key_dates, pairs = [], [], []
    for each in documents:
        before, after = (
            by_mention(nlp(lead + each.text, date=each.date), len(lead)) for lead in ("", UNRELATED)
        )
        shared = [(before[start], after[start]) for start in before.keys() & after.keys()]
        dates += [old[1] != new[1] for old, new in shared]
        listed = [(old, new) for old, new in shared if old[2]]
        key_dates += [old[1] != new[1] for old, new in listed]
        pairs += [(a[0] - b[0]) * (c[0] - d[0]) < 0 for (a, c), (b, d) in combinations(listed, 2)]
    for name, changed in (("dates", dates), ("dates of key rows", key_dates), ("pairs of key rows", pairs)):
        print(f"a first sentence changes {sum(changed) / len(changed):.1%} of {len(changed):,} {name}")


def seconds(model, texts, source=None):
    environment = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    command = [sys.executable, "-c", TIMER, model]
    return list(
        map(
            float,
            subprocess.check_output(command, input=json.dumps(texts), text=True, env=environment).split(),
        )
    )


def cost(model, documents, against):
    text = "\n\n".join(each.text for each in documents)
    once, tenfold = seconds(model, [text, "\n\n".join([text] * 10)])
    print(f"{len(text.split()):,} words: {once:.1f} CPU s; ten times the text: {tenfold / once:.1f}x")
    if against:
        print(f"{once / seconds(model, [text], against)[0]:.2f} times the time of {against}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["stability", "cost"])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--documents", type=int, help="20 for stability, and 2 for cost")
    parser.add_argument("--against", type=Path, help="the src folder of another commit")
    options = parser.parse_args()
    tuning = read_split(data_folder(options.data), "dev")
    if options.measure == "stability":
        stability(options.model, tuning[: options.documents or 20])
    else:
        cost(options.model, tuning[: options.documents or 2], options.against)
