"""Settings for a process that reads one text and exits, most of whose time is spent on imports."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

#: The commands that read one text.
BRIEF = ("timeline", "ask", "typical")

_ENVIRONMENT = {
    # The heads use one BLAS thread, and the others would spin on being started.
    "OPENBLAS_NUM_THREADS": "1",
    # pydantic would search the metadata of every installed package.
    "PYDANTIC_DISABLE_PLUGINS": "1",
}
# Imports make about this many lasting objects. By default the collector would walk them hundreds of times.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


@contextmanager
def quick_start() -> Iterator[None]:
    """Apply the settings, except those that the user has made, and undo them afterwards."""
    unset = {name: value for name, value in _ENVIRONMENT.items() if name not in os.environ}
    thresholds = gc.get_threshold()
    os.environ.update(unset)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        # This makes every object old, or else the next allocation would set off a walk of them all.
        gc.freeze()
        gc.unfreeze()
        gc.set_threshold(*thresholds)
        for name in unset:
            os.environ.pop(name, None)
