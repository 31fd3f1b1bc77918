"""The leaves' chances and the paces at which a census is as expected."""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints
from kddgen.compiled.jit import inline, kernel
from kddgen.methods.basket_twin.fitting.census import Census, band_of_nodes
from kddgen.methods.basket_twin.fitting.questions import LEAST_ROWS
from kddgen.methods.basket_twin.forest import FIXED, Forest
from kddgen.methods.basket_twin.model import LEAST_PACE, MOST_PACE, MOST_PACED_CHANCE
from kddgen.methods.basket_twin.process import Pacing
from kddgen.random.elementary import exp

_ROUNDS = 15
_PRIOR_HITS = 0.5


class _Cells(NamedTuple):
    """The census of paced leaves, as a list of the leaves and stages that have rows."""

    nodes: Ints
    paces: Ints
    """Which pace applies."""
    rows: Ids


def pools(counts: Ints) -> Ints:
    """Number some counts of rows so that neighbours are pooled until they have enough."""
    numbers, pool, rows = np.zeros(len(counts), np.int64), 0, 0
    for index, count in enumerate(counts.tolist()):
        numbers[index] = pool
        rows += count
        if rows >= LEAST_ROWS:
            pool, rows = pool + 1, 0
    return np.minimum(numbers, max(pool - 1, 0))


def sums_by(groups: Ints | Ids, values: Floats | Ids, least_groups: int = 0) -> Floats:
    """Each group's sum. It is added up in order, so it is the same on every processor."""
    return np.bincount(groups, values, least_groups).astype(np.float64, copy=False)


@inline
def _chance(hazard: float) -> float:
    return hazard * (1 - hazard / 2) if hazard < 1e-4 else 1 - exp(-hazard)


@kernel
def _expect(cells: _Cells, hazards: Floats, paces: Floats, hits: Floats) -> None:
    for cell in range(len(hits)):
        hits[cell] = cells.rows[cell] * _chance(
            hazards[cells.nodes[cell]] * paces[cells.paces[cell]]
        )


@kernel
def _to_chances(hazards: Floats) -> None:
    for node in range(len(hazards)):
        hazards[node] = min(_chance(hazards[node]), MOST_PACED_CHANCE)


def fit_chances(forest: Forest, pacing: Pacing, census: Census) -> tuple[Floats, Floats]:
    """Each node's chance, and the paces by band and stage, by iterative proportional fitting."""
    stages = census.passing.shape[1]
    pace_of = np.array([band * stages + pools(rows) for band, rows in enumerate(census.passing)])
    hits = census.hits.sum(axis=1, dtype=np.int64)
    shares = hits / np.maximum(census.rows.sum(axis=1, dtype=np.int64), 1)
    is_paced = (forest.roles != FIXED) & (hits > 0)
    nodes, stage = np.nonzero((census.rows > 0) & is_paced[:, None])
    cells = _Cells(
        nodes=nodes.astype(np.int64),
        paces=pace_of[band_of_nodes(forest, pacing)[nodes], stage],
        rows=census.rows[nodes, stage],
    )
    pace_hits = sums_by(cells.paces, census.hits[nodes, stage], pace_of.size) + _PRIOR_HITS
    hazards, paces, expected = shares.copy(), np.ones(pace_of.size), np.empty(len(nodes))
    for _ in range(_ROUNDS):
        _expect(cells, hazards, paces, expected)
        paces *= pace_hits / (sums_by(cells.paces, expected, len(paces)) + _PRIOR_HITS)
        paces = paces.clip(LEAST_PACE, MOST_PACE)
        _expect(cells, hazards, paces, expected)
        hazards[is_paced] *= hits[is_paced] / sums_by(nodes, expected, len(hits))[is_paced]
    _to_chances(hazards)
    return np.where(is_paced, hazards, shares), paces[pace_of]
