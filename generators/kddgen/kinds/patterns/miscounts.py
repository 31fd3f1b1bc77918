"""Finds the numbers of a result that differ from the key's."""

from collections import defaultdict
from itertools import compress
from typing import NamedTuple

from kddgen.compiled.arrays import Ints
from kddgen.compiled.stopping import checkpoint
from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.patterns.found.claims import Claim
from kddgen.kinds.patterns.found.measures import UNITS, Measure, unit_of
from kddgen.kinds.patterns.key import Key

_HIGHEST_SHARE = 1.5
"""A confidence above this is a percentage, and not a share that came out a little high."""


class Miscount(NamedTuple):
    """A wrong value, where the truth is `rows` out of `whole`."""

    field: str
    measure: Measure
    value: float
    rows: int
    whole: int

    def __str__(self) -> str:
        name = self.field.replace("_", " ")
        if self.measure.unit == "counts":
            true = f"{name} {self.rows}" if "_" in self.field else f"{self.rows}"
        else:
            share = self.measure.true_value(self.rows, self.whole)
            sign = "%" if self.measure.unit == "percent" else ""
            true = f"{name} {share:.9g}{sign} ({self.rows} of {self.whole})"
        return f"has {true}, not {self.value}"


class Numbers:
    """The counts, supports and confidences of a result."""

    def __init__(self, supports: str | None) -> None:
        self._supports, self._in_brackets = supports, False
        self._values: dict[str, dict[int, float]] = defaultdict(dict)
        """For each field, its values by the index of their entry."""

    def add(self, index: int, claim: Claim) -> None:
        """Note an entry's numbers."""
        self._in_brackets = claim.in_brackets
        for field, value in claim.numbers.items():
            self._values[field][index] = value

    def _unit(self, field: str) -> str:
        values = list(self._values[field].values())
        if field.endswith("count"):
            return "counts"
        if field == "confidence":
            return "percent" if self._in_brackets or max(values) > _HIGHEST_SHARE else "shares"
        if not self._supports and "count" in self._values and max(values) <= 1:
            return "shares"  # R writes a share of 1 without a point.
        return self._supports or unit_of(values, self._in_brackets)

    def _of_field(self, key: Key, places: Ints, field: str, unit: str) -> dict[int, Miscount]:
        if key.form is not Form.RULE and field not in ("count", "support"):
            return {}
        places = places[list(self._values[field])]
        values = list(compress(self._values[field].values(), (places >= 0).tolist()))
        places = places[places >= 0]
        counted = "count" if field == "confidence" else field.replace("support", "count")
        counts, wholes = key.patterns.field(counted)[places].tolist(), [key.rows] * len(places)
        if field == "confidence":
            wholes = key.patterns.field("antecedent_count")[places].tolist()
        if unit == "counts" and values == counts:
            return {}
        measure, wrong = Measure.of(unit, zip(values, wholes, strict=True)), {}
        for place, value, count, whole in zip(places.tolist(), values, counts, wholes, strict=True):
            checkpoint()
            if not measure.fits(value, count, whole):
                wrong[place] = Miscount(field, measure, value, count, whole)
        return wrong

    def check(self, key: Key, places: Ints) -> tuple[dict[int, Miscount], str | None]:
        """`places` says where in the key each entry's pattern is, or -1.

        Returns a miscount for each place that has any, and a unit in which wrong supports would
        all be right, if there is one.
        """
        miscounts: dict[int, Miscount] = {}
        better = None
        for field in self._values:
            unit = self._unit(field)
            wrong = self._of_field(key, places, field, unit)
            miscounts = wrong | miscounts
            if wrong and field.endswith("support") and not better:
                others = (other for other in UNITS if other != unit)
                better = next(
                    (u for u in others if not self._of_field(key, places, field, u)), None
                )
        return miscounts, better
