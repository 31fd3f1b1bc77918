"""What a matrix generator's plan offers to the formats."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Ids, Ints
from kddgen.engine.plan import Plan, rows_per_block
from kddgen.engine.pool import for_blocks, map_blocks
from kddgen.kinds.matrices.named.column import NamedColumn
from kddgen.kinds.matrices.recipe import MatrixRecipe

T = TypeVar("T")


class FewRows(NamedTuple):
    """The different rows of a table that has few of them."""

    number: int
    rows: Callable[[], NDArray[Any]]
    choose: Callable[[range], Ids]
    """The index among them of each of these rows of the whole dataset."""


class Table(NamedTuple):
    """An array with a row for each point: the data, or one kind of label."""

    dtype: np.dtype[Any]
    row_shape: tuple[int, ...]
    """(dimensions,), or () for one value per point."""
    fill: Callable[[range, NDArray[Any]], None]
    """Writes these rows of the whole dataset into an array."""
    text_width: float
    """Mean characters of a value, for estimating sizes."""
    columns: tuple[NamedColumn, ...] = ()
    """If they have names and types of their own. A label table has the data's names."""
    few_rows: FewRows | None = None

    @property
    def width(self) -> int:
        """Values in a row."""
        return self.row_shape[0] if self.row_shape else 1

    @property
    def column_names(self) -> list[str]:
        """Their own, or d0, d1 and so on, or `cluster`."""
        if self.columns:
            return [column.name for column in self.columns]
        return [f"d{index}" for index in range(self.width)] if self.row_shape else ["cluster"]

    @property
    def named_columns(self) -> tuple[NamedColumn, ...]:
        """Its own, or else columns of plain numbers."""
        return self.columns or tuple(map(NamedColumn, self.column_names))

    @property
    def is_typed(self) -> bool:
        """Whether its floats stand for what its columns say."""
        return bool(self.columns) and self.dtype.kind == "f"

    @property
    def block_rows(self) -> int:
        """Rows in a block. Labels are a quarter of the work of values."""
        return rows_per_block(1 + self.width / (1 if self.dtype.kind == "f" else 4))

    def block(self, rows: range) -> NDArray[Any]:
        """These rows of the whole dataset."""
        out = np.empty((len(rows), *self.row_shape), self.dtype)
        self.fill(rows, out)
        return out

    def scan(self, rows: range, encode: Callable[[NDArray[Any]], T]) -> Generator[T, None, None]:
        """Encode the rows, block by block."""
        return map_blocks(lambda block: encode(self.block(block)), rows, self.block_rows)

    def load(self, rows: range) -> NDArray[Any]:
        """The rows as one array, filled by all threads."""
        out = np.empty((len(rows), *self.row_shape), self.dtype)

        def fill(block: range) -> None:
            self.fill(block, out[block.start - rows.start : block.stop - rows.start])

        for_blocks(fill, rows, 4 * self.block_rows)
        return out


class Members(NamedTuple):
    """One cluster, as far as it lies in a plan's rows."""

    dimensions: Ints
    points: int
    rows: Iterator[Ints]
    """In pieces, counted from the plan's first row."""


class MembershipTable(NamedTuple):
    """Every cluster of every point, where the label tables hold just one."""

    block: Callable[[range], Ints]
    """For these rows of the whole dataset, a line for each membership: the row and the id."""
    block_rows: int
    is_bundled: bool
    """Whether the ZIP holds it. `only` may always ask for it."""

    def scan(self, rows: range, encode: Callable[[Ints], T]) -> Generator[T, None, None]:
        """Encode the memberships of the rows, block by block."""
        return map_blocks(lambda block: encode(self.block(block)), rows, self.block_rows)


class MatrixPlan(Plan):
    """A plan for points and their labels."""

    recipe: MatrixRecipe
    sample_pieces = 8
    decimals: int
    tables: dict[str, Table]
    """By file name, `data` first."""
    first_cluster: Table
    """For each point the lowest id of its clusters, or 0."""
    membership_table: MembershipTable
    cluster_count: int
    subspace_of: Ints
    """For each cluster, the index of its subspace."""
    memberships: int
    """The sum of the clusters' sizes in the whole dataset."""

    @abstractmethod
    def dimensions_of(self, subspace: int) -> Ints:
        """Those of the subspace with this index."""

    @abstractmethod
    def members(self) -> Iterator[Members]:
        """The clusters, in order of id."""
