"""The plan of a `lucs` dataset."""

from functools import cached_property, partial
from typing import Any

from kddgen.compiled.arrays import Floats, Ints
from kddgen.engine.plan import rows_per_block
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.formats.bit_text import BitRowsPlan
from kddgen.kinds.transactions.kind import TRANSACTIONS
from kddgen.kinds.transactions.planting.placing import Planting
from kddgen.kinds.transactions.planting.truth import planted_truth, watched_itemsets
from kddgen.methods.lucs.columns import column_probabilities
from kddgen.methods.lucs.free_length import FreeLength
from kddgen.methods.lucs.recipe import COLUMNS_PER_LOOK, ONE_ITEM, LucsRecipe
from kddgen.methods.lucs.set_length import SetLength


class LucsPlan(BitRowsPlan):
    """Column probabilities, and the tables from which rows are drawn."""

    kind = TRANSACTIONS
    recipe: LucsRecipe
    probabilities: Floats

    def __init__(self, recipe: LucsRecipe) -> None:
        super().__init__(recipe)
        self._watch(watched_itemsets(recipe.entries))
        profile = column_probabilities(recipe, self.key("factors"), self.key("order"))
        nonempty = recipe.empty_rows == "avoid" and recipe.items_per_row >= ONE_ITEM
        self._source: FreeLength | SetLength
        if lengths := recipe.lengths:
            self._source = SetLength(profile, lengths, recipe.column_profile == "equal", self.key)
        else:
            self._source = FreeLength(profile, recipe.items_per_row, nonempty, self.key("rows"))
            self.empty_share = self._source.empty_share
        self.probabilities = self._source.shares

        self._planting = None
        if entries := recipe.entries:
            self._planting = Planting(
                entries, recipe.rows, self.probabilities, nonempty, self.key, lengths
            )
        refills = self._planting and self._planting.refills
        if isinstance(self._source, FreeLength) and self._source.is_dense and not refills:
            self.bits = partial(self._source.bits, planting=self._planting)
        planted = len(self._planting.items) / 8 if self._planting else 0
        looks = self.columns / COLUMNS_PER_LOOK if lengths else 0
        self.block_rows = rows_per_block(2 + (float(self.item_shares.sum()) + planted + looks) / 3)

    @cached_property
    def item_shares(self) -> Floats:
        if self._planting:
            return self._planting.shares(self.probabilities, self.recipe.rows)
        return self.probabilities

    def block(self, rows: range) -> Block:
        block = self._source.block(rows, self._planting)
        return self._planting.refill(block, rows) if self._planting else block

    def _own_truth(self, supports: Ints | None) -> dict[str, Any]:
        truth: dict[str, Any] = {"column_probabilities": self.probabilities}
        if entries := self.recipe.entries:
            rows = self.recipe.rows if supports is None else len(self.rows)
            truth["planted"] = planted_truth(entries, supports, rows)
        return truth

    def own_counts(self) -> list[str]:
        return super().own_counts() + (["planted"] if self._planting else [])
