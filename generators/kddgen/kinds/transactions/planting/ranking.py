"""The random orders in which units pick their rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ints, Word
from kddgen.compiled.jit import kernel
from kddgen.errors import RecipeError
from kddgen.kinds.transactions.planting.sorting import names
from kddgen.kinds.transactions.planting.unit import Unit
from kddgen.random.permutation import Permutation, permute


class Ranking(NamedTuple):
    """An order of the rows, read as a circle from `start`."""

    order: Permutation
    start: int = 0

    def of(self, rows: range) -> Ints:
        """These rows' ranks."""
        ranks = np.empty(len(rows), np.int64)
        _rank(self, rows.start, ranks)
        return ranks


@kernel
def _rank(ranking: Ranking, first_row: int, ranks: Ints) -> None:
    for row in range(len(ranks)):
        ranks[row] = first_row + row
    permute(ranking.order, False, ranks)
    if ranking.start:
        for row in range(len(ranks)):
            ranks[row] += ranking.order.size * (ranks[row] < ranking.start) - ranking.start


def _check_room(units: Sequence[Unit], starts: list[int], rows: int, most_items: int) -> None:
    """Walk around the circle, and add up what the units that cover each place give a row."""
    changes = Counter[int]()
    for unit, start in zip(units, starts, strict=True):
        changes[start] += unit.most_items
        changes[(start + unit.holders) % rows] -= unit.most_items
        changes[0] += unit.most_items * (start + unit.holders >= rows)
    items = 0
    for place in sorted(changes):
        items += changes[place]
        if items > most_items:
            covering = zip(units, starts, strict=True)
            there = [unit for unit, start in covering if (place - start) % rows < unit.holders]
            raise RecipeError(
                f"{names(entry for unit in there for entry in unit.entries)} would put {items} "
                f"items in one row, but row_length allows {most_items}. Raise row_length or rows, "
                "or plant less.",
                "planted",
            )


def rank_rows(
    units: Sequence[Unit], rows: int, most_items: int | None, key: Callable[..., Word]
) -> list[Ranking]:
    """Each unit's own order, unless a row could not hold them all.

    Then they take stretches of one order, end to end, and meet only if that runs out of rows.
    """
    planted = {item for unit in units if unit.holders for item in unit.items.tolist()}
    if most_items is None or min(len(planted), sum(u.most_items for u in units)) <= most_items:
        return [Ranking(Permutation.of(key("planted", unit.entries[0]), rows)) for unit in units]
    starts = [0]
    for unit in units[:-1]:
        starts.append((starts[-1] + unit.holders) % rows)
    _check_room(units, starts, rows, most_items)
    order = Permutation.of(key("planted", "end to end"), rows)
    return [Ranking(order, start) for start in starts]
