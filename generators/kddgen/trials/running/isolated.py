"""Runs a function in a Python process of its own, which may hang or crash in native code.

The process is started anew, since OpenMP and other thread pools deadlock after a fork.
"""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import IO, Any

import cloudpickle

from kddgen.errors import RecipeError
from kddgen.trials.running import processes
from kddgen.trials.running.runner import Answer, Failure, Function, Runner, Task, attempt

_WORKER = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_SECONDS_TO_LOAD = 300
"""For the function's imports and for a task's data, which are no part of a run's time limit."""


def _send(message: Any, pipe: IO[bytes]) -> None:
    pipe.write(cloudpickle.dumps(message))
    pipe.flush()


def serve() -> None:
    """The worker. For each task it says when the call begins, and then what came of it."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    packed = pickle.load(requests)
    function = attempt(lambda: pickle.loads(packed))
    _send(function if isinstance(function, Failure) else None, replies)
    while isinstance(function, Answer) and requests.peek(1):
        call = pickle.load(requests).bind(function.found)
        _send(None, replies)
        outcome = attempt(call)
        try:
            _send(outcome, replies)
        except (pickle.PicklingError, TypeError) as error:
            _send(Failure("unreadable", f"Its answer cannot be pickled: {error}."), replies)


def _not_portable(cause: object) -> RecipeError:
    return RecipeError(
        f"The function cannot be sent to a process of its own: {cause}. Define it in a script or "
        "in a module that Python can import, and let it open what it needs when it is called."
    )


class IsolatedRunner(Runner):
    """One worker serves every run, until it has to be killed."""

    def __init__(self, function: Function, timeout: float) -> None:
        try:
            self._packed = cloudpickle.dumps(function)
        except (pickle.PicklingError, TypeError) as error:
            raise _not_portable(error) from None
        self._timeout = timeout
        self._worker: processes.Process | None = None

    def _exchange(self, message: Any, timeout: float) -> Answer | Failure | None:
        """Send the message, if there is one, and wait for a reply."""
        worker = self._worker
        assert worker is not None
        assert worker.stdin is not None
        assert worker.stdout is not None
        with processes.watched(worker, timeout) as reasons:
            try:
                if message is not None:
                    _send(message, worker.stdin)
                reply: Answer | Failure | None = pickle.load(worker.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                summary = processes.describe_exit(worker.wait())
                reply = Failure("crash", summary, signature=summary)
        if reasons or worker.returncode is not None:
            self.close()
        return reasons[0] if reasons else reply

    def _start(self) -> None:
        arguments = [sys.executable, "-c", _WORKER, *map(str, sys.path)]
        self._worker = processes.start(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if isinstance(failure := self._exchange(self._packed, _SECONDS_TO_LOAD), Failure):
            raise _not_portable(failure.summary.rstrip("."))

    def run(self, task: Task) -> Answer | Failure:
        if self._worker is None:
            self._start()
        outcome = self._exchange(task, _SECONDS_TO_LOAD) or self._exchange(None, self._timeout)
        assert outcome is not None
        return outcome

    def close(self) -> None:
        if self._worker is not None:
            with suppress(BrokenPipeError), self._worker as worker:
                processes.end(worker)
            self._worker = None
