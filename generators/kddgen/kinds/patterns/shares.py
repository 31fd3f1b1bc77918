"""Shares as thresholds, in whole numbers."""

import math
from fractions import Fraction


def least_ratio(share: float) -> Fraction:
    """The bound that a ratio of counts must reach, to be at least `share` once it is rounded.

    The float 0.28 is a little above 7/25, and 5/6 as a float is a little above 5/6. Halfway down
    to the next float, the bound is below the ratio that was meant, and above every lower one.
    """
    return (Fraction(share) + Fraction(math.nextafter(share, 0))) / 2


def least_count(share: float, rows: int) -> int:
    """The fewest rows, and at least one, that make up the share."""
    return max(1, math.ceil(least_ratio(share) * rows))
