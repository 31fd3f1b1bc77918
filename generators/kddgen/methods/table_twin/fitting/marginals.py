"""Each column on its own: its outcomes or knots, and the normal score of each real cell."""

import math
from decimal import Decimal
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Bytes, Floats, Ids, Ints
from kddgen.compiled.jit import kernel
from kddgen.methods.table_twin.model import Column
from kddgen.methods.table_twin.packing import knot_bins
from kddgen.random.elementary import exp, log

FEWEST_ROWS = 10
"""Nothing in a model but the marginals rests on fewer."""
DIGITS = 4
"""Decimals of the scores, coefficients and leaves in a model."""
_MOSTLY, _MOST_CODES = 0.8, 1000
_MOST_CHOICES = 8
_EVEN_KNOTS = 128
_MOST_ATOMS = 1000
_FLOAT_DIGITS = 15
_FEWEST_DIGITS = 4
_SLIP = 2.0**-50
"""How far, for its size, arithmetic may have left a number from the decimal that it stands for."""


class RealColumn(NamedTuple):
    """A cell is a number, the index of a category, or NaN where it is missing."""

    name: str
    cells: Floats
    categories: list[str] | None = None


class Marginal(NamedTuple):
    """What one step is to draw. An outcome is a category or a distinct value."""

    column: int
    draws: Literal["missing", "cell"]
    outcomes: Ids
    """Each real row's, and -1 where its cell is missing."""
    counts: Ints
    scores: Floats
    """Of each outcome."""
    knots: Ints
    """The outcome of each knot. An atom has two."""
    is_number: bool = False
    """Whether there are so many outcomes that leaves may draw from lines."""

    @property
    def has_atoms(self) -> bool:
        """Whether any value is so frequent that the twin repeats it exactly."""
        return bool(_is_atom(self.counts).any())

    @property
    def may_be_codes(self) -> bool:
        """Whether they are numbers that might as well be categories."""
        return self.is_number and _may_be_codes(self.counts)

    @property
    def widths(self) -> Floats:
        """How far each outcome's share reaches along the scores."""
        densities = np.exp(-(self.scores**2) / 2) / math.sqrt(2 * math.pi)
        widths: Floats = self.counts / self.counts.sum() / densities
        return widths

    @property
    def row_scores(self) -> Floats:
        """Each real row's score, and 0 where its cell is missing."""
        scores: Floats = np.append(self.scores, 0)[self.outcomes]
        return scores

    @property
    def row_bins(self) -> Bytes:
        """The bin in which trees see each real row."""
        outcomes = np.arange(len(self.counts))
        knots = np.searchsorted(self.knots, outcomes)
        knots -= self.knots[knots] > outcomes
        bins: Bytes = np.append(knot_bins(len(self.knots))[knots], np.uint8(0))[self.outcomes]
        return bins

    def knot_shares(self, counts: Ints) -> Floats:
        """The share of some cells, given by their counts, that lies below each knot."""
        starts, ends = np.diff(self.knots, prepend=-1) != 0, np.diff(self.knots, append=-1) != 0
        above = (1.0 + starts - ends) / 2
        shares: Floats = (np.cumsum(counts)[self.knots] - above * counts[self.knots]) / counts.sum()
        return shares


@kernel
def _fill_scores(shares: Floats, out: Floats) -> None:
    for index in range(len(out)):
        share = shares[index]
        out[index] = 4.91 * (exp(0.14 * log(share)) - exp(0.14 * log(1 - share)))


def normal_scores(shares: Floats) -> Floats:
    """Nearly the normal quantiles: those of Tukey's lambda distribution at 0.14."""
    out = np.empty(len(shares))
    _fill_scores(shares, out)
    return out


def rounded(numbers: Floats, decimals: int = DIGITS) -> Floats:
    """Never -0, which some writers of JSON would change."""
    return numbers.round(decimals) + 0.0


def _is_atom(counts: Ints) -> NDArray[np.bool_]:
    """Values so frequent that the twin repeats them exactly."""
    return counts >= max(2, int(counts.sum()) / _MOST_ATOMS)


def _may_be_codes(counts: Ints) -> bool:
    """Whether numbers are few and mostly repeat, so that their order may say little."""
    return len(counts) <= _MOST_CODES and counts[_is_atom(counts)].sum() > _MOSTLY * counts.sum()


def _decimals(values: Floats, counts: Ints) -> int | None:
    """The fewest that hold all values. If no number does, as many as a float has room for, or None
    where that would blur the small values."""
    room = _FLOAT_DIGITS - max(0, Decimal(float(np.abs(values).max())).adjusted() + 1)
    for decimals in range(room + 1):
        steps = values * float(10**decimals)
        if (np.abs(steps - np.rint(steps)) <= np.abs(steps) * _SLIP).all():
            return decimals
    if room < 0:
        return None
    blurred = (np.abs(values) * float(10**room) < 10**_FEWEST_DIGITS) & ~_is_atom(counts)
    return room if counts[blurred].sum() <= counts.sum() // 20 else None


def _knots(counts: Ints) -> Ints:
    """Which distinct values are knots.

    They are evenly spaced in rank, and closer in the tails. An atom is two knots, one at each end
    of its share. Its neighbours are knots too, which keeps the gaps beside it empty.
    """
    ends = np.cumsum(counts)
    total = int(ends[-1])
    tail = 2 ** np.arange((total // _EVEN_KNOTS).bit_length() + 1, dtype=np.int64) - 1
    even = np.arange(_EVEN_KNOTS, dtype=np.int64) * total // _EVEN_KNOTS
    is_atom = _is_atom(counts)
    is_knot = is_atom | np.roll(is_atom, 1) | np.roll(is_atom, -1)
    is_knot |= _may_be_codes(counts)
    is_knot[np.searchsorted(ends, np.concatenate([tail, even, total - 1 - tail]), "right")] = True
    return np.repeat(np.arange(len(counts)), is_knot.astype(np.int64) + is_atom)


def _std(values: Floats, counts: Ints) -> float:
    span = float(values[-1] - values[0])
    places, shares = (values - values[0]) / (span or 1), counts / counts.sum()
    deviations = places - np.cumsum(places * shares)[-1]
    return float(f"{span * math.sqrt(np.cumsum(deviations**2 * shares)[-1]):.6g}")


def _marginal(column: int, draws: Literal["missing", "cell"], outcomes: Ids) -> Marginal:
    counts = np.bincount(outcomes[outcomes >= 0], minlength=1)
    middles = (np.cumsum(counts) - counts / 2 + 1 / 8) / (counts.sum() + 1 / 4)
    scores = rounded(normal_scores(middles))
    return Marginal(column, draws, outcomes, counts, scores, np.arange(len(counts)))


def describe(index: int, real: RealColumn) -> tuple[Column, list[Marginal]]:
    """A column of the model, and its one or two steps."""
    is_missing = np.isnan(real.cells)
    gate = [_marginal(index, "missing", is_missing.astype(np.int32))] if is_missing.any() else []
    values, inverse = np.unique(real.cells[~is_missing] + 0.0, return_inverse=True)
    outcomes = np.full(len(real.cells), -1, np.int32)
    outcomes[~is_missing] = inverse
    step = _marginal(index, "cell", outcomes)
    if not len(values):  # It needs a value, which no row gets to show.
        return Column(name=real.name, values=[0.0], decimals=0, std=0.0), [*gate, step]
    if real.categories is not None:
        categories = [real.categories[int(value)] for value in values]
        return Column(name=real.name, categories=categories), [*gate, step]
    decimals, std = _decimals(values, step.counts), _std(values, step.counts)
    if len(values) > _MOST_CHOICES and step.counts.sum() >= FEWEST_ROWS:
        step = step._replace(knots=_knots(step.counts), is_number=True)
    column = Column(name=real.name, values=values[step.knots].tolist(), decimals=decimals, std=std)
    return column, [*gate, step]
