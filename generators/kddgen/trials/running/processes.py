"""Starts a process, watches it, and ends it with its children."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from kddgen.trials.running.runner import Failure, timed_out

Process = subprocess.Popen[bytes]

_LOOK_EVERY = 0.05


def start(arguments: Sequence[str], **streams: Any) -> Process:
    """Without a shell, and as the leader of a process group of its own."""
    return subprocess.Popen(arguments, start_new_session=True, **streams)


def end(process: Process) -> None:
    """Kill the process, and all that it left running in its group."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):  # The second is macOS's, for zombies.
            os.killpg(process.pid, signal.SIGKILL)


def describe_exit(status: int) -> str:
    """How a process ended, as a sentence."""
    if status < 0:
        return f"It was ended by signal {-status} ({signal.strsignal(-status)})."
    return f"It exited with status {status}."


@contextmanager
def watched(
    process: Process, timeout: float, inspect: Callable[[], Failure | None] = lambda: None
) -> Iterator[list[Failure]]:
    """End the process when its time is up or `inspect` objects, and put the reason in the list."""
    reasons: list[Failure] = []
    finished = threading.Event()
    deadline = time.monotonic() + timeout

    def watch() -> None:
        while not finished.wait(_LOOK_EVERY):
            if reason := timed_out(timeout) if time.monotonic() > deadline else inspect():
                reasons.append(reason)
                end(process)
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield reasons
    finally:
        finished.set()
        watcher.join()
