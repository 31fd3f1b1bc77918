"""CE and RNIA (Patrikainen and Meila, 2006), E4SC (Günnemann and others, 2011) and F1."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, sparse

from kddgen.compiled.arrays import Floats, starts_of
from kddgen.kinds.matrices.plan import MatrixPlan
from kddgen.kinds.matrices.scoring.request import ScoreRequest, Scores

Clustering = Sequence[tuple[ArrayLike, ArrayLike]]
"""Each cluster's rows and dimensions."""


class _Incidence(NamedTuple):
    """0/1 matrices with a line for each cluster."""

    rows: Any
    dimensions: Any

    @classmethod
    def of(cls, clustering: Clustering, shape: tuple[int, int]) -> "_Incidence":
        def matrix(axis: int) -> Any:
            lists = [np.asarray(cluster[axis], np.int64) for cluster in clustering]
            offsets = starts_of([len(members) for members in lists])
            parts = (np.ones(offsets[-1], np.bool_), np.concatenate(lists), offsets)
            flags = sparse.csr_array(parts, shape=(len(lists), shape[axis]))
            flags.sum_duplicates()
            return flags.astype(np.int64)

        return cls(matrix(0), matrix(1))

    def cover(self, clusters: Any) -> Any:
        """For each row, how many of these clusters hold it."""
        return np.bincount(self.rows[clusters].indices, minlength=self.rows.shape[1])


def _intersection(true: _Incidence, found: _Incidence) -> int:
    """The sum over all cells of min(t, f). Dimensions with the same clusters are counted once."""
    columns = [side.dimensions.tocsc() for side in (true, found)]
    known: dict[tuple[bytes, bytes], int] = {}
    total = 0
    for dimension in np.intersect1d(true.dimensions.indices, found.dimensions.indices):
        t, f = (
            side.indices[side.indptr[dimension] : side.indptr[dimension + 1]] for side in columns
        )
        if (key := (t.tobytes(), f.tobytes())) not in known:
            known[key] = int(np.minimum(true.cover(t), found.cover(f)).sum())
        total += known[key]
    return total


def _two_way_f1(shared: Floats, true_sizes: Floats, found_sizes: Floats) -> float:
    f1 = 2 * shared / (true_sizes[:, None] + found_sizes)
    there, back = float(f1.max(axis=1).mean()), float(f1.max(axis=0).mean())
    return 2 * there * back / (there + back) if there else 0.0


def compare(true: Clustering, found: Clustering, shape: tuple[int, int]) -> Scores:
    """The scores of two clusterings of a matrix. No cluster may be empty.

    Two clusterings without clusters agree perfectly; if only one has none, they agree not at all.
    """
    if not true or not found:
        agree = float(not true and not found)
        return Scores(ce=1 - agree, rnia=1 - agree, e4sc=agree, f1=agree)
    t, f = _Incidence.of(true, shape), _Incidence.of(found, shape)
    shared_rows = (t.rows @ f.rows.T).toarray()
    shared_cells = shared_rows * (t.dimensions @ f.dimensions.T).toarray()
    t_rows, f_rows = t.rows.sum(axis=1), f.rows.sum(axis=1)
    t_cells, f_cells = t_rows * t.dimensions.sum(axis=1), f_rows * f.dimensions.sum(axis=1)

    intersection = _intersection(t, f)
    union = int(t_cells.sum() + f_cells.sum()) - intersection
    matched = int(shared_cells[optimize.linear_sum_assignment(shared_cells, maximize=True)].sum())
    return Scores(
        ce=(union - matched) / union,
        rnia=(union - intersection) / union,
        e4sc=_two_way_f1(shared_cells, t_cells, f_cells),
        f1=_two_way_f1(shared_rows, t_rows, f_rows),
    )


def score(plan: MatrixPlan, request: ScoreRequest) -> Scores:
    """Compare the found clusters with the plan's."""
    request.check_indexes((len(plan.rows), plan.columns))
    true = [(np.concatenate([*c.rows]), c.dimensions) for c in plan.members() if c.points]
    found = [(cluster.points, cluster.dimensions) for cluster in request.found]
    return compare(true, found, (len(plan.rows), plan.columns))
