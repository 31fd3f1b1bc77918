"""Compares a trial twin with the real rows that were held out from its fit.

Beside most figures stands `resample`: the same figure for the fitted real rows in the twin's
place, which shows how much of it is chance.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Floats, Words, u64
from kddgen.compiled.jit import kernel
from kddgen.methods.table_twin.fitting import linear
from kddgen.methods.table_twin.fitting.marginals import RealColumn
from kddgen.random.stream import draw

_DIGITS = 4
_CORRELATED_ROWS = 10_000


@kernel
def _hash_rows(bits: Words, out: Words) -> None:
    for row in range(bits.shape[0]):
        word = u64(0)
        for column in range(bits.shape[1]):
            word = draw(word ^ bits[row, column], column)
        out[row] = word


def _hashes(rows: Floats) -> Words:
    out = np.empty(len(rows), np.uint64)
    _hash_rows(np.where(np.isnan(rows), np.inf, rows + 0.0).view(np.uint64), out)
    return out


def copied_share(rows: Floats, real: Floats) -> float:
    """The share of the rows that equal a real one in every cell."""
    known, own = np.sort(_hashes(real)), _hashes(rows)
    return float((known[np.searchsorted(known, own) % len(known)] == own).mean())


def _distance(one: Floats, other: Floats, categories: int) -> float | None:
    """Of two sorted samples: total variation for categories, and else Kolmogorov and Smirnov's."""
    if not len(one) or not len(other):
        return None
    points = np.arange(categories) if categories else np.concatenate([one, other])
    gaps = np.searchsorted(one, points, "right") / len(one)
    gaps -= np.searchsorted(other, points, "right") / len(other)
    return round(
        float(np.abs(np.diff(gaps, prepend=0)).sum() / 2 if categories else np.abs(gaps).max()),
        _DIGITS,
    )


def _correlations(rows: Floats) -> Floats:
    """Spearman's, with a missing cell at the middle rank. A constant column's are 0."""
    rows = rows[:_CORRELATED_ROWS]
    ranks = np.zeros(rows.shape)
    for own, cells in zip(ranks.T, rows.T, strict=True):
        is_present = ~np.isnan(cells)
        _, inverse, counts = np.unique(cells[is_present], return_inverse=True, return_counts=True)
        own[is_present] = (np.cumsum(counts) - (counts + len(inverse)) / 2)[inverse]
    _, scatter = linear.moments(ranks)
    spreads = np.sqrt(scatter.diagonal().clip(1e-9))
    correlations: Floats = scatter / np.outer(spreads, spreads)
    return correlations


def _rounded(figure: Any) -> float:
    return float(f"{figure:.{_DIGITS + 2}g}")


def _compare_column(
    column: RealColumn, real: Floats, fitted: Floats, twin: Floats
) -> dict[str, Any]:
    samples = {"real": real, "twin": twin, "resample": fitted}
    present = {name: np.sort(cells[~np.isnan(cells)]) for name, cells in samples.items()}
    pair, categories = ("real", "twin"), len(column.categories or ())
    entry: dict[str, Any] = {
        "name": column.name,
        "type": "category" if categories else "number",
        "missing_share": {n: round(1 - len(present[n]) / len(samples[n]), _DIGITS) for n in pair},
        "distance": {
            n: _distance(present["real"], present[n], categories) for n in ("twin", "resample")
        },
    }
    if not categories and all(len(present[name]) for name in pair):
        entry["mean"] = {name: _rounded(present[name].mean()) for name in pair}
        entry["std"] = {name: _rounded(present[name].std()) for name in pair}
    return entry


class Comparison:
    """Held-out real rows, and the twin of the rows that were fitted."""

    def __init__(
        self, table: Sequence[RealColumn], real: Floats, fitted: Floats, twin: Floats
    ) -> None:
        self.real, self.twin = real, twin
        self.categories = [column.categories for column in table]
        self.real_correlations, self.twin_correlations = _correlations(real), _correlations(twin)
        samples = zip(table, real.T, fitted.T, twin.T, strict=True)
        self.report: dict[str, Any] = {
            "held_out_rows": len(real),
            "trial_rows": len(fitted),
            "held_out_copied_share": copied_share(real, fitted),
            "correlation_gap": {
                "twin": self._gap(self.twin_correlations),
                "resample": self._gap(_correlations(fitted)),
            },
            "columns": [_compare_column(*sample) for sample in samples],
        }

    def _gap(self, correlations: Floats) -> dict[str, float]:
        """From the held-out rows' correlations, over all pairs of columns."""
        gaps = np.abs(correlations - self.real_correlations)[np.triu_indices(len(correlations), 1)]
        mean, largest = gaps.sum() / max(len(gaps), 1), gaps.max(initial=0)
        return {"mean": round(float(mean), _DIGITS), "largest": round(float(largest), _DIGITS)}
