"""The parameters of `quest`."""

import re
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, TypeAdapter, ValidationError, model_validator

from kddgen.errors import RecipeError
from kddgen.kinds.transactions.recipe import TransactionsRecipe
from kddgen.recipes.base import REQUIRED, Cost
from kddgen.recipes.messages import show
from kddgen.recipes.values import NUMBER, WHOLE, Columns, Rows, Share

_NUMBER = r"(\d{1,16}(?:\.\d{1,9})?)"
_PRESET = re.compile(rf"T{_NUMBER}\.?I{_NUMBER}\.?D{_NUMBER}([KM]?)", re.IGNORECASE | re.ASCII)
_MULTIPLES = {"": 1, "K": 1000, "M": 1_000_000}

Length = Annotated[float, Field(ge=1, le=10_000), NUMBER]


def _expand(preset: Any) -> dict[str, float]:
    match = _PRESET.fullmatch(preset.strip()) if isinstance(preset, str) else None
    if not match:
        raise RecipeError.about(
            "preset", f"is {show(preset)}, but it must be T<t>I<i>D<n>[K|M], such as T10I4D100K."
        )
    rows = float(Fraction(match[3]) * _MULTIPLES[match[4].upper()])
    return {"mean_length": float(match[1]), "mean_pattern_length": float(match[2]), "rows": rows}


def _equals(value: Any, number: float) -> bool:
    try:
        return TypeAdapter(Annotated[float, NUMBER]).validate_python(value) == number
    except ValidationError:
        return False


class QuestRecipe(TransactionsRecipe):
    """Market baskets built from overlapping patterns, after Agrawal and Srikant (1994)."""

    generator: ClassVar[str] = "quest"
    main_fields: ClassVar[tuple[str, ...]] = ("rows", "items", "mean_length", "mean_pattern_length")
    implied_fields: ClassVar[tuple[str, ...]] = ("rows",)
    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "T10I4D10K": {"preset": "T10I4D10K", "seed": 1},
        "With pattern counts": {"rows": 5000, "items": 200, "patterns": 50, "bundle": True},
    }

    preset: str | None = Field(
        default=None,
        description="A name such as T10I4D100K, in place of mean_length (T), mean_pattern_length "
        "(I) and rows (D, with K for thousands or M for millions).",
        examples=["T5I2D100K", "T10I4D100K", "T20I6D100K", "T40I10D100K"],
    )
    rows: Rows = Field(
        default=REQUIRED, description="Number of rows (transactions). Required without a preset."
    )
    items: Columns = Field(default=1000, description="Number of different items.")
    mean_length: Length = Field(default=10.0, description="Items that a row aims at, on average.")
    patterns: Annotated[int, Field(ge=1, le=10_000_000), WHOLE] = Field(
        default=2000, description="Number of patterns (potentially frequent itemsets)."
    )
    mean_pattern_length: Length = Field(default=4.0, description="Items in a pattern, on average.")
    correlation: Share = Field(
        default=0.5,
        description="Mean share, 0 to 1, of a pattern's items that come from the previous pattern.",
    )
    corruption_mean: Share = Field(
        default=0.5,
        description="Mean of the patterns' corruption levels: the probability, 0 to 1, of "
        "dropping one more item.",
    )
    corruption_variance: Share = Field(
        default=0.1, description="Variance of the corruption levels, before clipping to [0, 1]."
    )

    @classmethod
    def _complete(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if "preset" not in fields:
            return fields
        preset = fields.pop("preset")
        implied = _expand(preset)
        for name, value in implied.items():
            if name in fields and not _equals(fields[name], value):
                raise RecipeError.about(
                    name,
                    f"is {show(fields[name])}, but preset {show(preset)} sets it to {value:.16g}. "
                    "Change the preset's name, or give its three fields in its place.",
                )
        return fields | implied

    @model_validator(mode="after")
    def _lengths_fit(self) -> Self:
        for name in ("mean_length", "mean_pattern_length"):
            if (length := getattr(self, name)) > self.items:
                raise RecipeError.about(
                    name,
                    f"is {length:g}, but there are only {self.items} items. "
                    "Lower it or raise items.",
                )
        return self

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.items

    @property
    def least_row_length(self) -> float:
        return 1

    def cost(self) -> Cost:
        pattern_items = self.patterns * self.mean_pattern_length
        counting = pattern_items / 256 if self.bundle else 0
        drawing = 2 * (self.mean_length + self.mean_pattern_length)
        plan_size = 3 * self.items + 8 * pattern_items + 1000 * self.mean_length
        return Cost(int(plan_size), int(len(self.row_range) * (1 + drawing + counting)))
