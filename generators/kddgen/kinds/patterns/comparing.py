"""Compares a miner's result with the key."""

import heapq
from collections import Counter
from collections.abc import Iterable
from itertools import compress, repeat
from numbers import Integral
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Ints
from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.patterns.database import Database
from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.patterns.found.claims import Claim
from kddgen.kinds.patterns.key import Key
from kddgen.kinds.patterns.miscounts import Numbers
from kddgen.kinds.patterns.names import Names
from kddgen.kinds.patterns.reasons import Example, length_of, why_extra, why_missing
from kddgen.kinds.patterns.score import Score
from kddgen.kinds.patterns.table import BREAK, Codes, parts_of
from kddgen.recipes.messages import show

_EXAMPLES = 5
"""Of each of the four things that can be wrong."""


def _shortest(patterns: Iterable[Codes]) -> list[Codes]:
    return heapq.nsmallest(_EXAMPLES, patterns, key=lambda pattern: (length_of(pattern), pattern))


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
        known = self._names.labels(code for code in part if code > 0)
        return [*known, *(strangers[~code] for code in reversed(part) if code < 0)]


class Comparison:
    """A result, read and coded, so that it is known to be readable before any mining."""

    def __init__(
        self, claims: Iterable[Claim], database: Database, form: Form, supports: str | None
    ) -> None:
        self._database, self._form, self._coder = database, form, _Coder(database.names)
        self._found: list[Codes] = []
        self._numbers = Numbers(supports)
        for index, claim in enumerate(claims):
            checkpoint()
            try:
                pattern = self._coder.codes(claim)
            except (TypeError, ValueError):
                message = f"has {show(claim.parts)}, but an item is a whole number or a name."
                raise RecipeError.about(f"found[{index}]", message) from None
            # Some miners list the empty set, or rules that start from it.
            if any(pattern) and not (form is Form.RULE and pattern[0] == BREAK):
                self._numbers.add(len(self._found), claim)
                self._found.append(pattern)

    def _show(self, pattern: Codes) -> str:
        return self._form.show([self._coder.labels(part) for part in parts_of(pattern)])

    def _places(self, key: Key) -> Ints:
        """Where in the key each found pattern is, or -1."""
        expected: dict[Codes, int] = {}
        for block in key.blocks():
            expected.update(zip(key.patterns.to_tuples(block), block, strict=True))
        return np.fromiter(map(expected.get, self._found, repeat(-1)), np.int64, len(self._found))

    def score(self, key: Key) -> Score:
        """The verdict. Its examples are the shortest patterns."""
        places = self._places(key)
        times = np.bincount(places[places >= 0], minlength=len(key))
        missing = np.flatnonzero(times == 0).tolist()
        extra = Counter(compress(self._found, (places < 0).tolist()))
        repeated = {pattern: count for pattern, count in extra.items() if count > 1}
        for place in np.flatnonzero(times > 1)[:_EXAMPLES].tolist():
            repeated[key.patterns.at(place)] = int(times[place])
        miscounts, better_unit = self._numbers.check(key, places)

        examples = [why_missing(key, place) for place in missing[:_EXAMPLES]]
        examples += [why_extra(p, key, self._database, self._show) for p in _shortest(extra)]
        for place in sorted(miscounts)[:_EXAMPLES]:
            sentence = f"{self._show(key.patterns.at(place))} {miscounts[place]}"
            examples.append(Example("wrong count", sentence))
        if better_unit:
            sentence = f"The supports are right as {better_unit}: set supports to {better_unit}"
            examples.append(Example("wrong count", sentence))
        for pattern in _shortest(repeated):
            sentence = f"{self._show(pattern)} is given {repeated[pattern]} times"
            examples.append(Example("repeated", sentence))
        hits = len(key) - len(missing)
        return Score.of(
            hits=hits,
            examples=examples,
            missing=len(missing),
            extra=len(extra),
            wrong_counts=len(miscounts),
            repeated=len(self._found) - hits - len(extra),
        )
