import random
from itertools import combinations, permutations

import pytest

from whenabouts.corpora.document_sets import read_written
from whenabouts.evaluation.coreference import conll_counts, conll_f1, pair_counts


def test_muc_and_b_cubed_on_a_small_example():
    counts = conll_counts("AAABBBBCD", "aabbecccc")
    assert counts[:4].tolist() == [2, 5, 2, 5]
    assert counts[4] == pytest.approx((4 + 1) / 3 + (1 + 1 + 4) / 4 + 2)
    assert conll_f1(conll_counts("AAB", "xxy")) == pytest.approx(100)


@pytest.mark.parametrize("seed", range(60))
def test_counts_agree_with_brute_force(seed):
    chance = random.Random(seed)
    gold, ours, documents = ([chance.randrange(size) for _ in range(12)] for size in (5, 5, 3))
    pairs = [(a, b) for a, b in combinations(range(12), 2) if documents[a] != documents[b]]
    linked = [{(a, b) for a, b in pairs if own[a] == own[b]} for own in (ours, gold)]
    assert pair_counts(gold, ours, documents).tolist() == [len(linked[0] & linked[1]), *map(len, linked)]
    both = list(zip(gold, ours, strict=True))
    best = max(
        sum(2 * both.count((a, b)) / max(1, gold.count(a) + ours.count(b)) for a, b in enumerate(order))
        for order in permutations(range(5))
    )
    assert conll_counts(gold, ours)[8] == pytest.approx(best)


def test_the_written_sets_link_their_documents_and_their_splits_do_not_overlap():
    train, dev = read_written("train"), read_written("dev")
    assert train and dev and not train.keys() & dev.keys()
    for name, reports in (train | dev).items():
        told = [event for each in reports for event in set(each.mentions.values())]
        assert len(set(told)) < len(told), f"No two documents of {name} share an event."
