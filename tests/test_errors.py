import copy

import pytest

from whenabouts.errors import MissingExtraError, WhenaboutsError


@pytest.mark.parametrize("kind", WhenaboutsError.__subclasses__())
def test_an_error_survives_the_trip_from_a_worker_process(kind):
    error = kind("Mining", "train") if kind is MissingExtraError else kind('pip install ".[train]"')
    # Copying goes through the same protocol as pickling.
    assert 'pip install ".[train]"' in str(copy.copy(error))
