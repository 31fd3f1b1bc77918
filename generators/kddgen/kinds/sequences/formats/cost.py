"""The cost of the formats, all of which list each item."""

from kddgen.kinds.sequences.recipe import SequentialRecipe
from kddgen.recipes.base import Cost

_LEAST_BYTES_PER_ITEM = 2


def list_cost(recipe: SequentialRecipe) -> Cost:
    """An item takes at least a digit and a separator."""
    items = len(recipe.row_range) * recipe.least_row_length
    return Cost(least_bytes=int(_LEAST_BYTES_PER_ITEM * items))
