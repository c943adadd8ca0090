"""Work that is done again in the background whenever some files change."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from blogquality.errors import UserError

logger = logging.getLogger(__name__)
_POLL_SECONDS = 1
_IDLE_FACTOR = 3
"""While files keep changing, a reading waits so many times as long as the last one took."""


def attempt(name: str, work: Callable[[], None]) -> str | None:
    """Do some work, and return what went wrong, if anything."""
    try:
        work()
    except Exception as error:
        if not isinstance(error, UserError | OSError):
            logger.exception("The %s failed", name)
        return str(error) or repr(error)
    return None


class ChangePoller:
    """A thread that calls `read` whenever `stamp` gives something else than it last saw."""

    def __init__(
        self, name: str, stamp: Callable[[], object], read: Callable[[], None], seen: object = None
    ) -> None:
        self.name, self._stamp, self._read, self._seen = name, stamp, read, seen
        self.problem: str | None = None
        self._closed = threading.Event()

    def start(self, is_busy: Callable[[], object]) -> None:
        """`is_busy` tells whether more changes are to come, so that there is no hurry."""
        threading.Thread(target=self._loop, args=[is_busy], name=self.name, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    @property
    def is_behind(self) -> bool:
        with suppress(OSError):  # a file is being replaced
            return self._stamp() != self._seen
        return True

    def _loop(self, is_busy: Callable[[], object]) -> None:
        rested_at = 0.0
        while True:
            began = time.monotonic()
            with suppress(OSError):
                if (now := self._stamp()) != self._seen and (began >= rested_at or not is_busy()):
                    self.problem = attempt(self.name, self._read_unless_closed)
                    self._seen = now
                    rested_at = time.monotonic() + _IDLE_FACTOR * (time.monotonic() - began)
            if self._closed.wait(_POLL_SECONDS):
                return

    def _read_unless_closed(self) -> None:
        try:
            self._read()
        except Exception:
            if not self._closed.is_set():
                raise
