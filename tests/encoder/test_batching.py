"""What is read beside a text has no say in its result."""

import random

import numpy as np

import whenabouts

TEXTS = [
    "Ann paid after Bob left.",
    "",
    "Cy ran on Monday before Dee ate. Eve called after Max slept. " * 6,
    "Max slept for an hour. Bob called before Ann left.",
]


def test_a_text_has_the_same_result_alone_and_in_any_batch(toy_model):
    alone = {text: whenabouts.load(toy_model)(text).to_dict() for text in TEXTS}
    batch = random.Random(0).choices(TEXTS, k=20)
    assert [doc.to_dict() for doc in whenabouts.load(toy_model).pipe(batch)] == [
        alone[text] for text in batch
    ]


def test_packed_sentences_do_not_see_each_other(toy_model):
    runtime = whenabouts.load(toy_model).runtime
    tower = runtime.tower("narrative")
    sequences = [window.ids for text in TEXTS for window in runtime.tokenizer.alone(text)]
    alone = np.concatenate([tower.states(runtime.read([ids])) for ids in sequences])
    np.testing.assert_allclose(tower.states(runtime.read(sequences)), alone, atol=1e-4)
