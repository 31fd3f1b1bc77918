"""Whether a miner's numbers are right, in their unit and as far as they are printed."""

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

UNITS = ("counts", "shares", "percent")
_SCALES = {"shares": 1, "percent": 100}
_FEWEST_DECIMALS, _USUAL_DECIMALS = 3, 6
"""A share is never taken to be rounded more than the first: 1.0 is no way to write 24 of 25. If
every share is a whole number of rows, nothing shows that it was rounded more than the second."""
_FLOAT_ERROR, _SINGLE_ERROR = 1e-12, 1e-6
"""What a few operations leave of relative error, with 64 bits and with 32."""


def unit_of(values: list[float], in_brackets: bool) -> str:
    """The unit of a whole result's supports, where the user has not said it."""
    if all(isinstance(value, int) for value in values):
        return "counts"
    if max(values) <= 1 and not in_brackets:
        return "shares"
    return "counts" if all(value % 1 == 0 for value in values) else "percent"


def _in_rows(value: float, unit: str, whole: int) -> float:
    return value * whole / _SCALES[unit]


def _is_whole(rows: float) -> bool:
    return abs(rows - round(rows)) <= abs(rows) * _FLOAT_ERROR


class Measure(NamedTuple):
    """How one field of a result is written."""

    unit: str
    decimals: int = 0
    digits: int = 0
    """The most decimals, and the most significant digits, of any of its values."""
    fewest_decimals: int = 0

    @classmethod
    def of(cls, unit: str, values: Iterable[tuple[float, int]]) -> "Measure":
        """For values, each with the rows of which it is a share. They are rounded alike, so the
        longest shows how far."""
        if unit == "counts":
            return cls(unit)
        decimals, digits, fewest = 0, 1, _USUAL_DECIMALS
        for value, whole in set(values):
            if abs(value) > _SCALES[unit]:
                continue
            _, own_digits, exponent = Decimal(repr(value)).normalize().as_tuple()
            decimals, digits = max(decimals, -int(exponent)), max(digits, len(own_digits))
            if not _is_whole(_in_rows(value, unit, whole)):
                fewest = _FEWEST_DECIMALS
        return cls(unit, decimals, digits, fewest - (2 if unit == "percent" else 0))

    def true_value(self, count: int, whole: int) -> float:
        """A count out of `whole` rows, in this unit."""
        return count if self.unit == "counts" else count * _SCALES[self.unit] / whole

    def fits(self, value: float, count: int, whole: int) -> bool:
        """Whether the value is the true one, or that rounded as the others are."""
        true = self.true_value(count, whole)
        if value == true or self.unit == "counts":
            return value == true
        error = abs(value - true)
        if _in_rows(error, self.unit, whole) < 0.5 and error <= true * _SINGLE_ERROR:
            return True
        by_digits = self.digits - 1 - math.floor(math.log10(true))
        decimals = max(min(by_digits, self.decimals), self.fewest_decimals)
        return error <= 10.0**-decimals / 2 + true * _FLOAT_ERROR
