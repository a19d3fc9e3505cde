import numpy as np
import pytest

from whenabouts.timeline.chronology.detector import Detector, detector_shapes


@pytest.mark.parametrize("seed", range(5))
def test_the_second_detector_only_ever_adds_doubtful_words(seed):
    draw = np.random.default_rng(seed)
    weights = {name: draw.normal(size=shape) for name, shape in detector_shapes(4).items()}
    detector = Detector(weights | {"detector.output.weight": np.ones(64)})
    logits = np.linspace(-12, 6, 200)
    found = detector([], draw.normal(size=(200, 8)), logits) >= 0
    assert found[logits >= 0].all() and not found[logits < -7].any()
    assert found[(logits > -5) & (logits < 0)].all()
