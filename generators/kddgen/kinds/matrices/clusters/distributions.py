"""A cluster's distribution, standardised to mean 0 and variance 1 along each axis."""

import math
from typing import Any, NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Word, u64
from kddgen.compiled.jit import inline
from kddgen.kinds.matrices.clusters.specs import Style
from kddgen.random import continuous
from kddgen.random.stream import draw, open_unit, unit
from kddgen.random.ziggurat import normal

GAUSSIAN, UNIFORM, LAPLACE, LOGISTIC, TRIANGULAR, STUDENT_T, GAMMA, SMALL_GAMMA = range(8)
RING, QUANTILES = 8, 9
_USUAL_REACH = 40.0


class Law(NamedTuple):
    """A raw draw of `sampler`, less `mean`, times `factor`, is standardised."""

    sampler: int
    factor: float
    mean: float = 0.0
    base: float = 0.0
    slope: float = 0.0
    """With `base`, the constants of a gamma."""
    parameter: float = 0.0
    reach: float = _USUAL_REACH
    """Standard deviations that no value will exceed in practice."""


_FIXED = {
    "gaussian": Law(GAUSSIAN, 1.0),
    "uniform": Law(UNIFORM, math.sqrt(12), 0.5),
    "laplace": Law(LAPLACE, math.sqrt(0.5)),
    "logistic": Law(LOGISTIC, math.sqrt(3) / math.pi),
    "triangular": Law(TRIANGULAR, math.sqrt(6)),
}


def _tabulated(quantiles: list[float]) -> tuple[Law, Floats]:
    """Between two quantiles the distribution is uniform, so its moments are sums."""
    table = (np.array(quantiles) - quantiles[0]) / (quantiles[-1] - quantiles[0])
    mean = math.fsum((table[:-1] + table[1:]).tolist()) / (2 * (len(table) - 1))
    low, high = table[:-1] - mean, table[1:] - mean
    variance = math.fsum((low * low + low * high + high * high).tolist()) / (3 * len(low))
    factor = 1 / math.sqrt(variance)
    return Law(QUANTILES, factor, mean, reach=max(_USUAL_REACH, factor)), table


def law_of(style: Style) -> tuple[Law, Floats]:
    """A style's law, and its table of quantiles if it has one."""
    name = style.distribution
    if isinstance(name, list):
        return _tabulated(name)
    if name == "student_t":
        half = style.degrees_of_freedom / 2
        law = Law(STUDENT_T, math.sqrt(half - 1), 0, *continuous.gamma_constants(half), reach=1e4)
    elif name == "gamma":
        alpha = style.gamma_shape
        sampler, drawn = (GAMMA, alpha) if alpha >= 1 else (SMALL_GAMMA, alpha + 1)
        constants, reach = (
            continuous.gamma_constants(drawn),
            _USUAL_REACH / math.sqrt(min(alpha, 1)),
        )
        law = Law(sampler, 1 / math.sqrt(alpha), alpha, *constants, alpha, reach)
    elif name == "ring":
        thickness = style.ring_thickness
        law = Law(RING, 1 / math.sqrt(1 + thickness * thickness), parameter=thickness)
    else:
        law = _FIXED[name]
    return law, np.empty(0)


@inline
def fill_direction(key: Word, out: Floats, start: int, stop: int, length: float) -> None:
    """A vector of the given length in a uniformly random direction, in out[start:stop]."""
    squares = 1e-300
    for axis in range(start, stop):
        out[axis] = normal(draw(key, axis - start))
        squares += out[axis] * out[axis]
    factor = length / math.sqrt(squares)
    for axis in range(start, stop):
        out[axis] *= factor


@inline
def _quantile(pool: Floats, first: int, count: int, word: Word) -> float:
    place = unit(word) * (count - 1)
    low = pool[u64(first + int(place))]
    return float(low + (place - int(place)) * (pool[u64(first + int(place) + 1)] - low))


@inline
def fill_standard(style: Any, pool: Floats, key: Word, out: Floats, count: int) -> None:
    """`count` standardised values of a style record's law. Only a ring's depend on each other."""
    sampler = style.sampler
    if sampler == GAUSSIAN:
        for axis in range(count):
            out[axis] = normal(draw(key, axis))
        return
    if sampler == UNIFORM:
        for axis in range(count):
            out[axis] = open_unit(draw(key, axis))
    elif sampler == LAPLACE:
        for axis in range(count):
            out[axis] = continuous.laplace(draw(key, axis))
    elif sampler == LOGISTIC:
        for axis in range(count):
            out[axis] = continuous.logistic(draw(key, axis))
    elif sampler == TRIANGULAR:
        for axis in range(count):
            out[axis] = continuous.triangular(draw(key, axis))
    elif sampler == STUDENT_T:
        for axis in range(count):
            out[axis] = continuous.student_t(draw(key, axis), style.base, style.slope)
    elif sampler == RING:
        radius = math.sqrt(count) * (1 + style.parameter * normal(draw(key, count)))
        fill_direction(key, out, 0, count, radius)
    elif sampler == QUANTILES:
        for axis in range(count):
            out[axis] = _quantile(pool, style.first_quantile, style.quantiles, draw(key, axis))
    else:
        for axis in range(count):
            out[axis] = continuous.gamma_from_one(draw(key, axis), style.base, style.slope)
        if sampler == SMALL_GAMMA:
            for axis in range(count):
                out[axis] *= continuous.gamma_step_down(draw(key, axis), style.parameter)
    for axis in range(count):
        out[axis] = (out[axis] - style.mean) * style.factor
