"""Rows and thresholds, in the one form that families build, shrinking edits and a replay spells.

A row is a tuple of elements, and an element a tuple of ascending items. A basket is a row of one
element, so the same code serves baskets and sequences.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, Self

from kddgen.errors import RecipeError
from kddgen.recipes.messages import show
from kddgen.trials.check.shares import safe_share

Row = tuple[tuple[int, ...], ...]

MOST_REPLAYED_ROWS = 1_000_000
_ROW = re.compile(r"(?:(\d{1,9})\*)?(-|\d{1,9}(?:[,>]\d{1,9})*)", re.ASCII)
_COUNT = re.compile(r"(min_count)=([1-9]\d{0,8})", re.ASCII)
_SHARE = re.compile(r"(min_support|min_confidence)=(0\.\d{1,15}|1\.0|1|0)", re.ASCII)


class Run(NamedTuple):
    """Equal rows in succession."""

    row: Row
    times: int


def joined(runs: Iterable[Run]) -> tuple[Run, ...]:
    """The same rows in the fewest runs."""
    groups = itertools.groupby((run for run in runs if run.times), key=lambda run: run.row)
    return tuple(Run(row, sum(run.times for run in group)) for row, group in groups)


def tidy(elements: Iterable[Iterable[int]]) -> Row:
    """A row with no empty element, and with each element's items distinct and in order."""
    return tuple(filter(None, (tuple(sorted(set(element))) for element in elements)))


class Sample(NamedTuple):
    """What a miner is asked."""

    runs: tuple[Run, ...]
    min_count: int
    share: Decimal | None = None
    """A min_support that was chosen to be awkward. It then decides min_count."""
    min_confidence: Decimal | None = None

    @property
    def rows(self) -> int:
        """The number of rows."""
        return sum(run.times for run in self.runs)

    @property
    def items(self) -> list[int]:
        """The items that occur, ascending."""
        return sorted({item for run in self.runs for element in run.row for item in element})

    @property
    def min_support(self) -> Decimal:
        """The share of the rows that stands for min_count."""
        return self.share or safe_share(self.min_count, self.rows)

    def at_share(self, share: Decimal) -> Self:
        """These rows at a min_support."""
        return self._replace(share=share, min_count=math.ceil(Fraction(share) * self.rows))

    def renamed(self, name_of: Callable[[int], int]) -> Self:
        """With other item numbers. Items that get the same number merge."""
        runs = (Run(tidy(map(name_of, each) for each in row), times) for row, times in self.runs)
        return self._replace(runs=joined(runs))

    def spelled(self) -> str:
        """One line that `read_sample` takes, such as `1,2 3*2 min_count=2`."""
        words = []
        for row, times in self.runs:
            text = ">".join(",".join(map(str, element)) for element in row) or "-"
            words.append(f"{times}*{text}" if times > 1 else text)
        words.append(f"min_support={self.share:f}" if self.share else f"min_count={self.min_count}")
        if self.min_confidence is not None:
            words.append(f"min_confidence={self.min_confidence:f}")
        return " ".join(words)


def _read_row(text: str) -> Row:
    return () if text == "-" else tidy(map(int, each.split(",")) for each in text.split(">"))


def read_sample(line: str) -> Sample:
    """The sample that a replay line spells."""
    runs, thresholds = [], {}
    for word in line.split():
        if match := _ROW.fullmatch(word):
            runs.append(Run(_read_row(match[2]), int(match[1] or 1)))
        elif (match := _COUNT.fullmatch(word) or _SHARE.fullmatch(word)) and (
            match[1] not in thresholds
        ):
            thresholds[match[1]] = Decimal(match[2])
        else:
            raise RecipeError.about(
                "replay",
                f"has {show(word)}, which is neither a row nor a further threshold. "
                "Write it as in '1,2 3*2 min_count=2'.",
            )
    count, share = thresholds.get("min_count"), thresholds.get("min_support")
    if bool(count) == bool(share):
        raise RecipeError.about("replay", "needs either min_count= or min_support=, above 0.")
    sample = Sample(joined(runs), int(count or 0), None, thresholds.get("min_confidence"))
    if not max(1, sample.min_count) <= sample.rows <= MOST_REPLAYED_ROWS:
        raise RecipeError.about(
            "replay",
            f"has {sample.rows} rows, but it needs from {max(1, sample.min_count)} "
            f"to {MOST_REPLAYED_ROWS}.",
        )
    return sample.at_share(share) if share else sample
