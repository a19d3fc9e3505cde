import pytest

from whenabouts.batch import Settings, workers
from whenabouts.errors import ModelError


def test_a_worker_s_failure_to_load_keeps_its_message(tmp_path):
    with (
        pytest.raises(ModelError, match="not a model folder"),
        workers.analysing(Settings(model=tmp_path), 2),
    ):
        pass
