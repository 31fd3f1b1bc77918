"""Corrects the leaves' chances until the rows that are kept hit each leaf as often as real ones.

A leaf's chance is right for the real rows that reach it. But drawn rows reach it a little more or
less often, errors add up along a pattern, and refusing rows for their length favours some items.
"""

import math
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints
from kddgen.engine.pool import map_blocks
from kddgen.methods.basket_twin.draft import draw_draft
from kddgen.methods.basket_twin.fitting.census import Census, band_of_nodes
from kddgen.methods.basket_twin.fitting.chances import sums_by
from kddgen.methods.basket_twin.fitting.growing import COMMON_SHARE
from kddgen.methods.basket_twin.fitting.lengths import keep_chances, moments, with_real_mean
from kddgen.methods.basket_twin.forest import FIXED, Forest
from kddgen.methods.basket_twin.model import LEAST_KEPT, MOST_PACED_CHANCE, draft_rows
from kddgen.methods.basket_twin.process import Pacing, Process
from kddgen.random.stream import stream_key

_STEPS = (0.6, 0.6, 0.6, 0.6, 0.5, 0.5, 0.4, 0.4, 0.3, 0.3, 0.2, 0.2)
"""How much of its error each round corrects. The later ones average out the noise."""
_LEAST_ITEMS, _MOST_ITEMS = 2_000_000, 4_000_000
_MOST_TIMES_REAL = 40
_TELLING_HITS = 20
_PATIENCE = 2
_MOST_ERROR = 2.5


class Calibrated(NamedTuple):
    """A model's numbers."""

    chances: Floats
    """For each node."""
    keep: Floats
    kept: float


class _Trial(NamedTuple):
    """What some drafts came to."""

    drawn: Floats
    """The share of their rows at each length that real rows have."""
    keep: Floats
    rows: float
    """Those that are kept."""
    hits: Floats
    """For each node, in those rows."""


def _run_trial(process: Process, real_lengths: Ints, rows: int, number: int) -> _Trial:
    size, too_long = draft_rows(len(process.rates)), len(real_lengths)

    def draw(drafts: range) -> tuple[Ids, Ids, Ids]:
        draft = draw_draft(process, stream_key(0, "trial", number, drafts.start), size, too_long)
        entries = draft.starts[-1]
        return draft.lengths, draft.lengths[draft.rows[:entries]], draft.leaves[:entries].copy()

    drafts = map_blocks(draw, range(math.ceil(rows / size)), 1)
    lengths, entry_lengths, leaves = map(np.concatenate, zip(*drafts, strict=True))
    drawn = np.bincount(lengths, minlength=too_long + 1)[:too_long]
    keep = keep_chances(real_lengths, drawn / len(lengths))
    hits = sums_by(leaves, np.append(keep, 0)[entry_lengths], len(process.rates))
    return _Trial(drawn / len(lengths), keep, math.fsum((drawn * keep).tolist()), hits)


def _errors(groups: Ints, wanted: Floats, drawn: Floats) -> Floats:
    """For each node, its group's drawn hits over the wanted ones, shrunk toward 1.

    The errors of all groups tell how much more they vary than chance would make them. If they
    hardly do, there is little to correct, and much noise to add by trying.
    """
    wanted, drawn = sums_by(groups, wanted), sums_by(groups, drawn)
    telling = wanted > _TELLING_HITS
    excess = (np.square(drawn - wanted)[telling] - wanted[telling]) / np.square(wanted[telling])
    prior_hits = 1 / max(math.fsum(excess.tolist()) / max(len(excess), 1), 1e-6)
    errors: Floats = ((drawn + prior_hits) / (wanted + prior_hits))[groups]
    return errors


class _Goal:
    """The hits that drawn rows should have."""

    def __init__(self, forest: Forest, pacing: Pacing, shares: Floats) -> None:
        """With the share of the real rows that are hits at each node."""
        self._shares, self._items = shares, forest.item_of_nodes().astype(np.int64)
        nodes = np.arange(len(shares), dtype=np.int64)
        self._groupings = band_of_nodes(forest, pacing), self._items, nodes
        self._supports = sums_by(self._items, shares)
        self._is_common = (self._supports >= COMMON_SHARE)[self._items]
        self._most = np.where(forest.roles == FIXED, 1, MOST_PACED_CHANCE)

    def distance(self, trial: _Trial) -> float:
        """Chi-squared for each row, over leaves and over items."""
        gaps = trial.hits - self._shares * trial.rows
        gaps = np.append(gaps, sums_by(self._items, gaps))
        shares = np.append(self._shares, self._supports)
        squares = np.square(gaps) / (trial.rows * shares * (1 - shares) + _TELLING_HITS)
        return math.fsum(squares.tolist()) / max(trial.rows, 1)

    def _rare_errors(self, chances: Floats, trial: _Trial) -> Floats:
        """Those that a whole band or item shares are taken out first."""
        is_free = (chances < 1) & ~self._is_common
        wanted, drawn = self._shares * trial.rows * is_free, trial.hits * is_free
        errors = np.ones(len(chances))
        for groups in self._groupings:
            errors *= _errors(groups, wanted, drawn / errors)
        return errors

    def _common_errors(self, chances: Floats, trial: _Trial) -> Floats:
        """Newton's step for each item's support, which a high chance moves but little."""
        gaps = sums_by(self._items, trial.hits - self._shares * trial.rows)
        slopes = sums_by(self._items, trial.hits * (1 - chances)) + _TELLING_HITS
        errors: Floats = (1 + gaps / slopes)[self._items]
        return errors

    def corrected(self, chances: Floats, trial: _Trial, step: float) -> Floats:
        """The chances with their odds changed, so that 0 and 1 stay."""
        common, rare = self._common_errors(chances, trial), self._rare_errors(chances, trial)
        errors = np.where(self._is_common, common, rare).clip(1 / _MOST_ERROR, _MOST_ERROR)
        odds_against = (1 - chances) * (1 + step * (errors - 1))
        corrected: Floats = np.minimum(chances / (chances + odds_against), self._most)
        return corrected


def calibrate(
    forest: Forest, pacing: Pacing, census: Census, chances: Floats, paces: Floats, lengths: Ints
) -> Calibrated:
    """The best of some rounds. `lengths` has the number of real rows of each length."""
    real_rows, length = int(lengths.sum()), 1 + moments(lengths)[0]
    rows = int(min(max(real_rows, _LEAST_ITEMS / length), _MOST_ITEMS / length))
    rows = min(rows, _MOST_TIMES_REAL * real_rows)
    goal = _Goal(forest, pacing, census.hits.sum(axis=1, dtype=np.int64) / real_rows)

    best_chances, best_round = chances, 0
    best = trial = _run_trial(Process.of(forest, chances, pacing, paces), lengths, rows, 0)
    for number, step in enumerate(_STEPS, 1):
        chances = goal.corrected(chances, trial, step)
        trial = _run_trial(Process.of(forest, chances, pacing, paces), lengths, rows, number)
        if goal.distance(trial) < goal.distance(best):
            best, best_chances, best_round = trial, chances, number
        elif number - best_round == _PATIENCE:
            break
    keep = with_real_mean(best.keep, lengths, best.drawn)
    return Calibrated(best_chances, keep, max(math.fsum((best.drawn * keep).tolist()), LEAST_KEPT))
