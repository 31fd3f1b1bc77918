"""Puts the requested subspaces into the matrix, by the paper's two passes.

This works on the layout before shuffling, where a row is called a position. It uses no
randomness, so whether a request fits never depends on the seed or on `shuffle`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ints
from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.overlaps import Lender
from kddgen.kinds.matrices.clusters.request import ClusterFields
from kddgen.kinds.matrices.clusters.specs import SubspaceSpec

_MOST_STARTS = 20


class Placement(NamedTuple):
    """The cells of one subspace."""

    positions: list[range]
    dimensions: Ints


@dataclass(slots=True)
class _Stretch:
    """Consecutive positions that have the same free dimensions, as the bits of an integer."""

    positions: range
    free: int


class _Matrix:
    """The cells that are still free."""

    def __init__(self, dimensions: int, wanted_later: set[int]) -> None:
        self._dimensions = dimensions
        self._everything = (1 << dimensions) - 1
        self._wanted_later = np.zeros(dimensions, np.bool_)
        self._wanted_later[list(wanted_later)] = True
        self.stretches: list[_Stretch] = []

    def _bits(self, dimensions: Ints | list[int]) -> int:
        flags = np.zeros(self._dimensions, np.bool_)
        flags[dimensions] = True
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    def _pick(self, spec: SubspaceSpec, free: int) -> Ints:
        """The lowest free dimensions, sparing those that the second pass asks for by index."""
        if spec.named:
            return np.array(spec.named, np.int64)
        packed = np.frombuffer(free.to_bytes(self._dimensions // 8 + 1, "little"), np.uint8)
        candidates = np.flatnonzero(np.unpackbits(packed, bitorder="little"))
        checkpoint()
        is_wanted = self._wanted_later[candidates]
        spare = candidates[~is_wanted][: spec.width]
        if len(spare) == spec.width:
            return spare.astype(np.int64)
        return np.sort(np.concatenate([spare, candidates[is_wanted][: spec.width - len(spare)]]))

    def append(self, positions: range, spec: SubspaceSpec | None) -> Ints:
        """Add unassigned points, and give a subspace, if there is one, its dimensions in them."""
        dimensions = self._pick(spec, self._everything) if spec else np.empty(0, np.int64)
        if positions:
            self.stretches.append(_Stretch(positions, self._everything & ~self._bits(dimensions)))
        return dimensions

    def unused_points(self) -> int:
        """The number of points that no subspace has taken."""
        return sum(len(each.positions) for each in self.stretches if each.free == self._everything)

    def search(self, spec: SubspaceSpec) -> tuple[list[int], int, int]:
        """Go through the points and take those with enough free dimensions in common.

        Returns their stretches, the number of points found and the common dimensions. If the
        first stretches rule out too many later ones, it tries again from further on.
        """
        needed, best = spec.points, (list[int](), 0, 0)
        allowed = self._bits(spec.named) if spec.named else self._everything
        start = 0
        for _ in range(_MOST_STARTS):
            checkpoint()
            taken, found, common = [], 0, allowed
            for index in (*range(start, len(self.stretches)), *range(start)):
                stretch = self.stretches[index]
                if (common & stretch.free).bit_count() >= spec.width:
                    taken.append(index)
                    found, common = found + len(stretch.positions), common & stretch.free
                    if found >= needed:
                        return taken, found, common
            best = max(best, (taken, found, common), key=lambda attempt: attempt[1])
            if not taken or taken[0] < start:
                break
            start = taken[0] + 1
        return best

    def take(self, spec: SubspaceSpec, taken: list[int], found: int, common: int) -> Placement:
        """Give what `search` found to the subspace, less the surplus of the last stretch."""
        dimensions = self._pick(spec, common)
        stretches, last = [self.stretches[index] for index in taken], self.stretches[taken[-1]]
        if surplus := found - spec.points:
            self.stretches.insert(taken[-1] + 1, _Stretch(last.positions[-surplus:], last.free))
            last.positions = last.positions[:-surplus]
        remaining = ~self._bits(dimensions)
        for stretch in stretches:
            stretch.free &= remaining
        return Placement([stretch.positions for stretch in stretches], dimensions)


def _first_pass(recipe: ClusterFields, specs: list[SubspaceSpec]) -> dict[int, range]:
    """The unassigned points that each subspace takes, if it fits."""
    room, assigned = recipe.points - recipe.noise, 0
    overlapping, taken = _overlapping(specs), {}
    for index, spec in enumerate(specs):
        needed = spec.points - spec.shared
        if assigned + needed <= room:
            taken[index] = range(assigned, assigned + needed)
            assigned += needed
        elif not recipe.multi_membership or index in overlapping:
            noise = f", after {recipe.noise} noise points" if recipe.noise else ""
            cure = "Lower its points, raise points or set multi_membership."
            if index in overlapping:
                cure = "Lower its points or raise points: one with overlaps needs its own."
            elif recipe.listed[index].share:
                cure = "Lower the shares to a sum of 1, or set multi_membership."
            raise RecipeError.about(
                f"subspaces[{index}]",
                f"needs {needed} points, but only {room - assigned} of the {recipe.points} "
                f"are unassigned{noise}. {cure}",
            )
    return taken


def _overlapping(specs: list[SubspaceSpec]) -> set[int]:
    pairs = ((index, spec.earlier) for index, spec in enumerate(specs) if spec.shared)
    return {index for pair in pairs for index in pair if index is not None}


def _lay_over(matrix: _Matrix, spec: SubspaceSpec, index: int, room: int) -> Placement:
    """The second pass, for one subspace."""
    taken, found, common = matrix.search(spec)
    if found < spec.points:
        which = "its dimensions free" if spec.named else f"the same {spec.width} free dimensions"
        cure = "raise points" if spec.named or spec.points > room else "raise dimensions"
        raise RecipeError.about(
            f"subspaces[{index}]",
            f"needs {spec.points} points with {which}, but only {found} have them. "
            f"Lower its points or {cure}.",
        )
    return matrix.take(spec, taken, found, common)


def place(recipe: ClusterFields, specs: list[SubspaceSpec]) -> list[Placement]:
    """Each subspace's cells, or a refusal with the numbers."""
    room, first_pass = recipe.points - recipe.noise, _first_pass(recipe, specs)
    second_pass = [index for index in range(len(specs)) if index not in first_pass]
    matrix = _Matrix(recipe.dimensions, {d for i in second_pass for d in specs[i].named or ()})
    overlapping, lender = _overlapping(specs), Lender(specs)
    placements: dict[int, Placement] = {}
    for index, rows in first_pass.items():
        checkpoint()
        spec = specs[index]
        # The points of overlapping subspaces are not offered to the second pass.
        dimensions = matrix.append(range(0) if index in overlapping else rows, spec)
        shared = []
        if spec.earlier is not None:
            shared = lender.lend(index, placements[spec.earlier].positions)
        placements[index] = Placement([*shared, rows] if rows else shared, dimensions)
    matrix.append(range(sum(map(len, first_pass.values())), room), None)
    for index in second_pass:
        placements[index] = _lay_over(matrix, specs[index], index, room)
    if recipe.noise_share is not None and (unused := matrix.unused_points()):
        raise RecipeError.about(
            "noise_share",
            f"is {recipe.noise_share:g}, which leaves {room} points for clusters, but the "
            f"subspaces take only {room - unused}. Give them shares that add up to 1, or use "
            "noise_points.",
        )
    return [placements[index] for index in range(len(specs))]
