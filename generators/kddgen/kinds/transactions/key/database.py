"""Transactions as something to mine."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, u64
from kddgen.compiled.jit import kernel
from kddgen.engine.pool import map_blocks
from kddgen.kinds.patterns.database import Database, Search
from kddgen.kinds.patterns.limits import Budget
from kddgen.kinds.patterns.names import Labels, Names
from kddgen.kinds.patterns.table import Codes, Patterns, concatenate
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.key import stack
from kddgen.kinds.transactions.key.crew import Crew
from kddgen.kinds.transactions.key.families import expand
from kddgen.kinds.transactions.key.root import Scan, build_root
from kddgen.kinds.transactions.key.rules import find_rules
from kddgen.kinds.transactions.support import SupportCounter, count_items

T = TypeVar("T")

_MODES = {"closed": stack.CLOSED, "maximal": stack.MAXIMAL}
_KEPT_BYTES = 32 << 20
"""Rows that take no more are kept from the first pass, and not generated again."""


@kernel
def _count_companions(block: Block, itemset: Ids, wanted: Ids, counts: Ints) -> None:
    """Count the items of the rows that hold the itemset, whose items are 1 in `wanted`."""
    for row in range(len(block.offsets) - 1):
        items, held = block.items[block.offsets[row] : block.offsets[row + 1]], 0
        for item in items:
            held += wanted[u64(item)]
        if held == len(itemset):
            for item in items:
                counts[u64(item)] += 1


def _of_every_row(
    rows: int, always: Ids, above: int, goal: stack.Goal, budget: Budget
) -> list[Patterns]:
    """The itemsets of the items in every row. `above` is the next highest frequent count, or 0."""
    required = 0 if goal.mode == stack.FREQUENT else len(always)
    if not len(always) or required > goal.max_length or (goal.mode == stack.MAXIMAL and above):
        return []
    family = np.array([(rows, above, required, len(always))], stack.FAMILY)
    return [expand(family, always, goal, budget)]


class ItemsetDatabase(Database):
    """Rows of items from 1 to `columns`, read anew for each search. Item i is `labels[i - 1]`."""

    sequential = False

    def __init__(self, scan: Scan, rows: int, columns: int, labels: Labels | None) -> None:
        self._source, self.rows, self._columns = scan, rows, columns
        self._kept: list[Block] | None = None
        self._items = self._codes = np.arange(columns + 1, dtype=np.int32)
        """The item of each code, and the code of each item. Codes ascend with the labels."""
        if labels is not None:
            order = sorted(range(columns), key=labels.__getitem__)
            self._items = np.array([-1, *order], np.int32) + np.int32(1)
            self._codes = np.argsort(self._items).astype(np.int32)
            labels = [labels[index] for index in order]  # type: ignore[assignment]
        self.names = Names(columns, labels)

    def _scan(self, visit: Callable[[Block], T]) -> Iterable[T]:
        if (kept := self._kept) is None:
            return self._source(visit)
        return map_blocks(lambda block: visit(kept[block.start]), range(len(kept)), 1)

    def _blocks(self) -> Iterable[Block]:
        return self._scan(lambda block: block)

    @cached_property
    def _counts(self) -> Ints:
        """Each item's rows."""
        counts, kept, size = np.zeros(self._columns + 1, np.int64), [], 0
        for block in self._blocks():
            count_items(block, counts[1:])
            size += block.offsets.nbytes + block.items.nbytes
            if size <= _KEPT_BYTES:
                kept.append(block)
        self._kept = kept if size <= _KEPT_BYTES else None
        return counts

    def highest_count(self) -> int:
        return int(self._counts.max())

    def _itemsets(self, search: Search, budget: Budget) -> Patterns:
        """Items that are in every row stay out of the search, and join each of its families."""
        counts, min_count, max_length = self._counts, search.min_count, search.max_length
        mode = _MODES.get(search.kind, stack.FREQUENT)
        goal = stack.Goal(
            stack.CLOSED_WITH_ABOVE if search.with_above else mode, min_count, max_length
        )
        frequent = np.flatnonzero(counts >= min_count)
        frequent = frequent[np.argsort(-counts[frequent], kind="stable")]
        is_always = counts[frequent] == self.rows
        always, others = self._codes[frequent[is_always]], frequent[~is_always]
        found = _of_every_row(self.rows, always, int(counts[others].max(initial=0)), goal, budget)
        if len(others):
            root = build_root(self._scan, self.rows, counts, others, goal, budget)
            found += Crew(root, self._codes[others], always, goal, budget).search()
        return concatenate(found)

    def mine(self, search: Search, budget: Budget) -> Patterns:
        itemsets = self._itemsets(search, budget)
        return (
            find_rules(itemsets, search, self.rows, budget) if search.kind == "rules" else itemsets
        )

    def count(self, patterns: list[Codes]) -> list[int]:
        offsets, codes = Block.of_lists(patterns)
        counter = SupportCounter(Block(offsets, self._items[codes]), self._columns)
        counts = np.zeros(len(patterns), np.int64)
        for block in self._blocks():
            counter.add(block, counts)
        return [int(count) for count in counts]

    def extension(self, pattern: Codes) -> tuple[Codes, int] | None:
        itemset = self._items[list(pattern)]
        wanted, counts = (
            np.zeros(self._columns + 1, np.int32),
            np.zeros(self._columns + 1, np.int64),
        )
        wanted[itemset] = 1
        for block in self._blocks():
            _count_companions(block, itemset, wanted, counts)
        counts[itemset] = 0
        by_code = counts[self._items]
        code = int(by_code.argmax())
        return (tuple(sorted([*pattern, code])), int(by_code[code])) if by_code[code] else None
