"""Normal and exponential values by Marsaglia and Tsang's ziggurat (2000).

The density is covered by 256 layers of equal area. A word picks a layer with its low byte and a
place in it with its top 53 bits. About 98% of places lie under the layer above, and so under the
density; the others are settled with further words, which come from the first word's own stream.
"""

import math
from collections.abc import Callable

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, Word, Words, i64, u64
from kddgen.compiled.jit import inline, subroutine
from kddgen.random.elementary import exp, log
from kddgen.random.stream import draw, open_unit, unit

_NORMAL_TAIL = 3.6541528853610088
_EXPONENTIAL_TAIL = 7.69711747013105
_HALF_STEP = 1.0 / (1 << 52)


def _layers(
    tail: float, area: float, density: Callable[[float], float], inverse: Callable[[float], float]
) -> tuple[Floats, Floats]:
    """Each layer's right edge, from the base up, and the density there."""
    heights = [0.0, density(tail)]
    edges = [area / heights[1], tail]
    while len(edges) < 256:
        heights.append(heights[-1] + area / edges[-1])
        edges.append(inverse(heights[-1]))
    return np.array([*edges, 0.0]), np.array([*heights, 1.0])


_NORMAL_X, _NORMAL_Y = _layers(
    _NORMAL_TAIL, 4.928673233974658e-3, lambda x: exp(-x * x / 2), lambda y: math.sqrt(-2 * log(y))
)
_EXPONENTIAL_X, _EXPONENTIAL_Y = _layers(
    _EXPONENTIAL_TAIL, 3.949659822581557e-3, lambda x: exp(-x), lambda y: -log(y)
)


@inline
def _layer(word: Word) -> int:
    layer: int = i64(word & u64(255))
    return layer


@inline
def _normal_place(word: Word) -> float:
    place: float = float(i64(word) >> 11) * _HALF_STEP * _NORMAL_X[_layer(word)]
    return place


@inline
def _exponential_place(word: Word) -> float:
    place: float = unit(word) * _EXPONENTIAL_X[_layer(word)]
    return place


@inline
def _height(heights: Floats, word: Word) -> float:
    low, high = heights[_layer(word)], heights[_layer(word) + 1]
    return float(low + unit(draw(word, 0)) * (high - low))


@subroutine
def _normal_tail(key: Word) -> float:
    while True:
        excess = -log(open_unit(draw(key, 0))) / _NORMAL_TAIL
        if -2 * log(open_unit(draw(key, 1))) > excess * excess:
            return _NORMAL_TAIL + excess
        key = draw(key, 2)


@subroutine
def _settle_normal(word: Word) -> float:
    while True:
        x = _normal_place(word)
        if abs(x) < _NORMAL_X[_layer(word) + 1]:
            return x
        if _layer(word) == 0:
            return math.copysign(_normal_tail(word), x)
        if _height(_NORMAL_Y, word) < exp(-x * x / 2):
            return x
        word = draw(word, 1)


@subroutine
def _settle_exponential(word: Word) -> float:
    while True:
        x = _exponential_place(word)
        if x < _EXPONENTIAL_X[_layer(word) + 1]:
            return x
        if _layer(word) == 0:
            return _EXPONENTIAL_TAIL - log(open_unit(draw(word, 0)))
        if _height(_EXPONENTIAL_Y, word) < exp(-x):
            return x
        word = draw(word, 1)


@inline
def normal(word: Word) -> float:
    """Standard normal."""
    x = _normal_place(word)
    return x if abs(x) < _NORMAL_X[_layer(word) + 1] else _settle_normal(word)


@inline
def exponential(word: Word) -> float:
    """Exponential with mean 1. It is always below 45."""
    x = _exponential_place(word)
    return x if x < _EXPONENTIAL_X[_layer(word) + 1] else _settle_exponential(word)


@subroutine
def fill_normals(words: Words, count: int, unsettled: Ints, out: Floats) -> None:
    """`normal` of each of the first `count` words. `unsettled` is room for as many indexes.

    The few that miss their layer are listed without a branch, and settled afterwards.
    """
    listed = 0
    for index in range(count):
        out[index] = x = _normal_place(words[index])
        unsettled[u64(listed)] = index
        listed += abs(x) >= _NORMAL_X[_layer(words[index]) + 1]
    for entry in range(listed):
        out[u64(unsettled[entry])] = _settle_normal(words[u64(unsettled[entry])])
