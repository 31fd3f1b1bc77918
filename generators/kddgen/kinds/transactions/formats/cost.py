"""The cost of the formats that list each row's items."""

from kddgen.kinds.transactions.recipe import TransactionsRecipe
from kddgen.recipes.base import Cost


def list_cost(recipe: TransactionsRecipe) -> Cost:
    """An item takes at least a digit and a separator, and an empty row a byte."""
    return Cost(least_bytes=int(len(recipe.row_range) * max(1, 2 * recipe.least_row_length)))
