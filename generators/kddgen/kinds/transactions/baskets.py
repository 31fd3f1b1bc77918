"""A user's own transactions, in memory."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, starts_of
from kddgen.engine.plan import rows_per_block
from kddgen.engine.pool import map_blocks
from kddgen.kinds.patterns.answers import Mineable
from kddgen.kinds.patterns.names import Labels, Names
from kddgen.kinds.patterns.request import ItemsetOptions
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.key.database import ItemsetDatabase

T = TypeVar("T")
_SPARE_NUMBERS = 1 << 16


def named_rows(blocks: Iterable[Block], labels: Labels | None) -> Iterator[list[Any]]:
    """Each row as a list of its items' labels, or without labels of their numbers."""
    names = labels and Names(len(labels), labels)
    for block in blocks:
        offsets = block.offsets
        yield from (
            names.of_runs(block.items, offsets[:-1], offsets[1:]) if names else block.to_lists()
        )


def scan_block(block: Block, visit: Callable[[Block], T]) -> Iterator[T]:
    """Visit rows that are in memory, piece by piece, on the pool."""

    def visit_rows(rows: range) -> T:
        offsets = block.offsets[rows.start : rows.stop + 1]
        return visit(Block(offsets - offsets[0], block.items[offsets[0] : offsets[-1]]))

    block_rows = rows_per_block(1 + len(block.items) / max(1, block.rows))
    return map_blocks(visit_rows, range(block.rows), block_rows)


def _tidied(offsets: Ints, items: Ids) -> Block:
    """The rows with their items ascending, and each once."""
    is_rising = np.ones(len(items) + 1, np.bool_)
    is_rising[1:-1] = items[1:] > items[:-1]
    is_rising[offsets] = True
    if is_rising.all():
        return Block(offsets, items)
    rows = len(offsets) - 1
    cells = np.repeat(np.arange(rows, dtype=np.int64) << 32, np.diff(offsets))
    cells |= items
    cells.sort()
    cells = cells[np.append(True, cells[1:] != cells[:-1])]
    return Block(starts_of(np.bincount(cells >> 32, minlength=rows)), cells.astype(np.int32))


class Baskets(Mineable):
    """Rows of the user's own item numbers or names. Item i of `block` is `names[i - 1]`."""

    key_options = ItemsetOptions

    def __init__(self, block: Block, names: Labels) -> None:
        self.block, self.names = block, names

    @classmethod
    def of_numbers(cls, offsets: Ints, numbers: Ints) -> "Baskets":
        """Rows whose items are any whole numbers, in any order, and may repeat."""
        if numbers.min(initial=0) < 0 or numbers.max(initial=0) > len(numbers) + _SPARE_NUMBERS:
            distinct, places = np.unique(numbers, return_inverse=True)
            items = places.astype(np.int32) + np.int32(1)
        else:
            occurs = np.bincount(numbers, minlength=1) > 0
            distinct, items = np.flatnonzero(occurs), np.cumsum(occurs, dtype=np.int32)[numbers]
        return cls(_tidied(offsets, items), distinct.tolist())

    @classmethod
    def of_names(cls, offsets: Ints, texts: list[str]) -> "Baskets":
        """Rows whose items are names, in any order, and may repeat."""
        names = sorted(set(texts))
        numbers = {name: number for number, name in enumerate(names, 1)}
        items = np.fromiter(map(numbers.__getitem__, texts), np.int32, len(texts))
        return cls(_tidied(offsets, items), names)

    def __repr__(self) -> str:
        return f"<{len(self):,} transactions of {len(self.names):,} items>"

    def __len__(self) -> int:
        return self.block.rows

    def __iter__(self) -> Iterator[list[Any]]:
        return named_rows(scan_block(self.block, lambda piece: piece), self.names)

    def to_lists(self) -> list[list[Any]]:
        """Each row as a list of its items."""
        return list(self)

    def _database(self) -> ItemsetDatabase:
        return ItemsetDatabase(
            partial(scan_block, self.block), len(self), len(self.names), self.names
        )
