"""Runs a program, with placeholders such as {input} filled in. No shell sees them."""

import difflib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from kddgen.errors import RecipeError
from kddgen.recipes.messages import show
from kddgen.trials.running import processes
from kddgen.trials.running.runner import Answer, Failure, Runner, Task

MOST_OUTPUT_BYTES = 1 << 30
_PLACEHOLDER = re.compile(r"\{([\w-]+)\}")
_EXCEPTION = re.compile(r"\b\w+(?:Error|Exception)\b")
_DEEP_FRAMES = re.compile(r"(\n\tat .*)(?:\n\tat .*)+")
_END_BYTES, _END_LINES, _LONGEST_LINE = 1 << 16, 12, 300


def placeholders_in(command: Iterable[str]) -> set[str]:
    """The names in braces."""
    return {name for argument in command for name in _PLACEHOLDER.findall(argument)}


def _refuse_misspellings(command: Sequence[str], known: Collection[str]) -> None:
    """Braces also belong to awk and Python, so only a near miss outside a script is refused."""
    words = (argument for argument in command if len(argument.split()) == 1)
    for name in sorted(placeholders_in(words).difference(known)):
        if difflib.get_close_matches(name.lower(), known, cutoff=0.7):
            offered = ", ".join(f"{{{each}}}" for each in known)
            raise RecipeError(f"The command has {{{name}}}, but the placeholders are {offered}.")


def _end_of(path: Path) -> str:
    """The last lines. Of a Java stack only the top frame stays, or it would bury its message."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _END_BYTES))
        text = _DEEP_FRAMES.sub(r"\1", file.read().decode(errors="replace"))
    return "\n".join(line[:_LONGEST_LINE] for line in text.strip().splitlines()[-_END_LINES:])


class CommandRunner(Runner):
    """Without {input} the data comes on stdin, and without {output} the answer is stdout."""

    def __init__(self, command: Sequence[str], timeout: float, offered: Collection[str]) -> None:
        """`offered` names the tasks' placeholders."""
        if not shutil.which(command[0]):
            raise RecipeError(
                f"The command starts with {show(command[0])}, which is not a program that can be "
                "run. Give the program and each of its arguments apart: no shell splits them."
            )
        _refuse_misspellings(command, ["input", "output", *offered])
        self.command, self._timeout = tuple(command), timeout
        self._asked = placeholders_in(command)
        self._scratch = tempfile.TemporaryDirectory(prefix="kddgen-", ignore_cleanup_errors=True)
        self._folder = Path(self._scratch.name, "run")
        self._output = self._folder / "output"
        self._stdout, self._stderr = self._folder / "stdout", self._folder / "stderr"

    def _arguments(self, task: Task) -> list[str]:
        values = task.placeholders() | {"input": str(task.path), "output": str(self._output)}
        return [
            _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), argument)
            for argument in self.command
        ]

    def _flooding(self) -> Failure | None:
        with suppress(OSError):  # The program may remove a file meanwhile.
            if sum(path.stat().st_size for path in self._folder.rglob("*")) > MOST_OUTPUT_BYTES:
                return Failure("unreadable", f"It wrote over {MOST_OUTPUT_BYTES:,} bytes.")
        return None

    def _last_words(self) -> str:
        return _end_of(self._stderr) or _end_of(self._stdout)

    def _crashed(self, status: int) -> Failure:
        words = self._last_words()
        exception = _EXCEPTION.findall(words)[-1:]
        signature = " ".join([str(status), *exception])
        return Failure("crash", processes.describe_exit(status), words, signature)

    def run(self, task: Task) -> Answer | Failure:
        shutil.rmtree(
            self._folder, ignore_errors=True
        )  # An old answer must not pass for a new one.
        self._folder.mkdir()
        arguments = self._arguments(task)
        with (
            Path(os.devnull if "input" in self._asked else task.path).open("rb") as stdin,
            self._stdout.open("wb") as stdout,
            self._stderr.open("wb") as stderr,
        ):
            start = time.perf_counter()
            process = processes.start(arguments, stdin=stdin, stdout=stdout, stderr=stderr)
        try:
            with processes.watched(process, self._timeout, self._flooding) as reasons:
                status = process.wait()
                seconds = time.perf_counter() - start
        finally:
            processes.end(process)
            process.wait()
        if reasons:
            return reasons[0]
        if status:
            return self._crashed(status)
        if "output" not in self._asked:
            return Answer(self._stdout, seconds)
        if not self._output.exists():
            return Failure("unreadable", "It wrote nothing to {output}.", self._last_words())
        return Answer(self._output, seconds)

    def close(self) -> None:
        self._scratch.cleanup()
