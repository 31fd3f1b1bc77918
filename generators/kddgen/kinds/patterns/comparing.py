"""Compares a miner's result with the key."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.patterns.database import Database
from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.patterns.found.claims import Claim
from kddgen.kinds.patterns.found.measures import UNITS, Measure, unit_of
from kddgen.kinds.patterns.key import Key
from kddgen.kinds.patterns.names import Names
from kddgen.kinds.patterns.reasons import Example, length_of, why_extra, why_missing
from kddgen.kinds.patterns.score import Score
from kddgen.kinds.patterns.table import BREAK, Codes, parts_of
from kddgen.recipes.messages import show

_EXAMPLES = 5
"""Of each of the four things that can be wrong."""


class _Coder(dict[Any, int]):
    """The code of each found item. One that the data lacks gets a negative code."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._strangers: dict[str, int] = {}

    def __missing__(self, item: Any) -> int:
        if isinstance(item, Integral) or (isinstance(item, float) and item.is_integer()):
            text = str(int(item))
        elif isinstance(item, str):
            text = item
        else:
            raise TypeError(item)
        code = self._names.code(text) or self._strangers.setdefault(text, ~len(self._strangers))
        self[item] = code
        return code

    def codes(self, claim: Claim) -> Codes:
        codes: list[int] = []
        for part in claim.parts:
            codes += sorted(map(self.__getitem__, part))
            codes.append(BREAK)
        return tuple(codes[:-1])

    def labels(self, part: Codes) -> list[int | str]:
        strangers = list(self._strangers)
        return [strangers[~code] if code < 0 else self._names.labels([code])[0] for code in part]


class Comparison:
    """A result, read and coded, so that it is known to be readable before any mining."""

    def __init__(self, claims: Iterable[Claim], database: Database, form: Form) -> None:
        self._database, self._form, self._coder = database, form, _Coder(database.names)
        self._found: list[Codes] = []
        self._numbers: dict[str, dict[int, float]] = defaultdict(dict)
        """For each field, its values by place in `_found`."""
        self._in_brackets = False
        for index, claim in enumerate(claims):
            checkpoint()
            try:
                pattern = self._coder.codes(claim)
            except (TypeError, ValueError):
                message = f"has {show(claim.parts)}, but an item is a whole number or a name."
                raise RecipeError.about(f"found[{index}]", message) from None
            # Some miners list the empty set, or rules that start from it.
            if any(pattern) and not (form is Form.RULE and pattern[0] == BREAK):
                for field, value in claim.numbers.items():
                    self._numbers[field][len(self._found)] = value
                self._found.append(pattern)
                self._in_brackets = claim.in_brackets

    def _show(self, pattern: Codes) -> str:
        return self._form.show([self._coder.labels(part) for part in parts_of(pattern)])

    def _unit(self, field: str, supports: str | None) -> str:
        values = list(self._numbers[field].values())
        if field.endswith("count"):
            return "counts"
        if field == "confidence":
            return "percent" if self._in_brackets or max(values) > 1.5 else "shares"
        if not supports and "count" in self._numbers and max(values) <= 1:
            return "shares"  # R writes a share of 1 without a point.
        return supports or unit_of(values, self._in_brackets)

    def _misfits(self, key: Key, places: list[int], field: str, unit: str) -> dict[int, str]:
        """What is wrong with one field, by the pattern's place in the key."""
        counted = "count" if field == "confidence" else field.replace("support", "count")
        if counted not in key.form.count_fields or (field == "confidence" and key.kind != "rules"):
            return {}
        counts, values = key.patterns.field(counted).tolist(), self._numbers[field]
        bodies = key.patterns.field("antecedent_count").tolist() if field == "confidence" else None
        measure, misfits = Measure.of(values.values(), unit), {}
        for index, value in values.items():
            checkpoint()
            if (place := places[index]) < 0:
                continue
            count, whole = counts[place], bodies[place] if bodies else key.rows
            if not measure.fits(value, count, whole):
                name = field.replace("_", " ")
                if unit == "counts":
                    true = f"{count}" if counted == "count" else f"{counted} {count}"
                else:
                    sign = "%" if unit == "percent" else ""
                    true = (
                        f"{name} {measure.true_value(count, whole):.9g}{sign} ({count} of {whole})"
                    )
                misfits[place] = f"{self._show(self._found[index])} has {true}, not {value}"
        return misfits

    def _miscounted(
        self, key: Key, places: list[int], supports: str | None
    ) -> tuple[dict[int, str], list[Example]]:
        """The miscounted patterns, and advice if they only seem so for want of the right unit."""
        miscounted: dict[int, str] = {}
        advice: list[Example] = []
        for field in self._numbers:
            misfits = self._misfits(key, places, field, self._unit(field, supports))
            miscounted = misfits | miscounted
            if misfits and field.endswith("support") and not advice:
                fitting = (unit for unit in UNITS if not self._misfits(key, places, field, unit))
                if unit := next(fitting, None):
                    sentence = f"The supports are right if they are {unit}: set supports to {unit}"
                    advice = [Example("wrong count", sentence)]
        return miscounted, advice

    def score(self, key: Key, supports: str | None) -> Score:
        """The verdict. Its examples are the shortest patterns."""
        expected: dict[Codes, int] = {}
        for block in key.blocks():
            expected.update(zip(key.patterns.to_tuples(block), block, strict=True))
        places = [expected.get(pattern, -1) for pattern in self._found]
        times = Counter(self._found)
        is_found = np.zeros(len(key) + 1, np.bool_)  # The last is for all the extra ones.
        is_found[places] = True
        missing = np.flatnonzero(~is_found[:-1])
        extra = {pattern for pattern, place in zip(self._found, places, strict=True) if place < 0}
        miscounted, advice = self._miscounted(key, places, supports)

        def shortest(patterns: Iterable[Codes]) -> list[Codes]:
            return heapq.nsmallest(_EXAMPLES, patterns, key=lambda p: (length_of(p), p))

        examples = [why_missing(key, place) for place in missing[:_EXAMPLES].tolist()]
        examples += [why_extra(p, key, self._database, self._show) for p in shortest(extra)]
        examples += [Example("wrong count", miscounted[p]) for p in sorted(miscounted)[:_EXAMPLES]]
        examples += advice
        for pattern in shortest(pattern for pattern, count in times.items() if count > 1):
            sentence = f"{self._show(pattern)} is given {times[pattern]} times"
            examples.append(Example("repeated", sentence))
        return Score.of(
            hits=len(key) - len(missing),
            examples=examples,
            missing=len(missing),
            extra=len(extra),
            wrong_counts=len(miscounted),
            repeated=len(self._found) - len(times),
        )
