"""Subspaces that share points, and cells, with an earlier one.

A shared cell has one value, which must be a true draw of both clusters. So the later cluster
takes the earlier one's law, and they have one centre in the dimensions that they share.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from kddgen.compiled.arrays import Ints, Word
from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.specs import SubspaceSpec
from kddgen.random.stream import sample

_SHARED_QUARTERS = 3


def _slice(runs: list[range], start: int, stop: int) -> Iterator[range]:
    """A stretch of the positions that the runs hold in a row."""
    for run in runs:
        if piece := run[max(start, 0) : max(stop, 0)]:
            yield piece
        start, stop = start - len(run), stop - len(run)


class Lender:
    """Hands out the members of a subspace's first cluster, from the last one backward.

    Those that it shares with an earlier cluster come first in it, so a point joins a third
    cluster only when no other is left.
    """

    def __init__(self, specs: list[SubspaceSpec]) -> None:
        self._specs = specs
        self._lent: Counter[int] = Counter()

    def lend(self, index: int, earlier_positions: list[range]) -> list[range]:
        """The positions that this subspace shares with its earlier one."""
        spec = self._specs[index]
        assert spec.earlier is not None
        first = self._specs[spec.earlier].clusters[0]
        members = first.points - first.outliers
        if spec.shared > members:
            raise RecipeError.about(
                f"subspaces[{index}].overlaps",
                f"needs {spec.shared} points of subspace {spec.earlier + 1}, but its first "
                f"cluster has only {members} members. Share fewer, or raise its points.",
            )
        stop = members - self._lent[spec.earlier] % members
        self._lent[spec.earlier] += spec.shared
        start = stop - spec.shared
        wrapped = _slice(earlier_positions, members + start, members)
        return [*_slice(earlier_positions, start, stop), *wrapped]


def _shared_width(spec: SubspaceSpec, earlier: SubspaceSpec, dimensions: int) -> int:
    """A cluster inside another has all of that one's dimensions, and more. Otherwise each keeps
    some of its own, or the points of one would lie in the other without being its members."""
    is_inside = spec.shared == spec.points and spec.width > earlier.width
    is_around = spec.shared == earlier.clusters[0].points and spec.width < earlier.width
    narrower = min(spec.width, earlier.width)
    wanted = narrower if is_inside or is_around else _SHARED_QUARTERS * narrower // 4
    return max(wanted, spec.width + earlier.width - dimensions)


def overlapping_dimensions(
    spec: SubspaceSpec, earlier: SubspaceSpec, taken: Ints, count: int, keys: list[Word]
) -> Ints:
    """Dimensions for a subspace whose earlier one has `taken`. Without keys, the lowest."""
    checkpoint()
    others = np.delete(np.arange(count, dtype=np.int64), taken)
    shared = _shared_width(spec, earlier, count)
    if keys:
        chosen = sample(keys[0], taken, shared), sample(keys[1], others, spec.width - shared)
    else:
        chosen = taken[:shared], others[: spec.width - shared]
    return np.sort(np.concatenate(chosen))
