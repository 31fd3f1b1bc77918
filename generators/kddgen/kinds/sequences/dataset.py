"""Generated sequences as Python sees them."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kddgen.compiled.arrays import Ids, Ints
from kddgen.engine.pool import map_blocks
from kddgen.kinds.patterns.answers import Mineable
from kddgen.kinds.patterns.names import Names
from kddgen.kinds.sequences.block import Block, concatenate
from kddgen.kinds.sequences.key.database import SequenceDatabase
from kddgen.kinds.sequences.plan import SequentialPlan
from kddgen.output.dataset import Dataset

if TYPE_CHECKING:
    import pandas as pd


class Sequences(Dataset[SequentialPlan], Mineable):
    """Sequences of elements, each of which is a set of items, numbered from 1."""

    def blocks(self, rows: int | None = None) -> Iterator[Block]:
        """The sequences in flat memory, as blocks with `.offsets`, `.element_offsets`, `.items`
        and `.to_lists()`."""
        plan = self.plan
        return map_blocks(plan.block, plan.rows, self._block_rows(rows, plan.block_rows))

    def __iter__(self) -> Iterator[list[list[int]]]:
        for block in self.blocks():
            yield from block.to_lists()

    def __len__(self) -> int:
        return self.shape[0]

    @cached_property
    def _whole(self) -> Block:
        return concatenate(list(self.blocks()))

    @property
    def items(self) -> Ids:
        """The items of all elements: element e has those from `element_offsets[e]` on."""
        return self._whole.items

    @property
    def element_offsets(self) -> Ints:
        """Where each element starts in `items`, and then where the last ends."""
        return self._whole.element_offsets

    @property
    def offsets(self) -> Ints:
        """Each sequence's first element, and then the number of elements."""
        return self._whole.offsets

    def to_lists(self) -> list[list[list[int]]]:
        """Each sequence as a list of elements, and each of those as a list of items."""
        return list(self)

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame with a row for each item: its `sequence`, its `event` and the `item`."""
        return self._whole.to_frame(self.plan.rows.start)

    def _origin(self) -> SequentialPlan:
        return self.plan

    def _database(self) -> SequenceDatabase:
        def scan(visit: Callable[[Block], Any]) -> Iterator[Any]:
            return self.plan.scan(lambda block, first_row: visit(block))

        return SequenceDatabase(scan, len(self), Names(self.plan.columns))
