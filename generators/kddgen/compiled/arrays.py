"""The array and integer types that kernels exchange.

Every integer array gets its dtype by name: numpy 1 on Windows defaults to 32 bits.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Ids: TypeAlias = NDArray[np.int32]
Bytes: TypeAlias = NDArray[np.uint8]
Words: TypeAlias = NDArray[Any]
"""An array of `Word`."""
Word: TypeAlias = int
"""An unsigned 64-bit integer, made with `u64`."""

# In numba, uint64 combined with a plain integer is signed, and a later shift then sign-extends,
# so every constant that meets a Word goes through u64. An unsigned index also spares the test
# for a negative one.
u64: Callable[[Any], Any] = np.uint64
i64: Callable[[Any], Any] = np.int64


def starts_of(sizes: ArrayLike) -> Ints:
    """Where each of consecutive runs of these sizes starts, and then where the last ends."""
    lengths = np.asarray(sizes, np.int64)
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts
