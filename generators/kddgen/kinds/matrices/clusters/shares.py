"""Turns shares into whole numbers of points, exactly."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise


def as_written(share: float) -> Fraction:
    """The decimal that was typed: 0.29 of 100 is 29, though its float is a little less."""
    return Fraction(repr(share))


def portion(share: float, count: int) -> int:
    """That share of a count, rounded down."""
    return int(as_written(share) * count)


def round_together(amounts: Iterable[Fraction]) -> list[int]:
    """Round the running total, so that each amount moves by less than 1 and no sum drifts."""
    totals = ((2 * total + 1) // 2 for total in accumulate(amounts, initial=Fraction(0)))
    return [stop - start for start, stop in pairwise(totals)]


def apportion(total: int, weights: Sequence[int]) -> list[int]:
    """Whole numbers in proportion to the weights, which add up to the total."""
    whole = sum(weights) or 1
    totals = ((2 * total * sum_ + whole) // (2 * whole) for sum_ in accumulate(weights, initial=0))
    return [stop - start for start, stop in pairwise(totals)]
