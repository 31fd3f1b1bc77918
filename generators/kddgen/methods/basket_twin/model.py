"""The model in a recipe. Kernels check no bounds, so all that they rely on is checked here."""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, Strict, model_validator

from kddgen.errors import RecipeError
from kddgen.methods.basket_twin.labels import MOST_LABELS, Labels
from kddgen.recipes.base import Model
from kddgen.recipes.values import NUMBERS, Rows

MOST_NODES = 2_000_000
MOST_LENGTH = 10_000
MOST_TESTED = 20_000
"""Trees test only the features up to this one."""
MOST_HELD = 32
"""Questions that the way to a leaf may answer with yes."""
MOST_CLASSES = 32
"""Of bands, of stages, and of long rows."""
LEAST_PACE, MOST_PACE = 1e-3, 1e4
MOST_PACED_CHANCE = 0.999
LEAST_KEPT = 0.02
BROAD, NARROW, FIXED = "bnf"

_Count = Annotated[int, Strict(), Field(ge=0, le=10**15)]
_Chance = Annotated[float, Field(ge=0, le=1)]
_Node = Annotated[int, Strict(), Field(ge=-MOST_TESTED, le=MOST_TESTED)]
_Classes = Field(min_length=1, max_length=MOST_CLASSES, fail_fast=True)
_Pace = Annotated[float, Field(ge=LEAST_PACE, le=MOST_PACE)]
_Paces = Annotated[list[_Pace], Field(max_length=2 * MOST_CLASSES, fail_fast=True), NUMBERS]


def draft_rows(nodes: int) -> int:
    """Each draft visits every node, so a larger model draws more rows at once."""
    return 64 * min(max(nodes // 16, 4), 64)


def _refuse_unless(condition: bool, field: str, complaint: str) -> None:
    if not condition:
        raise RecipeError.about(field, f"{complaint}. Use a model as `fit` gave it.")


def _ascends(values: list[int]) -> bool:
    return all(low < high for low, high in itertools.pairwise(values))


class BasketModel(Model):
    """What `fit` learnt from real baskets. It is not meant to be written by hand."""

    items: Labels = Field(
        description="The items' numbers or names, in the order in which they are drawn.",
    )
    rows: Rows = Field(description="The number of real rows.")
    counts: list[_Count] = Field(
        max_length=MOST_LABELS, fail_fast=True, description="The real rows that hold each item."
    )
    long_rows: list[_Count] = Field(
        max_length=MOST_CLASSES,
        fail_fast=True,
        description="The real rows that reach each of some rising, unusual lengths. A row's "
        "features, numbered from 1, are whether it is of each of these classes, then its items.",
    )
    trees: list[_Node] = Field(
        max_length=MOST_NODES,
        fail_fast=True,
        description="A decision tree for each item, in preorder with yes first. A question is one "
        "or more earlier features, all negative but the last, and asks if a row has them all. "
        "0 is a leaf.",
    )
    leaves: Annotated[str, Strict()] = Field(
        max_length=MOST_NODES,
        pattern="^[bnf]*$",
        description="A letter for each leaf. f: its chance is fixed. b and n: it follows the pace, "
        "and is broad or narrow, which decides how it is drawn.",
    )
    chances: Annotated[list[_Chance], NUMBERS] = Field(
        max_length=MOST_NODES,
        fail_fast=True,
        description="For each leaf, the chance p that a row there gets the item. At the pace g it "
        "is 1 - (1 - p)^g.",
    )
    bands: Annotated[list[_Count], _Classes] = Field(
        description="The items before each band, from 0. A row's pace is set at the start of each."
    )
    stages: Annotated[list[_Count], _Classes] = Field(
        description="The least number of items so far in each stage, from 0."
    )
    paces: list[_Paces] = Field(
        max_length=MOST_CLASSES,
        fail_fast=True,
        description="For each band, the pace of each stage and then of each class of long rows.",
    )
    keep: Annotated[list[_Chance], NUMBERS] = Field(
        min_length=2,
        max_length=MOST_LENGTH + 1,
        fail_fast=True,
        description="For each length from 0, the chance that such a row is kept. Longer rows never "
        "are.",
    )
    kept: float = Field(ge=LEAST_KEPT, le=1, description="About what share of the rows is kept.")

    @model_validator(mode="after")
    def _lists_agree(self) -> Self:
        items, leaves, real = len(self.items), self.trees.count(0), f"the {self.rows} real rows"
        _refuse_unless(len(self.counts) == items, "counts", f"needs {items} values")
        _refuse_unless(max(self.counts) <= self.rows, "counts", f"must not exceed {real}")
        falls = self.long_rows == sorted(self.long_rows, reverse=True)
        fits = max(self.long_rows, default=0) <= self.rows
        _refuse_unless(falls and fits, "long_rows", f"must fall, and not exceed {real}")
        _refuse_unless(len(self.leaves) == leaves, "leaves", f"needs {leaves} letters")
        _refuse_unless(len(self.chances) == leaves, "chances", f"needs {leaves} values")
        pairs = zip(self.leaves, self.chances, strict=True)
        is_possible = all(chance <= MOST_PACED_CHANCE or leaf == FIXED for leaf, chance in pairs)
        _refuse_unless(is_possible, "chances", f"may pass {MOST_PACED_CHANCE} only at fixed leaves")
        for field, firsts in (("bands", self.bands), ("stages", self.stages)):
            is_rising = firsts[0] == 0 and _ascends([*firsts, items])
            _refuse_unless(is_rising, field, f"must rise from 0, and stay below {items}")
        bands, stages = len(self.bands), len(self.stages) + len(self.long_rows)
        is_whole = [len(paces) for paces in self.paces] == [stages] * bands
        _refuse_unless(is_whole, "paces", f"needs {bands} lists of {stages} values")
        return self

    @model_validator(mode="after")
    def _trees_are_whole(self) -> Self:
        trees = len(self.leaf_counts)
        _refuse_unless(
            trees == len(self.items), "trees", f"has {trees} trees, not one for each item"
        )
        return self

    def _count_leaves(self) -> Iterator[int]:
        """Preorder cannot spell a cycle, and a tree may ask only for what is drawn before it."""
        feature, held, leaves, previous = len(self.long_rows) + 1, 0, 0, 0
        for at, node in enumerate(self.trees):
            if node > 0:
                held += 1
            if abs(node) >= feature or held > MOST_HELD or previous < 0 == node:
                complaint = f"must ask for earlier features, at most {MOST_HELD} questions deep"
                _refuse_unless(False, f"trees[{at}]", f"is {node}, but a tree {complaint}")
            if node == 0:
                leaves += 1
                if held:
                    held -= 1
                else:
                    yield leaves
                    feature, leaves = feature + 1, 0
            previous = node
        _refuse_unless(not leaves and not previous, "trees", "ends inside a tree")

    @cached_property
    def leaf_counts(self) -> list[int]:
        """The number of leaves in each tree."""
        return list(self._count_leaves())

    @property
    def draft_rows(self) -> int:
        """How many rows are drawn at once. Values depend on this and on `run_rows`."""
        return draft_rows(len(self.trees))

    @property
    def run_rows(self) -> int:
        """So many rows that one draft nearly always keeps enough."""
        kept = self.draft_rows * self.kept
        return max(1, int(0.99 * kept - 3 * math.sqrt(kept * (1 - self.kept))))

    @property
    def mean_length(self) -> float:
        """Of the real rows."""
        return sum(self.counts) / self.rows

    @cached_property
    def most_candidates(self) -> float:
        """A bound on the items that a row is offered by broad leaves, on average."""
        pairs = zip(self.leaves, self.chances, strict=True)
        hazards = (
            chance / (1 - chance) * (leaf == BROAD) if chance < 1 else 0 for leaf, chance in pairs
        )
        bounds = [max(itertools.islice(hazards, count)) for count in self.leaf_counts]
        total, stages = 0.0, len(self.stages)
        spans = itertools.pairwise([*self.bands, len(bounds)])
        for (start, stop), paces in zip(spans, self.paces, strict=True):
            of_long_rows = zip(paces[stages:], self.long_rows, strict=True)
            pace = max(paces[:stages]) + math.fsum(map(math.prod, of_long_rows)) / self.rows
            total += pace * math.fsum(bounds[start:stop])
        return total
