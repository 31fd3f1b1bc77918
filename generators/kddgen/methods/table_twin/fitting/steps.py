"""Fits a model: marginals, then components, then each step's line and tree."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Floats, Ids, Ints, starts_of
from kddgen.methods.table_twin.batch import Batch
from kddgen.methods.table_twin.fitting import leaves, linear, trees
from kddgen.methods.table_twin.fitting.marginals import (
    DIGITS,
    FEWEST_ROWS,
    Marginal,
    RealColumn,
    describe,
    normal_scores,
    rounded,
)
from kddgen.methods.table_twin.fitting.mixture import find_components
from kddgen.methods.table_twin.fitting.splits import Target
from kddgen.methods.table_twin.model import Column, Step, TableModel
from kddgen.methods.table_twin.packing import pack_knots, pack_leaves
from kddgen.methods.table_twin.routing import LEAF, pack_trees
from kddgen.methods.table_twin.rows import draw_from_leaves, load, predict, route, settle
from kddgen.methods.table_twin.sampler import sorted_rows
from kddgen.random.discrete import alias_table
from kddgen.random.stream import stream_key, units

_key = partial(stream_key, 0, "fit table")
_POOLED_ROWS_PER_STEP = 0.1
_RIDGE = 1e-4
_STEEPEST = 100.0
_PILOTS_PER_ROW = 4
_PILOT_ROWS = 8192, 1 << 17
"""At least and at most."""


def _untied(marginal: Marginal, index: int) -> Floats:
    """Scores with ties spread over their share, or a bell could gain without end on one value."""
    outcomes, counts = marginal.outcomes, marginal.counts
    total = max(int(counts.sum()), 1)
    below = np.append(np.cumsum(counts) - counts, 0)[outcomes]
    ties = np.append(counts, total)[outcomes]
    ranks = below + 0.5 + (ties - 1) * units(_key("ties", index), len(outcomes))
    return normal_scores(ranks / total)


def _moments(scores: Floats) -> tuple[Floats, Floats]:
    """Of one component. A step that varies in too few of its rows counts as constant."""
    usual = np.partition(scores, len(scores) // 2, axis=0)[len(scores) // 2]
    is_constant = (scores != usual).sum(axis=0) < FEWEST_ROWS
    return linear.moments(np.where(is_constant, usual, scores))


def _regressions(scores: Floats, components: list[Ints]) -> list[Floats]:
    """For each step, each component's intercept and factors. A small component leans on the
    correlations that all have in common."""
    moments = [_moments(scores[members]) for members in components]
    width = scores.shape[1]
    pooled = sum((scatter for _, scatter in moments), np.identity(width) * _RIDGE)
    spread = np.sqrt(pooled.diagonal())
    common = pooled / np.outer(spread, spread)
    lines = np.empty((len(components), width, width + 1))
    for own, (mean, scatter), members in zip(lines, moments, components, strict=True):
        spread = np.sqrt(scatter.diagonal() / len(members))
        scatter += _POOLED_ROWS_PER_STEP * width * common * np.outer(spread, spread)
        white = linear.whitening(scatter + np.diag(_RIDGE * (scatter.diagonal() + len(members))))
        factors = np.tril(-white / white.diagonal()[:, None], -1)
        own[:, 1:] = rounded(factors.clip(-_STEEPEST, _STEEPEST))
        own[:, 0] = rounded(mean - linear.times(own[:, 1:].copy(), mean))
    return [lines[:, step, : step + 1].ravel() for step in range(width)]


class _Grown(NamedTuple):
    likelihood: float
    nodes: list[list[int]]
    leaves: list[list[float]]
    on_lines: Ids
    """The outcomes of the real rows that reach a line."""


class _Fit:
    """Takes the real rows through the steps, and beside them pilot rows that the steps draw.

    The pilot rows show how each step's draws are really spread. Its cuts or weights are then
    set so that the column keeps its marginal, whatever the lines and trees got wrong.
    """

    def __init__(self, marginals: list[Marginal], columns: Sequence[Column]) -> None:
        self._marginals, self._columns = marginals, columns
        cells = [(m, index) for index, m in enumerate(marginals) if m.draws != "missing"]
        components = find_components(np.column_stack([_untied(*cell) for cell in cells]), _key)
        self.weights = [len(members) for members in components]
        self._lines = _regressions(np.column_stack([m.row_scores for m in marginals]), components)
        self._rows = np.concatenate(components)

        self._real = Batch.of(len(self._rows), len(marginals), len(components))
        self._real.firsts[:] = starts_of(self.weights)
        self._real.bins[0] = np.repeat(np.arange(len(components)), self.weights)
        self._unordered = np.zeros(len(marginals) + 1, np.uint8)
        self._unordered[0] = True
        pilots = range(int(np.clip(_PILOTS_PER_ROW * len(self._rows), *_PILOT_ROWS)))
        self._pilot = Batch.of(len(pilots), len(marginals), len(components))
        weights = alias_table(np.array(self.weights, np.float64))
        load(sorted_rows(weights, _key("pilot"), pilots), self._pilot)

    def _is_gated(self, index: int) -> bool:
        return index > 0 and self._marginals[index - 1].draws == "missing"

    def _route_pilot(self, index: int, nodes: list[list[int]]) -> NDArray[np.bool_]:
        """Find its leaves. Returns which of its cells are not missing."""
        route(pack_trees([nodes]), self._pilot)
        is_present: NDArray[np.bool_] = (self._pilot.bins[index] == 0) | (not self._is_gated(index))
        return is_present

    def _visits(self, index: int, nodes: list[list[int]]) -> Ints:
        """How many pilot rows reach each leaf."""
        is_present = self._route_pilot(index, nodes)
        return np.bincount(self._pilot.leaves[is_present], minlength=len(nodes) // 2 + 1)

    def _grow(self, index: int, outcomes: Ids, by_score: bool) -> _Grown:
        """A tree that tells scores apart, or else outcomes."""
        marginal, real = self._marginals[index], self._real
        slots = np.flatnonzero(outcomes >= 0).astype(np.int32)
        unordered = self._unordered[: index + 2]
        tree = trees.grow(Target(by_score, real.scores[index], outcomes, unordered), real, slots)
        firsts, outcomes = np.append(0, tree.ends[tree.inputs == LEAF]), outcomes[slots]
        nodes = leaves.nodes(tree)
        if not len(slots):
            return _Grown(0.0, nodes, [[0.0, 1.0]], outcomes)
        if not marginal.is_number:
            listed = leaves.choice_leaves(firsts, outcomes, self._visits(index, nodes))
            return _Grown(0.0, nodes, listed, outcomes[:0])
        listed, likelihood = leaves.number_leaves(firsts, real.drawn[slots], outcomes, marginal)
        is_line = np.repeat([len(leaf) % 2 == 1 for leaf in listed], np.diff(firsts))
        return _Grown(likelihood, nodes, listed, outcomes[is_line])

    def _calibrate(self, index: int, step: Step, on_lines: Ids) -> Step:
        """Give the step its cuts, and take the pilot rows through it."""
        marginal, pilot = self._marginals[index], self._pilot
        is_present = self._route_pilot(index, step.tree)
        lines = draw_from_leaves(pack_leaves([step.leaves]), index, pilot)
        if len(on_lines):
            slots = pilot.order[:lines]
            drawn = np.sort(pilot.drawn[slots[is_present[slots]]])
            if len(drawn) < FEWEST_ROWS:  # Too few came this way to show anything.
                drawn = np.sort(marginal.scores[on_lines])
            shares = marginal.knot_shares(np.bincount(on_lines, minlength=len(marginal.counts)))
            cuts = np.interp(shares * (len(drawn) - 1), np.arange(len(drawn)), drawn)
            step = step.model_copy(update={"cuts": rounded(cuts, DIGITS + 2).tolist()})
        knots = pack_knots([step], [self._columns[step.column]])
        settle(knots, self._is_gated(index), index, lines, pilot, np.empty_like(pilot.drawn))
        return step

    def step(self, index: int) -> Step:
        """Fit the next step."""
        marginal, real = self._marginals[index], self._real
        real.scores[index], outcomes = (
            marginal.row_scores[self._rows],
            marginal.outcomes[self._rows],
        )
        for batch in (real, self._pilot):
            predict(self._lines[index], index, batch)
        grown = self._grow(index, outcomes, marginal.is_number)
        if marginal.may_be_codes:
            grown = max(grown, self._grow(index, outcomes, False), key=lambda each: each.likelihood)
        real.bins[index + 1] = marginal.row_bins[self._rows]
        self._unordered[index + 1] = self._columns[marginal.column].categories is not None
        step = Step.model_construct(
            column=marginal.column,
            draws=marginal.draws,
            scores=marginal.scores[marginal.knots].tolist(),
            coefficients=self._lines[index].tolist(),
            tree=grown.nodes,
            leaves=grown.leaves,
        )
        return self._calibrate(index, step, grown.on_lines)


def fit_model(table: Sequence[RealColumn]) -> TableModel:
    """The model of a table."""
    columns, steps = zip(*(describe(index, real) for index, real in enumerate(table)), strict=True)
    marginals = [marginal for own in steps for marginal in own]
    fit = _Fit(marginals, columns)
    fitted = [fit.step(index) for index in range(len(marginals))]
    return TableModel.model_construct(columns=list(columns), components=fit.weights, steps=fitted)
