"""Makes itemsets and rules occur in exact numbers of rows.

Each entry ranks the rows in a random order of its own. The first `count` rows get its items. Any
other row that holds them all by chance loses one item that no other entry uses, so no other count
moves. A rule is two such steps on one ranking: its antecedent, then its consequent.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Floats, Ids, Ints, Word, Words, starts_of, u64
from kddgen.compiled.intrinsics import trailing_zeros
from kddgen.compiled.jit import kernel
from kddgen.errors import RecipeError
from kddgen.kinds.transactions.bits import count_bits
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.planting.entries import Itemset, Rule
from kddgen.random.discrete import alias_table, choices
from kddgen.random.permutation import Permutation
from kddgen.random.stream import words


class _Side(NamedTuple):
    """An itemset, or one side of a rule."""

    entry: int
    items: list[int]
    own_item: int
    holders: int
    """Rows ranked below this get the items."""
    scope: int
    """Rows ranked from `holders` to this must not hold them all."""


def _sides(entries: list[Itemset | Rule], rows: int, probabilities: Floats) -> list[_Side]:
    users = defaultdict(list)
    for index, entry in enumerate(entries):
        for items in entry.sides.values():
            for item in items:
                users[item].append(index)
    sides = []
    for index, entry in enumerate(entries):
        scope = rows
        for (name, items), count in zip(entry.sides.items(), entry.counts.values(), strict=True):
            own = [item for item in sorted(items) if len(users[item]) == 1]
            if not own:
                others = sorted({user for item in items for user in users[item]} - {index})
                raise RecipeError.about(
                    f"planted[{index}].{name}",
                    f"has no item of its own: all are also in {_names(others)}, so its count "
                    "cannot be kept exact. Give it an item that no other entry uses.",
                )
            commonest = max(own, key=lambda item: probabilities[item - 1])
            sides.append(_Side(index, items, commonest, count, scope))
            scope = count
    return sides


def _names(entries: list[int]) -> str:
    named = ", ".join(f"planted[{index}]" for index in entries[:10])
    return named + (f" and {len(entries) - 10} more" if len(entries) > 10 else "")


@kernel
def _add(bits: Words, places: Ints, ranks: Ints, holders: int, scope: int, barred: Bytes) -> None:
    for place in places:
        word, shift = bits[place >> 6], u64(place & 63)
        for row in range(len(ranks)):
            word[row] |= u64(ranks[row] < holders) << shift
    for row in range(len(ranks)):
        barred[row] = (ranks[row] >= holders) & (ranks[row] < scope)


@kernel
def _break_up(bits: Words, places: Ints, own_place: int, barred: Bytes) -> None:
    for place in places:
        word, shift = bits[place >> 6], u64(place & 63)
        for row in range(len(barred)):
            barred[row] &= word[row] >> shift
    word, shift = bits[own_place >> 6], u64(own_place & 63)
    for row in range(len(barred)):
        word[row] &= ~(u64(barred[row]) << shift)


@kernel
def _gather(block: Block, places: Ids, bits: Words) -> None:
    for row in range(len(block.offsets) - 1):
        for at in range(block.offsets[row], block.offsets[row + 1]):
            place = places[u64(block.items[u64(at)])]
            if place >= 0:
                bits[u64(place >> 6), row] |= u64(1) << u64(place & 63)


@kernel
def _toggle(block: Block, planted: Ids, changes: Words, offsets: Ints, items: Ids) -> None:
    """Merge each row with its changed items, which come in or go out."""
    end = 0
    for row in range(len(offsets) - 1):
        at, stop = block.offsets[row], block.offsets[row + 1]
        for word in range(len(changes)):
            changed = changes[word, row]
            while changed:
                item = planted[64 * word + trailing_zeros(changed)]
                changed &= changed - u64(1)
                while at < stop and block.items[u64(at)] < item:
                    items[u64(end)] = block.items[u64(at)]
                    at, end = at + 1, end + 1
                if at < stop and block.items[u64(at)] == item:
                    at += 1
                else:
                    items[u64(end)] = item
                    end += 1
        while at < stop:
            items[u64(end)] = block.items[u64(at)]
            at, end = at + 1, end + 1
        offsets[row + 1] = end


class Planting:
    """The planted entries of one dataset."""

    def __init__(
        self,
        entries: list[Itemset | Rule],
        rows: int,
        probabilities: Floats,
        nonempty: bool,
        key: Callable[..., Word],
    ) -> None:
        self._sides = _sides(entries, rows, probabilities)
        self._rankings = [Permutation.of(key("planted", i), rows) for i in range(len(entries))]
        self.items = np.unique([i for side in self._sides for i in side.items]).astype(np.int32)
        self._side_items = [np.array(side.items, np.int64) for side in self._sides]
        self._compact_places = np.full(len(probabilities) + 1, -1, np.int32)
        self._compact_places[self.items] = np.arange(len(self.items))
        self._stand_in_key = key("stand-in")
        self._stand_ins = self._stand_in_table(rows, probabilities) if nonempty else None

    def _stand_in_table(self, rows: int, probabilities: Floats) -> Words | None:
        """Items for a row that lost its only item, or None if no row can."""
        lone = [side for side in self._sides if len(side.items) == 1 and side.scope == rows]
        if not lone or any(side.holders == rows for side in self._sides):
            return None
        weights = probabilities.copy()
        weights[[side.own_item - 1 for side in lone]] = 0
        if not weights.any():
            raise RecipeError(
                f"{_names([side.entry for side in lone])} fix the count of every item that can "
                "occur, so no item is left to keep the other rows from being empty. Add a column, "
                "or set empty_rows to allow.",
                "planted",
            )
        return alias_table(weights)

    def shares(self, probabilities: Floats, rows: int) -> Floats:
        """About what share of the rows holds each item after planting."""
        shares = probabilities.copy()
        for side, items in zip(self._sides, self._side_items, strict=True):
            shares[items - 1] += (1 - shares[items - 1]) * (side.holders / rows)
            by_chance = probabilities[items - 1].prod()
            shares[side.own_item - 1] -= by_chance * (side.scope - side.holders) / rows
        return shares

    def _plant(self, bits: Words, rows: range, place: Callable[[Ints], Ints]) -> None:
        """Plant in bits[word, row], where `place` gives an item's bit."""
        barred = np.empty((len(self._sides), len(rows)), np.uint8)
        places = [place(items) for items in self._side_items]
        for index, side in enumerate(self._sides):
            if index == 0 or side.entry != self._sides[index - 1].entry:
                ranks = self._rankings[side.entry].apply(rows)
            _add(bits, places[index], ranks, side.holders, side.scope, barred[index])
        for index, side in enumerate(self._sides):
            own_place = places[index][side.items.index(side.own_item)]
            _break_up(bits, places[index], own_place, barred[index])

    def plant_in_bits(self, bits: Words, rows: range) -> None:
        """Plant in rows that have a bit for every column."""
        self._plant(bits, rows, lambda items: items - 1)

    def plant_in_block(self, block: Block, rows: range) -> Block:
        """Plant in rows of items, by way of bits for the planted items alone."""
        before = np.zeros(((len(self.items) + 63) // 64, len(rows)), np.uint64)
        _gather(block, self._compact_places, before)
        changes = before.copy()
        self._plant(changes, rows, lambda items: self._compact_places[items].astype(np.int64))
        changes ^= before
        offsets = np.zeros_like(block.offsets)
        items = np.empty(len(block.items) + count_bits(changes.ravel()), np.int32)
        _toggle(block, self.items, changes, offsets, items)
        return Block(offsets, items[: offsets[-1]])

    def refill(self, block: Block, rows: range) -> Block:
        """Give each row that planting emptied one item that completes no entry."""
        if self._stand_ins is None:
            return block
        empty = np.diff(block.offsets) == 0
        drawn = choices(self._stand_ins, words(self._stand_in_key, rows.start, rows.stop)[empty])
        items = np.insert(block.items, block.offsets[:-1][empty], drawn + 1)
        return Block(block.offsets + starts_of(empty), items)
