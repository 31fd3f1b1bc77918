"""The threads on which requests do their work, one step at a time."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from kddgen.compiled.stopping import Stop

T = TypeVar("T")

TURN_SECONDS = 0.5
"""A step that takes longer no longer counts against its lane's width."""
_STUCK_SECONDS = 30


class Lane:
    """Runs a few steps at once, since they hold the GIL at times. It has more threads than that,
    so that long steps cannot hold up the others. It lives on the event loop."""

    def __init__(self, name: str, width: int, threads: int, turn: float = TURN_SECONDS) -> None:
        self._turns, self._threads = asyncio.Semaphore(width), threads
        self._turn_seconds = turn
        self._executor = ThreadPoolExecutor(threads, name)
        self._given_up: dict[Future[Any], float] = {}

    async def run(self, work: Callable[[], T], stop: Stop, *, wait_for_end: bool = True) -> T:
        """The result of `work` under `stop`. If this is cancelled, the work is stopped."""
        await self._turns.acquire()
        turn = [self._turns]

        def end_turn() -> None:
            while turn:
                turn.pop().release()

        timer = asyncio.get_running_loop().call_later(self._turn_seconds, end_turn)
        step = self._executor.submit(stop.run, work)
        try:
            return await asyncio.wrap_future(step)
        except asyncio.CancelledError:
            stop.request()
            end_turn()
            self._given_up[step] = time.monotonic()
            step.add_done_callback(self._given_up.pop)
            if wait_for_end:
                await asyncio.gather(asyncio.wrap_future(step), return_exceptions=True)
            raise
        finally:
            timer.cancel()
            end_turn()

    @property
    def is_stuck(self) -> bool:
        """Whether work that was told to stop has taken every thread, or is long overdue."""
        told = list(self._given_up.values())
        overdue = bool(told) and time.monotonic() - min(told) > _STUCK_SECONDS
        return overdue or len(told) >= self._threads
