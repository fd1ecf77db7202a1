"""Writing to disk while training goes on."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any


class Writer:
    """Writes happen in order, and none after one that failed, so a state never names a checkpoint that is missing."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._started: deque[Future[None]] = deque()

    def start(self, write: Callable[..., None], *arguments: Any) -> None:
        """Nothing may change the arguments afterwards."""
        earlier = self._started[-1] if self._started else None

        def in_turn() -> None:
            if earlier:
                earlier.result()
            write(*arguments)

        self._started.append(self._thread.submit(in_turn))

    def check(self) -> None:
        """Raise the error of a write that has failed."""
        while self._started and self._started[0].done():
            self._started.popleft().result()

    def wait(self) -> None:
        while self._started:
            self._started.popleft().result()
