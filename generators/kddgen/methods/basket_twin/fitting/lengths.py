"""Which drawn rows to keep, so that their lengths are like the real ones."""

import math

import numpy as np

from kddgen.compiled.arrays import Floats, Ints
from kddgen.methods.basket_twin.fitting.chances import pools

_MOST_SPREAD = 1.06
"""Of the kept lengths, over that of the real ones."""
_LEAST_KEPT = 0.15
_MEAN_TOLERANCE, _LEAST_BALANCE = 0.006, 0.25
_FIRST_CAP, _CAP_STEP = 0.1, 1.05


def moments(rows: Floats | Ints) -> tuple[float, float]:
    """The mean and standard deviation of lengths, from the number of rows with each."""
    lengths, total = np.arange(len(rows), dtype=np.float64), math.fsum(rows.tolist()) or 1
    mean = math.fsum((rows * lengths).tolist()) / total
    return mean, math.sqrt(math.fsum((rows * np.square(lengths - mean)).tolist()) / total)


def keep_chances(real: Ints, drawn: Floats) -> Floats:
    """From the real rows and the share of drawn ones at each length, up to the longest real one.

    Lengths outside the real range are never kept. If the rest are spread too widely, as they are
    where rows are made of whole patterns, each is kept in proportion to real over drawn. That is
    exact, but the length that is drawn too seldom sets the cost of all, so the ratio is capped.
    """
    keep = is_possible = (np.cumsum(real) > 0).astype(np.float64)
    pool = pools(real)
    real_shares = np.bincount(pool, real) / int(real.sum())
    ratios = (real_shares / np.maximum(np.bincount(pool, drawn * is_possible), 1e-6))[pool]
    cap, most_sd = _FIRST_CAP, _MOST_SPREAD * moments(real)[1]
    while moments(drawn * keep)[1] > most_sd + 1e-9 and cap < ratios.max():
        stricter = np.minimum(ratios / cap, 1) * is_possible
        if math.fsum((drawn * stricter).tolist()) < _LEAST_KEPT:
            break
        keep, cap = stricter, cap * _CAP_STEP
    return keep


def with_real_mean(keep: Floats, real: Ints, drawn: Floats) -> Floats:
    """Keep fewer of the rows on one side of the real mean, so that the two sides balance."""
    mean = moments(real)[0]
    offsets = np.arange(len(real), dtype=np.float64) - mean
    pulls = drawn * keep * offsets
    down, up = -math.fsum(pulls[offsets < 0].tolist()), math.fsum(pulls[offsets > 0].tolist())
    error = abs(down - up) / (math.fsum((drawn * keep).tolist()) or 1)
    if not down or not up or error <= _MEAN_TOLERANCE * mean:
        return keep
    is_heavier = offsets < 0 if down > up else offsets > 0
    return np.where(is_heavier, keep * max(min(down, up) / max(down, up), _LEAST_BALANCE), keep)
