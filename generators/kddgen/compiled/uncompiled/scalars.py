"""numba's rules for numbers, where they differ from Python's."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Unsigned = np.uint64
_PYTHONS = {bool, int, float}
_SPAN, _HALF_SPAN = 1 << 64, 1 << 63


def widened(value: Any) -> Any:
    """A number of numpy's as a kernel sees it."""
    if isinstance(value, np.unsignedinteger):
        return Unsigned(value)
    return value.item() if isinstance(value, np.number | np.bool_) else value


def to_unsigned(value: Any) -> Any:
    """`u64`, which wraps round."""
    return Unsigned(int(value) % _SPAN) if type(value) is not Unsigned else value


def to_signed(value: Any) -> int:
    """`i64`, which wraps round."""
    number = int(value)
    return (
        number if -_HALF_SPAN <= number < _HALF_SPAN else (number + _HALF_SPAN) % _SPAN - _HALF_SPAN
    )


def narrowing(dtype: np.dtype[Any]) -> Callable[[Any], Any]:
    """The cast to an array's type, with its result widened again."""
    if dtype.kind == "b":
        return bool
    if dtype == np.float64:
        return float
    if dtype.kind not in "iu":
        raise TypeError(f"An uncompiled kernel cannot compute in {dtype}.")
    span = 1 << 8 * dtype.itemsize
    if dtype.kind == "u":
        return lambda value: Unsigned(int(value) % span)
    return lambda value: (int(value) + span // 2) % span - span // 2


def mixed(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """An operation on numbers of two types. A float wins, and else a signed integer does, but a
    shift keeps the type of what is shifted."""
    if type(left) in _PYTHONS and type(right) in _PYTHONS:
        return operation(left, right)
    left, right = widened(left), widened(right)
    is_left_unsigned, is_right_unsigned = type(left) is Unsigned, type(right) is Unsigned
    if is_left_unsigned == is_right_unsigned:
        return operation(left, right)
    if type(left) is float or type(right) is float or operation is operator.truediv:
        return operation(float(left), float(right))
    if operation in (operator.lshift, operator.rshift):
        return operation(left, to_unsigned(right) if is_left_unsigned else int(right))
    if type(left) is bool or type(right) is bool:
        return operation(to_unsigned(left), to_unsigned(right))
    return to_signed(operation(to_signed(left), to_signed(right)))


def inverted(value: Any) -> Any:
    """`~`, which negates a truth value."""
    return not value if type(value) is bool else ~value


def to_integer(value: Any) -> Any:
    """`int`, which leaves an unsigned integer as it is."""
    return value if type(value) is Unsigned else int(value)


def counting(*bounds: Any) -> Iterable[Any]:
    """`range`, whose numbers are unsigned if all its bounds are."""
    for bound in bounds:
        if type(bound) is not Unsigned:
            return range(*bounds)
    return map(Unsigned, range(*bounds))
