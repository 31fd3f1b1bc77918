"""The parameters of `sequences`."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from kddgen.errors import RecipeError
from kddgen.kinds.sequences.recipe import SequentialRecipe
from kddgen.recipes.agrawal import (
    PatternCount,
    expand_preset,
    is_number,
    listing_work,
    require_enough,
    subsets_plan_size,
)
from kddgen.recipes.base import REQUIRED, Cost
from kddgen.recipes.values import NUMBER, Columns, Rows, Share

Length = Annotated[float, Field(ge=1, le=1000), NUMBER]

WORK_PER_ITEM = 3
"""For each item of a pattern that a sequence tries."""
_MOST_ITEMS = 100_000
_NUMBERS_PER_PATTERN_ITEM = 12
_NUMBERS_PER_ROW_ITEM = 30
"""The slots of a sequence that is three times as long as the mean."""
_LETTERS = {
    "C": "mean_elements",
    "T": "mean_element_length",
    "S": "mean_pattern_elements",
    "I": "mean_pattern_element_length",
}


class SequencesRecipe(SequentialRecipe):
    """Sequences of itemsets built from overlapping patterns, after Agrawal and Srikant (1995)."""

    generator: ClassVar[str] = "sequences"
    main_fields: ClassVar[tuple[str, ...]] = ("rows", "items", *_LETTERS.values())
    implied_fields: ClassVar[tuple[str, ...]] = ("rows",)
    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "C10T2.5S4I1.25D10K": {"preset": "C10T2.5S4I1.25D10K", "seed": 1},
        "Few items, with pattern counts": {
            "rows": 1000,
            "items": 20,
            "patterns": 30,
            "itemsets": 100,
            "bundle": True,
        },
        "Event streams": {"rows": 1000, "items": 50, "mean_element_length": 1, "patterns": 30},
    }
    preset_descriptions: ClassVar[Mapping[str, str]] = {
        "C10T2.5S4I1.25D100K": "The usual benchmark: 100,000 sequences of about 10 elements.",
        "C10T5S4I2.5D100K": "Larger elements, in sequences and in patterns.",
        "C20T2.5S4I1.25D100K": "Sequences of about 20 elements.",
        "C20T2.5S8I1.25D100K": "Sequences of about 20 elements, and patterns of about 8.",
        "C20T1S4I1D100K": "Event streams: about 20 elements of one item each.",
    }

    preset: str | None = Field(
        default=None,
        description="A name such as C10T2.5S4I1.25D100K, in place of mean_elements (C), "
        "mean_element_length (T), mean_pattern_elements (S), mean_pattern_element_length (I) and "
        "rows (D, with K for thousands or M for millions).",
        examples=list(preset_descriptions),
    )
    rows: Rows = Field(
        default=REQUIRED, description="Number of sequences. Required without a preset."
    )
    items: Columns = Field(
        default=10_000,
        description="Number of different items. With few, they repeat within a sequence.",
    )
    mean_elements: Annotated[float, Field(ge=1, le=10_000), NUMBER] = Field(
        default=10.0, description="Elements (itemsets) that a sequence aims at, on average."
    )
    mean_element_length: Length = Field(
        default=2.5,
        description="Items that an element aims at, on average. 1 gives event streams, in which "
        "every element is one item.",
    )
    mean_pattern_elements: Length = Field(
        default=4.0, description="Elements in a pattern, on average."
    )
    mean_pattern_element_length: Length | None = Field(
        default=None,
        description="Items in a pattern's element, on average. By default 1.25, or 1 in event "
        "streams.",
    )
    patterns: PatternCount = Field(
        default=5000, description="Number of patterns (potentially frequent sequences)."
    )
    itemsets: PatternCount = Field(
        default=25_000, description="Number of itemsets from which the patterns take elements."
    )
    correlation: Share = Field(
        default=0.25,
        description="Mean share, 0 to 1, of a pattern's elements that come from the previous "
        "pattern.",
    )
    itemset_correlation: Share = Field(
        default=0.25,
        description="Mean share, 0 to 1, of an itemset's items that come from the previous one.",
    )
    confidence_mean: Share = Field(
        default=0.75,
        description="Mean of the patterns' confidences, 0 to 1. The lower a pattern's is, the more "
        "often it is corrupted, and the more it then loses.",
    )
    confidence_std: Share = Field(
        default=0.1, description="Standard deviation of the confidences, before clipping to [0, 1]."
    )

    @classmethod
    def _complete(cls, fields: dict[str, Any]) -> dict[str, Any]:
        fields = expand_preset(fields, _LETTERS, "C10T2.5S4I1.25D100K")
        is_stream = "mean_element_length" in fields and is_number(fields["mean_element_length"], 1)
        return {"mean_pattern_element_length": 1.0 if is_stream else 1.25} | fields

    @model_validator(mode="after")
    def _lengths_fit(self) -> Self:
        require_enough(self, "items", _LETTERS["T"], _LETTERS["I"])
        require_enough(self, "itemsets", _LETTERS["S"])
        for elements, length, what in (("C", "T", "sequence"), ("S", "I", "pattern")):
            first, second = _LETTERS[elements], _LETTERS[length]
            if (size := getattr(self, first) * getattr(self, second)) > _MOST_ITEMS:
                raise RecipeError.about(
                    first,
                    f"times {second} is {size:,.0f} items in a {what}, but the limit is "
                    f"{_MOST_ITEMS:,}. Lower either.",
                )
        return self

    @property
    def is_event_stream(self) -> bool:
        """Whether every element is one item."""
        return self.mean_element_length == 1

    @property
    def aim(self) -> float:
        """The items that a sequence aims at, on average."""
        return self.mean_elements * self.mean_element_length

    @property
    def itemset_length(self) -> float:
        """`mean_pattern_element_length`, which is always filled in."""
        assert self.mean_pattern_element_length is not None
        return self.mean_pattern_element_length

    @property
    def pattern_length(self) -> float:
        """The items in a pattern, on average."""
        return self.mean_pattern_elements * self.itemset_length

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.items

    @property
    def least_row_length(self) -> float:
        return self.mean_elements / 2 if self.confidence_mean >= 0.5 else 1

    def counting_work(self, items_in_use: float) -> float:
        """Of finding the patterns in a sequence: it is searched, 64 elements at a time, for those
        of which it holds two items."""
        present = min(1.0, 2 * self.aim / items_in_use)
        searching = present * self.pattern_length * math.ceil(self.mean_elements / 64)
        return self.aim + self.patterns * present * (1 + searching) / 2

    def cost(self) -> Cost:
        plan_size = (
            subsets_plan_size(self.itemsets, self.itemset_length, self.items)
            + subsets_plan_size(self.patterns, self.mean_pattern_elements, self.itemsets)
            + _NUMBERS_PER_PATTERN_ITEM * self.patterns * self.pattern_length
            + _NUMBERS_PER_ROW_ITEM * self.aim
        )
        rows = len(self.row_range)
        work = rows * WORK_PER_ITEM * (self.aim + self.pattern_length)
        if self.bundle:
            work += rows * self.counting_work(self.items)
            work += listing_work(self.patterns, self.pattern_length)
        return Cost(int(plan_size), int(work))
