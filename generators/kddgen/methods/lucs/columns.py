"""Each column's probability: the paper's Pm, as a share of 1."""

import numpy as np

from kddgen.compiled.arrays import Floats, Word
from kddgen.compiled.jit import kernel
from kddgen.methods.lucs.recipe import LucsRecipe
from kddgen.random.elementary import exp, log
from kddgen.random.stream import random_order, units


def random_probability_factors(key: Word, columns: int) -> Floats:
    """The paper's version 2: each Pm is uniform, and together they have the mean 1/2.

    They come in pairs u and 1 - u. An odd number needs one triple, u, u + 1/2 modulo 1 and what
    is left of 3/2, which is uniform too.
    """
    if columns == 1:
        return np.array([0.5])
    draws = units(key, columns // 2)
    if columns % 2 == 0:
        return np.concatenate([draws, 1 - draws])
    first, paired = draws[0], draws[1:]
    second = first + 0.5 if first < 0.5 else first - 0.5
    return np.concatenate([[first, second, 1.5 - first - second], paired, 1 - paired])


def rotate(factors: Floats, density: float) -> Floats:
    """The paper's version 3: turn the diagonal about a corner, so that its mean is the density.

    Below 50 the paper prints Pm - Pm*D/50, which gives the density 50 - D. Its prose means this.
    """
    if density <= 50:
        return factors * (density / 50)
    return 1 - (1 - factors) * ((100 - density) / 50)


@kernel
def _fill_zipf_weights(exponent: float, out: Floats) -> None:
    for rank in range(len(out)):
        out[rank] = exp(-exponent * log(rank + 1.0))


def zipf(columns: int, density: float, exponent: float) -> Floats:
    """min(1, s / rank^exponent), with s such that the mean is the density."""
    if density == 100:
        return np.ones(columns)
    weights = np.empty(columns)
    _fill_zipf_weights(exponent, weights)
    # scales[k] is the s that would do if exactly the first k columns were capped at 1.
    scales = (columns * density / 100 - np.arange(columns)) / np.cumsum(weights[::-1])[::-1]
    capped = int(np.argmax(scales * weights <= 1))
    probabilities: Floats = np.minimum(1.0, scales[capped] * weights)
    return probabilities


def column_probabilities(recipe: LucsRecipe, factor_key: Word, order_key: Word) -> Floats:
    """Each item's expected share of the rows."""
    if recipe.column_probabilities is not None:
        return np.array(recipe.column_probabilities, np.float64)
    columns, density = recipe.columns, recipe.density
    if density is None:
        density = 100 * recipe.items_per_row / columns
    if recipe.column_profile == "equal":
        return np.full(columns, density / 100)
    if recipe.zipf_exponent is not None:
        ordered = zipf(columns, density, recipe.zipf_exponent)
    else:
        ordered = rotate(random_probability_factors(factor_key, columns), density)
    return ordered[random_order(order_key, columns)]
