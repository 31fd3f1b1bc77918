"""What a recipe asks to be planted."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self, cast

from pydantic import Field, Tag, model_validator

from kddgen.errors import RecipeError
from kddgen.kinds.transactions.planting.sorting import MOST_ATOMS, sort_entries
from kddgen.kinds.transactions.recipe import TransactionsRecipe
from kddgen.recipes.base import Cost, Model
from kddgen.recipes.values import DISTINCT, Columns, RowCount, by_form

_TABLES_PER_TANGLE = 8
_WORK_PER_TANGLE, _WORK_PER_COEFFICIENT = 100_000, 500
"""Fitting and rounding go over a tangle's equations some hundred times."""

Items = Annotated[list[Columns], Field(min_length=1, fail_fast=True), DISTINCT]


class Itemset(Model):
    """Items that occur together in an exact number of rows."""

    items: Items = Field(description="Item numbers, from 1.")
    count: RowCount = Field(description="Rows that hold all the items, chance included.")

    @property
    def sides(self) -> dict[str, list[int]]:
        """The entry's lists of items, by field."""
        return {"items": self.items}

    @property
    def counts(self) -> dict[str, int]:
        """For each side, the rows that hold it and the sides before it, by field."""
        return {"count": self.count}


class Rule(Model):
    """An association rule with an exact support and confidence."""

    antecedent: Items = Field(description="Item numbers of the left side, from 1.")
    consequent: Items = Field(description="Item numbers of the right side, from 1.")
    count: RowCount = Field(description="Rows that hold both sides.")
    antecedent_count: RowCount = Field(description="Rows that hold the antecedent.")

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if shared := set(self.antecedent) & set(self.consequent):
            raise RecipeError.about(
                "consequent", f"shares item {min(shared)} with the antecedent. Keep them apart."
            )
        if self.count > self.antecedent_count:
            raise RecipeError.about(
                "count",
                f"is {self.count}, but only {self.antecedent_count} rows hold the antecedent. "
                "Lower count or raise antecedent_count.",
            )
        return self

    @property
    def sides(self) -> dict[str, list[int]]:
        """As for an Itemset."""
        return {"antecedent": self.antecedent, "consequent": self.consequent}

    @property
    def counts(self) -> dict[str, int]:
        """As for an Itemset."""
        return {"antecedent_count": self.antecedent_count, "count": self.count}


def _is_rule(entry: Any) -> bool:
    if isinstance(entry, Mapping):
        return any(entry.get(side) is not None for side in ("antecedent", "consequent"))
    return isinstance(entry, Rule)


def entry_list(itemset: Any, rule: Any) -> Any:
    """The type of a field that lists entries of these two classes."""
    entry: Any = Annotated[itemset, Tag("<one>")] | Annotated[rule, Tag("<many>")]
    return Annotated[
        list[Annotated[entry, by_form(_is_rule)]], Field(max_length=10_000, fail_fast=True)
    ]


if TYPE_CHECKING:  # What callers may pass; validation leaves only the models.
    Planted = Sequence[Itemset | Rule | Mapping[str, Any]]
else:
    Planted = entry_list(Itemset, Rule)


class PlantedRecipe(TransactionsRecipe):
    """A recipe that takes `planted`."""

    planted: Planted | None = Field(
        default=None, description="Itemsets and rules that occur in exact numbers of rows."
    )

    @model_validator(mode="after")
    def _planted_fits(self) -> Self:
        rows, columns = self.shape
        for index, entry in enumerate(self.entries):
            for name, items in entry.sides.items():
                if max(items) > columns:
                    raise RecipeError.about(
                        f"planted[{index}].{name}",
                        f"has item {max(items)}, but items run from 1 to {columns}.",
                    )
            for name, count in entry.counts.items():
                if count > rows:
                    raise RecipeError.about(
                        f"planted[{index}].{name}",
                        f"is {count}, but there are {rows} rows. Lower it or raise rows.",
                    )
        return self

    @property
    def entries(self) -> list[Itemset | Rule]:
        """What is planted."""
        return cast(list[Itemset | Rule], self.planted or [])

    @property
    def planted_items(self) -> int:
        """The items of all entries, which planting's cost follows."""
        return sum(len(items) for entry in self.entries for items in entry.sides.values())

    @property
    def tangle_cost(self) -> Cost:
        """Of settling the rows of entries that nest and overlap. They are settled one at a time."""
        tables = largest = work = 0
        for demands, atoms in sort_entries(self.entries).tangles:
            masks = 1 << min(len(atoms), MOST_ATOMS)
            coefficients = min(len(demands), masks) * masks
            tables, largest = tables + _TABLES_PER_TANGLE * masks, max(largest, coefficients)
            work += _WORK_PER_TANGLE + _WORK_PER_COEFFICIENT * coefficients
        return Cost(tables + largest, work)
