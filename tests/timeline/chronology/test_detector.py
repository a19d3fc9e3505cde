import numpy as np
import pytest

from whenabouts.timeline.chronology.detector import Detector, detector_shapes


@pytest.mark.parametrize("seed", range(5))
def test_the_second_detector_only_ever_adds_doubtful_words(seed):
    draw = np.random.default_rng(seed)
    detector = Detector({name: draw.normal(size=shape) / 2 for name, shape in detector_shapes(4).items()})
    logits = np.linspace(-12, 6, 200)
    found = detector([], draw.normal(size=(200, 8)), logits) >= 0
    assert found[logits >= 0].all() and not found[logits < -7].any()
    assert 0 < found[logits < 0].sum() < (logits < 0).sum()
