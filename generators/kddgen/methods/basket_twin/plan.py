"""The plan of a `basket_twin` dataset."""

from functools import cached_property
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Floats, Ints
from kddgen.engine.plan import rows_per_block
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.kind import TRANSACTIONS
from kddgen.kinds.transactions.plan import TransactionsPlan
from kddgen.kinds.transactions.planting.placing import Planting
from kddgen.kinds.transactions.planting.truth import planted_truth, watched_itemsets
from kddgen.methods.basket_twin.recipe import BasketTwinRecipe
from kddgen.methods.basket_twin.rows import RowSource

_BYTES_PER_VALUE = 12
"""So much text takes as much of a block's memory as one value of a matrix."""


class BasketTwinPlan(TransactionsPlan):
    """The model as arrays, and what is planted."""

    kind = TRANSACTIONS
    recipe: BasketTwinRecipe
    names: list[Any]
    probabilities: Floats

    def __init__(self, recipe: BasketTwinRecipe) -> None:
        super().__init__(recipe)
        model = recipe.baskets
        self._watch(watched_itemsets(recipe.entries))
        self._source = RowSource(model, self.key)
        self.names = recipe.numbering.names
        self.probabilities = np.array(model.counts, np.float64)[self._source.order] / model.rows

        self._planting = None
        if entries := recipe.entries:
            nonempty = model.keep[0] == 0
            self._planting = Planting(entries, recipe.rows, self.probabilities, nonempty, self.key)
        text = float((self.item_shares * [len(str(name)) for name in self.names]).sum())
        values = 2 + float(self.item_shares.sum()) / 3 + text / _BYTES_PER_VALUE
        self.block_rows = model.run_rows * rows_per_block(model.run_rows * values)

    @cached_property
    def item_shares(self) -> Floats:
        if self._planting:
            return self._planting.shares(self.probabilities, self.recipe.rows)
        return self.probabilities

    def block(self, rows: range) -> Block:
        block, planting = self._source.block(rows), self._planting
        return planting.refill(planting.plant_in_block(block, rows), rows) if planting else block

    def _own_truth(self, supports: Ints | None) -> dict[str, Any]:
        if not (entries := self.recipe.entries):
            return {}
        rows = self.recipe.rows if supports is None else len(self.rows)
        planted = planted_truth(entries, supports, rows)
        for entry, truth in zip(entries, planted, strict=True):
            truth |= {side: [self.names[item - 1] for item in truth[side]] for side in entry.sides}
        return {"planted": planted}

    def own_counts(self) -> list[str]:
        return super().own_counts() + (["planted"] if self._planting else [])
