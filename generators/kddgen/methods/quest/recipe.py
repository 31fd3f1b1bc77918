"""The parameters of `quest`."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from kddgen.kinds.transactions.recipe import TransactionsRecipe
from kddgen.recipes.agrawal import (
    PatternCount,
    expand_preset,
    listing_work,
    require_enough,
    subsets_plan_size,
)
from kddgen.recipes.base import REQUIRED, Cost
from kddgen.recipes.values import NUMBER, Columns, Rows, Share

Length = Annotated[float, Field(ge=1, le=10_000), NUMBER]

_LETTERS = {"T": "mean_length", "I": "mean_pattern_length"}
_WORK_PER_ITEM = 2
_ROWS_COUNTED_PER_STEP = 256
_NUMBERS_PER_ROW_ITEM = 1000
"""The buffers of a run of rows, and the pilot run."""


class QuestRecipe(TransactionsRecipe):
    """Market baskets built from overlapping patterns, after Agrawal and Srikant (1994)."""

    generator: ClassVar[str] = "quest"
    main_fields: ClassVar[tuple[str, ...]] = ("rows", "items", "mean_length", "mean_pattern_length")
    implied_fields: ClassVar[tuple[str, ...]] = ("rows",)
    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "T10I4D10K": {"preset": "T10I4D10K", "seed": 1},
        "With pattern counts": {"rows": 5000, "items": 200, "patterns": 50, "bundle": True},
    }
    preset_descriptions: ClassVar[Mapping[str, str]] = {
        "T5I2D100K": "100,000 short baskets of about 5 items.",
        "T10I4D100K": "The usual benchmark: 100,000 baskets of about 10 items.",
        "T20I6D100K": "100,000 baskets of about 20 items, with longer patterns.",
        "T40I10D100K": "The usual hard benchmark: 100,000 baskets of about 40 items.",
    }

    preset: str | None = Field(
        default=None,
        description="A name such as T10I4D100K, in place of mean_length (T), mean_pattern_length "
        "(I) and rows (D, with K for thousands or M for millions).",
        examples=list(preset_descriptions),
    )
    rows: Rows = Field(
        default=REQUIRED, description="Number of rows (transactions). Required without a preset."
    )
    items: Columns = Field(default=1000, description="Number of different items.")
    mean_length: Length = Field(default=10.0, description="Items that a row aims at, on average.")
    patterns: PatternCount = Field(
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
        return expand_preset(fields, _LETTERS, "T10I4D100K")

    @model_validator(mode="after")
    def _lengths_fit(self) -> Self:
        require_enough(self, "items", *_LETTERS.values())
        return self

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.items

    @property
    def least_row_length(self) -> float:
        return 1

    def cost(self) -> Cost:
        patterns = subsets_plan_size(self.patterns, self.mean_pattern_length, self.items)
        plan_size = patterns + _NUMBERS_PER_ROW_ITEM * self.mean_length
        rows = len(self.row_range)
        work = rows * (1 + _WORK_PER_ITEM * (self.mean_length + self.mean_pattern_length))
        if self.bundle:
            work += rows * self.patterns * self.mean_pattern_length / _ROWS_COUNTED_PER_STEP
            work += listing_work(self.patterns, self.mean_pattern_length)
        return Cost(int(plan_size), int(work))
