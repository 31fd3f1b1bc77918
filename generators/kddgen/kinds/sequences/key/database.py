"""Sequences as a database in which patterns are mined and counted."""

import itertools
import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np

from kddgen.compiled.arrays import Ids, Ints
from kddgen.compiled.jit import kernel
from kddgen.kinds.patterns.database import Database, Search
from kddgen.kinds.patterns.limits import Budget
from kddgen.kinds.patterns.names import Names
from kddgen.kinds.patterns.table import BREAK, Codes, Patterns, parts_of
from kddgen.kinds.sequences.block import Block, concatenate, from_lists
from kddgen.kinds.sequences.key.insertions import (
    Insertion,
    Pattern,
    commonest_insertion,
    match_early,
)
from kddgen.kinds.sequences.key.mining import mine
from kddgen.kinds.sequences.key.projection import Index, build_index
from kddgen.kinds.sequences.key.votes import Votes, new_votes
from kddgen.kinds.sequences.support import SupportCounter, count_items

Scan: TypeAlias = Callable[[Callable[[Block], Any]], Iterable[Any]]
"""Gives what a function makes of each block of the data, in order."""

_BYTES_PER_ITEM = 32
"""An item, perhaps an element of its own, in the blocks, in their concatenation, and in a list."""


@kernel
def _mark_holders(block: Block, pattern: Pattern, holds: Any) -> None:
    for row in range(len(holds)):
        start, stop = block.offsets[row], block.offsets[row + 1]
        holds[row] = match_early(block, start, stop, pattern, len(pattern.bounds) - 1) >= 0


@kernel
def _extend(block: Block, rows: Ints, stops: Ints, pattern: Pattern, votes: Votes) -> Insertion:
    sites = 2 * len(pattern.bounds) - 1
    return commonest_insertion(block, rows, stops, pattern, sites, (1, len(rows)), votes)


class SequenceDatabase(Database):
    """It holds only the frequent items, and reads the data again for anything else."""

    sequential: ClassVar[bool] = True

    def __init__(self, scan: Scan, rows: int, names: Names) -> None:
        self._scan, self.rows, self.names = scan, rows, names
        self._loaded: tuple[Ids, Index] | None = None

    @cached_property
    def _item_counts(self) -> Ints:
        counts, lock = np.zeros(self.names.count, np.int64), threading.Lock()

        def add(block: Block) -> None:
            with lock:
                count_items(block, counts)

        for _ in self._scan(add):
            pass
        return counts

    def highest_count(self) -> int:
        return int(self._item_counts.max(initial=0))

    def _load(self, frequent: Ids, budget: Budget) -> Index:
        """The sequences with only these items, which go by their rank."""
        counts = self._item_counts[frequent - 1]
        budget.foresee(bytes=_BYTES_PER_ITEM * int(counts.sum()))
        ranks = np.zeros(self.names.count + 1, np.int32)
        ranks[frequent] = np.arange(1, len(frequent) + 1)

        def keep_frequent(block: Block) -> Block:
            kept = block.renamed(ranks)
            budget.spend(bytes=_BYTES_PER_ITEM * (len(kept.items) + kept.rows))
            return kept

        return build_index(concatenate(list(self._scan(keep_frequent))), counts)

    def mine(self, search: Search, budget: Budget) -> Patterns:
        frequent = 1 + np.flatnonzero(self._item_counts >= search.min_count).astype(np.int32)
        if self._loaded and len(self._loaded[0]) == len(frequent):
            budget.spend(bytes=_BYTES_PER_ITEM * (len(self._loaded[1].items) + self.rows))
        else:
            self._loaded = None  # Free it first.
            self._loaded = frequent, self._load(frequent, budget)
        patterns = mine(self._loaded[1], search, budget)
        return patterns._replace(codes=np.append(np.int32(BREAK), frequent)[patterns.codes])

    def count(self, patterns: list[Codes]) -> list[int]:
        if not patterns:
            return []
        counter = SupportCounter(from_lists(list(map(parts_of, patterns))), self.names.count)

        def count(block: Block) -> Ints:
            counts = np.zeros(len(patterns), np.int64)
            counter.add(block, counts)
            return counts

        counts: list[int] = sum(self._scan(count), np.zeros(len(patterns), np.int64)).tolist()
        return counts

    def extension(self, pattern: Codes) -> tuple[Codes, int] | None:
        elements = parts_of(pattern)
        wanted = Pattern(*from_lists([elements])[1:])

        def holders(block: Block) -> Block:
            holds = np.empty(block.rows, np.bool_)
            _mark_holders(block, wanted, holds)
            return block.take(np.flatnonzero(holds))

        block = concatenate(list(self._scan(holders)))
        rows, votes = np.arange(block.rows, dtype=np.int64), new_votes(self.names.count + 1)
        found = _extend(block, rows, block.offsets[1:], wanted, votes)
        if not found.rows:
            return None
        index, joins = divmod(found.site, 2)
        grown = sorted([int(found.item), *(elements[index] if joins else ())])
        elements[index : index + joins] = [tuple(grown)]
        codes = itertools.chain.from_iterable((BREAK, *element) for element in elements)
        return tuple(codes)[1:], int(found.rows)
