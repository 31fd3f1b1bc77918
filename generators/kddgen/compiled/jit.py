"""The decorators that make kernels, and the choice between compiling one and running it as it is.

Compiling a kernel takes up to a few seconds, and a small dataset needs a dozen. So a kernel that is
not in the cache runs uncompiled, until it has used about as much time as compiling it would.
"""

import functools
import math
import os
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

from kddgen.compiled.cache import may_be_cached
from kddgen.compiled.stopping import StoppedError, checkpoint
from kddgen.compiled.uncompiled.running import run_uncompiled
from kddgen.errors import RecipeError

F = TypeVar("F", bound=Callable[..., Any])

_UNCOMPILED_SECONDS = {"auto": 1.5, "compiled": 0.0, "uncompiled": math.inf}
"""For each kernel, by the value of KDDGEN_KERNELS."""
CALLEES: dict[Callable[..., Any], bool] = {}
"""The functions that kernels may call, and whether each is inlined."""


class _ThisThread(threading.local):
    compiles = False


_this_thread = _ThisThread()


def always_compile() -> None:
    """Have this thread compile its kernels at once: it does large jobs, or fills the cache."""
    _this_thread.compiles = True


def _allowance() -> float:
    mode = os.environ.get("KDDGEN_KERNELS", "auto")
    if mode not in _UNCOMPILED_SECONDS:
        known = ", ".join(_UNCOMPILED_SECONDS)
        raise RecipeError(f"KDDGEN_KERNELS is {mode!r}, but it must be one of: {known}.")
    return _UNCOMPILED_SECONDS[mode]


class Kernel:
    """A function that Python calls, by position. Compiled, it runs without the GIL."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self._machine_code: Callable[..., Any] | None = None
        self._seconds_used = 0.0

    def __call__(self, *arguments: Any) -> Any:
        result = (self._machine_code or self._choose)(*arguments)
        checkpoint()  # A kernel that stopped early has left its buffers unfinished.
        return result

    def _choose(self, *arguments: Any) -> Any:
        seconds = _allowance() - self._seconds_used
        if seconds == math.inf:
            return run_uncompiled(self.function, arguments, CALLEES, seconds)
        if seconds > 0 and not _this_thread.compiles and not self._is_cached(arguments):
            began = time.thread_time()
            try:
                return run_uncompiled(self.function, arguments, CALLEES, seconds)
            except StoppedError:
                raise
            except Exception:
                # Out of time, or where Python raises and a processor goes on, as at 1 / 0.
                pass
            finally:
                self._seconds_used += time.thread_time() - began
        return self.compiled(*arguments)

    @functools.cached_property
    def _dispatcher(self) -> Any:
        from kddgen.compiled.compiler import machine_code

        return machine_code(self.function, CALLEES)

    def _is_cached(self, arguments: tuple[Any, ...]) -> bool:
        if not may_be_cached(self.function):
            return False
        from kddgen.compiled.compiler import is_cached

        return is_cached(self._dispatcher, arguments)

    def compiled(self, *arguments: Any) -> Any:
        """Run it as machine code. Other threads go on as they are until that is ready."""
        result = self._dispatcher(*arguments)
        self._machine_code = self._dispatcher
        return result


def kernel(function: F) -> F:
    """Mark a function that Python calls. It must allocate nothing."""
    return cast(F, Kernel(function))


def inline(function: F) -> F:
    """Mark a function that is compiled into the body of each kernel that calls it."""
    CALLEES[function] = True
    return function


def subroutine(function: F) -> F:
    """Mark a function that kernels call, and that is too large or too rare to inline."""
    CALLEES[function] = False
    return function
