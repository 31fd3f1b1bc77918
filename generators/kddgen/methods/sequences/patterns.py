"""The patterns: Agrawal and Srikant's "maximal potentially large sequences"."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Word
from kddgen.kinds.sequences.block import Block, gather
from kddgen.methods.sequences.recipe import SequencesRecipe
from kddgen.random.continuous import exponentials, normals
from kddgen.random.subsets import ascending, overlapping_subsets


class Patterns(NamedTuple):
    """All the patterns of a dataset."""

    sequences: Block
    weights: Floats
    """They sum to 1."""
    confidences: Floats


def draw_patterns(recipe: SequencesRecipe, key: Callable[..., Word]) -> Patterns:
    """Draw itemsets from the items, and patterns from the itemsets in the same way."""
    itemsets = overlapping_subsets(
        partial(key, "itemsets"),
        recipe.itemsets,
        recipe.itemset_length,
        recipe.items,
        recipe.itemset_correlation,
    )
    offsets, chosen = overlapping_subsets(
        partial(key, "patterns"),
        recipe.patterns,
        recipe.mean_pattern_elements,
        recipe.itemsets,
        recipe.correlation,
    )
    element_offsets, items = gather(*ascending(itemsets), chosen - 1)
    if recipe.is_event_stream:
        offsets = element_offsets[offsets]
        element_offsets = np.arange(len(items) + 1, dtype=np.int64)

    weights = exponentials(key("weights"), recipe.patterns)
    deviations = recipe.confidence_std * normals(key("confidences"), recipe.patterns)
    confidences = np.clip(recipe.confidence_mean + deviations, 0.0, 1.0)
    sequences = Block(offsets, element_offsets, items)
    return Patterns(sequences, weights / np.cumsum(weights)[-1], confidences)
