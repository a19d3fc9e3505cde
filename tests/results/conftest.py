import runpy
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def random_doc():
    """The views' random results, which pass through the real grammar and `arrange`."""
    return runpy.run_path(str(Path(__file__).parents[1] / "view" / "conftest.py"))["_random_doc"]
