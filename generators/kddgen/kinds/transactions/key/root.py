"""The rows as the search starts from them: with their frequent items alone."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, Words, starts_of, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import kernel
from kddgen.kinds.patterns.limits import Budget, ExceededError
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.key.lists import SLACK, list_rows
from kddgen.kinds.transactions.key.stack import (
    END,
    ENTRY,
    MOST_CELLS,
    Goal,
    Records,
    put_sorted,
    suits_bitsets,
)

T = TypeVar("T")


class Scan(Protocol):
    """Applies a function to each block of rows, on the pool, and yields the results in order."""

    def __call__(self, visit: Callable[[Block], T], /) -> Iterable[T]: ...


class Root(NamedTuple):
    """Level 0 of the search. Either `cells` or `words` holds its rows."""

    entries: Records
    cells: Ids
    words: Words
    width: int


@kernel
def _rank_rows(block: Block, ranks: Ids, spare: Ids, cells: Ids) -> int:
    """Write each row that has frequent items as their ranks, and END. Returns the cells used.

    Other items have the rank END.
    """
    end = 0
    for row in range(len(block.offsets) - 1):
        if should_stop():
            break
        size = 0
        for at in range(block.offsets[row], block.offsets[row + 1]):
            spare[u64(size)] = rank = ranks[u64(block.items[u64(at)])]
            size += rank != END
        put_sorted(spare, 0, size, cells, end)
        cells[u64(end + size)] = END
        end += size + (size > 0)
    return end


@kernel
def _list_rows(cells: Ids, start: int, end: int, places: Ids, mode: int) -> None:
    list_rows(cells, start, end, places, mode)


@kernel
def _mark_rows(block: Block, first_row: int, starts: Ints, words: Words) -> None:
    for row in range(len(block.offsets) - 1):
        word, bit = (first_row + row) >> 6, u64(1) << u64((first_row + row) & 63)
        for at in range(block.offsets[row], block.offsets[row + 1]):
            words[u64(starts[u64(block.items[u64(at)])] + word)] |= bit


def _ranked(ranks: Ids, items: int, block: Block) -> Ids:
    spare, cells = np.empty(items + 1, np.int32), np.empty(len(block.items) + block.rows, np.int32)
    return cells[: _rank_rows(block, ranks, spare, cells)]


def _as_lists(
    scan: Scan, rows: int, ranks: Ids, entries: Records, mode: int, budget: Budget
) -> Root:
    """First come the items' lists of rows, and then the rows."""
    starts = 2 * starts_of(entries["count"])
    entries["start"], end = starts[:-1], int(starts[-1])
    occurrences = end // 2
    size = end + occurrences + min(rows, occurrences) + SLACK
    if size > MOST_CELLS:
        raise ExceededError("bytes")
    budget.spend(bytes=4 * size)
    cells, places = np.empty(size, np.int32), np.append(0, starts[:-1]).astype(np.int32)
    for piece in scan(partial(_ranked, ranks, len(entries))):
        cells[end : end + len(piece)] = piece
        _list_rows(cells, end, end + len(piece), places, mode)
        end += len(piece)
    return Root(entries, cells, np.empty(0, np.uint64), 0)


def _as_bitsets(scan: Scan, rows: int, ranks: Ids, entries: Records, budget: Budget) -> Root:
    """The first bitset is a spare one, for the bits of all other items."""
    width = (rows + 63) // 64
    budget.spend(bytes=8 * width * (len(entries) + 1))
    entries["start"] = entries["item"] * width
    starts = ranks.astype(np.int64) * width
    words, first_row = np.zeros(width * (len(entries) + 1), np.uint64), 0
    for block in scan(lambda block: block):
        _mark_rows(block, first_row, starts, words)
        first_row += block.rows
    return Root(entries, np.empty(0, np.int32), words, width)


def build_root(
    scan: Scan, rows: int, counts: Ints, items: Ints, goal: Goal, budget: Budget
) -> Root:
    """Read the rows for these items, the commonest first. `counts` has a count for every item."""
    entries: Any = np.empty(len(items), ENTRY)
    entries["item"], entries["count"] = np.arange(1, len(items) + 1), counts[items]
    ranks = np.zeros(len(counts), np.int32)
    ranks[items] = entries["item"]
    if suits_bitsets(rows, len(items), int(entries["count"].sum()), goal.min_count):
        return _as_bitsets(scan, rows, ranks, entries, budget)
    return _as_lists(scan, rows, ranks, entries, goal.mode, budget)
