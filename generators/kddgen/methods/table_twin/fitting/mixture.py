"""Sorts the real rows into components, within which dependence is nearly linear.

A component is halved for as long as two bells predict its points better than one.
"""

import heapq
import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, Word
from kddgen.methods.table_twin.fitting import linear
from kddgen.methods.table_twin.fitting.bells import Bells, refine, strength_of
from kddgen.methods.table_twin.fitting.marginals import FEWEST_ROWS
from kddgen.random.stream import random_order

_MOST_COMPONENTS = 64
_MOST_COEFFICIENTS = 200_000
_SEARCH_ROWS = 20_000
_HALVING_ROWS, _HALVING_ROWS_PER_AXIS = 1000, 20
_FEWEST_IN_HALF = 20
_TRIAL_ROUNDS, _HALVING_ROUNDS = 2, 5
_LEAST_GAIN = 15.0
_FIRST_PRIOR = 0.1


class _Component(NamedTuple):
    members: Ints
    prior: Floats
    """The covariance of the component that it is half of."""


class _Search:
    def __init__(self, points: Floats, key: Callable[..., Word]) -> None:
        self._points = points
        self._keys = (key("deal", index) for index in itertools.count())

    def _refine(
        self, members: Ints, bells: Bells, labels: Ints, rounds: int, fewest: int = _FEWEST_IN_HALF
    ) -> float:
        return refine(self._points, members, next(self._keys), rounds, fewest, bells, labels)

    def _halve(self, component: _Component) -> tuple[float, list[_Component]]:
        """The gain in log-likelihood for a point, and the halves. It tries a cut across the main
        axis, and one between the core and the rim."""
        members, width = component.members, len(component.prior)
        some = members[: max(_HALVING_ROWS, _HALVING_ROWS_PER_AXIS * width)]
        if len(some) < 2 * _FEWEST_IN_HALF:
            return 0.0, []
        one = Bells.of(component.prior[None], len(some))
        whole = self._refine(some, one, np.zeros(len(some), np.int64), 1)
        prior = one.scatters[0] / strength_of(len(some), width)
        two = Bells.of(np.stack([prior, prior]), len(members))

        deviations = self._points[some] - one.means[0]
        along = linear.times(deviations, linear.main_axis(prior))
        distances = linear.times(deviations**2, 1 / prior.diagonal())
        starts = [
            (along > 0).astype(np.int64),
            (distances > np.sort(distances)[len(some) // 2]).astype(np.int64),
        ]
        labels = max(starts, key=lambda start: self._refine(some, two, start, _TRIAL_ROUNDS))
        gain = self._refine(some, two, labels, _HALVING_ROUNDS) - whole
        if gain < _LEAST_GAIN or np.bincount(labels, minlength=2).min() < _FEWEST_IN_HALF:
            return 0.0, []
        if len(some) < len(members):
            labels = np.append(labels, np.full(len(members) - len(some), -1, np.int64))
            self._refine(members, two, labels, 1)
        return gain / len(some), [_Component(members[labels == side], prior) for side in range(2)]

    def grow(self, members: Ints, most: int) -> list[_Component]:
        """Halve components until none gains or there are enough, the most promising first."""
        ties = itertools.count()
        whole: list[_Component] = []
        first = _Component(members, np.identity(self._points.shape[1]) * _FIRST_PRIOR)
        waiting = [(0.0, next(ties), first)]
        while waiting and len(waiting) + len(whole) < most:
            _, _, component = heapq.heappop(waiting)
            gain, halves = self._halve(component)
            if not halves:
                whole.append(component)
            for half in halves:
                heapq.heappush(waiting, (-math.sqrt(gain) * len(half.members), next(ties), half))
        return [*whole, *(component for _, _, component in waiting)]

    def polish(self, members: Ints, components: list[_Component]) -> list[_Component]:
        """Deal these points among all components, and leave out any that gets too few."""
        labels = np.full(len(self._points), -1, np.int64)
        for index, component in enumerate(components):
            labels[component.members] = index
        labels = labels[members]
        bells = Bells.of(np.stack([component.prior for component in components]), len(members))
        self._refine(members, bells, labels, 1, fewest=2)
        is_large = np.bincount(labels, minlength=len(components)) >= FEWEST_ROWS
        dealt = [each._replace(members=members[labels == at]) for at, each in enumerate(components)]
        return (
            dealt
            if is_large.all()
            else self.polish(members, list(itertools.compress(dealt, is_large)))
        )


def find_components(points: Floats, key: Callable[..., Word]) -> list[Ints]:
    """The rows of each component."""
    rows, width = points.shape
    search, sample = _Search(points, key), random_order(key("search"), rows)[:_SEARCH_ROWS]
    components = search.grow(sample, min(_MOST_COMPONENTS, 2 * _MOST_COEFFICIENTS // width**2))
    if len(components) == 1:
        return [np.arange(rows, dtype=np.int64)]
    components = search.polish(np.arange(rows, dtype=np.int64), search.polish(sample, components))
    return [component.members for component in components]
