"""Turns shares into whole numbers of points, exactly."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise

from kddgen.compiled.stopping import checkpoint


def as_written(share: float) -> Fraction:
    """The decimal that was typed: 0.29 of 100 is 29, though its float is a little less."""
    return Fraction(repr(share))


def portion(share: float, count: int) -> int:
    """That share of a count, rounded down."""
    return int(as_written(share) * count)


def round_together(amounts: Iterable[Fraction]) -> list[int]:
    """Round the running total, so that each amount moves by less than 1 and no sum drifts."""
    wholes, total, rounded = [], Fraction(1, 2), 0
    for amount in amounts:
        checkpoint()
        total += amount
        wholes.append(math.floor(total) - rounded)
        rounded += wholes[-1]
    return wholes


def apportion(total: int, weights: Sequence[int]) -> list[int]:
    """Whole numbers in proportion to the weights, which add up to the total."""
    whole = sum(weights) or 1
    totals = ((2 * total * sum_ + whole) // (2 * whole) for sum_ in accumulate(weights, initial=0))
    return [stop - start for start, stop in pairwise(totals)]
