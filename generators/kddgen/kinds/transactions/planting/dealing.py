"""Settles how many rows get each pattern of a tangle, or says why no numbers will do."""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ints
from kddgen.errors import RecipeError
from kddgen.kinds.transactions.planting.demands import Demands
from kddgen.kinds.transactions.planting.rounding import Unmet, whole_rows
from kddgen.kinds.transactions.planting.sorting import MOST_ATOMS, Demand, Tangled, names

_MOST_QUOTED = 8


class Deal(NamedTuple):
    """The patterns that rows get, the empty one last."""

    patterns: Ints
    rows: Ints
    pattern_of: Ints
    """For every mask of atoms."""


def _quote(demand: Demand) -> str:
    items = ",".join(map(str, demand.items[:MOST_ATOMS])) + ",..." * (
        len(demand.items) > MOST_ATOMS
    )
    return f"{{{items}}} in {demand.holders}"


def _refusal(demands: list[Demand], complaint: str) -> RecipeError:
    field = f"planted[{demands[-1].entry}].{demands[-1].count_field}"
    return RecipeError(f"{names(demand.entry for demand in demands)} {complaint}", field)


def _by_itemset(tangled: Tangled) -> dict[int, Demand]:
    """The demands by their masks of atoms, each itemset once."""
    if len(tangled.atoms) > MOST_ATOMS:
        raise _refusal(
            tangled.demands,
            f"are linked by shared items and have {len(tangled.atoms)} items between them, but "
            f"entries may overlap freely on at most {MOST_ATOMS}. Use fewer items, or give each "
            "itemset, and each side of a rule, an item that no other entry uses.",
        )
    bits = {item: 1 << index for index, atom in enumerate(tangled.atoms) for item in atom}
    demands: dict[int, Demand] = {}
    for demand in tangled.demands:
        first = demands.setdefault(sum({bits[item] for item in demand.items}), demand)
        if first.holders != demand.holders:
            raise _refusal(
                [first, demand],
                f"contradict each other: they ask for {_quote(first)} rows and in "
                f"{demand.holders}. Give it one count.",
            )
    return demands


def _check_nesting(demands: Demands, asked: dict[int, Demand]) -> None:
    """The commonest contradiction gets a message of its own."""
    for itemset, count in zip(demands.itemsets[1:], demands.counts[1:], strict=True):
        larger = demands.itemsets[
            (demands.itemsets & itemset == itemset) & (demands.counts > count)
        ]
        if len(larger):
            part, whole = asked[int(itemset)], asked[int(larger[0])]
            raise _refusal(
                [part, whole],
                f"contradict each other: they ask for {_quote(whole)} rows, but for its part "
                f"{_quote(part)}. A count includes the rows that hold more.",
            )


def _explain(unmet: Unmet, asked: dict[int, Demand], rows: int, condition: str) -> RecipeError:
    demands = sorted(asked[itemset] for itemset in unmet.itemsets if itemset) or [*asked.values()]
    if not unmet.is_proven:
        return _refusal(
            demands,
            f"fix so much that no way to deal their counts to {rows} rows{condition} was found. "
            "Leave some of them out, or raise rows.",
        )
    quoted = ", ".join(map(_quote, demands[:_MOST_QUOTED])) + ", ..." * (
        len(demands) > _MOST_QUOTED
    )
    return _refusal(
        demands,
        f"cannot be met: no {rows} rows{condition} hold {quoted}. A count includes the rows that "
        "hold more. Change one of them.",
    )


def deal(tangled: Tangled, rows: int, lengths: range | None = None) -> Deal:
    """With `lengths`, every row's pattern has one of these numbers of items."""
    asked = _by_itemset(tangled)
    counts = {itemset: demand.holders for itemset, demand in asked.items()}
    demands = Demands.of(counts, rows, len(tangled.atoms))
    _check_nesting(demands, asked)
    patterns, barred, condition = demands.patterns, np.zeros(len(demands.patterns), bool), ""
    if lengths:
        sizes = sum(len(atom) * (patterns >> bit & 1) for bit, atom in enumerate(tangled.atoms))
        barred |= (sizes < lengths.start) | (sizes >= lengths.stop)
        condition = f" of at most {lengths[-1]} items (row_length)" if barred[-1] else ""
    result = whole_rows(demands, barred)
    if isinstance(result, Unmet):
        raise _explain(result, asked, rows, condition)
    used = np.flatnonzero(result)[::-1]
    return Deal(patterns[used], result[used], demands.pattern_of)
