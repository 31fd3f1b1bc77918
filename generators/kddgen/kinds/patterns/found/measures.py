"""Whether a miner's numbers are right, in their unit and as far as they are printed."""

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

UNITS = ("counts", "shares", "percent")
_FEWEST_DECIMALS = 3
"""A share is never taken to be rounded more than this, since 1.0 is no way to write 24 of 25."""
_FLOAT_ERROR = 1e-12
_SINGLE_DIGITS = 7
"""Digits past these may be the noise of a 32-bit float."""


def unit_of(values: list[float], in_brackets: bool) -> str:
    """The unit of a whole result's supports, where the user has not said it."""
    if all(isinstance(value, int) for value in values):
        return "counts"
    if max(values) <= 1 and not in_brackets:
        return "shares"
    return "counts" if all(value % 1 == 0 for value in values) else "percent"


class Measure(NamedTuple):
    """How one field of a result is written."""

    unit: str
    decimals: int
    digits: int
    """The most decimals, and the most significant digits, of any of its values."""

    @classmethod
    def of(cls, values: Iterable[float], unit: str) -> "Measure":
        """Values are rounded alike, so the longest shows how far."""
        decimals, digits = _FEWEST_DECIMALS - (2 if unit == "percent" else 0), 1
        for value in filter(math.isfinite, set(values) if unit != "counts" else ()):
            _, own_digits, exponent = Decimal(repr(value)).normalize().as_tuple()
            decimals, digits = max(decimals, -int(exponent)), max(digits, len(own_digits))
        return cls(unit, decimals, digits)

    def true_value(self, count: int, whole: int) -> float:
        """A count out of `whole` rows, in this unit."""
        if self.unit == "counts":
            return count
        return count * (100 if self.unit == "percent" else 1) / whole

    def fits(self, value: float, count: int, whole: int) -> bool:
        """Whether the value is the true one, or that rounded as the others are."""
        true = self.true_value(count, whole)
        if value == true or self.unit == "counts":
            return value == true
        error, one_row = abs(value - true), self.true_value(1, whole)
        if error < one_row / 2 and error <= true * 10.0 ** (1 - _SINGLE_DIGITS):
            return True
        by_digits = math.floor(math.log10(true)) + 1 - self.digits
        coarsest = (2 if self.unit == "percent" else 0) - _FEWEST_DECIMALS
        last_place = min(max(by_digits, -self.decimals), coarsest)
        return error <= 10.0**last_place / 2 + true * _FLOAT_ERROR
