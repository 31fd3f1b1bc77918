"""Whole numbers of rows for each pattern that meet the demands exactly.

The fit is rounded, and the leading patterns make up for the rounding. One that goes negative is
raised by the change of another pattern that does least harm, and hands that pattern its lead. The
search is the same for every seed, so a request that one seed meets, all do.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Ints, Word
from kddgen.compiled.stopping import checkpoint
from kddgen.kinds.transactions.planting.demands import Demands
from kddgen.kinds.transactions.planting.fitting import fit
from kddgen.kinds.transactions.planting.tableau import Tableau
from kddgen.random.stream import between, stream_key, units

_SEARCH_CELLS = 10**9
"""The coefficients that one search may visit."""
_MOST_ATTEMPTS = 40
_MOVES_PER_ATTEMPT = 150
_STARVED = 1e-4
"""Fewer rows than this in a close fit are on their way to none."""
_RESTING_MOVES = 3
"""A pattern that has moved stays for so long, so that no move is simply undone."""
_LARGEST_HARM = 1 << 50

Flags = NDArray[np.bool_]


class Unmet(NamedTuple):
    """Why there is no table."""

    itemsets: list[int]
    is_proven: bool
    """If not, the search gave up."""


def _harm(rows: Ints, barred: Flags) -> Ints:
    """How far numbers of rows are from possible ones."""
    harm: Ints = np.where(barred, np.abs(rows), np.maximum(-rows, 0))
    return np.minimum(harm, _LARGEST_HARM)


def _best_move(
    tableau: Tableau, equation: int, movable: Flags, barred: Flags, key: Word
) -> tuple[int, int] | None:
    """The pattern, and its change, that bring the equation's leading pattern to 0 or nearer."""
    excess = int(tableau.rows[tableau.leading[equation]])
    slopes = tableau.coefficients[equation] * (1 if excess > 0 else -1)
    movable = movable & ((slopes > 0) | (slopes < 0) & (tableau.rows > 0))
    movable[tableau.leading] = False
    if not len(patterns := np.flatnonzero(movable)):
        return None
    slopes = slopes[patterns]
    enough = np.sign(slopes) * -(-abs(excess) // np.abs(slopes))
    changes = np.maximum(enough, -tableau.rows[patterns])
    after = tableau.rows[tableau.leading, None] - tableau.coefficients[:, patterns] * changes
    harms = _harm(after, barred[tableau.leading, None]).sum(axis=0).astype(np.float64)
    # Chance breaks cycles. A slope of 1 is preferred, since it lets the pattern take the lead.
    harms *= (1 + units(key, len(patterns)) / 5) * np.where(np.abs(slopes) == 1, 1, 1.5)
    best = int(np.argmin(harms))
    return int(patterns[best]), int(changes[best])


def _repair(tableau: Tableau, usable: Flags, barred: Flags, attempt: int) -> Ints | Unmet | None:
    """Move rows until all their numbers are possible, or are shown not to be."""
    rested_at = np.zeros(len(usable), np.int64)
    for move in range(_MOVES_PER_ATTEMPT):
        checkpoint()
        harms = _harm(tableau.rows[tableau.leading], barred[tableau.leading])
        if not len(wrong := np.flatnonzero(harms)):
            return tableau.rows
        if itemsets := tableau.contradiction(barred):
            return Unmet(itemsets, True)
        if harms.max() == _LARGEST_HARM:
            break
        equation = int(wrong[between(stream_key(attempt, "equation", move), 0, len(wrong) - 1)])
        leader, key = tableau.leading[equation], stream_key(attempt, "move", move)
        if best := _best_move(tableau, equation, usable & (rested_at <= move), barred, key):
            tableau.move(*best)
            rested_at[best[0]] = move + _RESTING_MOVES
            if tableau.rows[leader] == 0 and tableau.lead(equation, best[0]):
                rested_at[leader] = move + _RESTING_MOVES
    return None


def whole_rows(demands: Demands, barred: Flags) -> Ints | Unmet:
    """The rows of each pattern, with none for those that are barred."""
    tableau = Tableau(demands)
    if itemsets := tableau.contradiction(barred):
        return Unmet(itemsets, True)
    if len(demands.patterns) == len(demands.itemsets):  # The counts leave no choice.
        tableau.start_from(tableau.rows)
        return tableau.rows
    fitted, is_close = fit(demands, barred)
    usable = fitted > _STARVED if is_close else ~barred
    fitted = np.where(usable, fitted, 0)
    affordable = _SEARCH_CELLS // (_MOVES_PER_ATTEMPT * tableau.coefficients.size)
    for attempt in range(min(_MOST_ATTEMPTS, 2 + affordable)):
        # Later attempts vary who leads, and every other one may feed the starved patterns.
        variation = 0.5 + units(stream_key(attempt, "weights"), len(fitted)) if attempt else 1
        tableau.lead_with_heaviest(fitted * variation)
        tableau.start_from(np.floor(fitted + 0.5).astype(np.int64))
        result = _repair(tableau, ~barred if attempt % 2 else usable, barred, attempt)
        if result is not None:
            return result
    return Unmet(demands.itemsets.tolist(), False)
