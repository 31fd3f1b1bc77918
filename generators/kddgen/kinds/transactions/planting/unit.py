"""What is planted by one ranking of the rows."""

from abc import ABC, abstractmethod
from typing import Any

from numpy.typing import NDArray

from kddgen.compiled.arrays import Floats, Ints, Words


class Unit(ABC):
    """A single entry, or a tangle of them.

    The rows are bits[word, row], and `places` gives the bit of each of the unit's items. Planting
    has two steps, since no unit may add an item once another has broken up its chance occurrences.
    """

    entries: list[int]
    items: Ints
    holders: int
    """Only rows that are ranked below this get items."""
    most_items: int
    """That one row gets."""
    lone_items: list[int]
    """Those whose own count is fixed. Only their loss can leave a row empty."""

    @abstractmethod
    def add(self, bits: Words, places: Ints, ranks: Ints) -> NDArray[Any]:
        """Give the rows what their ranks call for, and return what `break_up` needs to know."""

    @abstractmethod
    def break_up(self, bits: Words, places: Ints, marks: NDArray[Any]) -> None:
        """Take an item from each itemset that a row holds by chance."""

    @abstractmethod
    def adjust(self, shares: Floats, probabilities: Floats, rows: int) -> None:
        """Change the items' shares of the rows about as planting does."""
