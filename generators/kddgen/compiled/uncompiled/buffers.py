"""Arrays, records and tuples as an uncompiled kernel sees them."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.uncompiled.scalars import Unsigned, narrowing, to_unsigned, widened

_NATIVE = (np.dtype(np.int32), np.dtype(np.int64), np.dtype(np.float64))


class _Array:
    """An array whose elements are widened when they are read, and cast when they are written."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = array
        self._cast = narrowing(array.dtype)
        self._widen = Unsigned if array.dtype.kind == "u" else array.dtype.type.item
        self.shape, self.size, self.data = array.shape, array.size, array.data

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        found = self._array[index]
        return view_of(found) if type(found) is np.ndarray else self._widen(found)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._array[index] = self._cast(value)


class _Words(np.ndarray[Any, Any]):
    """An array of `Unsigned`, which numpy reads as it should."""

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, to_unsigned(value))


class _Records:
    """An array of records. Each is read once, and passes on what is written to it."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = array
        self._read: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = index.__index__()
        if index not in self._read:
            record = self._array[index]
            fields = {name: view_of(record[name]) for name in record.dtype.names}
            self._read[index] = _Record(_stored=record, **fields)
        return self._read[index]

    def __setitem__(self, index: Any, record: "_Record") -> None:
        for name in self._array.dtype.names or ():
            setattr(self[index], name, getattr(record, name))


class _Record(SimpleNamespace):
    def __setattr__(self, name: str, value: Any) -> None:
        self._stored[name] = value
        vars(self)[name] = view_of(self._stored[name])


def view_of(value: Any) -> Any:
    """An argument or a constant, sharing its memory."""
    if isinstance(value, np.ndarray):
        if value.dtype.names:
            return _Records(value)
        if value.dtype == Unsigned:
            return value.view(_Words)
        # A memoryview is the quickest, and raises rather than casts.
        return value.data if value.ndim == 1 and value.dtype in _NATIVE else _Array(value)
    if isinstance(value, tuple):
        members = map(view_of, value)
        return type(value)(*members) if hasattr(value, "_fields") else tuple(members)
    if type(value) is int and value >= 1 << 63:
        return Unsigned(value)
    return widened(value)


def arrays_in(value: Any) -> Iterator[NDArray[Any]]:
    """The arrays that a kernel could write to through an argument."""
    if isinstance(value, np.ndarray) and value.flags.writeable:
        yield value
    elif isinstance(value, tuple):
        for member in value:
            yield from arrays_in(member)
