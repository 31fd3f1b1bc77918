"""Draws a point's standardised offset from its cluster's centre."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Floats, Word
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters import correlation
from kddgen.kinds.matrices.clusters.distributions import (
    RING,
    Law,
    fill_direction,
    fill_standard,
    law_of,
)
from kddgen.kinds.matrices.clusters.specs import Style
from kddgen.random.stream import draw, stream_key, unit
from kddgen.random.ziggurat import normal

_STYLE_RECORD = np.dtype(
    [
        ("sampler", np.int64),
        *((name, np.float64) for name in Law._fields[1:]),
        ("first_quantile", np.int64),
        ("quantiles", np.int64),
        ("first_factor", np.int64),  # Of the correlation matrix in the pool, or -1.
        ("correlation", np.float64),
        ("truncate", np.float64),
        ("free_directions", np.int64),
        ("free_length", np.float64),
        ("outlier_distance", np.float64),
    ]
)
"""A Style as kernels read it."""

_PILOT_KEY = stream_key(0, "truncation pilot")
_PILOT_SUCCESSES = 16
_MOST_TRIES = 200
_FIRST_GLANCE = 256


@inline
def _is_joint(style: Any) -> bool:
    """Whether a point's values depend on each other."""
    return bool(style.sampler == RING or style.correlation != 0 or style.first_factor >= 0)


@subroutine
def fill_untruncated(style: Any, pool: Floats, key: Word, out: Floats, width: int) -> None:
    """A point's offset, in standard deviations."""
    fill_standard(style, pool, key, out, width)
    if style.first_factor >= 0:
        correlation.correlate(pool, style.first_factor, out, width)
    elif style.correlation != 0:
        correlation.correlate_equally(style.correlation, out, width)


@inline
def _furthest(values: Floats, start: int, stop: int) -> float:
    furthest = 0.0
    for axis in range(start, stop):
        furthest = max(furthest, abs(values[axis]))
    return furthest


@subroutine
def fill_truncated(style: Any, pool: Floats, key: Word, out: Floats, width: int) -> int:
    """Draw again what lies too far out: the whole point, or single values if those are
    independent. `out` has room for two points. Returns the number of draws."""
    fill_untruncated(style, pool, key, out, width)
    attempt = 1
    if _is_joint(style):
        while _furthest(out, 0, width) > style.truncate and not should_stop():
            fill_untruncated(style, pool, draw(key, -attempt), out, width)
            attempt += 1
        return attempt
    spares, kept, count = out[width:], 0, width
    for axis in range(width):
        spares[axis] = out[axis]
    while True:
        for axis in range(count):
            out[kept] = spares[axis]
            kept += abs(spares[axis]) <= style.truncate
        if kept == width or should_stop():
            return attempt
        count = width - kept
        fill_untruncated(style, pool, draw(key, -attempt), spares, count)
        attempt += 1


@subroutine
def fill_outlier(style: Any, key: Word, stretch: float, out: Floats, width: int) -> None:
    """An offset in a random direction that leads clear of the cluster, across its free ones."""
    fill_direction(key, out, style.free_directions, width, 1.0)
    distance = stretch * style.outlier_distance * (1 + unit(draw(key, -1)) / 2)
    factor = distance / _furthest(out, style.free_directions, width)
    for axis in range(width):
        out[axis] = out[axis] * factor if axis >= style.free_directions else 0.0


@subroutine
def _is_surely_cut(style: Any, pool: Floats, key: Word, point: Floats) -> bool:
    """Whether a wide point's first values already show that it will not survive the truncation.

    An equal correlation scales all values and then shifts them alike, and a ring scales them, so
    two that lie more than twice the truncation apart cannot both be within it.
    """
    width, factor = len(point), math.sqrt(1 - style.correlation)
    if style.sampler == RING:
        most_squares = width + 20 * math.sqrt(2 * width) + 400  # Twenty standard deviations.
        radius = abs(1 + style.parameter * normal(draw(key, width))) * style.factor
        factor *= radius * math.sqrt(width / most_squares)
    count = _FIRST_GLANCE
    while 2 * count <= width and style.first_factor < 0:
        if style.sampler == RING:
            for axis in range(count):
                point[axis] = normal(draw(key, axis))
        else:
            fill_standard(style, pool, key, point, count)
        lowest = highest = point[0]
        for axis in range(count):
            lowest, highest = min(lowest, point[axis]), max(highest, point[axis])
        if (highest - lowest) * factor > 2.000001 * style.truncate:
            return True
        count *= 2
    return False


@kernel
def _tries_per_success(styles: NDArray[Any], index: int, pool: Floats, point: Floats) -> float:
    """How often a draw must be repeated to survive the truncation, by a pilot run."""
    style = styles[index]
    width = len(point) if _is_joint(style) else 1
    successes = 0
    for attempt in range(_PILOT_SUCCESSES * _MOST_TRIES):
        if should_stop():
            break
        key = draw(_PILOT_KEY, attempt)
        if _is_surely_cut(style, pool, key, point[:width]):
            continue
        fill_untruncated(style, pool, key, point, width)
        successes += int(_furthest(point, 0, width) <= style.truncate)
        if successes == _PILOT_SUCCESSES:
            return (attempt + 1) / successes
    return math.inf


class StyleTable:
    """The records of all styles, and the pool of numbers that they point into."""

    def __init__(self, styles: Sequence[Style]) -> None:
        self.index = {style: index for index, style in enumerate(styles)}
        self._arrays: list[Floats] = []
        self._size = 0
        self._laws: dict[tuple[Any, ...], tuple[Any, ...]] = {}
        self._factors: dict[str, int] = {}
        self.records = np.array([self._record(style) for style in styles], _STYLE_RECORD)
        self.pool = np.concatenate([np.empty(0), *self._arrays])

    def _store(self, values: Floats) -> int:
        self._arrays.append(values)
        self._size += len(values)
        return self._size - len(values)

    def _record(self, style: Style) -> tuple[Any, ...]:
        """Tables and matrices are stored once, however many clusters inherit them."""
        checkpoint()
        source = tuple(map(style.origins.get, ("distribution", *style.uses())))
        if source not in self._laws:
            law, table = law_of(style)
            self._laws[source] = (*law, self._store(table), len(table))
        first_factor, equal = -1, style.correlation
        if isinstance(equal, list):
            path = style.origins["correlation"]
            if path not in self._factors:
                self._factors[path] = self._store(correlation.factorise(equal, path))
            first_factor, equal = self._factors[path], 0.0
        return (
            *self._laws[source],
            first_factor,
            equal,
            style.truncate or math.inf,
            style.free_directions,
            math.sqrt(12) * style.spread,
            style.outlier_distance,
        )

    def reach(self, style: Style) -> float:
        """A distance from the centre that no value will exceed in practice."""
        stds = float(self.records["reach"][self.index[style]])
        outliers = 2 * style.outlier_distance * max(1, style.outlier_stretch) * style.has_outliers
        return max(stds, outliers) * max(style.stds) + 4 * style.spread * (
            style.free_directions > 0
        )

    def check(self, style: Style, width: int) -> float:
        """Refuse a style that a cluster of this width cannot have. Returns its draws per point."""
        if isinstance(style.std, list) and len(style.std) != width:
            raise RecipeError.about(
                style.origins["std"],
                f"has {len(style.std)} values, but a cluster that uses it has {width} dimensions. "
                "Give one number, or one for each.",
            )
        if style.free_directions >= width:
            raise RecipeError.about(
                style.origins["free_directions"],
                f"is {style.free_directions}, but a cluster of {width} dimensions must stay tight "
                f"in one. Use at most {width - 1}, or raise the subspace's dimensions.",
            )
        correlation.check_width(style.correlation, width, style.origins.get("correlation", ""))
        checkpoint()
        if style.truncate is None:
            return 1.0
        tries = _tries_per_success(self.records, self.index[style], self.pool, np.empty(width))
        if tries == math.inf:
            raise RecipeError.about(
                style.origins["truncate"],
                f"is {style.truncate:g}, but fewer than 1 in {_MOST_TRIES} draws of a cluster with "
                f"this shape and {width} dimensions lie within it. Raise it.",
            )
        return tries
