"""Continuous distributions, each a pure function of one random word."""

import math

import numpy as np

from kddgen.compiled.arrays import Floats, Word, u64
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.random.elementary import exp, log
from kddgen.random.stream import draw, open_unit
from kddgen.random.ziggurat import exponential, normal


@inline
def laplace(word: Word) -> float:
    """Laplace with scale 1. Its sign is a bit that the ziggurat leaves unused."""
    return exponential(word) * (float((word >> u64(7)) & u64(2)) - 1)


@inline
def logistic(word: Word) -> float:
    """Logistic with scale 1, by inversion."""
    share = open_unit(word)
    return log(share / (1 - share))


@inline
def triangular(word: Word) -> float:
    """Symmetric triangular on (-1, 1): the difference of the word's two halves."""
    return (float(word >> u64(32)) - float(word & u64(0xFFFFFFFF))) * (1.0 / (1 << 32))


@subroutine
def _gamma_accepts(x: float, cube: float, share: float, base: float) -> bool:
    return cube > 0 and log(share) < x * x / 2 + base * (1 - cube + log(cube))


@inline
def gamma_constants(alpha: float) -> tuple[float, float]:
    """The two numbers that `gamma_from_one` needs for a shape alpha of at least 1."""
    base = alpha - 1 / 3
    return base, 1 / math.sqrt(9 * base)


@inline
def gamma_from_one(word: Word, base: float, slope: float) -> float:
    """Gamma with scale 1, by Marsaglia and Tsang's "A simple method" (2000).

    A cubed normal is kept with probability exp(-e), where e is the rest of a logarithm's series
    from its fourth term on. That is at most x^4 / (108 base min(1, root)), which spares nearly
    every logarithm.
    """
    while True:
        x = normal(draw(word, 0))
        share = open_unit(draw(word, 1))
        root = 1 + slope * x
        cube = root * root * root
        sure = (1 - share) * 108 * base * min(1.0, root) > (x * x) * (x * x)
        if sure or _gamma_accepts(x, cube, share, base):
            return base * cube
        word = draw(word, 2)


@inline
def gamma_step_down(word: Word, alpha: float) -> float:
    """The factor, U^(1 / alpha), that turns a gamma of alpha + 1 into one of alpha."""
    return exp(exponential(draw(word, 3)) * (-1 / alpha))


@inline
def student_t(word: Word, base: float, slope: float) -> float:
    """A normal over the root of a gamma: Student's t with twice the gamma's shape as its degrees
    of freedom, divided by the root of that shape."""
    return normal(draw(word, 3)) / math.sqrt(gamma_from_one(word, base, slope))


@kernel
def _fill(key: Word, gaussian: bool, out: Floats) -> None:
    for index in range(len(out)):
        word = draw(key, index)
        out[index] = normal(word) if gaussian else exponential(word)


def normals(key: Word, count: int) -> Floats:
    """`count` standard normal values."""
    out = np.empty(count)
    _fill(key, True, out)
    return out


def exponentials(key: Word, count: int) -> Floats:
    """`count` exponential values with mean 1."""
    out = np.empty(count)
    _fill(key, False, out)
    return out
