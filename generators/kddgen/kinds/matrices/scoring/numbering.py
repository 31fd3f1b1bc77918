"""Numbers the distinct values of a long array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Ints


def renumber(values: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The distinct values in order, and for each value its place among them.

    Whole numbers in a narrow range, as labels mostly are, need no sorting.
    """
    if values.dtype == np.int64 and len(values):
        lowest = int(values.min())
        if (span := int(values.max()) - lowest + 1) <= 4 * len(values):
            shifted, occurs = values - lowest, np.zeros(span, bool)
            occurs[shifted] = True
            places = np.cumsum(occurs, dtype=np.int64) - 1
            return np.flatnonzero(occurs) + np.int64(lowest), places[shifted]
    distinct, places = np.unique(values, return_inverse=True)
    return distinct, places.astype(np.int64)
