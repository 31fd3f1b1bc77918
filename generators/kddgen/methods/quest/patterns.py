"""The patterns: Agrawal and Srikant's "maximal potentially large itemsets"."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Word
from kddgen.kinds.transactions.block import Block
from kddgen.methods.quest.recipe import QuestRecipe
from kddgen.random.continuous import exponentials, normals
from kddgen.random.subsets import ascending, overlapping_subsets


class Patterns(NamedTuple):
    """All the patterns of a dataset."""

    itemsets: Block
    weights: Floats
    """They sum to 1."""
    corruption: Floats


def draw_patterns(recipe: QuestRecipe, key: Callable[[str], Word]) -> Patterns:
    """The recipe's patterns, each with its items in ascending order."""
    count = recipe.patterns
    itemsets = overlapping_subsets(
        key, count, recipe.mean_pattern_length, recipe.items, recipe.correlation
    )
    weights = exponentials(key("weights"), count)
    deviations = math.sqrt(recipe.corruption_variance) * normals(key("corruption"), count)
    corruption = np.clip(recipe.corruption_mean + deviations, 0.0, 1.0)
    return Patterns(Block(*ascending(itemsets)), weights / np.cumsum(weights)[-1], corruption)
