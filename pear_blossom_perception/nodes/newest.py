"""A thread that always works on the newest item, so that lag cannot build up."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


class NewestOnly(Generic[_Item]):
    def __init__(self, work: Callable[[_Item], None]) -> None:
        self.skipped = 0
        self._work = work
        self._waiting: _Item | None = None
        self._closed = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def offer(self, item: _Item) -> None:
        with self._changed:
            self.skipped += self._waiting is not None
            self._waiting = item
            self._changed.notify()

    def close(self) -> None:
        """Waits for the item in hand, and drops the one that waits."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._waiting is not None)
                item, self._waiting = self._waiting, None
            if self._closed or item is None:
                return
            self._work(item)
