"""The scores.

CE and RNIA are Patrikainen and Meila's (2006), E4SC is that of Günnemann and others (2011), the
merged F1 that of Müller and others (2009), and the adjusted Rand index Hubert and Arabie's (1985).
"""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from kddgen.compiled.arrays import Floats, Ints
from kddgen.kinds.matrices.scoring.clustering import Clustering, Sparse
from kddgen.kinds.matrices.scoring.numbering import renumber
from kddgen.kinds.matrices.scoring.overlap import Overlap
from kddgen.kinds.matrices.scoring.request import Match, Scores


def _best(owners: Ints, rivals: Ints, merits: Floats) -> Ints:
    """For each owner, the position of its greatest merit. A tie goes to the lowest rival."""
    owner_count = owners.max(initial=-1) + 1
    greatest, lowest = np.zeros(owner_count), np.full(owner_count, np.iinfo(np.int64).max)
    np.maximum.at(greatest, owners, merits)
    is_best = merits == greatest[owners]
    np.minimum.at(lowest, owners[is_best], rivals[is_best])
    return np.flatnonzero(is_best & (rivals == lowest[owners]))


def _matched_cells(overlap: Overlap) -> int:
    """The cells that are shared under the best one-to-one matching.

    Each true cluster gets a stand-by partner that shares nothing, so a full matching exists.
    """
    pairs, count = overlap.pairs, len(overlap.true.points)
    shape = (count, len(overlap.found.points))
    gains = sparse.csr_array((pairs.cells + 1.0, (pairs.true, pairs.found)), shape)
    graph = sparse.csr_array(sparse.hstack([gains, sparse.identity(count)]))
    graph.indices, graph.indptr = graph.indices.astype(np.int32), graph.indptr.astype(np.int32)
    return int(graph[min_weight_full_bipartite_matching(graph, maximize=True)].sum()) - count


def _pair_f1(overlap: Overlap, unit: str) -> Floats:
    """Each pair's F1, on `points` or on `cells`."""
    pairs = overlap.pairs
    true, found, shared = (getattr(part, unit) for part in (overlap.true, overlap.found, pairs))
    f1: Floats = 2 * shared / (true[pairs.true] + found[pairs.found])
    return f1


def _two_way_f1(overlap: Overlap, unit: str) -> float:
    f1, means = _pair_f1(overlap, unit), []
    for side, clusters in (overlap.true, overlap.pairs.true), (overlap.found, overlap.pairs.found):
        best = np.zeros(len(side.points))
        np.maximum.at(best, clusters, f1)
        means.append(float(best.mean()))
    there, back = means
    return 2 * there * back / (there + back) if there else 0.0


def _assign(overlap: Overlap) -> Ints:
    """For each found cluster the true one with the greatest shared² / size, or -1 for the noise."""
    pairs = overlap.pairs
    merits = pairs.points.astype(np.float64) ** 2 / overlap.true.points[pairs.true]
    best = _best(pairs.found, pairs.true, merits)
    noise = overlap.sizes * (np.diff(overlap.true.cohorts.indptr) == 0)
    noise_merits = (overlap.found.cohorts.T @ noise).astype(np.float64) ** 2 / max(1, noise.sum())
    best = best[merits[best] > noise_merits[pairs.found[best]]]
    assigned = np.full(len(overlap.found.points), -1, np.int64)
    assigned[pairs.found[best]] = pairs.true[best]
    return assigned


def _merged_f1(overlap: Overlap, assigned: Ints) -> float:
    """The mean F1 of each true cluster's points and those of all found ones assigned to it."""
    true, kept = overlap.true, np.flatnonzero(assigned >= 0)
    shape = (len(assigned), len(true.points))
    merging = sparse.csr_array((np.ones(len(kept), np.int64), (kept, assigned[kept])), shape)
    merged = (overlap.found.cohorts @ merging).sign()
    shared = merged.multiply(true.cohorts).T @ overlap.sizes
    f1 = 2 * shared / (merged.T @ overlap.sizes + true.points)
    by_cluster = true.cohorts.tocsc()
    classes: dict[bytes, float] = {}  # Clusters of the same points are one class.
    for cohorts, value in zip(
        np.split(by_cluster.indices, by_cluster.indptr[1:-1]), f1, strict=True
    ):
        classes.setdefault(cohorts.tobytes(), value)
    return math.fsum(classes.values()) / len(classes)


def _classes(cohorts: Sparse, ranks: Ints) -> Ints:
    """For each cohort the lowest rank of its clusters, from 1, or 0 for noise."""
    classes = np.zeros(cohorts.shape[0], np.int64)
    clustered = np.flatnonzero(np.diff(cohorts.indptr))
    classes[clustered] = 1 + np.minimum.reduceat(ranks[cohorts.indices], cohorts.indptr[clustered])
    return classes


def _class_sizes(overlap: Overlap, assigned: Ints) -> list[Ints]:
    """The sizes of the true classes, of the found ones, and of their intersections."""
    count = len(overlap.true.points)
    order = np.lexsort((-overlap.found.points, np.where(assigned < 0, count, assigned)))
    true = _classes(overlap.true.cohorts, np.arange(count, dtype=np.int64))
    found = _classes(overlap.found.cohorts, np.argsort(order).astype(np.int64))
    partitions = (true, found, found * (count + 1) + true)
    return [np.bincount(renumber(p)[1], overlap.sizes).astype(np.int64) for p in partitions]


def _adjusted_rand_index(class_sizes: list[Ints]) -> float:
    true, found, both = (int((sizes * (sizes - 1) // 2).sum()) for sizes in class_sizes)
    if true == found == both:
        return 1.0
    every = math.comb(int(class_sizes[0].sum()), 2)
    return 2 * (both * every - true * found) / ((true + found) * every - 2 * true * found)


def _normalised_mutual_information(class_sizes: list[Ints]) -> float:
    if len({len(sizes) for sizes in class_sizes}) == 1:
        return 1.0
    shares = (sizes / sizes.sum() for sizes in class_sizes)
    true, found, both = (-float((share * np.log(share)).sum()) for share in shares)
    return max(0.0, 2 * (true + found - both) / (true + found)) if true and found else 0.0


def _matches(overlap: Overlap) -> list[Match]:
    true, found, pairs = overlap.true, overlap.found, overlap.pairs
    f1 = _pair_f1(overlap, "cells")
    best = {pairs.true[pair]: pair for pair in _best(pairs.true, pairs.found, f1) if f1[pair]}
    matches = []
    for cluster, name in enumerate(true.clustering.names):
        pair = best.get(cluster)
        partner = None if pair is None else int(pairs.found[pair])
        ours = true.clustering.dimensions_of(cluster)
        theirs = set() if partner is None else found.clustering.dimensions_of(partner)
        shared = 0 if pair is None else int(pairs.points[pair])
        match = Match(
            cluster=name,
            found=None if partner is None else found.clustering.names[partner],
            f1=0.0 if pair is None else float(f1[pair]),
            shared_points=shared,
            missing_points=int(true.points[cluster]) - shared,
            extra_points=0 if partner is None else int(found.points[partner]) - shared,
            missing_dimensions=sorted(ours - theirs),
            extra_dimensions=sorted(theirs - ours),
        )
        matches.append(match)
    return matches


def compare(true: Clustering, found: Clustering, with_matches: bool = False) -> Scores:
    """The scores of two clusterings of one matrix.

    Two clusterings without clusters agree perfectly; if only one has none, they agree not at all.
    """
    overlap = Overlap(true, found)
    assigned = _assign(overlap)
    if true.names and found.names:
        common = overlap.common_cells()
        union = int(overlap.true.cells.sum() + overlap.found.cells.sum()) - common
        ce, rnia = (union - _matched_cells(overlap)) / union, (union - common) / union
        e4sc, f1 = _two_way_f1(overlap, "cells"), _two_way_f1(overlap, "points")
        f1_merged = _merged_f1(overlap, assigned)
    else:
        e4sc = f1 = f1_merged = float(not true.names and not found.names)
        ce = rnia = 1 - f1
    class_sizes = _class_sizes(overlap, assigned)
    return Scores(
        ce=ce,
        rnia=rnia,
        e4sc=e4sc,
        f1=f1,
        f1_merged=f1_merged,
        ari=_adjusted_rand_index(class_sizes),
        nmi=_normalised_mutual_information(class_sizes),
        matches=_matches(overlap) if with_matches else None,
    )
