"""The plan of a `lucs` dataset."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Floats, Ints
from kddgen.engine.plan import rows_per_block
from kddgen.kinds.transactions.block import Block, collect
from kddgen.kinds.transactions.kind import TRANSACTIONS
from kddgen.kinds.transactions.plan import TransactionsPlan
from kddgen.kinds.transactions.planting.placing import Planting
from kddgen.kinds.transactions.planting.truth import planted_truth, watched_itemsets
from kddgen.methods.lucs import dense, sparse
from kddgen.methods.lucs.columns import column_probabilities
from kddgen.methods.lucs.nonempty import first_item_weights, shrink_factor
from kddgen.methods.lucs.recipe import ONE_ITEM, LucsRecipe
from kddgen.random.discrete import alias_table


def _dense_is_faster(items_per_row: float, columns: int) -> bool:
    """From about two items for each 64 columns. The values depend on this choice."""
    return items_per_row >= 2 * ((columns + 63) // 64) - 1.6


class LucsPlan(TransactionsPlan):
    """Column probabilities, and the tables from which rows are drawn."""

    kind = TRANSACTIONS
    recipe: LucsRecipe
    probabilities: Floats

    def __init__(self, recipe: LucsRecipe) -> None:
        super().__init__(recipe)
        self._watch(watched_itemsets(recipe.entries))
        self.probabilities = column_probabilities(recipe, self.key("factors"), self.key("order"))
        self._length = recipe.items_per_row
        self._rows_key = self.key("rows")

        nonempty = recipe.empty_rows == "avoid" and self._length >= ONE_ITEM
        c, first_items = 1.0, np.empty(0, np.uint64)
        if nonempty:
            c = shrink_factor(self.probabilities)
            first_items = alias_table(first_item_weights(self.probabilities, c))
        elif self._length < 40:
            self.empty_share = float(np.prod(1 - self.probabilities))
        drawn_at = c * self.probabilities
        is_dense = _dense_is_faster(c * self._length, self.columns)
        self._planes = dense.split_into_planes(drawn_at) if is_dense else None
        # Where an empty row has a chance below e^-700, dense rows need no line to redraw one.
        needs_line = not is_dense or (nonempty and self._length < 700)
        self._line = sparse.lay_out(drawn_at, first_items) if needs_line else None

        self._planting = None
        if recipe.entries:
            entries, rows = recipe.entries, recipe.rows
            self._planting = Planting(entries, rows, self.probabilities, nonempty, self.key)
        planted = len(self._planting.items) / 8 if self._planting else 0
        self.block_rows = rows_per_block(2 + float(self.item_shares.sum()) / 3 + planted / 3)

    @cached_property
    def item_shares(self) -> Floats:
        if self._planting:
            return self._planting.shares(self.probabilities, self.recipe.rows)
        return self.probabilities

    def block(self, rows: range) -> Block:
        planting = self._planting
        if self._planes:
            bits = dense.draw_bits(self._planes, self._line, self._rows_key, rows)
            if planting:
                planting.plant_in_bits(bits, rows)
            block = dense.to_block(bits)
        else:
            assert self._line
            capacity = int(1.1 * self._length * len(rows)) + self.columns + 256
            block = collect(partial(sparse.fill_rows, self._line, self._rows_key), rows, capacity)
            if planting:
                block = planting.plant_in_block(block, rows)
        return planting.refill(block, rows) if planting else block

    def _own_truth(self, supports: Ints | None) -> dict[str, Any]:
        truth: dict[str, Any] = {"column_probabilities": self.probabilities}
        if entries := self.recipe.entries:
            rows = self.recipe.rows if supports is None else len(self.rows)
            truth["planted"] = planted_truth(entries, supports, rows)
        return truth

    def own_counts(self) -> list[str]:
        return super().own_counts() + (["planted"] if self._planting else [])
