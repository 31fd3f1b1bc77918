"""Calls a kernel uncompiled, for a limited time, and undoes its work if it does not finish."""

import itertools
import operator
import threading
import time
from collections.abc import Callable, Container
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from kddgen.compiled.stopping import checkpoint
from kddgen.compiled.uncompiled import scalars
from kddgen.compiled.uncompiled.buffers import arrays_in, view_of
from kddgen.compiled.uncompiled.translation import OPERATIONS, rewritten

_MOST_BYTES = 1 << 25
"""Arguments larger than this belong to a large job."""
_TURNS_BETWEEN_LOOKS = 1000
_NARROW_TYPES = ("int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64")


class _ThisThread(threading.local):
    deadline = 0.0


_this_thread = _ThisThread()
_translating = threading.RLock()
_translations: dict[Callable[..., Any], Callable[..., Any]] = {}


def _look() -> None:
    checkpoint()
    if time.thread_time() > _this_thread.deadline:
        raise TimeoutError


def _widening(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *numbers: scalars.widened(function(*numbers))


_HELPERS = {
    "_mixed": scalars.mixed,
    "_inverted": scalars.inverted,
    "_is_time_to_look": itertools.cycle([True] + [False] * _TURNS_BETWEEN_LOOKS).__next__,
    "_look": _look,
    "int": scalars.to_integer,
    "range": scalars.counting,
    **{f"_op_{name}": getattr(operator, name) for name in OPERATIONS.values()},
}


def _counterpart(value: Any, names: tuple[str, ...], callees: Container[Any]) -> Any:
    """What a global stands for in a function that uses these names."""
    if value is np.uint64:
        return scalars.to_unsigned
    if isinstance(value, ModuleType):
        used = {name: vars(value)[name] for name in names if name in vars(value)}
        if value is np:  # np.int64 stays, for its `view`.
            casts = {name: scalars.narrowing(np.dtype(name)) for name in _NARROW_TYPES}
            ufuncs = {n: _widening(each) for n, each in used.items() if isinstance(each, np.ufunc)}
            return SimpleNamespace(**used | ufuncs | casts)
        members = {n: each for n, each in used.items() if not isinstance(each, ModuleType)}
        return SimpleNamespace(
            **{n: _counterpart(each, (), callees) for n, each in members.items()}
        )
    if value is np.int64:
        return scalars.to_signed
    if isinstance(value, FunctionType) and value in callees:
        return _translated(value, callees)
    return view_of(value)


def _translated(function: Any, callees: Container[Any]) -> Callable[..., Any]:
    with _translating:
        if function not in _translations:
            module = rewritten(function)
            code = next(each for each in module.co_consts if isinstance(each, CodeType))
            namespace: dict[str, Any] = dict(_HELPERS)
            for name in code.co_names:
                if name.startswith("_u64_"):
                    namespace[name] = np.uint64(name.removeprefix("_u64_"))
                elif name in function.__globals__ and name != function.__name__:
                    value = function.__globals__[name]
                    namespace[name] = _counterpart(value, code.co_names, callees)
            exec(module, namespace)
            _translations[function] = namespace[function.__name__]
        return _translations[function]


def _as_returned(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_as_returned, value))
    return value.item() if isinstance(value, np.generic) else value


def run_uncompiled(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    callees: Container[Any],
    seconds: float,
) -> Any:
    """What the compiled kernel would return. If this raises, the arguments are as they were."""
    arrays = list(arrays_in(arguments))
    if seconds < float("inf") and sum(array.nbytes for array in arrays) > _MOST_BYTES:
        raise TimeoutError
    before = [array.copy() for array in arrays]
    _this_thread.deadline = time.thread_time() + seconds
    try:
        with np.errstate(all="ignore"):
            return _as_returned(_translated(function, callees)(*view_of(arguments)))
    except Exception:
        for array, content in zip(arrays, before, strict=True):
            array[...] = content
        raise
