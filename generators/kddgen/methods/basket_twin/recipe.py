"""The parameters of `basket_twin`."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, cast

from pydantic import Field

from kddgen.kinds.transactions.planting.entries import Itemset, PlantedRecipe, Rule
from kddgen.methods.basket_twin.entries import NamedEntries, Numbering
from kddgen.methods.basket_twin.example import EXAMPLE_MODEL
from kddgen.methods.basket_twin.model import BasketModel
from kddgen.recipes.base import Cost
from kddgen.recipes.values import Rows

_NUMBERS_PER_NODE, _NUMBERS_PER_PLANTED_ITEM = 5, 20
_NODES_PER_VALUE = 1500
"""So many nodes take as long for one row of a draft as one value takes to make."""
_WORK_PER_ITEM = 2

if TYPE_CHECKING:  # What callers may pass; validation leaves only the model.
    _Model = BasketModel | Mapping[str, Any]
else:
    _Model = BasketModel


class BasketTwinRecipe(PlantedRecipe):
    """Baskets like those of your own file, with its item numbers or names, from the model that
    `fit` makes of it, and optionally with itemsets and rules planted in them."""

    generator: ClassVar[str] = "basket_twin"
    main_fields: ClassVar[tuple[str, ...]] = ("model", "rows")
    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "A small shop": {"model": EXAMPLE_MODEL, "rows": 1000, "separator": "comma", "seed": 1},
        "With a planted itemset": {
            "model": EXAMPLE_MODEL,
            "rows": 1000,
            "format": "lines",
            "bundle": True,
            "planted": [{"items": ["beer", "jam"], "count": 150}],
        },
    }

    model: _Model = Field(description="The model in the recipe that `fit` returns.")
    rows: Rows = Field(description="Number of rows (baskets).")
    planted: NamedEntries | None = Field(
        default=None,
        description="Itemsets and rules that occur in exact numbers of rows, with the items' own "
        "numbers or names.",
    )

    @property
    def baskets(self) -> BasketModel:
        """The model."""
        return cast(BasketModel, self.model)

    @cached_property
    def numbering(self) -> Numbering:
        """Of the model's items."""
        return Numbering(self.baskets.items)

    @cached_property
    def _numbered_entries(self) -> list[Itemset | Rule]:
        named = enumerate(super().entries)
        return [self.numbering.entry(entry, f"planted[{index}]") for index, entry in named]

    @property
    def entries(self) -> list[Itemset | Rule]:
        return self._numbered_entries

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, len(self.baskets.items)

    @property
    def least_row_length(self) -> float:
        return self.baskets.mean_length

    def cost(self) -> Cost:
        """A part takes whole drafts, and a draft has room for the longest rows."""
        model, rows = self.baskets, len(self.row_range)
        room = model.draft_rows * min(len(model.keep), len(model.items))
        planted = self.planted_items
        size = (
            _NUMBERS_PER_NODE * len(model.trees) + _NUMBERS_PER_PLANTED_ITEM * planted + room // 4
        )
        per_row = _WORK_PER_ITEM * (1 + model.mean_length) + model.most_candidates
        per_row += len(model.trees) / _NODES_PER_VALUE
        drafted = model.draft_rows * (rows // model.run_rows + 1)
        return Cost(size, int(drafted * per_row) + rows * planted).plus(self.tangle_cost)
