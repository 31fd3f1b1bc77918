"""What every generator's plan offers, whatever its kind of data."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np

from kddgen.compiled.arrays import Ints, Word
from kddgen.random.stream import stream_key
from kddgen.recipes.base import Cost, Recipe

if TYPE_CHECKING:
    from kddgen.engine.kind import Kind

Counts: TypeAlias = dict[str, Ints]
"""A plan's counters, by name."""

BLOCK_VALUES = 1 << 17
"""Matrix values in a block. It decides speed and memory, never a value."""


def rows_per_block(values_per_row: float) -> int:
    """How many rows make a block, where a row costs as much as so many matrix values."""
    return max(1, int(BLOCK_VALUES / values_per_row))


class Plan(ABC):
    """What the seed decides before the first row. Building one raises every refusal."""

    kind: ClassVar["Kind[Any]"]
    recipe: Recipe
    """With the seed and every default filled in."""
    block_rows: int
    counters: dict[str, int]
    """The length of each array of the truth that is counted from the rows."""
    sample_pieces = 1
    """How many runs of rows make a fair sample. More, if rows differ from end to end."""

    def __init__(self, recipe: Recipe) -> None:
        self.asked = recipe
        """As it was given, perhaps without a seed."""
        self.recipe = recipe.seeded()
        assert self.recipe.seed is not None
        self.seed = self.recipe.seed
        self.key: Callable[..., Word] = partial(stream_key, self.seed, recipe.generator)
        """Gives the key of the stream that serves a named purpose."""
        self.rows = recipe.row_range
        self.columns = recipe.shape[1]

    @cached_property
    def cost(self) -> Cost:
        """That of its recipe, before a format encodes it."""
        return self.recipe.cost()

    def work(self) -> int:
        """The recipe's work, corrected by what planning found out."""
        return self.cost.work + self.kind.formats[self.recipe.format].cost(self.recipe).work

    def narrowed(self, rows: range) -> Self:
        """This plan for other rows of the same dataset."""
        plan = copy.copy(self)
        plan.rows = rows
        return plan

    def spread_sample(self, pieces: int, length: int) -> list[range]:
        """Runs of rows from across the part, or all its rows if those are no more."""
        rows = len(self.rows)
        if rows <= pieces * length:
            return [self.rows]
        middles = (rows * (2 * piece + 1) // (2 * pieces) for piece in range(pieces))
        return [self.rows[max(0, middle - length // 2) :][:length] for middle in middles]

    def zero_counts(self) -> Counts:
        """The counts of no rows."""
        return {name: np.zeros(length, np.int64) for name, length in self.counters.items()}

    def typical_counts(self) -> Counts:
        """Counts about as long as the real ones, for estimating the manifest's size."""
        share = len(self.rows) // max(1, sum(self.counters.values()))
        return {name: counts + share for name, counts in self.zero_counts().items()}

    @abstractmethod
    def count_rows(self, rows: range, counts: Counts) -> None:
        """Add these rows to the counters."""

    @abstractmethod
    def truth(self, counts: Counts | None) -> dict[str, Any]:
        """The ground truth. Without counts, as much of it as is known before generating."""

    @abstractmethod
    def own_counts(self) -> list[str]:
        """The entries of the truth that describe a part's own rows."""
