"""The patterns: Agrawal and Srikant's "maximal potentially large itemsets"."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, Words, starts_of
from kddgen.compiled.jit import inline, kernel
from kddgen.kinds.transactions.block import Block
from kddgen.methods.quest.recipe import QuestRecipe
from kddgen.random.continuous import exponentials, normals
from kddgen.random.discrete import alias_table, choices, choose, poisson_table
from kddgen.random.stream import below, draw, words

_MOST_TRIES = 200


class Patterns(NamedTuple):
    """All the patterns of a dataset."""

    itemsets: Block
    weights: Floats
    """They sum to 1."""
    corruption: Floats


@inline
def _new_item(item_table: Words, key: Word, last_pattern: Ids, pattern: int) -> int:
    """An item by weight that the pattern lacks.

    Once a pattern holds nearly all the weight, the next free item stands in for a weighted one.
    """
    for attempt in range(_MOST_TRIES):
        item = choose(item_table, draw(key, attempt)) + 1
        if last_pattern[item] != pattern:
            return item
    while last_pattern[item] == pattern:
        item = item % len(item_table) + 1
    return item


@kernel
def _pick_items(
    key: Word, item_table: Words, shares: Floats, offsets: Ints, last_pattern: Ids, items: Ids
) -> None:
    """Take a share of each pattern from the previous one, and draw the rest by weight."""
    for pattern in range(len(shares)):
        start, stop = offsets[pattern], offsets[pattern + 1]
        previous = offsets[max(pattern - 1, 0)]
        inherited = min(int(shares[pattern] * (stop - start) + 0.5), stop - start, start - previous)
        pattern_key = draw(key, pattern)
        for index in range(stop - start):
            word = draw(pattern_key, index)
            if index < inherited:
                here = previous + index
                other = here + below(word, start - here)
                items[here], items[other] = items[other], items[here]
                item = items[here]
            else:
                item = _new_item(item_table, word, last_pattern, pattern)
            items[start + index] = item
            last_pattern[item] = pattern


def draw_patterns(recipe: QuestRecipe, key: Callable[[str], Word]) -> Patterns:
    """The recipe's patterns, each with its items in ascending order."""
    count = recipe.patterns
    extra = choices(poisson_table(recipe.mean_pattern_length - 1), words(key("sizes"), 0, count))
    sizes = np.minimum(1 + extra, recipe.items)
    offsets = starts_of(sizes)
    items = np.empty(offsets[-1], np.int32)
    _pick_items(
        key("items"),
        alias_table(exponentials(key("item weights"), recipe.items)),
        recipe.correlation * exponentials(key("shares"), count),
        offsets,
        np.full(recipe.items + 1, -1, np.int32),
        items,
    )
    owners = np.repeat(np.arange(count, dtype=np.int64), sizes) << 32
    ascending = (np.sort(owners + items) - owners).astype(np.int32)

    weights = exponentials(key("weights"), count)
    deviations = math.sqrt(recipe.corruption_variance) * normals(key("corruption"), count)
    corruption = np.clip(recipe.corruption_mean + deviations, 0.0, 1.0)
    return Patterns(Block(offsets, ascending), weights / np.cumsum(weights)[-1], corruption)
