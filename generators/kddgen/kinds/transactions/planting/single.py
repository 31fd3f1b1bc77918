"""Plants an entry that has an item of its own on each side.

The first `count` rows of its ranking get its items. Any other row that holds them all by chance
loses one item that no other entry uses, so no other count moves. A rule is two such steps on one
ranking: its antecedent, then its consequent.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Floats, Ints, Word, Words, u64
from kddgen.compiled.jit import inline, kernel
from kddgen.kinds.transactions.planting.sorting import Entry
from kddgen.kinds.transactions.planting.unit import Unit


class _Side(NamedTuple):
    """An itemset, or one side of a rule."""

    among_items: slice
    own: int
    """Where among the entry's items the one is that chance occurrences lose."""
    holders: int
    """Rows ranked below this get the items."""
    scope: int
    """Rows ranked from `holders` to this must not hold them all."""


@inline
def _next_word(places: Ints, at: int) -> tuple[int, Word]:
    """Where the places of one word end, and their mask."""
    stop, mask = at, u64(0)
    while stop < len(places) and places[stop] >> 6 == places[at] >> 6:
        mask |= u64(1) << u64(places[stop] & 63)
        stop += 1
    return stop, mask


@kernel
def _add(bits: Words, places: Ints, ranks: Ints, holders: int, scope: int, barred: Bytes) -> None:
    at = 0
    while at < len(places):
        word = bits[places[at] >> 6]
        at, mask = _next_word(places, at)
        for row in range(len(ranks)):
            word[row] |= mask * u64(ranks[row] < holders)
    for row in range(len(ranks)):
        barred[row] = (ranks[row] >= holders) & (ranks[row] < scope)


@kernel
def _break_up(bits: Words, places: Ints, own_place: int, barred: Bytes) -> None:
    at = 0
    while at < len(places):
        word = bits[places[at] >> 6]
        at, mask = _next_word(places, at)
        for row in range(len(barred)):
            barred[row] &= word[row] & mask == mask
    word, shift = bits[own_place >> 6], u64(own_place & 63)
    for row in range(len(barred)):
        word[row] &= ~(u64(barred[row]) << shift)


class Single(Unit):
    """One itemset or rule."""

    def __init__(
        self, index: int, entry: Entry, users: dict[int, list[int]], rows: int, shares: Floats
    ) -> None:
        scope = rows
        self._sides: list[_Side] = []
        planted: list[int] = []
        for items, count in zip(entry.sides.values(), entry.counts.values(), strict=True):
            own = [item for item in sorted(items) if len(users[item]) == 1]
            commonest = max(own, key=lambda item: shares[item - 1])
            among_items = slice(len(planted), len(planted) + len(items))
            planted += sorted(items)
            self._sides.append(_Side(among_items, planted.index(commonest), count, scope))
            scope = count
        self.entries, self.items = [index], np.array(planted, np.int64)
        self.holders = self._sides[0].holders
        self.most_items = sum(len(planted[s.among_items]) for s in self._sides if s.holders)
        self.lone_items = planted[:1] if self._sides[0].among_items.stop == 1 else []

    def add(self, bits: Words, places: Ints, ranks: Ints) -> Bytes:
        barred = np.empty((len(self._sides), len(ranks)), np.uint8)
        for side, marks in zip(self._sides, barred, strict=True):
            _add(bits, places[side.among_items], ranks, side.holders, side.scope, marks)
        return barred

    def break_up(self, bits: Words, places: Ints, marks: Bytes) -> None:
        for side, barred in zip(self._sides, marks, strict=True):
            _break_up(bits, places[side.among_items], places[side.own], barred)

    def adjust(self, shares: Floats, probabilities: Floats, rows: int) -> None:
        for side in self._sides:
            columns = self.items[side.among_items] - 1
            shares[columns] += (1 - shares[columns]) * (side.holders / rows)
            by_chance = probabilities[columns].prod() * (side.scope - side.holders) / rows
            shares[self.items[side.own] - 1] -= by_chance
