"""Progress as log lines, which read as well in a file as on a terminal."""

import logging
import time

_log = logging.getLogger(__name__)
_EVERY_SECONDS = 30


class Progress:
    def __init__(self, name: str, total: int, unit: str, done: int = 0) -> None:
        self._name, self._total, self._unit = name, total, unit
        self._done = self._done_at_start = done
        self._started = self._reported = time.monotonic()

    def advance(self, amount: int, note: str = "") -> None:
        self._done += amount
        now = time.monotonic()
        if now - self._reported >= _EVERY_SECONDS:
            self._reported = now
            left = (self._total - self._done) * (now - self._started) / (self._done - self._done_at_start)
            _log.info(
                f"{self._name}: {self._done:,} of {self._total:,} {self._unit}, "
                f"{left / 60:.0f} min left {note}"
            )
