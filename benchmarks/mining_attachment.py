"""Does the miner tie a phrase to the verb that TacoLM's semantic-role parses do (Zhou et al. 2020)?

python benchmarks/mining_attachment.py --data DIR
"""

import argparse
import os
from collections import Counter, defaultdict
from itertools import accumulate
from pathlib import Path

from whenabouts.documents.decoding import read_lines
from whenabouts.mining.attach import find_event, find_pair
from whenabouts.mining.labels import guess
from whenabouts.text.english import load_parser


def read_arguments(path: Path) -> dict[str, list[tuple[int, int, int]]]:
    """For each sentence, the character offsets of (verb, argument start, argument end)."""
    arguments = defaultdict(list)
    for line in read_lines(path):
        sentence, _, _, verb, start, end = line.rstrip("\n").split("\t")
        tokens = sentence.split()
        offsets = [0, *accumulate(len(token) + 1 for token in tokens)]
        arguments[" ".join(tokens)].append((offsets[int(verb)], offsets[int(start)], offsets[int(end)] - 1))
    return arguments


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--data", type=Path, default=Path(os.environ.get("WHENABOUTS_DATA", "data")))
    arguments = read_arguments(options.parse_args().data / "tacolm/samples/tmparg_collection_all.txt")
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for doc in load_parser().pipe(arguments):
        for guessed in {guessed.start: guessed for guessed in guess(doc.text)}.values():
            # Only an argument that opens with the phrase is that phrase; a longer one merely holds it.
            verbs = {verb for verb, start, _ in arguments[doc.text] if guessed.start <= start < guessed.end}
            if not verbs:
                continue
            event = find_event(doc, guessed) if guessed.phrase else (find_pair(doc, guessed) or [None])[0]
            others = (t for t in doc if t.pos_ == "VERB" and not guessed.start <= t.idx < guessed.end)
            nearest = min(others, key=lambda token: abs(token.idx - guessed.start), default=None)
            for row in (counts[guessed.dimension], counts["all"]):
                row["phrases"] += 1
                if event is not None:
                    row["attached"] += 1
                    row["same verb"] += event.idx in verbs
                    row["nearest verb"] += nearest is not None and nearest.idx in verbs
    print(f"{sum(map(len, arguments.values()))} arguments in {len(arguments)} sentences")
    columns = ("phrases", "attached", "same verb", "nearest verb")
    print(f"{'':14}" + "".join(f"{column:>14}" for column in columns))
    for name, row in sorted(counts.items()):
        print(f"{name:14}" + "".join(f"{row[column]:14}" for column in columns))


if __name__ == "__main__":
    main()
