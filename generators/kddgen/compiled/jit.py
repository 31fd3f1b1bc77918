"""The decorators that make kernels.

Kernels allocate nothing (their callers pass every buffer), so they are compiled without
reference counting. They never use fastmath: their results must be the same on every processor.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from kddgen.compiled.cache import KernelCache
from kddgen.compiled.stopping import checkpoint

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "_nrt": False}


def kernel(function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL."""

    @functools.cache
    def compiled() -> Any:
        dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
        dispatcher._cache = KernelCache(function)
        return dispatcher

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        result = compiled()(*arguments)
        checkpoint()  # A kernel that stopped early has left its buffers unfinished.
        return result

    return cast(F, call)


def inline(function: F) -> F:
    """Compile a function into the body of each kernel that calls it."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def subroutine(function: F) -> F:
    """Compile a function that kernels call, and that is too large or too rare to inline."""
    return cast(F, register_jitable(**_OPTIONS)(function))
