"""Lets a bounded number of large requests run, and a bounded number wait."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import HTTPException

_RETRY_AFTER_SECONDS = 5


def _busy(cause: str) -> HTTPException:
    detail = f"The service is at capacity: {cause}. Try again shortly."
    return HTTPException(503, detail, {"Retry-After": str(_RETRY_AFTER_SECONDS)})


class Admission:
    """Slots, given out first come, first served. It lives on the event loop."""

    def __init__(self, slots: int, queue: int, seconds: float) -> None:
        self._slots, self._most_waiting, self._seconds = slots, queue, seconds
        self._waiting: deque[tuple[int, asyncio.Future[None]]] = deque()
        self.taken = 0

    @property
    def waiting(self) -> int:
        """The requests in the queue."""
        return len(self._waiting)

    def _admit(self) -> None:
        while self._waiting and self.taken + self._waiting[0][0] <= self._slots:
            slots, turn = self._waiting.popleft()
            self.taken += slots
            turn.set_result(None)

    @asynccontextmanager
    async def hold(self, slots: int) -> AsyncIterator[None]:
        """Wait for so many slots, or raise a 503."""
        slots, turn = min(slots, self._slots), asyncio.get_running_loop().create_future()
        self._waiting.append((slots, turn))
        try:
            self._admit()
            if not turn.done():
                if self.waiting > self._most_waiting:
                    raise _busy("its queue is full")
                await asyncio.wait([turn], timeout=self._seconds)
                if not turn.done():
                    raise _busy(f"no slot came free within {self._seconds:g} s")
            yield
        finally:
            if turn.done():
                self.taken -= slots
            else:
                self._waiting.remove((slots, turn))
            self._admit()
