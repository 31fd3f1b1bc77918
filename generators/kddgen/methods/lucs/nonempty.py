"""Rows that are never empty, with every column's probability kept.

Draw column m at c*Pm, on condition that the row is not empty. If c = 1 - prod(1 - c*Pm), the
condition has the probability c, and column m has c*Pm / c = Pm.
"""

import numpy as np

from kddgen.compiled.arrays import Floats
from kddgen.compiled.jit import kernel


@kernel
def shrink_factor(probabilities: Floats) -> float:
    """The c above, for probabilities that sum to at least 1.

    The weights of `first_item_weights` sum to (1 - prod(1 - c*Pm)) / c, which has no 0/0 as c
    nears 0. That sum is convex and falls with c, so Newton's steps from 0 rise to where it is 1.
    """
    c = 0.0
    for _ in range(200):
        total = slope = 0.0
        none_yet, none_yet_slope = 1.0, 0.0
        for p in probabilities:
            if p == 1:
                return 1.0
            total += p * none_yet
            slope += p * none_yet_slope
            none_yet_slope = none_yet_slope * (1 - c * p) - none_yet * p
            none_yet *= 1 - c * p
            if none_yet < 1e-30:
                break
        if total - 1 < 1e-12 or slope == 0 or c == 1:
            break
        c = min(1.0, c + (1 - total) / slope)
    return c


@kernel
def _fill_first_item_weights(probabilities: Floats, c: float, out: Floats) -> None:
    none_yet = 1.0
    for column in range(len(out)):
        out[column] = probabilities[column] * none_yet
        none_yet *= 1 - c * probabilities[column]
        if none_yet < 1e-30:
            break


def first_item_weights(probabilities: Floats, c: float) -> Floats:
    """For each column, the probability that it is the first item of a row that is not empty.

    Columns past the point where an empty start has become impossible are left off.
    """
    weights = np.zeros(len(probabilities))
    _fill_first_item_weights(probabilities, c, weights)
    return weights[: np.flatnonzero(weights)[-1] + 1]
