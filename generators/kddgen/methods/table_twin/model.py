"""The fitted model of a table. It comes with a request, so all of it is checked.

A row first draws a component. Steps then draw its cells, one after another. Each step predicts a
score from the scores before it, walks a tree, and draws from the leaf that it reaches.
"""

import operator
from collections import Counter
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, Strict, model_validator

from kddgen.errors import RecipeError
from kddgen.recipes.base import Model
from kddgen.recipes.messages import show

MAX_COLUMNS = 1000
MAX_CATEGORIES = 1000
MAX_TEXT = 200
"""Characters in a column's name or a category."""
BINS = 256
"""A tree sees each input as one of so many whole numbers."""
MAX_DEPTH = 24
LARGEST = 1e100
MAX_WEIGHT = 10**6


def _ascending(values: list[float]) -> list[float]:
    if values != sorted(values):
        raise ValueError("it must be in ascending order")
    return values


def _is_split(node: list[int]) -> bool:
    if len(node) < 2 or node[1] < 1 or node[-1] >= BINS:
        return False
    return len(node) == 2 or all(map(operator.lt, node[1:], node[2:]))


_Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]
_Count = Annotated[int, Field(ge=0, le=10**9), Strict()]
_Weight = Annotated[int, Field(ge=1, le=10**9), Strict()]
_Score = Annotated[float, Field(ge=-MAX_WEIGHT, le=MAX_WEIGHT), Strict()]
_Value = Annotated[float, Field(ge=-LARGEST, le=LARGEST), Strict()]
_ASCENDING = AfterValidator(_ascending)
_MOST_KNOTS, _MOST_LEAVES = 10_000, 50_000
"""Kernels number both in 16 bits."""
_LEAST_STD = 1e-6
"""As a share of the range. A real column would need 10^12 rows to have less."""
_NUMBERS_PER_KNOT, _NUMBERS_PER_NODE = 14, 20


class Column(Model):
    """A column holds either categories or numbers."""

    name: _Text = Field(description="Its name in the table.")
    categories: (
        Annotated[list[_Text], Field(min_length=1, max_length=MAX_CATEGORIES, fail_fast=True)]
        | None
    ) = Field(default=None, description="The texts that occur, if it holds no numbers.")
    values: (
        Annotated[
            list[_Value], Field(min_length=1, max_length=_MOST_KNOTS, fail_fast=True), _ASCENDING
        ]
        | None
    ) = Field(
        default=None, description="The numbers that occur, or the knots of their quantile function."
    )
    decimals: Annotated[int, Field(ge=0, le=15), Strict()] | None = Field(
        default=None, description="Numbers between knots are rounded to so many, if it is given."
    )
    std: Annotated[_Value, Field(ge=0)] | None = Field(
        default=None, description="The standard deviation, to which planted clusters are scaled."
    )

    @property
    def scale(self) -> float:
        """10^decimals, or 0 if it is not rounded."""
        return 0.0 if self.decimals is None else float(10**self.decimals)

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        if self.categories is None:
            if self.values is None or self.std is None:
                raise RecipeError.about("values", "and std are required without categories.")
            span = self.values[-1] - self.values[0]
            if self.std and not span * _LEAST_STD <= self.std <= span:
                raise RecipeError.about("std", f"is {self.std:g}, but values span {span:g}.")
        elif (self.values, self.decimals, self.std) != (None, None, None):
            raise RecipeError.about("categories", "cannot go with values, decimals or std.")
        elif len(set(self.categories)) < len(self.categories):
            raise RecipeError.about("categories", "must not repeat one.")
        return self


class Step(Model):
    """Draws one column's cell, or whether that is missing."""

    column: _Count = Field(description="The index of its column.")
    draws: Literal["missing", "cell"] = Field(
        description="Whether the cell is missing, or the cell itself."
    )
    scores: Annotated[list[_Score], Field(max_length=_MOST_KNOTS, fail_fast=True)] = Field(
        description="What later steps see of each outcome or knot."
    )
    cuts: (
        Annotated[list[_Score], Field(max_length=_MOST_KNOTS, fail_fast=True), _ASCENDING] | None
    ) = Field(
        default=None, description="If a leaf draws from a line: the draw that gives each knot."
    )
    coefficients: Annotated[list[_Score], Field(fail_fast=True)] = Field(
        description="For each component: an intercept, and a factor for each earlier step's score."
    )
    tree: Annotated[
        list[Annotated[list[_Count], Field(max_length=BINS, fail_fast=True)]], Field(fail_fast=True)
    ] = Field(
        description="The nodes, each before its two subtrees. A leaf is empty. A split is an input "
        "(0: the component; 1 + s: step s, or this step's prediction), then the bins at which the "
        "side changes."
    )
    leaves: Annotated[
        list[Annotated[list[_Score], Field(max_length=2 * _MOST_KNOTS, fail_fast=True)]],
        Field(max_length=_MOST_LEAVES, fail_fast=True),
    ] = Field(
        description="A choice is outcomes or knots, each followed by its whole weight. A line has "
        "an odd length: the prediction's slope, then the mean and std of equally likely pieces."
    )

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        """In this order a node cannot name its children, so there are no cycles to look for."""
        depths = [0]
        for index, node in enumerate(self.tree):
            if not depths:
                raise RecipeError.about(f"tree[{index}]", "comes after the tree's last leaf.")
            depth = depths.pop()
            if not node:
                continue
            if not _is_split(node):
                message = f"must be an input and then rising bins from 1 to {BINS - 1}."
                raise RecipeError.about(f"tree[{index}]", message)
            if depth == MAX_DEPTH:
                raise RecipeError.about("tree", f"is more than {MAX_DEPTH} splits deep.")
            depths += [depth + 1, depth + 1]
        if depths:
            raise RecipeError.about("tree", "ends before its last leaf.")
        if len(self.leaves) != (count := len(self.tree) // 2 + 1):
            raise RecipeError.about("leaves", f"has {len(self.leaves)}, but the tree has {count}.")
        return self

    @model_validator(mode="after")
    def _leaves_are_distributions(self) -> Self:
        if self.cuts is not None and not len(self.cuts) == len(self.scores) >= 2:
            raise RecipeError.about("cuts", "must be as many as the scores, and at least two.")
        for index, leaf in enumerate(self.leaves):
            if len(leaf) % 2:
                if not (self.cuts and len(leaf) >= 3 and min(leaf[2::2]) >= 0):
                    message = "is a line, so it needs cuts, and pieces with a std from 0."
                    raise RecipeError.about(f"leaves[{index}]", message)
            elif not self._is_choice(leaf):
                message = "must be pairs of an index of scores and a whole weight from 1."
                raise RecipeError.about(f"leaves[{index}]", message)
        return self

    def _is_choice(self, leaf: list[float]) -> bool:
        if not leaf or not all(map(float.is_integer, leaf)):
            return False
        return 0 <= min(leaf[::2]) <= max(leaf[::2]) < len(self.scores) and min(leaf[1::2]) >= 1


class TableModel(Model):
    """What `fit` learns from a table."""

    columns: Annotated[
        list[Column], Field(min_length=1, max_length=MAX_COLUMNS, fail_fast=True)
    ] = Field(description="In the table's order.")
    components: Annotated[list[_Weight], Field(min_length=1, max_length=BINS, fail_fast=True)] = (
        Field(description="The weight of each: its number of real rows.")
    )
    steps: Annotated[list[Step], Field(max_length=2 * MAX_COLUMNS, fail_fast=True)] = Field(
        description="In the order in which they draw."
    )

    @model_validator(mode="after")
    def _columns_are_drawn_once(self) -> Self:
        name, count = Counter(column.name for column in self.columns).most_common(1)[0]
        if count > 1:
            raise RecipeError.about("columns", f"has the name {show(name)} more than once.")
        drawn = sorted(step.column for step in self.steps if step.draws != "missing")
        if drawn != list(range(len(self.columns))):
            raise RecipeError.about("steps", "must draw each column exactly once.")
        for index, (step, following) in enumerate(pairwise([*self.steps, None])):
            assert step is not None
            if step.draws == "missing" and not (
                following and following.draws != "missing" and following.column == step.column
            ):
                raise RecipeError.about(f"steps[{index}]", "must be followed by its column's step.")
            self._check_step(index, step)
        return self

    def _check_step(self, index: int, step: Step) -> None:
        column, path = self.columns[step.column], f"steps[{index}]."
        outcomes = 2 if step.draws == "missing" else len(column.categories or column.values or ())
        if len(step.scores) != outcomes:
            raise RecipeError.about(path + "scores", f"must have {outcomes}, as its column has.")
        if step.cuts and (column.categories or step.draws == "missing"):
            raise RecipeError.about(path + "cuts", "is only for a step that draws numbers.")
        if len(step.coefficients) != (count := len(self.components) * (index + 1)):
            raise RecipeError.about(path + "coefficients", f"must have {count}.")
        if (max(step.tree) or [0])[0] > index + 1:
            raise RecipeError.about(path + "tree", "splits on a step that comes later.")

    @property
    def nodes(self) -> int:
        """Of all its trees."""
        return sum(len(step.tree) for step in self.steps)

    @property
    def size(self) -> int:
        """How many numbers it takes once it is packed for kernels, roughly."""
        knots = sum(len(step.scores) for step in self.steps)
        others = sum(len(step.coefficients) + 2 * sum(map(len, step.leaves)) for step in self.steps)
        return _NUMBERS_PER_KNOT * knots + _NUMBERS_PER_NODE * self.nodes + others
