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
from kddgen.methods.basket_twin.fitting.lengths import keep_chances, moments
from kddgen.methods.basket_twin.forest import FIXED, Forest
from kddgen.methods.basket_twin.model import LEAST_KEPT, MOST_PACED_CHANCE, draft_rows
from kddgen.methods.basket_twin.process import Pacing, Process
from kddgen.random.stream import stream_key

_STEPS = (0.6, 0.6, 0.6, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2)
"""How much of its error each round corrects. The later ones average out the noise."""
_LEAST_ITEMS, _MOST_ITEMS = 500_000, 4_000_000
_MOST_TIMES_REAL = 40
_TELLING_HITS = 20


class Calibrated(NamedTuple):
    """A model's numbers."""

    chances: Floats
    """For each node."""
    keep: Floats
    kept: float


class _Trial(NamedTuple):
    """What some drafts came to."""

    keep: Floats
    kept: float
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
    kept_rows = math.fsum((drawn * keep).tolist())
    return _Trial(keep, max(kept_rows / len(lengths), LEAST_KEPT), kept_rows, hits)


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


def calibrate(
    forest: Forest, pacing: Pacing, census: Census, chances: Floats, paces: Floats, lengths: Ints
) -> Calibrated:
    """`lengths` has the number of real rows of each length."""
    real_rows, length = int(lengths.sum()), 1 + moments(lengths)[0]
    rows = int(min(max(real_rows, _LEAST_ITEMS / length), _MOST_ITEMS / length))
    rows = min(rows, _MOST_TIMES_REAL * real_rows)
    is_free = (chances > 0) & (chances < 1)
    real_shares = census.hits.sum(axis=1, dtype=np.int64) * is_free / real_rows
    most = np.where(forest.roles == FIXED, 1, MOST_PACED_CHANCE)
    nodes = np.arange(len(chances), dtype=np.int64)
    groupings = band_of_nodes(forest, pacing), forest.item_of_nodes().astype(np.int64), nodes

    trial = _run_trial(Process.of(forest, chances, pacing, paces), lengths, rows, 0)
    for number, step in enumerate(_STEPS, 1):
        errors = np.ones(len(chances))
        for groups in groupings:
            errors *= _errors(groups, real_shares * trial.rows, trial.hits * is_free / errors)
        odds_against = (1 - chances) * (1 + step * (errors - 1))
        chances = np.minimum(chances / (chances + odds_against), most)
        trial = _run_trial(Process.of(forest, chances, pacing, paces), lengths, rows, number)
    return Calibrated(chances, trial.keep, trial.kept)
