"""Sorts entries into those that can be planted singly and those that are tangled."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

MOST_ATOMS = 12
_MOST_NAMED = 10


class Entry(Protocol):
    """An itemset or a rule."""

    @property
    def sides(self) -> Mapping[str, list[int]]:
        """Its lists of items, by field."""

    @property
    def counts(self) -> Mapping[str, int]:
        """For each side, the rows that hold it and the sides before it, by field."""


class Demand(NamedTuple):
    """An itemset whose count an entry fixes."""

    entry: int
    items: list[int]
    count_field: str
    holders: int


class Tangled(NamedTuple):
    """Entries that are linked by shared items, at least one of them without an item of its own."""

    demands: list[Demand]
    atoms: list[list[int]]
    """Items that are in the same itemsets, and so count as one."""


class Sorted(NamedTuple):
    """All entries."""

    singles: list[int]
    tangles: list[Tangled]
    users: dict[int, list[int]]
    """For each planted item, the entries that have it."""


def names(entries: Iterable[int]) -> str:
    """Entries as a message lists them."""
    indexes = sorted(set(entries))
    named = ", ".join(f"planted[{index}]" for index in indexes[:_MOST_NAMED])
    return named + (f" and {len(indexes) - _MOST_NAMED} more" if indexes[_MOST_NAMED:] else "")


def _linked(start: int, entries: Sequence[Entry], users: dict[int, list[int]]) -> list[int]:
    """The entries that shared items lead to."""
    reached, followed, pending = {start}, set(), [start]
    while pending:
        for item in itertools.chain(*entries[pending.pop()].sides.values()):
            if item not in followed:
                followed.add(item)
                pending += [user for user in users[item] if user not in reached]
                reached.update(users[item])
    return sorted(reached)


def tangle(indexes: Iterable[int], entries: Sequence[Entry]) -> Tangled:
    """These of the entries, to be planted together."""
    demands = []
    for index in indexes:
        itemsets = itertools.accumulate(entries[index].sides.values())
        for items, (field, count) in zip(itemsets, entries[index].counts.items(), strict=True):
            demands.append(Demand(index, sorted(items), field, count))
    places, atoms = defaultdict(list), defaultdict(list)
    for place, demand in enumerate(demands):
        for item in demand.items:
            places[item].append(place)
    for item in sorted(places):
        atoms[tuple(places[item])].append(item)
    return Tangled(demands, list(atoms.values()))


def sort_entries(entries: Sequence[Entry]) -> Sorted:
    """Entries are singles if they, and all that are linked to them, own an item on each side."""
    users = defaultdict(list)
    for index, entry in enumerate(entries):
        for item in itertools.chain(*entry.sides.values()):
            users[item].append(index)
    tangles, taken = [], set[int]()
    for index, entry in enumerate(entries):
        owns = (any(len(users[item]) == 1 for item in items) for items in entry.sides.values())
        if index not in taken and not all(owns):
            linked = _linked(index, entries, users)
            tangles.append(tangle(linked, entries))
            taken.update(linked)
    return Sorted([index for index in range(len(entries)) if index not in taken], tangles, users)
