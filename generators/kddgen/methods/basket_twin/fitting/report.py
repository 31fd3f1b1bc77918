"""Compares a trial twin with the real rows that were held out from its fit.

Beside most figures stands `resample`: the same figure for the fitted real rows in the twin's
place, which shows how much of it is chance.
"""

import contextlib
import unicodedata
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, starts_of
from kddgen.errors import RecipeError
from kddgen.kinds.patterns.names import Labels
from kddgen.kinds.transactions.baskets import Baskets
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.support import SupportCounter
from kddgen.methods.basket_twin.fitting.questions import LEAST_ROWS

_DIGITS = 4
_MOST_LOOK_ALIKES = 10
_ITEMSETS = 1000
_MOST_LENGTHS = (6, 3, 2)
"""Of the itemsets that are compared. Long rows that are all alike have too many of the longer."""


class Sample(NamedTuple):
    """The supports and lengths of some rows."""

    item_supports: Floats
    lengths: Ints
    itemset_supports: Floats
    """Of the held-out rows' frequent itemsets."""


class _Threshold(NamedTuple):
    """Which itemsets are compared."""

    min_support: float
    max_length: int


def _itemsets(baskets: Baskets, threshold: _Threshold) -> Block:
    """Those of two or more items, which come last in a key."""
    offsets, items = baskets.key(**threshold._asdict()).patterns[:2]
    lengths = np.diff(offsets)
    return Block(starts_of(lengths[lengths > 1]), items[np.count_nonzero(lengths == 1) :])


def _choose_threshold(real: Baskets, max_length: int) -> _Threshold:
    """One that gives about so many itemsets beside the single items, if the rows are enough."""
    counts, least = np.bincount(real.block.items), min(LEAST_ROWS, len(real))
    count = len(real) + 1
    for _ in range(3):
        singles = int(np.count_nonzero(counts >= count))
        if count > least:
            count = real.key(top=_ITEMSETS + singles, max_length=max_length).min_count
    return _Threshold(max(count, least) / len(real), max_length)


def _mine(samples: dict[str, Baskets]) -> tuple[_Threshold, dict[str, Block]]:
    for max_length in _MOST_LENGTHS:
        with contextlib.suppress(RecipeError):
            threshold = _choose_threshold(samples["real"], max_length)
            return threshold, {name: _itemsets(rows, threshold) for name, rows in samples.items()}
    return _Threshold(1, 1), dict.fromkeys(samples, Block.of_lists([]))


def _measure(baskets: Baskets, itemsets: Block) -> Sample:
    block, items = baskets.block, len(baskets.names)
    counts = np.zeros(itemsets.rows, np.int64)
    SupportCounter(itemsets, items).add(block, counts)
    item_counts = np.bincount(block.items, minlength=items + 1)[1:]
    return Sample(item_counts / block.rows, np.diff(block.offsets), counts / block.rows)


def _rounded(figure: Any) -> float:
    return round(float(figure), _DIGITS)


def look_alikes(names: Labels) -> list[list[str]]:
    """Some groups of names that may be one item, spelt in several ways."""
    spellings = defaultdict(list)
    for name in names:
        if isinstance(name, str):
            spellings[unicodedata.normalize("NFKC", name).casefold().strip(" .")].append(name)
    return [group for group in spellings.values() if len(group) > 1][:_MOST_LOOK_ALIKES]


class Comparison:
    """Held-out real rows, and the twin of the rows that were fitted."""

    def __init__(self, real: Baskets, fitted: Baskets, twin: Baskets) -> None:
        rows = {"real": real, "twin": twin, "resample": fitted}
        self.threshold, self._frequent = _mine(rows)
        self.samples = {name: _measure(each, self._frequent["real"]) for name, each in rows.items()}

    def _support_gap(self, name: str) -> dict[str, float]:
        """Over all items."""
        gaps = np.abs(self.samples[name].item_supports - self.samples["real"].item_supports)
        return {"mean": round(float(gaps.mean()), 2 * _DIGITS), "largest": _rounded(gaps.max())}

    def f1(self, name: str) -> float | None:
        """Of a sample's frequent itemsets against the real ones, if either has any."""
        both = np.count_nonzero(self.samples[name].itemset_supports >= self.threshold.min_support)
        found = self._frequent[name].rows + self._frequent["real"].rows
        return _rounded(2 * both / found) if found else None

    def figures(self) -> dict[str, Any]:
        """For the report."""
        lengths = {name: sample.lengths for name, sample in self.samples.items()}
        others = "twin", "resample"
        return {
            "held_out_rows": len(lengths["real"]),
            "trial_rows": len(lengths["resample"]),
            "support_gap": {name: self._support_gap(name) for name in others},
            "row_length": {
                "mean": {name: _rounded(each.mean()) for name, each in lengths.items()},
                "std": {name: _rounded(each.std()) for name, each in lengths.items()},
            },
            "empty_share": {name: _rounded((each == 0).mean()) for name, each in lengths.items()},
            "itemsets": {
                "min_support": round(self.threshold.min_support, 2 * _DIGITS),
                "max_length": self.threshold.max_length,
                "count": {name: itemsets.rows for name, itemsets in self._frequent.items()},
                "f1": {name: self.f1(name) for name in others},
            },
        }
