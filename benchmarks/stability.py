"""How much an unrelated first sentence changes the chronologies of the tuning documents.

python benchmarks/stability.py --data DIR
"""

import argparse
from itertools import combinations
from pathlib import Path

import whenabouts
from whenabouts.corpora.chronologies import read_split
from whenabouts.corpora.location import data_folder

UNRELATED = "The kettle in the staff kitchen is blue.\n\n"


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--documents", type=int, default=20)
    options = parser.parse_args()
    stability(options.model, read_split(data_folder(options.data), "dev")[: options.documents])
