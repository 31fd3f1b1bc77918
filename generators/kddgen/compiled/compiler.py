"""Compiles kernels with numba. Importing it takes longer than most small datasets."""

import threading
from collections.abc import Callable
from typing import Any

import numba
from numba.extending import register_jitable

from kddgen.compiled import lowering  # noqa: F401
from kddgen.compiled.cache import KernelCache

# Kernels allocate nothing (their callers pass every buffer), so they need no reference counting.
# They never use fastmath: their results must be the same on every processor.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_known: set[Callable[..., Any]] = set()
_teaching = threading.Lock()


def machine_code(function: Callable[..., Any], callees: dict[Callable[..., Any], bool]) -> Any:
    """A callable that compiles the kernel, or loads it, for the types that it is called with.

    `callees` has each function that kernels may call, and whether to inline it.
    """
    with _teaching:
        for callee, is_inlined in callees.copy().items():
            if callee not in _known:
                register_jitable(forceinline=is_inlined, **_OPTIONS)(callee)
                _known.add(callee)
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return dispatcher


def is_cached(dispatcher: Any, arguments: tuple[Any, ...]) -> bool:
    """Whether a call of `machine_code`'s result would need no compiling."""
    signature = tuple(map(numba.typeof, arguments))
    return bool(dispatcher._cache.holds(signature, dispatcher.targetctx))
