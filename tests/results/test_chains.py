import random

from whenabouts.results.chains import Anchor, ChainFinder
from whenabouts.results.doc import Choice, Event, Relation


def event(name, rank):
    fields = {"start": 0, "end": 1, "text": "", "phrase": "", "sentence": 0, "probability": 1}
    return Event(id=name, rank=rank, status=Choice("finished", {}), **fields)


def test_a_chain_is_as_sure_as_its_weakest_step_and_dates_are_certain():
    events = [event(name, rank) for name, rank in zip("abcdef", [1, 2, 3, 3, 4, 5], strict=True)]
    links = [
        ("a", "b", "before", 0.6),
        ("b", "c", "before", 0.9),
        ("c", "d", "equal", 0.8),
        ("d", "e", "vague", 1),
    ]
    relations = [Relation(source=a, target=b, label=label, probability=p) for a, b, label, p in links]
    finder = ChainFinder(events, relations, [Anchor(event="d", high=5), Anchor(event="f", low=7)])
    assert finder.reach("d", "before") == {"b": 0.8, "a": 0.6}
    assert finder.reach("b", "after") == {"c": 0.9, "d": 0.8, "f": 0.8}


def test_reach_agrees_with_comparing_each_pair():
    draw = random.Random(0)
    for _ in range(50):
        events = [event(str(number), draw.randint(1, 5)) for number in range(8)]
        relations = [
            Relation(
                source=a.id, target=b.id, label=draw.choice(["before", "after", "equal"]), probability=0.7
            )
            for a, b in (draw.sample(events, 2) for _ in range(20))
        ]
        finder = ChainFinder(events, relations, [])
        for direction in ("before", "after"):
            expected = {e.id for e in events if finder.compare(e.id, "0").label == direction}
            assert finder.reach("0", direction).keys() == expected
