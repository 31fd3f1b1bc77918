"""What a runner is given, and what comes back."""

import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Protocol

from pydantic import Field

from kddgen.recipes.values import NUMBER

Function = Callable[..., Any]
Seconds = Annotated[float, Field(gt=0, le=1e6), NUMBER]

_FRAMES_SHOWN = 4


class Task(Protocol):
    """One dataset, as a function or a command gets it. It can be pickled."""

    @property
    def path(self) -> Path:
        """The data as a file."""

    def placeholders(self) -> dict[str, str]:
        """What a command may ask for, beside `input` and `output`."""

    def bind(self, function: Function) -> Callable[[], Any]:
        """The call, with its arguments made, so that making them is not timed."""


class Answer(NamedTuple):
    """What a function returned, or the path of what a command wrote."""

    found: Any
    seconds: float


class Failure(NamedTuple):
    """A run that gave nothing to score."""

    reason: Literal["crash", "timeout", "unreadable"]
    summary: str
    """One line."""
    details: str = ""
    """The end of the traceback, or of stderr."""
    signature: str = ""
    """Equal for crashes that have the same cause, whatever the data."""


class Overdue(BaseException):
    """Interrupts a call whose time is up. A function's `except Exception` lets it through."""


def timed_out(limit: float) -> Failure:
    """The failure of a run that was stopped."""
    return Failure("timeout", f"It gave no answer within {limit:g} s.")


def _crashed(error: BaseException) -> Failure:
    frames = traceback.extract_tb(error.__traceback__)[1:]
    message = "".join(traceback.format_exception_only(error))
    place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else ""
    return Failure(
        "crash",
        " ".join(message.split()),
        "".join(traceback.format_list(frames[-_FRAMES_SHOWN:])),
        f"{type(error).__name__} {place}",
    )


def attempt(call: Callable[[], Any]) -> Answer | Failure:
    """Make the call and time it. A generator does its work when it is read, so that counts too."""
    start = time.perf_counter()
    try:
        found = call()
        if isinstance(found, Iterator):
            found = list(found)
    except (KeyboardInterrupt, Overdue):
        raise
    except BaseException as error:  # Such as sys.exit, or a panic in a Rust extension.
        return _crashed(error)
    return Answer(found, time.perf_counter() - start)


class Runner(ABC):
    """Runs one function or command on task after task."""

    command: tuple[str, ...] = ()
    """As it was given. A function has none."""

    @abstractmethod
    def run(self, task: Task) -> Answer | Failure:
        """An answer's files last until the next run."""

    def close(self) -> None:  # noqa: B027
        """End any process, and remove any file."""
