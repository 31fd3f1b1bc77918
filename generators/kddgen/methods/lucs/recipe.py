"""The parameters of `lucs`."""

import math
import re
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, Tag, model_validator

from kddgen.errors import RecipeError
from kddgen.kinds.transactions.planting.entries import PlantedRecipe
from kddgen.recipes.base import REQUIRED, Cost
from kddgen.recipes.text import to_strings
from kddgen.recipes.values import (
    ANY_CASE,
    NUMBER,
    NUMBERS,
    Columns,
    Rows,
    by_form,
)

ONE_ITEM = 1 - 1e-9
"""One item a row, allowing for the rounding of a density such as 100/3."""
_SHORT_ROW = 2.5
"""Below so many items a row, avoiding empty rows can push the lift of a pair under 0.9."""
_NUMBERS_PER_COLUMN, _NUMBERS_PER_PLANTED = 4, 20
COLUMNS_PER_LOOK = 64 * 64
"""A row of a set length looks for its items in a word that covers so many columns."""
_WORK_PER_LINE_CELL = 8
_MOST_LINE_CELLS = 10**8
"""Rows of a set length from unequal columns need a number for each column and length."""
_FIRST_RELEASE_ORDER = (
    *("seed", "format", "header", "compress", "parts", "part", "separator", "bundle", "rows"),
    *("columns", "density", "column_profile", "zipf_exponent", "column_probabilities", "planted"),
)
"""The fields of an address that kddgen 1.0.0 wrote for rows that avoid being empty."""

Probabilities = Annotated[
    list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=1, fail_fast=True), NUMBERS
]
_Bounds = Annotated[list[Columns], Field(min_length=2, max_length=2)]


def _means_bounds(value: Any) -> bool:
    """Also `2,5` and `2-5`, whose refusal then asks for a list."""
    return isinstance(value, list | tuple) or bool(re.match(r"\s*\d+\s*[-,:]", str(value)))


RowLength = Annotated[
    Annotated[Columns, Tag("<one>")] | Annotated[_Bounds, Tag("<many>")], by_form(_means_bounds)
]


class LucsRecipe(PlantedRecipe):
    """Transactions with independent columns, after Coenen's LUCS-KDD generator."""

    generator: ClassVar[str] = "lucs"
    main_fields: ClassVar[tuple[str, ...]] = ("rows", "columns", "density", "column_profile")
    implied_fields: ClassVar[tuple[str, ...]] = ("columns",)
    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "The paper's example": {"rows": 1000, "columns": 30, "density": 10, "seed": 1},
        "With its ground truth": {"rows": 1000, "columns": 30, "bundle": True},
        "Heavy-tailed baskets": {
            "rows": 5000,
            "columns": 2000,
            "density": 0.5,
            "column_profile": "zipf",
        },
        "From 1 to 10 items a row": {"rows": 1000, "columns": 100, "row_length": [1, 10]},
        "Nested itemsets and chained rules": {
            "rows": 1000,
            "columns": 30,
            "density": 10,
            "bundle": True,
            "planted": [
                {"items": [1, 2], "count": 300},
                {"items": [1, 2, 3], "count": 200},
                {"antecedent": [4], "consequent": [5], "count": 90, "antecedent_count": 100},
                {"antecedent": [5], "consequent": [6], "count": 120, "antecedent_count": 150},
            ],
        },
        "A planted itemset and rule": {
            "rows": 1000,
            "columns": 30,
            "density": 10,
            "bundle": True,
            "planted": [
                {"items": [3, 7, 9], "count": 200},
                {"antecedent": [1, 2], "consequent": [5], "count": 90, "antecedent_count": 100},
            ],
        },
    }

    rows: Rows = Field(description="Number of rows (transactions), the paper's N.")
    columns: Columns = Field(
        default=REQUIRED,
        description="Number of columns (items), the paper's M. Implied by column_probabilities.",
    )
    density: Annotated[float, Field(ge=0, le=100), NUMBER] | None = Field(
        default=None,
        description="Expected share of cells that are set, in percent: the paper's D. Default: 50.",
    )
    row_length: RowLength | None = Field(
        default=None,
        description="Items in each row, in place of density: a count, or [least, most] with every "
        "length equally likely.",
    )
    column_profile: Annotated[Literal["varied", "equal", "zipf"], ANY_CASE] | None = Field(
        default=None,
        description="How probabilities differ between columns. varied (the default): uniformly, "
        "as in the paper. equal (the default with row_length): not at all. zipf: with a heavy "
        "tail.",
    )
    zipf_exponent: Annotated[float, Field(ge=0, le=10), NUMBER] | None = Field(
        default=None,
        description="For zipf: the column of rank r has a probability proportional to "
        "1 / r^exponent. Default: 1.",
    )
    column_probabilities: Probabilities | None = Field(
        default=None,
        description="Each column's share of rows, from 0 to 1, in place of density and profile.",
    )
    empty_rows: Annotated[Literal["avoid", "allow"], ANY_CASE] | None = Field(
        default=None,
        description="avoid: no row is empty if the density gives at least one item a row. "
        "allow: the paper's process exactly. Default: allow from 1 up to 2.5 items a row, where "
        "avoid would make the columns repel each other, and otherwise avoid.",
    )

    @classmethod
    def _complete(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if (given := fields.get("column_probabilities")) is not None:
            return {"columns": max(1, len(given)) if isinstance(given, Sequence) else 1} | fields
        if str(fields.get("column_profile")).strip().lower() == "zipf":
            fields = {"zipf_exponent": 1} | fields
        if "row_length" in fields:
            return {"column_profile": "equal"} | fields
        return {"density": 50, "column_profile": "varied"} | fields

    @classmethod
    def from_address(cls, pairs: Sequence[tuple[str, str]]) -> Self:
        """kddgen 1.0.0 left `empty_rows=avoid` out of its addresses, which must keep their data."""
        recipe = super().from_address(pairs)
        if recipe.empty_rows == "avoid" or "empty_rows" in dict(pairs) or recipe.seed is None:
            return recipe
        fields = to_strings(recipe.model_dump(mode="json", exclude_defaults=True))
        as_written = [(name, fields[name]) for name in _FIRST_RELEASE_ORDER if name in fields]
        is_as_written = list(pairs) == as_written
        return recipe.model_copy(update={"empty_rows": "avoid"}) if is_as_written else recipe

    @model_validator(mode="after")
    def _settle_empty_rows(self) -> Self:
        if self.empty_rows is None:
            is_short = not self.lengths and ONE_ITEM <= self.items_per_row < _SHORT_ROW
            vars(self)["empty_rows"] = "allow" if is_short else "avoid"  # The model is frozen.
        return self

    @model_validator(mode="after")
    def _columns_are_described_once(self) -> Self:
        if self.zipf_exponent is not None and self.column_profile != "zipf":
            raise RecipeError.about("zipf_exponent", "needs column_profile zipf. Set that too.")
        if self.column_probabilities is None:
            return self
        for name in ("density", "column_profile", "row_length"):
            if getattr(self, name) is not None:
                raise RecipeError.about(
                    name, "contradicts column_probabilities, which decides it. Give one of them."
                )
        if len(self.column_probabilities) != self.columns:
            raise RecipeError.about(
                "column_probabilities",
                f"has {len(self.column_probabilities)} values, but columns is {self.columns}. "
                "Give one for each column.",
            )
        return self

    @model_validator(mode="after")
    def _row_length_fits(self) -> Self:
        if (lengths := self.lengths) is None:
            return self
        least, most = lengths.start, lengths.stop - 1
        if self.density is not None:
            raise RecipeError.about(
                "density", "contradicts row_length, which decides it. Give one of them."
            )
        if least > most:
            raise RecipeError.about(
                "row_length", f"is [{least}, {most}], but the least must come first."
            )
        if most > self.columns:
            raise RecipeError.about(
                "row_length",
                f"goes up to {most}, but columns is {self.columns}. Lower it or raise columns.",
            )
        if self._line_cells > _MOST_LINE_CELLS:
            raise RecipeError.about(
                "row_length",
                f"goes up to {most} on {self.columns} columns, but their product may be at most "
                f"{_MOST_LINE_CELLS} unless column_profile is equal.",
            )
        return self

    @property
    def lengths(self) -> range | None:
        """Those that row_length allows."""
        if isinstance(self.row_length, int):
            return range(self.row_length, self.row_length + 1)
        return range(self.row_length[0], self.row_length[1] + 1) if self.row_length else None

    @property
    def _line_cells(self) -> int:
        if not self.lengths or self.column_profile == "equal":
            return 0
        return self.columns * self.lengths[-1]

    @property
    def items_per_row(self) -> float:
        """The expected length of a row before planting."""
        if lengths := self.lengths:
            return (lengths[0] + lengths[-1]) / 2
        if self.density is None:
            return math.fsum(self.column_probabilities or ())
        return self.columns * self.density / 100

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def least_row_length(self) -> float:
        return self.items_per_row

    def cost(self) -> Cost:
        plan_size = _NUMBERS_PER_COLUMN * self.columns + _NUMBERS_PER_PLANTED * self.planted_items
        work_per_row = 1 + self.items_per_row + self.planted_items
        work_per_row += self.columns / COLUMNS_PER_LOOK if self.lengths else 0
        work = int(len(self.row_range) * work_per_row) + _WORK_PER_LINE_CELL * self._line_cells
        return Cost(plan_size + self._line_cells, work).plus(self.tangle_cost)
