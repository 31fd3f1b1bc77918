"""Makes itemsets and rules occur in exact numbers of rows."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Floats, Ints, Word, Words, starts_of
from kddgen.errors import RecipeError
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.planting.dealing import deal
from kddgen.kinds.transactions.planting.item_bits import ItemBits
from kddgen.kinds.transactions.planting.lengths import Resizer
from kddgen.kinds.transactions.planting.ranking import rank_rows
from kddgen.kinds.transactions.planting.single import Single
from kddgen.kinds.transactions.planting.sorting import Entry, names, sort_entries, tangle
from kddgen.kinds.transactions.planting.tangle import Tangle
from kddgen.kinds.transactions.planting.unit import Unit
from kddgen.random.discrete import alias_table, choices
from kddgen.random.stream import words


class Planting:
    """The planted entries of one dataset."""

    def __init__(
        self,
        entries: Sequence[Entry],
        rows: int,
        probabilities: Floats,
        nonempty: bool,
        key: Callable[..., Word],
        lengths: range | None = None,
    ) -> None:
        """With `nonempty`, `refill` leaves no row empty. `plant_in_block` keeps to `lengths`."""
        singles, tangles, users = sort_entries(entries)
        self.items = np.array(sorted(users), np.int32)
        most_items = lengths[-1] if lengths else None
        room = range(lengths.stop) if lengths else None
        self._units: list[Unit] = [
            *(Tangle(tangled, deal(tangled, rows, room), probabilities) for tangled in tangles),
            *(Single(index, entries[index], users, rows, probabilities) for index in singles),
        ]
        self._stand_in_key, self._stand_ins = key("stand-in"), None
        if nonempty and not lengths:
            self._stand_ins = self._stand_in_table(entries, rows, probabilities)
        self._rankings = rank_rows(self._units, rows, most_items, key)

        self._bits = ItemBits(self.items, len(probabilities))
        self._column_places = [unit.items - 1 for unit in self._units]
        self._item_places = [self._bits.places[unit.items].astype(np.int64) for unit in self._units]
        self._resizer = None
        if lengths:
            self._resizer = Resizer(lengths, self._bits.places, probabilities, key("resizing"))

    def _stand_in_table(self, entries: Sequence[Entry], rows: int, shares: Floats) -> Words | None:
        """Items for a row that lost its only item, or None if no row can."""
        lone = [item for unit in self._units for item in unit.lone_items]
        if not lone or any(unit.holders == rows for unit in self._units):
            return None
        weights = shares.copy()
        weights[np.array(lone) - 1] = 0
        if weights.any():
            return alias_table(weights)
        with contextlib.suppress(RecipeError):  # Together they may have an item for every row.
            everything = tangle(range(len(entries)), entries)
            never_empty = deal(everything, rows, range(1, len(shares) + 1))
            self._units = [Tangle(everything, never_empty, shares)]
            return None
        fixing = (entry for unit in self._units if unit.lone_items for entry in unit.entries)
        raise RecipeError(
            f"{names(fixing)} fix the count of every item that can occur, so no item is left to "
            "keep the other rows from being empty. Add a column, or set empty_rows to allow.",
            "planted",
        )

    def shares(self, probabilities: Floats, rows: int) -> Floats:
        """About what share of the rows holds each item after planting."""
        shares = probabilities.copy()
        for unit in self._units:
            unit.adjust(shares, probabilities, rows)
        return shares

    def _add(self, bits: Words, places: list[Ints], rows: range) -> list[NDArray[Any]]:
        steps = zip(self._units, places, self._rankings, strict=True)
        return [unit.add(bits, own, ranking.of(rows)) for unit, own, ranking in steps]

    def _break_up(self, bits: Words, places: list[Ints], marks: list[NDArray[Any]]) -> None:
        for unit, own_places, own_marks in zip(self._units, places, marks, strict=True):
            unit.break_up(bits, own_places, own_marks)

    def plant_in_bits(self, bits: Words, rows: range) -> None:
        """Plant in rows that have a bit for every column."""
        self._break_up(bits, self._column_places, self._add(bits, self._column_places, rows))

    def plant_in_block(self, block: Block, rows: range) -> Block:
        """Plant in rows of items, by way of bits for the planted items alone."""
        before = self._bits.of(block)
        given = np.zeros_like(before)
        marks = self._add(given, self._item_places, rows)
        after = before | given
        self._break_up(after, self._item_places, marks)
        block = self._bits.change(block, before, after)
        return self._resizer.resize(block, given, rows) if self._resizer else block

    @property
    def refills(self) -> bool:
        """Whether `refill` may change a row."""
        return self._stand_ins is not None

    def refill(self, block: Block, rows: range) -> Block:
        """Give each row that planting emptied one item that completes no entry."""
        if self._stand_ins is None:
            return block
        empty = np.diff(block.offsets) == 0
        drawn = choices(self._stand_ins, words(self._stand_in_key, rows.start, rows.stop)[empty])
        items = np.insert(block.items, block.offsets[:-1][empty], drawn + 1)
        return Block(block.offsets + starts_of(empty), items)
