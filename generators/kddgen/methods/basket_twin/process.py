"""A model, laid out for drawing rows.

A chance p is a length, the hazard -log(1 - p). A walk in exponential steps hits a stretch of that
length with the chance p, and one that is g times as long with the chance 1 - (1 - p)^g.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Floats, Ids, Ints, starts_of
from kddgen.compiled.jit import kernel
from kddgen.methods.basket_twin.forest import BROAD, FIXED, NARROW, Forest
from kddgen.methods.basket_twin.model import BasketModel
from kddgen.random.elementary import log_complement


class Pacing(NamedTuple):
    """Which pace a row has where."""

    band_starts: Ints
    """The items before each band, and then all."""
    stage_of_count: Ids
    """The classes of long rows are stages too, after these."""
    long_shares: Floats

    @classmethod
    def of(cls, bands: list[int], stages: list[int], long_shares: Floats, items: int) -> "Pacing":
        """From a model's fields."""
        counts = np.arange(items + 1, dtype=np.int64)
        reached = np.searchsorted(np.array(stages, np.int64), counts, "right")
        return cls(np.array([*bands, items], np.int64), (reached - 1).astype(np.int32), long_shares)


class Process(NamedTuple):
    """All that rows are drawn from."""

    forest: Forest
    rates: Floats
    """For each leaf, its chance if that is fixed, or else its hazard. 0 at a test."""
    bounds: Floats
    """For each item, the greatest hazard of its broad leaves."""
    masked_before: Ids
    """For each node and the end, the leaves before it that are not broad and can give a hit."""
    pacing: Pacing
    paces: Floats
    """By band and stage."""
    bitmap_of: Ids
    """By feature."""

    @classmethod
    def of(cls, forest: Forest, chances: Floats, pacing: Pacing, paces: Floats) -> "Process":
        """With a chance for each node."""
        rates, roots = chances.copy(), forest.roots[:-1]
        _to_hazards(forest.roles, rates)
        bounds = np.maximum.reduceat(np.where(forest.roles == BROAD, rates, 0.0), roots)
        is_masked = ((forest.roles == NARROW) | (forest.roles == FIXED)) & (rates > 0)
        masked_before = starts_of(is_masked).astype(np.int32)
        bitmap_of = forest.bitmap_of_features(len(pacing.long_shares) + len(roots))
        return cls(forest, rates, bounds, masked_before, pacing, paces, bitmap_of)


@kernel
def _to_hazards(roles: Bytes, rates: Floats) -> None:
    for node in range(len(rates)):
        if roles[node] != FIXED:
            rates[node] = -log_complement(rates[node])


def lay_out(model: BasketModel) -> Process:
    """The process of a model."""
    trees = np.array(model.trees, np.int32)
    forest = Forest.of(trees, np.frombuffer(model.leaves.encode(), np.uint8))
    chances = np.zeros(len(trees))
    chances[trees == 0] = model.chances
    long_shares = np.array(model.long_rows, np.float64) / model.rows
    pacing = Pacing.of(model.bands, model.stages, long_shares, len(model.items))
    return Process.of(forest, chances, pacing, np.array(model.paces, np.float64))
