"""The plan of a `quest` dataset."""

from functools import cached_property
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Floats, Ints
from kddgen.engine.plan import rows_per_block
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.kind import TRANSACTIONS
from kddgen.kinds.transactions.plan import TransactionsPlan
from kddgen.methods.quest.patterns import draw_patterns
from kddgen.methods.quest.recipe import QuestRecipe
from kddgen.methods.quest.rows import Drawn, draw_rows, row_source

_PILOT_ITEMS = 10_000


class QuestPlan(TransactionsPlan):
    """Patterns, and the tables from which rows are drawn."""

    kind = TRANSACTIONS
    recipe: QuestRecipe

    def __init__(self, recipe: QuestRecipe) -> None:
        super().__init__(recipe)
        self.patterns = draw_patterns(recipe, self.key)
        self._watch(self.patterns.itemsets)
        self._source = row_source(self.patterns, recipe.mean_length)
        self._rows_key = self.key("rows")
        self._length = max(recipe.mean_length, recipe.mean_pattern_length)
        run = self._source.run
        self.block_rows = run * rows_per_block(run * (1 + self._length / 2))

    def block(self, rows: range) -> Block:
        return draw_rows(self._source, self._rows_key, rows, self._length).block

    @cached_property
    def _pilot(self) -> Drawn:
        """Overlaps and overflows leave no closed form for what rows hold and cost."""
        rows = min(self.recipe.rows, 1 + int(_PILOT_ITEMS / self._length))
        return draw_rows(self._source, self._rows_key, range(rows), self._length)

    def work(self) -> int:
        """Rows that their patterns fill slowly, or never, take far more picks than the recipe
        foresees. A part also draws the rows before it in its run."""
        rows = len(self.rows) + self.rows.start % self._source.run
        return max(super().work(), rows * self._pilot.steps // self._pilot.block.rows)

    @cached_property
    def item_shares(self) -> Floats:
        block = self._pilot.block
        return np.bincount(block.items, minlength=self.columns + 1)[1:] / block.rows

    def _own_truth(self, supports: Ints | None) -> dict[str, Any]:
        columns = {
            "items": self.patterns.itemsets.to_lists(),
            "weight": self.patterns.weights.tolist(),
            "corruption": self.patterns.corruption.tolist(),
        }
        if supports is not None:
            columns["count"] = supports.tolist()
        rows = zip(*columns.values(), strict=True)
        return {"patterns": [dict(zip(columns, row, strict=True)) for row in rows]}

    def own_counts(self) -> list[str]:
        return [*super().own_counts(), "patterns[].count"]
