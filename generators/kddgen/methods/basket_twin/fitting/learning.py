"""From real rows to a model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, starts_of
from kddgen.kinds.transactions.block import Block
from kddgen.methods.basket_twin.fitting.breadth import with_broad_leaves
from kddgen.methods.basket_twin.fitting.calibration import calibrate
from kddgen.methods.basket_twin.fitting.census import take_census
from kddgen.methods.basket_twin.fitting.chances import fit_chances
from kddgen.methods.basket_twin.fitting.growing import COMMON_SHARE, grow_forest
from kddgen.methods.basket_twin.fitting.lengths import moments
from kddgen.methods.basket_twin.fitting.questions import LEAST_ROWS
from kddgen.methods.basket_twin.forest import JOINED_TEST
from kddgen.methods.basket_twin.model import MOST_CLASSES
from kddgen.methods.basket_twin.process import Pacing

_GROWING_ROWS = 1 << 18
"""Trees are grown on so many rows at most. Their chances come from all."""
_BAND_SHARES = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.96, 0.99)
_STAGE_GROWTH, _LONG_GROWTH = 0.35, 1.4
_LONG_SDS = 4
"""A row is long from so many standard deviations above the mean."""
_DIGITS = 4


def _long_lengths(lengths: Ints) -> list[int]:
    """The least length of each class of long rows. A row that is told that it is long can be far
    longer than any that grows from its own first items."""
    mean, sd = moments(lengths)
    reaching = np.append(np.cumsum(lengths[::-1])[::-1], 0).tolist()
    firsts: list[int] = []
    for length in range(int(mean + _LONG_SDS * sd) + 1, len(lengths)):
        is_apart = not firsts or (
            length > _LONG_GROWTH * firsts[-1]
            and reaching[firsts[-1]] - reaching[length] >= LEAST_ROWS
        )
        if is_apart and reaching[length] >= LEAST_ROWS:
            firsts.append(length)
    return firsts


def _stages(lengths: Ints, most: int) -> list[int]:
    """Counts below `most`. They rise by a factor, but slowly where rows are about to be full."""
    mean, sd = moments(lengths)
    stages = [0]
    while len(stages) < MOST_CLASSES:
        count = stages[-1]
        count += 1 + int(min(_STAGE_GROWTH * count, max(sd, abs(mean - count)) / 3))
        if count >= most:
            break
        stages.append(count)
    return stages


def _bands(counts: Ints, rows: int) -> list[int]:
    """Common items have no pace. Of the rest, each band writes about equally many, but the last
    ones fewer: they must fill up the rows that are still short."""
    common = int(np.count_nonzero(counts >= COMMON_SHARE * rows))
    written = starts_of(counts[common:])
    firsts = common + np.searchsorted(written, np.array(_BAND_SHARES) * written[-1])
    return sorted({0} | {first for first in firsts.tolist() if first < len(counts)})


def _as_features(block: Block, order: Ints, long_lengths: list[int]) -> Block:
    """The rows with their classes, and with each item numbered by its place in the order."""
    features = np.empty(len(order) + 1, np.int64)
    features[order + 1] = len(long_lengths) + np.arange(1, len(order) + 1, dtype=np.int64)
    lengths, rows = np.diff(block.offsets), np.arange(block.rows, dtype=np.int64) << 32
    classes = [rows[lengths >= least] | number for number, least in enumerate(long_lengths, 1)]
    entries = np.concatenate([np.repeat(rows, lengths) | features[block.items], *classes])
    entries.sort()
    return Block(
        starts_of(lengths + np.searchsorted(long_lengths, lengths, "right")),
        entries.astype(np.int32),
    )


def _rounded(values: Floats) -> list[float]:
    return [float(f"{value:.{_DIGITS}g}") for value in values.tolist()]


def learn(block: Block, names: Sequence[int] | Sequence[str]) -> dict[str, Any]:
    """The fields of a `BasketModel`, from rows in random order."""
    counts = np.bincount(block.items, minlength=len(names) + 1)[1:].astype(np.int64)
    order = np.argsort(-counts, kind="stable")
    lengths = np.bincount(np.diff(block.offsets), minlength=2).astype(np.int64)
    long_lengths = _long_lengths(lengths)
    long_rows = [int(lengths[least:].sum()) for least in long_lengths]
    bands = _bands(counts[order], block.rows)
    stages = _stages(lengths, min(len(lengths), len(names), *long_lengths))
    pacing = Pacing.of(bands, stages, np.array(long_rows, np.float64) / block.rows, len(names))

    rows = _as_features(block, order, long_lengths)
    ends = rows.offsets[: _GROWING_ROWS + 1]
    items = range(len(long_rows) + 1, len(long_rows) + len(names) + 1)
    forest = grow_forest(Block(ends, rows.items[: ends[-1]]), items)
    census = take_census(forest, pacing, rows)
    chances, paces = fit_chances(forest, pacing, census)
    shares = census.rows.sum(axis=1, dtype=np.int64) / block.rows
    forest = with_broad_leaves(forest, chances, shares)
    calibrated = calibrate(forest, pacing, census, chances, paces, lengths)
    is_leaf, features = forest.tests == 0, forest.tested[forest.tests]
    return {
        "items": [names[item] for item in order.tolist()],
        "rows": block.rows,
        "counts": counts[order].tolist(),
        "long_rows": long_rows,
        "trees": np.where(forest.roles == JOINED_TEST, -features, features).tolist(),
        "leaves": forest.roles[is_leaf].tobytes().decode(),
        "chances": _rounded(calibrated.chances[is_leaf]),
        "bands": bands,
        "stages": stages,
        "paces": list(map(_rounded, paces)),
        "keep": _rounded(calibrated.keep),
        "kept": min(1.0, round(calibrated.kept, _DIGITS)),
    }
