"""Each shortcut gives what the long way gives, and long work can be stopped."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest

import kddgen
from kddgen.compiled.stopping import Stop, StoppedError
from kddgen.kinds.matrices.clusters import offsets, rows
from kddgen.kinds.matrices.clusters.specs import Style
from kddgen.kinds.matrices.preview import SUBSPACE_COLOURS
from kddgen.methods.subspace import plan as subspace_plan
from kddgen.output.canvas import COLOURS
from support import download, plan_of, refusal, unzip

MIXED = {
    "points": 3000,
    "dimensions": 700,
    "multi_membership": True,
    "subspaces": [[1000, 700, 2, 1], [2000, 9, 5, 2], [1500, 1, 3, 1], [900, 16, 1, [*range(16)]]],
}


@pytest.mark.parametrize("fields", [MIXED, {"preset": "opensubspace"}])
def test_queued_values_and_skipped_noise_change_nothing(fields, monkeypatch):
    quick = kddgen.make_subspace(**fields, seed=1).data
    monkeypatch.setattr(Style, "is_plain", False)
    monkeypatch.setattr(subspace_plan, "open_segments", lambda *_: None)
    assert np.array_equal(kddgen.make_subspace(**fields, seed=1).data, quick)


def test_rows_are_located_once_for_all_tables(monkeypatch):
    asked, positions = [], rows.Locator.positions

    def spy(self, block):
        asked.append(len(block))
        return positions(self, block)

    monkeypatch.setattr(rows.Locator, "positions", spy)
    download("subspace", points=50_000, dimensions=7)
    assert sum(asked) == 50_000


@pytest.mark.parametrize("shuffle", [True, False])
@pytest.mark.parametrize("window_rows", [64, 1 << 21])
def test_a_part_lists_its_members_in_the_order_of_the_whole(shuffle, window_rows, monkeypatch):
    monkeypatch.setattr(rows, "_PIECE", 64)
    monkeypatch.setattr(rows, "_WINDOW_ROWS", window_rows)
    subspaces = [[9000, 1, 2, 1], [500, 1, 20, 1], [9300, 1, 3, 1]]
    fields = {"points": 10_000, "dimensions": 2, "multi_membership": True, "shuffle": shuffle}
    fields |= {"subspaces": subspaces, "outlier_share": 0.1}
    whole = [np.concatenate([*cluster.rows]) for cluster in plan_of("subspace", **fields).members()]
    for parts, part in (3, 1), (40, 17), (40, 39), (20_000, 0):
        plan = plan_of("subspace", **fields, parts=parts, part=part)
        for cluster, all_rows in zip(plan.members(), whole, strict=True):
            expected = [row - plan.rows.start for row in all_rows.tolist() if row in plan.rows]
            assert np.concatenate([*cluster.rows]).tolist() == expected
            assert cluster.points == len(expected)


@pytest.mark.parametrize("shuffle", [True, False])
def test_a_part_of_a_huge_dataset_costs_its_own_rows(shuffle):
    fields = {"points": 1e15, "dimensions": 2, "subspaces": [[1e15, 2, 1, 1]], "parts": 1e14}
    fields |= {"shuffle": shuffle, "part": 7}
    line = unzip(download("subspace", **fields, format="arff"))["data.true"].splitlines()[1]
    assert sorted(map(int, line.split()[3:])) == [*range(10)]
    found = [{"points": [*range(10)], "dimensions": [0, 1]}]
    assert kddgen.make_subspace(**fields, seed=1).score(found)["ce"] == 0


def _nearly_singular_matrices():
    steps = np.subtract.outer(np.arange(60), np.arange(60))
    yield from (np.exp(-(steps[:size, :size] ** 2) / 200) for size in (13, 60))
    for seed in range(0, 30, 3):
        data = np.random.default_rng(seed).normal(size=(4 + seed, 40))
        yield np.corrcoef(data.T)
    covariance = np.cov(data.T)
    yield covariance / np.outer(*[np.sqrt(np.diag(covariance))] * 2)


def test_nearly_singular_correlations_are_accepted_and_kept():
    for matrix in _nearly_singular_matrices():
        size = len(matrix)
        fields = {"clusters": 1, "cluster_dimensions": size, "correlation": matrix, "seed": 1}
        data = kddgen.make_subspace(points=4000, dimensions=size, **fields).data
        assert np.abs(np.corrcoef(data.T) - matrix).max() < 0.08
        assert np.abs(data.std(axis=0) - 1).max() < 0.06


@pytest.mark.parametrize(
    "shape", [{"correlation": 0.5}, {"distribution": "ring"}, {"distribution": "gamma"}]
)
def test_a_glance_at_a_wide_point_never_cuts_one_that_survives(shape):
    style = Style(1.0, 1.0, {}, truncate=2.0, **shape)
    table, point, outcomes = offsets.StyleTable([style]), np.empty(1024), set()
    record = SimpleNamespace(**{name: table.records[name][0] for name in table.records.dtype.names})
    with np.errstate(over="ignore"):
        for key in np.arange(12, dtype=np.uint64):
            is_cut = offsets._is_surely_cut(record, table.pool, key, point)
            offsets.fill_untruncated(record, table.pool, key, point, len(point))
            outcomes.add((is_cut, np.abs(point).max() > style.truncate))
    assert (True, True) in outcomes
    assert (True, False) not in outcomes


def test_a_very_wide_truncated_cluster_is_refused_by_a_glance():
    fields = {"subspaces": [[9, 1e6, 1, 1]], "correlation": 0.5, "truncate": 2}
    assert "truncate is 2, but fewer" in refusal("subspace", points=9, dimensions=1e6, **fields)


@pytest.mark.parametrize(
    "fields",
    [
        {"subspaces": [[1e6, 3, 1e5, 1]], "separation": 4},
        {"subspaces": [[1e6, 3, 1e5, 1]], "separation": [4, 5]},
        {"subspaces": [[9, 3e6, 1, 1]], "correlation": 0.5, "truncate": 3.4},
        {"subspaces": [[1e6, 4000, 1, 1]], "rotate": True},
    ],
)
def test_hours_of_work_end_when_told_to(fields):
    stop = Stop()
    dimensions = fields["subspaces"][0][1]
    threading.Timer(0.2, stop.request).start()
    with pytest.raises(StoppedError):
        stop.run(download, "subspace", points=1e6, dimensions=dimensions, **fields)


def test_the_preview_counts_the_clusters_and_gives_a_colour_one_meaning():
    figure = kddgen.make_subspace(preset="figure1", seed=1).plot().figure
    assert "7 clusters in 4 subspaces" in [text.get_text() for text in figure.texts]
    subspaces, clusters = (
        {*map(tuple, axes.images[0].get_array().reshape(-1, 4))} for axes in figure.axes[:2]
    )
    assert (len(subspaces), len(clusters), len(subspaces & clusters)) == (5, 8, 1)
    assert not set(SUBSPACE_COLOURS) & set(COLOURS)
    empty = kddgen.make_subspace(preset="null", seed=1).plot().figure
    assert "No clusters" in [text.get_text() for text in empty.texts]


@pytest.mark.parametrize("dimensions", [1, 2, 65_537, 65_538])
def test_wide_tables_name_every_column(dimensions):
    fields = {"points": 1, "dimensions": dimensions, "subspaces": [], "only": "data"}
    names = [f"d{index}" for index in range(dimensions)]
    assert download("subspace", **fields).decode().split("\n")[0].split(",") == names
    lines = download("subspace", **fields, format="arff").decode().split("\n")
    assert lines[1 : dimensions + 1] == [f"@attribute {name} real" for name in names]


@pytest.mark.parametrize(
    "fields",
    [
        {"clusters": 5, "noise_share": 0.3, "hidden": True},
        {"clusters": 5, "noise_share": 0.3, "hidden": True, "truncate": 1},
        {"clusters": 5, "separation": [2, 3], "outlier_points": 99},
        {"preset": "opensubspace"},
        {"preset": "oriented"},
    ],
)
def test_parts_and_blocks_are_the_whole(fields):
    fields |= {"points": 1001, "dimensions": 8, "seed": 1}
    whole = kddgen.make_subspace(**fields)
    parts = [kddgen.make_subspace(**fields, parts=3, part=part) for part in range(3)]
    for name in ("data", "cluster_labels"):
        for pieces in (parts, whole.blocks(rows=37)):
            joined = np.concatenate([getattr(piece, name) for piece in pieces])
            assert np.array_equal(joined, getattr(whole, name))
