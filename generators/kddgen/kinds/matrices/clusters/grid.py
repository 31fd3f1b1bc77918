"""Rounding to `decimals`, so that text and binary formats hold equal numbers."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from kddgen.compiled.jit import inline
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.recipe import MAX_DIGITS

_USUAL_DECIMALS = 6
_DIGITS_OF_STD = 3
_MOST_STEPS = float(2**53)


class Grid(NamedTuple):
    """The values that `decimals` allows: whole numbers of steps, divided by `scale`."""

    scale: float
    lowest: float
    """The first step inside value_range."""
    steps: float
    """The steps inside value_range."""


@inline
def snap(value: float, scale: float) -> float:
    """The nearest value of the grid, and never -0. The bounds keep text buffers safe;
    `choose_decimals` puts them beyond any value's reach."""
    steps = min(max(np.rint(value * scale), -_MOST_STEPS), _MOST_STEPS)
    return float(steps / scale + 0.0)


def choose_decimals(asked: int | None, smallest_std: float, largest_value: float) -> int:
    """The decimals that were asked for, or the default, if values of that size can carry them."""
    room = MAX_DIGITS - max(0, Decimal(repr(largest_value)).adjusted() + 1)
    reach = f"values can reach {largest_value:.3g} and a number holds {MAX_DIGITS} digits"
    if room < 0:
        raise RecipeError(f"With this value_range, center and std, {reach}. Use smaller ones.")
    if asked is not None:
        if asked > room:
            message = f"is {asked}, but {reach}. Use at most {room}."
            raise RecipeError.about("decimals", message)
        return asked
    needed = _DIGITS_OF_STD - Decimal(repr(smallest_std)).adjusted()
    if needed - 1 > room:
        raise RecipeError(
            f"A std of {smallest_std:g} needs {needed - 1} decimals, but {reach}. "
            "Raise std, or bring value_range and the centres nearer to 0.",
            "std",
        )
    return min(max(_USUAL_DECIMALS, needed), room)


def make_grid(value_range: Sequence[float], decimals: int) -> Grid:
    """The grid for these decimals."""
    low, high = (Fraction(repr(end)) * 10**decimals for end in value_range)
    count = math.floor(high) - math.ceil(low) + 1
    if count < 2:
        raise RecipeError.about(
            "decimals",
            f"is {decimals}, which leaves fewer than two values in value_range "
            f"{value_range}. Raise it or widen the range.",
        )
    return Grid(float(10**decimals), float(math.ceil(low)), float(count))
