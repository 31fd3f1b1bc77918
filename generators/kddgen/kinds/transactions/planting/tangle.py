"""Plants entries that nest and overlap.

The ranking deals each row a pattern, in the numbers that meet all the counts. The row gets the
pattern's items. Of the tangle's other items it keeps those that it has by chance, the rarest first,
unless that would complete a planted itemset.
"""

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, Words, i64, u64
from kddgen.compiled.jit import kernel
from kddgen.kinds.transactions.planting.dealing import Deal
from kddgen.kinds.transactions.planting.sorting import Tangled
from kddgen.kinds.transactions.planting.unit import Unit


@kernel
def _deal(ends: Ints, patterns: Ints, ranks: Ints, dealt: Ints) -> None:
    """Look up all the ranks by halving, a step for all at a time. There are 2^n ends."""
    for row in range(len(ranks)):
        dealt[row] = 0
    step = len(ends) >> 1
    while step:
        for row in range(len(ranks)):
            dealt[row] += step * (ends[u64(dealt[row] + step - 1)] <= ranks[row])
        step >>= 1
    for row in range(len(ranks)):
        dealt[row] = patterns[u64(dealt[row])]


@kernel
def _flip(bits: Words, places: Ints, atoms: Ints, masks: Ints, is_adding: bool) -> None:
    """Give each row, or take from it, the items whose atoms are in its mask."""
    for item in range(len(places)):
        word, shift, atom = bits[places[item] >> 6], u64(places[item] & 63), atoms[item]
        for row in range(len(masks)):
            bit = u64((masks[row] >> atom) & 1) << shift
            word[row] = word[row] | bit if is_adding else word[row] & ~bit


@kernel
def _find_held(bits: Words, places: Ints, atoms: Ints, held: Ints) -> None:
    """Clear in each row's mask the atoms of which it lacks an item."""
    for item in range(len(places)):
        word, shift, atom = bits[places[item] >> 6], u64(places[item] & 63), atoms[item]
        for row in range(len(held)):
            held[row] &= ~(i64((~word[row] >> shift) & u64(1)) << atom)


@kernel
def _keep(pattern_of: Ints, atoms: Ints, dealt: Ints, held: Ints, kept: Ints) -> None:
    """Let each row keep the atoms that it holds, one by one, if they leave its pattern as it is."""
    for atom in atoms:
        for row in range(len(held)):
            more = kept[row] | (held[row] & (1 << atom))
            kept[row] = more if pattern_of[u64(more)] == dealt[row] else kept[row]


class Tangle(Unit):
    """Entries that are planted together."""

    def __init__(self, tangled: Tangled, deal: Deal, shares: Floats) -> None:
        atoms, self._deal = tangled.atoms, deal
        self.entries = sorted({demand.entry for demand in tangled.demands})
        self.items = np.array([item for atom in atoms for item in atom], np.int64)
        self.holders = int(deal.rows[deal.patterns != 0].sum())
        self.lone_items = [d.items[0] for d in tangled.demands if len(d.items) == 1]
        self._atoms = np.repeat(np.arange(len(atoms), dtype=np.int64), [*map(len, atoms)])
        self._has_atom = deal.patterns[:, None] >> np.arange(len(atoms), dtype=np.int64) & 1
        self.most_items = int((self._has_atom @ np.bincount(self._atoms)).max())

        ends = np.cumsum(deal.rows)
        self._ends = np.pad(ends, (0, (1 << (len(ends) - 1).bit_length()) - len(ends)), "edge")
        # An atom is lost with any one item, so it offers its commonest.
        offered = [max(atom, key=lambda item: shares[item - 1]) for atom in atoms]
        self._offered = np.flatnonzero(np.isin(self.items, offered))
        self._rarest_first = np.argsort(shares[np.array(offered) - 1], kind="stable")

    def add(self, bits: Words, places: Ints, ranks: Ints) -> Ints:
        dealt = np.empty_like(ranks)
        _deal(self._ends, self._deal.patterns, ranks, dealt)
        _flip(bits, places, self._atoms, dealt, True)
        return dealt

    def break_up(self, bits: Words, places: Ints, marks: Ints) -> None:
        held, kept = np.full_like(marks, len(self._deal.pattern_of) - 1), marks.copy()
        _find_held(bits, places, self._atoms, held)
        _keep(self._deal.pattern_of, self._rarest_first, marks, held, kept)
        _flip(bits, places[self._offered], self._atoms[self._offered], held ^ kept, False)

    def adjust(self, shares: Floats, probabilities: Floats, rows: int) -> None:
        dealt = (self._deal.rows @ self._has_atom / rows)[self._atoms]
        by_chance = np.where(np.isin(self.items, self.lone_items), 0, shares[self.items - 1])
        shares[self.items - 1] = dealt + (1 - dealt) * by_chance
