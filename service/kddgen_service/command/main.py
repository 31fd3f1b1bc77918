"""The entry point."""

import atexit
import gc
import importlib.metadata
import os
import signal
import sys
import warnings
from contextlib import suppress
from typing import Any, NoReturn

from cyclopts import App, CycloptsError

from kddgen.errors import RecipeError
from kddgen.registry import GENERATORS
from kddgen_service.command import generate
from kddgen_service.command.fit import fit_commands

_LAZY = {
    "key": ("questions:key", "Write the exact answer that a miner must give."),
    "score": ("questions:score", "Score a miner's or a clusterer's result."),
    "check": ("check:check", "Test a miner on cases built to break it."),
    "evaluate": ("evaluate:evaluate", "Score and time a program on a suite or a batch."),
}
"""Commands that are imported only when they run, with their module and their line of help."""


def serve(*, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Run the HTTP service. KDDGEN_* variables hold its other settings.

    Parameters
    ----------
    host
        Address to listen on. 0.0.0.0 opens the service to other machines.
    port
        Port to listen on.
    """
    if not 0 <= port <= 65535:
        raise RecipeError(f"--port is {port}, but it must be from 0 to 65535.")
    from kddgen_service.http import server

    server.serve(host, port)


def warm() -> None:
    """Compile all kernels now, so that no later run waits for the compiler."""
    from kddgen.warmup import warm_up

    warm_up()


def _app() -> App:
    app = App(
        name="kddgen",
        help="Reproducible test data for data mining, with its ground truth.",
        version=lambda: importlib.metadata.version("kddgen"),
        suppress_keyboard_interrupt=False,
        help_format="plaintext",
    )
    for name, generator in GENERATORS.items():
        app.command(generate.generator_command(generator), name=name)
    for command in (generate.batch, generate.regenerate, serve, warm):
        app.command(command)
    app.command(fit_commands())
    for name, (place, line) in _LAZY.items():
        app.command(f"kddgen_service.command.{place}", name=name, help=line)
    return app


def _fail(message: object, status: int) -> NoReturn:
    print(f"kddgen: {' '.join(str(message).split())}", file=sys.stderr)
    sys.exit(status)


def _fill_closed_streams() -> None:
    """Without a stderr, `print` writes to stdout, and the next open file takes stderr's number.
    Either would put messages among the data. Writing to a closed stdout still fails."""
    for name, mode, access in (
        ("stdin", "r", os.O_RDONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))


class _Signalled(SystemExit):
    """Ends the command by an exception, so that a partial file is removed."""


def _raise_signalled(number: int, frame: object) -> NoReturn:
    raise _Signalled(128 + number)


def _leave(status: Any) -> NoReturn:
    """A signal may come while a pool starts a thread, for which Python would then wait for ever."""
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(status)


def _exit_on_signals() -> None:
    """What nohup ignores stays ignored."""
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _raise_signalled)


def main() -> None:
    """Run a command. A failure is one line on stderr: status 2 for a bad request, else 1."""
    # Walking numba's many objects, during its import and again at exit, is a third of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    _fill_closed_streams()
    _exit_on_signals()
    warnings.formatwarning = lambda message, *_, **__: f"kddgen: {message}\n"
    try:
        _app()(exit_on_error=False, print_error=False)
    except (RecipeError, CycloptsError) as error:
        _fail(error, 2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error, 1)
    except MemoryError:
        _fail("There is not enough memory to plan this recipe.", 1)
    except KeyboardInterrupt:
        print("kddgen: interrupted", file=sys.stderr)
        _leave(130)
    except _Signalled as signalled:
        _leave(signalled.code)
