"""Fits a Gaussian bell to each group of points, and deals the points out among the bells anew.

Each point is judged by a fit that leaves it out, so a small group cannot hold on to its points.
Points are dealt at random by their likelihoods, which leaves each group a whole bell and not a
cut-off one.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, Word
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.methods.table_twin.fitting.linear import TILE, add_moments, dot, fill_whitening, gather
from kddgen.random.elementary import exp, log
from kddgen.random.stream import draw, open_unit

_PRIOR_ROWS_PER_AXIS = 0.1
_RIDGE = 1e-3
_NEGLIGIBLE = 12.0
"""A bell whose log-likelihood is so far below the best gets no chance."""


class Bells(NamedTuple):
    """For each group, and then room to work in."""

    priors: Floats
    """The covariance towards which it is drawn a little."""
    counts: Ints
    means: Floats
    scatters: Floats
    whitenings: Floats
    likelihoods: Floats
    tile: Floats
    lower: Floats
    origin: Floats
    chosen: Ints

    @classmethod
    def of(cls, priors: Floats, points: int) -> Self:
        """Bells with these priors, that can be fitted to so many points."""
        count, width, _ = priors.shape
        return cls(
            priors=priors,
            counts=np.empty(count, np.int64),
            means=np.empty((count, width)),
            scatters=np.empty_like(priors),
            whitenings=np.empty_like(priors),
            likelihoods=np.empty((count, TILE)),
            tile=np.empty((width + 1, TILE)),
            lower=np.empty((width, width)),
            origin=np.zeros(width),
            chosen=np.empty(points, np.int64),
        )


@inline
def strength_of(count: int, width: int) -> float:
    """The rows that a bell rests on, with those that its prior counts as."""
    return count + 1 + _PRIOR_ROWS_PER_AXIS * width


@subroutine
def _fit(points: Floats, members: Ints, labels: Ints, fewest: int, bells: Bells) -> bool:
    """Returns whether each group has enough points."""
    width = points.shape[1]
    for group in range(len(bells.counts)):
        count = 0
        for index in range(len(members)):
            bells.chosen[count] = members[index]
            count += int(labels[index] == group)
        if count < fewest:
            return False
        bells.counts[group], scatter = count, bells.scatters[group]
        for row in range(width):
            for column in range(width):
                scatter[row, column] = strength_of(0, width) * bells.priors[group, row, column]
            scatter[row, row] += _RIDGE
        add_moments(points, bells.chosen[:count], bells.means[group], scatter)
        fill_whitening(scatter, bells.lower, bells.whitenings[group])
    return True


@inline
def _fill_distances(white: Floats, mean: Floats, tile: Floats, out: Floats) -> None:
    """Squared, after whitening."""
    along = tile[len(mean)]
    for index in range(len(out)):
        out[index] = 0.0
    for row in range(len(mean)):
        start, factor = -dot(white[row], mean, row + 1), white[row, 0] * (1 - row % 2)
        for index in range(len(out)):
            along[index] = start + factor * tile[0, index]
        for axis in range(1 - row % 2, row, 2):
            one, other = tile[axis], tile[axis + 1]
            first, second = white[row, axis], white[row, axis + 1]
            for index in range(len(out)):
                along[index] += first * one[index] + second * other[index]
        for index in range(len(out)):
            out[index] += along[index] * along[index]


@inline
def _fill_likelihoods(bells: Bells, group: int, labels: Ints, out: Floats) -> None:
    """The log of weight times density, under Student's t. Leaving a member out changes the
    scatter by a matrix of rank one, so its likelihood too follows from its distance alone."""
    white, count = bells.whitenings[group], bells.counts[group]
    width, strength = len(white), strength_of(count, len(white))
    _fill_distances(white, bells.means[group], bells.tile, out)
    base = log(float(count)) + width / 2 * log(strength + width / 2 - 1)
    for axis in range(width):
        base += log(white[axis, axis])
    own_base, leverage = base - width / (2 * strength + width), count / (count - 1)
    for index in range(len(out)):
        is_member = labels[index] == group
        ratio = 1 - out[index] * leverage if is_member else 1 + out[index]
        power = (strength + width) / 2 - 1 if is_member else -(strength + width) / 2
        out[index] = (own_base if is_member else base) + power * log(max(ratio, 1e-9))


@inline
def _pick(likelihoods: Floats, word: Word) -> tuple[int, float]:
    """A group, and the log of the sum of the likelihoods."""
    best, mass = -math.inf, 0.0
    for value in likelihoods:
        best = max(best, value)
    for group in range(len(likelihoods)):
        if likelihoods[group] > best - _NEGLIGIBLE:
            mass += exp(likelihoods[group] - best)
        likelihoods[group] = mass
    wanted, label = open_unit(word) * mass, 0
    while likelihoods[label] < wanted:
        label += 1
    return label, best + log(mass)


@subroutine
def _deal(points: Floats, members: Ints, key: Word, bells: Bells, labels: Ints) -> float:
    total = 0.0
    for start in range(0, len(members), TILE):
        if should_stop():
            break
        own = labels[start : start + TILE]
        gather(points, members[start : start + TILE], bells.origin, bells.tile)
        for group in range(len(bells.counts)):
            _fill_likelihoods(bells, group, own, bells.likelihoods[group, : len(own)])
        for index in range(len(own)):
            own[index], likelihood = _pick(bells.likelihoods[:, index], draw(key, start + index))
            total += likelihood
    return total


@kernel
def refine(
    points: Floats, members: Ints, key: Word, rounds: int, fewest: int, bells: Bells, labels: Ints
) -> float:
    """Fit and deal so many times. A member with the label -1 is in no group yet.

    Returns the last log-likelihood, or minus infinity if a group came to have too few points.
    """
    likelihood = -math.inf
    for turn in range(rounds):
        if not _fit(points, members, labels, fewest, bells):
            return -math.inf
        likelihood = _deal(points, members, draw(key, turn), bells, labels)
    return likelihood
