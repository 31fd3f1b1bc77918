"""A cluster's points, or its dimensions: indexes or a mask."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Ints
from kddgen.errors import RecipeError
from kddgen.recipes.messages import show

_BOOLEANS = {bool, np.bool_}
LARGEST = 2**53
"""Below this, floats hold every whole number."""


def whole_numbers(values: Any, field: str) -> NDArray[Any]:
    """An array of booleans or of int64, from a collection of any depth."""
    values = sorted(values) if isinstance(values, set | frozenset) else values
    try:
        array = np.asarray(values)
        numbers = array if array.dtype.kind in "biuf" else array.astype(np.float64)
    except (ValueError, TypeError, OverflowError):
        raise RecipeError.about(field, f"is {show(values)}, but it must hold numbers.") from None
    if array.dtype == bool:
        return array
    if isinstance(values, list | tuple) and not _BOOLEANS.isdisjoint(map(type, values)):
        raise RecipeError.about(field, "mixes numbers with true or false. Give one of them.")
    if numbers.dtype.kind != "i":
        is_whole = (numbers == np.floor(numbers)) & (numbers < LARGEST) & (numbers > -LARGEST)
        if not is_whole.all():
            odd = array[~is_whole].tolist()[0]
            raise RecipeError.about(field, f"has {show(odd)} where a whole number belongs.")
    return numbers.astype(np.int64, copy=False)


class Selection(NamedTuple):
    """Some of a dataset's points, or of its dimensions."""

    values: NDArray[Any]
    """Indexes, or a mask of booleans or of 0 and 1."""
    field: str
    """Where the user gave it."""
    first: int = 0
    """The index of the dataset's first one."""

    @classmethod
    def of(cls, values: Any, field: str) -> "Selection":
        """From a collection as Python or JSON has it, or from what `numpy.nonzero` returns."""
        array = whole_numbers(values, field)
        if isinstance(values, tuple) and array.shape[:-1] == (1,):
            array = array[0]
        if array.ndim != 1:
            raise RecipeError.about(
                field, f"is {show(values)}, but it must be a list, such as [1, 2]."
            )
        return cls(array, field)

    def is_mask(self, size: int | None = None) -> bool:
        """Whether it is a mask, of any length.

        Indexes seldom repeat, so 0s and 1s are a mask if they repeat and their number fits, or if
        there are too many for a slip.
        """
        values = self.values
        if values.dtype == bool:
            return True
        if self.first or not len(values) or values.max() > 1 or values.min() < 0:
            return False
        if len(values) == size:
            return len(values) > 2 or sorted(values) != list(range(len(values)))
        return len(values) > 3

    def indexes(self, size: int, noun: str) -> Ints:
        """What it selects, counted from 0, of a dataset that has `size` of them."""
        values, first = self.values, self.first
        if self.is_mask(size):
            if len(values) != size:
                raise RecipeError.about(
                    self.field, f"is a mask of {len(values)} {noun}, but the dataset has {size}."
                )
            return np.flatnonzero(values).astype(np.int64)
        outside = values[(values < first) | (values >= first + size)]
        if len(outside):
            raise RecipeError.about(
                self.field,
                f"has the index {outside[0]}, but the dataset's {noun} run from {first} to "
                f"{first + size - 1}.",
            )
        indexes: Ints = values - first
        return indexes
