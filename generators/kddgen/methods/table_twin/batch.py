"""The room in which kernels work on many rows at once."""

import math
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Bytes, Floats, Ids, Ints, Words
from kddgen.methods.table_twin.model import BINS, MAX_DEPTH

Shorts: TypeAlias = NDArray[np.uint16]

CACHE_LINE = 64


def aligned(dtype: type[Any], *shape: int) -> Any:
    """An array that starts with a cache line, so that no vector of it straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.empty(size + CACHE_LINE, np.uint8)
    start = -room.ctypes.data % CACHE_LINE
    return room[start : start + size].view(dtype).reshape(shape)


class SortedRows(NamedTuple):
    """Rows in order of their components, so that a batch of them holds few."""

    firsts: Ints
    """Where each component's start."""
    rows: Ids
    keys: Words


class Batch(NamedTuple):
    """Rows that are being drawn. Each has a slot, and the slots of a component are consecutive."""

    firsts: Ints
    """Where each component's slots start."""
    keys: Words
    words: Words
    scores: Floats
    """Steps x slots."""
    bins: Bytes
    """The trees' inputs x slots."""
    drawn: Floats
    """The current step's predictions, and then its draws from lines."""
    leaves: Shorts
    knots: Ids
    """The outcome or knot that a slot's leaf chose, or the last knot below its draw."""
    terms: Ints
    """The earlier steps that a prediction uses."""
    swept: Shorts
    """The leaves of one component, while they are being found."""
    order: Ids
    spare: Ids
    sides: Bytes
    """Room for the side of each bin in a split. Then as many 0s, and as many 1s."""
    nodes: Ints
    ends: Ints
    depths: Ints
    """A stack of waiting nodes, where their slots end, and how deep they lie."""

    @classmethod
    def of(cls, rows: int, steps: int, components: int) -> Self:
        """Room for so many rows."""
        return cls(
            firsts=np.empty(components + 1, np.int64),
            keys=aligned(np.uint64, rows),
            words=aligned(np.uint64, rows),
            scores=aligned(np.float64, steps, rows),
            bins=aligned(np.uint8, steps + 1, rows),
            drawn=aligned(np.float64, rows),
            leaves=aligned(np.uint16, rows),
            knots=aligned(np.int32, rows),
            terms=np.empty(steps, np.int64),
            swept=aligned(np.uint16, rows),
            order=aligned(np.int32, rows),
            spare=aligned(np.int32, rows),
            sides=np.repeat(np.array([0, 0, 1], np.uint8), BINS),
            nodes=np.empty(MAX_DEPTH + 2, np.int64),
            depths=np.empty(MAX_DEPTH + 2, np.int64),
            ends=np.empty(MAX_DEPTH + 2, np.int64),
        )
