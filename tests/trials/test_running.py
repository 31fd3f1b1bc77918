import ctypes
import os
import signal
import sys
import threading
import time
from contextlib import closing, suppress
from functools import partial

import psutil
import pytest

from kddgen import RecipeError
from kddgen.trials.running import command
from kddgen.trials.running.choice import runner_for
from support import wait_for


@pytest.fixture
def run(tmp_path):
    """Runs a program on each of some texts. Its class is local, so that it is pickled by value."""

    class Text:
        def __init__(self, text):
            self.text, self.path = text, tmp_path / "in put"
            self.path.write_text(text)

        def placeholders(self):
            return {"min_count": self.text}

        def bind(self, function):
            return partial(function, self.text)

    def read(outcome):
        found = getattr(outcome, "found", outcome)
        return found.read_text() if hasattr(found, "read_text") else found

    def run(program, *texts, timeout=20, isolate=False):
        with closing(runner_for(program, timeout, isolate, ["min_count"])) as runner:
            return [read(runner.run(Text(text))) for text in texts]

    return run


def test_a_command_reads_and_writes_files_or_streams(run):
    assert run(["cp", "{input}", "{output}"], "a") == ["a"]
    assert run(["cat"], "a", "b") == ["a", "b"]
    assert run(["awk", "{print}", "{input}"], "a") == ["a\n"]


def test_no_shell_sees_the_arguments(run):
    assert run(["echo", "$HOME;*", "-s{min_count}%"], "{input}") == ["$HOME;* -s{input}%\n"]


def test_an_old_answer_does_not_pass_for_a_new_one(run):
    sometimes = ["sh", "-c", 'test "$1" = no || echo 1 > "$0"', "{output}", "{min_count}"]
    first, second = run(sometimes, "yes", "no")
    assert first == "1\n"
    assert (second.reason, second.summary) == ("unreadable", "It wrote nothing to {output}.")


def test_a_crash_tells_its_status_and_its_last_words(run):
    [failed] = run(["sh", "-c", "echo KeyError: 3 >&2; exit 4"], "")
    assert failed == ("crash", "It exited with status 4.", "KeyError: 3", "4 KeyError")
    java = "printf 'IOException: full\\n'; seq 500 | sed 's/^/\tat /'; exit 1"
    assert run(["sh", "-c", java], "")[0].details == "IOException: full\n\tat 1"
    assert "signal 9" in run(["sh", "-c", "kill -9 $$"], "")[0].summary


def test_a_hanging_command_is_ended_with_its_children(run, tmp_path):
    script = f"sleep 60 & echo $! > '{tmp_path}/child'; wait"
    assert run(["sh", "-c", script], "", timeout=0.5)[0].reason == "timeout"
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(int((tmp_path / "child").read_text()))
        wait_for(lambda: child.status() == psutil.STATUS_ZOMBIE)


def test_a_flood_of_output_is_stopped(run, monkeypatch):
    monkeypatch.setattr(command, "MOST_OUTPUT_BYTES", 100)
    [failed] = run(["sh", "-c", "seq 1000; sleep 60"], "")
    assert failed.summary == "It wrote over 100 bytes."


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (["cat {input}"], "not a program that can be run"),
        ("cat", "A command is a list"),
        (["cat", "-s{mincount}"], r"has \{mincount\}, but the placeholders are"),
    ],
)
def test_a_command_that_cannot_work_is_refused(run, program, words):
    with pytest.raises(RecipeError, match=words):
        run(program, "")


def test_a_function_is_interrupted_and_the_callers_alarm_survives(run):
    def stubborn(text):
        while text == "hang":
            with suppress(Exception):
                time.sleep(60)
        if text == "exit":
            sys.exit(3)
        yield from text

    signal.setitimer(signal.ITIMER_REAL, 600)
    try:
        hung, left, fine = run(stubborn, "hang", "exit", "ok", timeout=0.5)
    finally:
        pending, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    assert (hung.reason, left.summary, fine) == ("timeout", "SystemExit: 3", ["o", "k"])
    assert 0 < pending < 600


def test_an_isolated_function_may_hang_or_die_in_native_code(run):
    def native(text):
        print("noise")
        if text == "hang":
            ctypes.PyDLL(None).sleep(60)  # This holds the GIL.
        if text == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        return threading.Lock() if text == "lock" else os.getpid()

    first, lock, same, hung, died = run(
        native, "", "lock", "", "hang", "die", timeout=1, isolate=True
    )
    assert first == same != os.getpid()
    assert (lock.reason, hung.reason, died.reason) == ("unreadable", "timeout", "crash")


def test_a_function_that_cannot_travel_is_refused(run):
    lock = threading.Lock()
    with pytest.raises(RecipeError, match="cannot be sent to a process of its own"):
        run(lambda _: lock, "", isolate=True)
