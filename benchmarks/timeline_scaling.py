"""How the time of `arrange` grows with the number of events, on simulated predictions.

    python benchmarks/timeline_scaling.py [EVENTS ...]

Sentences have three events, so an event has about four relations. A fifth of the labels are wrong.
"""

import random
import sys
import time

from whenabouts.results.doc import Choice, Doc, Event, Relation, Time
from whenabouts.scales import RELATIONS, STATUSES
from whenabouts.timeline import arrange
from whenabouts.timex.values import DAY, iso, midnight

#: The direction in which the story runs, and the share of events that are dated.
SHAPES = {
    "forwards": (1, 0.0),
    "backwards": (-1, 0.0),
    "forwards, a tenth dated": (1, 0.1),
    "shuffled, half dated": (0, 0.5),
}
PER_SENTENCE = 3


def simulate(count: int, direction: int, dated: float) -> Doc:
    """A document whose events are a day apart, told in the given direction or, for 0, in none."""
    rng = random.Random(0)
    days = list(range(count))[:: direction or 1]
    if not direction:
        rng.shuffle(days)
    parts, events, times, relations, at = [], [], [], [], 0
    for number, day in enumerate(days):
        sentence, part, tied = number // PER_SENTENCE, "it moved", ()
        if rng.random() < dated:
            value, tied = iso(midnight(1700) + day * DAY), (f"t{len(times) + 1}",)
            part += f" on {value}"
            times.append(Time(id=tied[0], start=at + 12, end=at + 22, text=value, type="DATE", value=value))
        status = Choice(rng.choices(STATUSES, (7, 1, 1, 1))[0], {})
        where = {"start": at + 3, "end": at + 8, "text": "moved", "phrase": "it moved", "sentence": sentence}
        events.append(Event(id=f"e{number + 1}", probability=1.0, status=status, times=tied, **where))
        parts.append(part + (", " if (number + 1) % PER_SENTENCE else ". "))
        at += len(parts[-1])
        for other in range(number + 1, min(count, (sentence + 2) * PER_SENTENCE)):
            label, probability = "before" if day < days[other] else "after", rng.uniform(0.6, 1)
            if rng.random() < 0.2:
                label, probability = rng.choice([x for x in RELATIONS if x != label]), rng.uniform(0.35, 0.9)
            pair = {"source": f"e{number + 1}", "target": f"e{other + 1}"}
            relations.append(Relation(**pair, label=label, probability=probability))
    found = {"events": tuple(events), "times": tuple(times), "relations": tuple(relations)}
    return Doc(text="".join(parts), date="2024-02-12", **found)


def main() -> None:
    print(f"{'shape':<26}{'events':>9}{'relations':>11}{'CPU s':>9}{'µs/event':>10}")
    for shape, (direction, dated) in SHAPES.items():
        for count in [int(argument) for argument in sys.argv[1:]] or [100, 10_000, 100_000]:
            doc = simulate(count, direction, dated)
            started = time.process_time()
            arrange(doc)
            spent = time.process_time() - started
            print(f"{shape:<26}{count:>9}{len(doc.relations):>11}{spent:>9.3f}{spent / count * 1e6:>10.0f}")


if __name__ == "__main__":
    main()
