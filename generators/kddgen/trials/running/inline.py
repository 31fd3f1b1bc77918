"""Runs a function in this process, so that mocks, coverage and debuggers see it."""

import signal
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from kddgen.trials.running.runner import (
    Answer,
    Failure,
    Function,
    Overdue,
    Runner,
    Task,
    attempt,
    timed_out,
)

_RING_AGAIN = 0.5
"""Seconds after which the alarm repeats, for a function that swallows it."""


def can_interrupt() -> bool:
    """Whether an alarm can reach this thread: not on Windows, and only the main one."""
    return hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Raise Overdue after so long. An alarm that was set, such as a test's, goes on afterwards."""

    def ring(_: int, frame: FrameType | None) -> None:
        """Only inside the call, or it could break into the code that puts the alarm away."""
        if any(each.f_code is attempt.__code__ for each, _ in traceback.walk_stack(frame)):
            raise Overdue

    start = time.monotonic()
    pending, interval = signal.setitimer(signal.ITIMER_REAL, 0)
    handler = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds, _RING_AGAIN)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if pending:
            left = pending - (time.monotonic() - start)
            signal.setitimer(signal.ITIMER_REAL, max(left, 1e-3), interval)


class InlineRunner(Runner):
    """The time limit interrupts Python code and waiting. Native code is judged when it returns."""

    def __init__(self, function: Function, timeout: float) -> None:
        self._function, self._timeout = function, timeout

    def run(self, task: Task) -> Answer | Failure:
        call = task.bind(self._function)
        start = time.monotonic()
        try:
            with _alarm(self._timeout):
                outcome = attempt(call)
        except Overdue:
            return timed_out(self._timeout)
        return timed_out(self._timeout) if time.monotonic() - start > self._timeout else outcome
