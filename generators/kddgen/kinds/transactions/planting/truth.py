"""What the manifest says of planted entries."""

import itertools
from typing import Any

from kddgen.compiled.arrays import Ints
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.planting.entries import Itemset, Rule


def watched_itemsets(entries: list[Itemset | Rule]) -> Block:
    """The itemsets whose counts the entries fix, in the order of their `counts`."""
    return Block.of_lists(
        [items for entry in entries for items in itertools.accumulate(entry.sides.values())]
    )


def _describe(entry: Itemset | Rule, counts: dict[str, int], rows: int) -> dict[str, Any]:
    """An entry's truth. A ratio with nothing to divide by is null."""
    wholes = {"support": rows}
    if isinstance(entry, Rule):
        wholes["confidence"] = counts["antecedent_count"]
    ratios = {name: counts["count"] / whole if whole else None for name, whole in wholes.items()}
    return {name: sorted(items) for name, items in entry.sides.items()} | counts | ratios


def planted_truth(
    entries: list[Itemset | Rule], supports: Ints | None, rows: int
) -> list[dict[str, Any]]:
    """Each entry with the counts of its watched itemsets or, without those, the asked ones."""
    if supports is None:
        counts = (count for entry in entries for count in entry.counts.values())
    else:
        counts = (int(count) for count in supports)
    return [
        _describe(entry, {name: next(counts) for name in entry.counts}, rows) for entry in entries
    ]
