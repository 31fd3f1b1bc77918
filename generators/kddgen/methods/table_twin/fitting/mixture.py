"""Sorts the real rows into components, within which dependence is nearly linear.

A component is halved for as long as two Gaussians predict its points better than one. Each point
is judged by a fit that leaves it out, so small tables get few components. Points are dealt out at
random by their likelihoods, which leaves each component a whole bell and not a cut-off one.
"""

import heapq
import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, Word
from kddgen.compiled.jit import kernel
from kddgen.methods.table_twin.fitting import linear
from kddgen.random.elementary import exp, log
from kddgen.random.stream import draw, open_unit, random_order

_FEWEST_ROWS = 20
_MOST_COMPONENTS = 64
_MOST_COEFFICIENTS = 200_000
_SEARCH_ROWS = 20_000
_HALVING_ROWS = 2000
_HALVING_ROUNDS = 5
_POLISHING_ROUNDS = 2
_LEAST_GAIN = 15.0
_PRIOR_ROWS_PER_AXIS = 0.1
_RIDGE = 1e-3


@kernel
def _fill_likelihoods(
    white: Floats, count: int, strength: float, inside: Ints, out: Floats
) -> None:
    """From squared distances to the log of weight times density, under Student's t.

    Leaving out a point that is `inside` changes the scatter by a matrix of rank one, so the
    result follows from its distance alone.
    """
    width = len(white)
    base = log(float(count)) + width / 2 * log(strength + width / 2 - 1)
    for axis in range(width):
        base += log(white[axis, axis])
    for index in range(len(out)):
        if inside[index]:
            kept = max(1 - out[index] * count / (count - 1), 1e-9)
            out[index] = (
                base - width / (2 * strength + width) + (strength + width - 2) / 2 * log(kept)
            )
        else:
            out[index] = base - (strength + width) / 2 * log(1 + out[index])


@kernel
def _deal(key: Word, likelihoods: Floats, labels: Ints) -> float:
    """Draw each point's component, and return the log-likelihood of all."""
    total = 0.0
    for point in range(len(labels)):
        own = likelihoods[:, point]
        best = own[0]
        for value in own:
            best = max(best, value)
        mass = 0.0
        for component in range(len(own)):
            mass += exp(own[component] - best) if own[component] > best - 20 else 0.0
            own[component] = mass
        wanted, label = open_unit(draw(key, point)) * mass, 0
        while own[label] < wanted:
            label += 1
        labels[point] = label
        total += best + log(mass)
    return total - len(labels) * log(float(len(labels)))


class _Bell(NamedTuple):
    """A Gaussian fitted to some points, and drawn a little towards a prior covariance."""

    points: int
    strength: float
    mean: Floats
    scatter: Floats
    white: Floats

    @property
    def covariance(self) -> Floats:
        return self.scatter / self.strength


class _Component(NamedTuple):
    members: Ints
    prior: Floats


class _Search:
    def __init__(self, points: Floats, key: Callable[..., Word]) -> None:
        self._points = points
        self._keys = (key("deal", index) for index in itertools.count())

    def fit(self, members: Ints, prior: Floats) -> _Bell:
        mean, scatter = linear.moments(self._points, members)
        prior_rows = 1 + _PRIOR_ROWS_PER_AXIS * len(mean)
        scatter += prior_rows * prior + _RIDGE * np.identity(len(mean))
        strength = len(members) + prior_rows
        return _Bell(len(members), strength, mean, scatter, linear.whitening(scatter))

    def deal(self, members: Ints, bells: list[_Bell], labels: Ints) -> tuple[Ints, float]:
        """New labels, from bells that were fitted to the points with the old ones."""
        likelihoods = np.empty((len(bells), len(members)))
        for index, (bell, own) in enumerate(zip(bells, likelihoods, strict=True)):
            own[:] = linear.squared_distances(self._points, members, bell.mean, bell.white)
            inside = (labels == index).astype(np.int64)
            _fill_likelihoods(bell.white, bell.points, bell.strength, inside, own)
        labels = np.empty(len(members), np.int64)
        return labels, _deal(next(self._keys), likelihoods, labels)

    def _refine(
        self, members: Ints, labels: Ints, prior: Floats, rounds: int
    ) -> tuple[Ints, float]:
        likelihood = -np.inf
        for _ in range(rounds):
            if np.bincount(labels, minlength=2).min() < _FEWEST_ROWS:
                return labels, -np.inf
            bells = [self.fit(members[labels == side], prior) for side in range(2)]
            labels, likelihood = self.deal(members, bells, labels)
        is_large = np.bincount(labels, minlength=2).min() >= _FEWEST_ROWS
        return labels, likelihood if is_large else -np.inf

    def halve(self, component: _Component) -> tuple[float, list[_Component]]:
        """The gain in log-likelihood from the better of two ways to cut it, and the halves."""
        members = component.members
        if len(members) < 2 * _FEWEST_ROWS:
            return -np.inf, []
        some = members[: max(_HALVING_ROWS, 20 * len(component.prior))]
        bell = self.fit(some, component.prior)
        _, whole = self.deal(some, [bell], np.zeros(len(some), np.int64))
        prior = bell.covariance
        along = linear.times(self._points[some] - bell.mean, linear.main_axis(bell.scatter))
        distances = linear.squared_distances(self._points, some, bell.mean, bell.white)
        starts = along > 0, distances > np.median(distances)
        trials = [self._refine(some, start.astype(np.int64), prior, 2) for start in starts]
        labels, _ = max(trials, key=lambda trial: trial[1])
        labels, halved = self._refine(some, labels, prior, _HALVING_ROUNDS)
        gain = (halved - whole) * len(members) / len(some)
        if halved - whole < _LEAST_GAIN:
            return -np.inf, []
        if len(some) < len(members):
            bells = [self.fit(some[labels == side], prior) for side in range(2)]
            labels, _ = self.deal(
                members, bells, np.pad(labels, (0, len(members) - len(some)), constant_values=-1)
            )
        return gain, [_Component(members[labels == side], prior) for side in range(2)]

    def grow(self, members: Ints, most: int) -> list[_Component]:
        """Halve the component that gains most, until none gains or there are enough."""
        new = [_Component(members, np.identity(self._points.shape[1]) / 10)]
        waiting: list[tuple[float, int, _Component, list[_Component]]] = []
        ties = itertools.count()
        while len(waiting) + len(new) < most:
            for component in new:
                gain, halves = self.halve(component)
                heapq.heappush(waiting, (-gain, next(ties), component, halves))
            if not (new := waiting[0][3]):
                break
            heapq.heappop(waiting)
        return [*(component for _, _, component, _ in waiting), *new]

    def polish(self, members: Ints, components: list[_Component]) -> list[_Component]:
        """Deal these points among all components, and leave out any that gets too few."""
        bells = [self.fit(*component) for component in components]
        old = np.full(len(self._points), -1, np.int64)
        for index, component in enumerate(components):
            old[component.members] = index
        pieces = np.array_split(members, 1 + len(members) // _SEARCH_ROWS)
        labels = np.concatenate([self.deal(piece, bells, old[piece])[0] for piece in pieces])
        is_large = np.bincount(labels, minlength=len(bells)) >= _FEWEST_ROWS // 2
        if not is_large.all():
            return self.polish(members, list(itertools.compress(components, is_large)))
        return [each._replace(members=members[labels == at]) for at, each in enumerate(components)]


def find_components(points: Floats, key: Callable[..., Word]) -> list[Ints]:
    """The rows of each component."""
    rows, width = points.shape
    search, shuffled = _Search(points, key), random_order(key("search"), rows)
    most = min(_MOST_COMPONENTS, 2 * _MOST_COEFFICIENTS // width**2)
    components = search.grow(shuffled[:_SEARCH_ROWS], most)
    if len(components) == 1:
        return [np.arange(rows, dtype=np.int64)]
    for _ in range(_POLISHING_ROUNDS - 1):
        components = search.polish(shuffled[:_SEARCH_ROWS], components)
    return [each.members for each in search.polish(np.arange(rows, dtype=np.int64), components)]
