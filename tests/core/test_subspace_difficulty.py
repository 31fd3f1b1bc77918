"""Separation, exact outliers, hidden clusters and `oriented`, measured on the data itself."""

import itertools
import re

import numpy as np
import pytest
from scipy import spatial, stats
from sklearn import cluster, metrics

import kddgen
from support import refusal


def clusters_of(dataset):
    subspaces = dataset.manifest["truth"]["subspaces"]
    return [c | {"dimensions": s["dimensions"]} for s in subspaces for c in s["clusters"]]


def nearest(dataset):
    """Each cluster's separation from its nearest neighbour, if it has one."""
    clusters, found = clusters_of(dataset), {}
    for one, other in itertools.permutations(clusters, 2):
        here, there = (dict(zip(c["dimensions"], c["center"], strict=True)) for c in (one, other))
        if steps := [here[dimension] - there[dimension] for dimension in here.keys() & there]:
            separation = np.linalg.norm(steps) / max(one["std"], other["std"])
            found[one["id"]] = min(found.get(one["id"], np.inf), separation)
    return found


@pytest.mark.parametrize("bounds", [[0, 1], [1, 2], [3, 3], [8, 1e9], [15, 20]])
@pytest.mark.parametrize(
    "fields",
    [
        {"subspaces": [[100, 1, 4, 1]]},
        {"subspaces": [[100, 2, 30, 1]]},
        {"subspaces": [[100, 30, [{"std": 2}, {"center": [300] * 30}, {}, {}], 1]]},
        {"clusters": 8, "cluster_dimensions": 30},
        {"clusters": 12, "cluster_dimensions": [2, 6], "std": 0.5},
    ],
)
def test_a_separation_bounds_the_distance_to_the_nearest_neighbour(fields, bounds):
    for seed in range(3):
        dataset = kddgen.make_subspace(
            points=100, dimensions=30, separation=bounds, seed=seed, **fields
        )
        found = nearest(dataset)
        assert bounds[0] <= min(found.values())
        assert max(found.values()) <= bounds[1] + 1e-5
        if "clusters" in fields:
            stated = {s["id"]: s["separation"] for s in dataset.manifest["truth"]["subspaces"]}
            assert {id_: s for id_, s in stated.items() if s} == pytest.approx(found)


@pytest.mark.parametrize("separation", [90, [90, 95]])
def test_the_separation_that_a_refusal_offers_fits_every_subspace(separation):
    fields = {"points": 90, "dimensions": 3, "subspaces": [[30, 2, 9, 1], [30, 1, 9, 1]], "seed": 1}
    with pytest.raises(kddgen.RecipeError) as caught:
        kddgen.make_subspace(**fields, separation=separation)
    assert caught.value.faults[0].field == "separation"
    offer = re.search(r"A separation of (.*) fits", str(caught.value))[1]
    offer = [float(number) for number in offer.strip("[]").split(",")]
    dataset = kddgen.make_subspace(**fields, separation=offer if len(offer) == 2 else offer[0])
    assert min(s["separation"] for s in dataset.manifest["truth"]["subspaces"]) >= offer[0] > 10


def own_offsets(dataset, truth):
    """Every row's offset from a cluster along its own tight axes, in std."""
    offsets = dataset.data[:, truth["dimensions"]] - truth["center"]
    if "rotation" in truth:
        offsets = (offsets @ np.array(truth["rotation"]).T)[:, len(truth.get("basis", [])) :]
    return offsets / truth["std"]


@pytest.mark.parametrize(
    "fields",
    [
        {"subspaces": [[200, 2, 10, 1]]},
        {"subspaces": [[200, 2, 8, 1]], "separation": [2, 3]},
        {"subspaces": [[200, 2, 9, 1]], "separation": [6, 6], "outlier_distance": 7},
        {"clusters": 6, "cluster_dimensions": [1, 2], "std": 4, "background": "gaussian"},
        {"clusters": 4, "cluster_dimensions": 3, "rotate": True, "free_directions": 1, "std": 3},
        {"preset": "opensubspace"},
        {},
    ],
)
def test_outlier_points_are_exact_and_clear_of_every_cluster(fields):
    dataset = kddgen.make_subspace(points=200, dimensions=4, outlier_points=40, seed=1, **fields)
    ids, distance = dataset.outliers.max(axis=1), fields.get("outlier_distance", 5)
    assert (ids > 0).sum() == 40
    assert not dataset.labels[ids > 0].any()
    for truth in clusters_of(dataset):
        assert (ids == truth["id"]).sum() == truth["outliers"]
        assert (dataset.memberships[:, 1] == truth["id"]).sum() == truth["points"] > 0
        assert np.abs(own_offsets(dataset, truth))[ids > 0].max(axis=1).min() > distance


def test_an_outlier_with_room_stays_near_its_cluster():
    dataset = kddgen.make_subspace(points=900, dimensions=9, clusters=3, outlier_points=90, seed=1)
    for truth in clusters_of(dataset):
        rows = dataset.outliers.max(axis=1) == truth["id"]
        assert rows.sum() == 30
        assert np.abs(own_offsets(dataset, truth)[rows]).max() < 7.5001


def test_outliers_leave_the_cells_of_members_alone():
    fields = {"points": 300, "dimensions": 6, "clusters": 4, "multi_membership": True, "seed": 1}
    dataset = kddgen.make_subspace(**fields, outlier_points=50)
    members = dataset.labels > 0
    assert (dataset.data == kddgen.make_subspace(**fields).data)[members].all()
    assert (dataset.outliers > 0).sum() == 50 * 3
    assert members[dataset.outliers.any(axis=1)].any()


def crowding(column):
    """For each value, how many lie within one std of it."""
    ordered = np.sort(column)
    return np.searchsorted(ordered, column + 1) - np.searchsorted(ordered, column - 1)


COLUMN_STATISTICS = {
    "variance": np.var,
    "kurtosis": stats.kurtosis,
    "offset of the mean": lambda column: abs(column.mean()),
    "highest density": lambda column: crowding(column).max(),
    "unevenness": lambda column: np.histogram(column, 60, (-100, 100))[0].std(),
}


def worst_auc(**fields):
    """Of any statistic for telling clustered columns, and of density for clustered cells."""
    datasets = [kddgen.make_subspace(**fields, seed=seed) for seed in range(30)]
    columns = [column for dataset in datasets for column in dataset.data.T]
    cells = np.concatenate([dataset.labels.T > 0 for dataset in datasets])
    aucs = [
        metrics.roc_auc_score(cells.any(axis=1), [*map(statistic, columns)])
        for statistic in COLUMN_STATISTICS.values()
    ]
    aucs.append(metrics.roc_auc_score(cells.ravel(), np.concatenate([*map(crowding, columns)])))
    return max(max(auc, 1 - auc) for auc in aucs)


@pytest.mark.parametrize(
    "fields",
    [
        {"subspaces": [[300, 8, 1, 1]]},
        {"clusters": 4, "cluster_dimensions": 4, "imbalance": 2, "noise_share": 0.3},
    ],
)
def test_no_statistic_of_one_column_finds_hidden_clusters(fields):
    fields |= {"points": 900, "dimensions": 16}
    assert worst_auc(**fields, hidden=True) < 0.6
    assert worst_auc(**fields) > 0.9


@pytest.mark.parametrize(
    "fields",
    [
        {"clusters": 5},
        {"clusters": 40, "cluster_dimensions": 3, "noise_share": 0.2},
        {"clusters": 8, "cluster_dimensions": 4, "multi_membership": True, "noise_share": 0.5},
        {"subspaces": [[900, 4, 3, None]], "distribution": "laplace", "truncate": 2, "std": 2},
    ],
)
def test_hidden_columns_have_equal_modes_and_the_clusters_stay_dense(fields):
    dataset = kddgen.make_subspace(points=2003, dimensions=8, hidden=True, seed=1, **fields)
    modes = np.array(dataset.manifest["truth"]["modes"])
    on = np.abs(dataset.data[:, :, None] - modes).argmin(axis=2)
    counts = np.array([np.bincount(column) for column in on.T])
    assert counts.max() - counts.min() <= (1 if len(modes) < 20 else 6)  # Near modes mingle.
    offsets, members = dataset.data - modes[on], dataset.labels > 0
    assert stats.ks_2samp(offsets[members], offsets[~members]).pvalue > 0.001
    for truth in clusters_of(dataset):
        rows = (dataset.cluster_labels == truth["id"]).any(axis=1)
        own = dataset.data[:, truth["dimensions"]]
        assert np.abs(own[rows] - truth["center"]).max() < 6 * truth["std"]
        sparsity = spatial.KDTree(own).query(own, 10)[0][:, -1]
        is_noise = ~dataset.labels.any(axis=1)
        assert not is_noise.any() or np.median(sparsity[rows]) < np.quantile(
            sparsity[is_noise], 0.1
        )


@pytest.mark.parametrize("fields", [{"subspaces": [[800, 4, 4, 1]]}, {"clusters": 5}])
def test_hidden_data_has_no_cluster_that_the_truth_lacks(fields):
    for seed in range(5):
        dataset = kddgen.make_subspace(points=1000, dimensions=10, hidden=True, seed=seed, **fields)
        on = np.abs(dataset.data[:, :, None] - dataset.manifest["truth"]["modes"]).argmin(axis=2)
        for label, column in itertools.product(set(dataset.point_labels), range(10)):
            noise = on[(dataset.point_labels == label) & (dataset.labels[:, column] == 0), column]
            assert np.bincount(noise).max(initial=0) <= 0.65 * len(noise)


@pytest.mark.parametrize("points", [1, 2, 3, 7, 64, 1000, 4099])
def test_the_modes_are_dealt_exactly_at_every_size(points):
    fields = {"preset": "null", "std": 0, "hidden": True, "seed": 1}
    for column in kddgen.make_subspace(**fields, points=points).data.T:
        counts = np.unique(column, return_counts=True)[1]
        assert len(counts) == min(points, 13)
        assert counts.max() - counts.min() <= 1


@pytest.mark.parametrize("points", [300, 30_000])
def test_a_hidden_cluster_is_noise_in_its_other_dimensions(points):
    subspaces = [{"share": 0.3, "dimensions": 4}]
    fields = {"points": points, "dimensions": 104, "subspaces": subspaces, "hidden": True}
    dataset = kddgen.make_subspace(**fields, seed=1)
    on = np.digitize(dataset.data[:, ~dataset.labels.any(axis=0)], [-33, 33])
    tables = (stats.contingency.crosstab(dataset.point_labels, column).count for column in on.T)
    # With two degrees of freedom, the mean of 100 is 2 give or take 0.2.
    assert np.mean([stats.chi2_contingency(t).statistic for t in tables]) == pytest.approx(
        2, abs=0.6
    )


def test_the_noise_of_hidden_columns_is_independent():
    dataset = kddgen.make_subspace(
        preset="null", points=3000, std=8, hidden=True, shuffle=False, seed=1
    )
    on = np.digitize(dataset.data, [-50, 0, 50])
    alike = len(on) - len(np.unique(on, axis=0))
    assert alike < 15  # Independent rows have 3000^2 / 2 / 4^10, or 4, equal pairs.
    pairs = [*itertools.combinations(on.T, 2), *((c[1:], c[:-1]) for c in on.T)]
    tables = (stats.contingency.crosstab(*pair).count for pair in pairs)
    assert stats.kstest([stats.chi2_contingency(t).pvalue for t in tables], "uniform").pvalue > 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_only_the_true_directions_part_the_oriented_clusters(seed):
    dataset = kddgen.make_subspace(preset="oriented", points=1500, seed=seed)
    found = cluster.KMeans(5, n_init=3, random_state=0).fit_predict(dataset.data)
    assert metrics.adjusted_rand_score(dataset.point_labels, found) < 0.5
    distances = []
    for truth in clusters_of(dataset):
        offsets, basis = dataset.data - truth["center"], np.array(truth["basis"])
        distances.append(np.linalg.norm(offsets - offsets @ basis.T @ basis, axis=1))
    assert metrics.adjusted_rand_score(dataset.point_labels, np.argmin(distances, axis=0)) > 0.95


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"separation": [3, 2]}, "its first value must not exceed its second"),
        ({"clusters": 2, "outlier_points": 999}, "can spare only 998 points"),
        (
            {"outlier_points": 1, "outlier_share": 0.1},
            "outlier_share cannot go with outlier_points",
        ),
        ({"clusters": 2, "outlier_points": 1, "std": 0}, "draws around cluster"),
        ({"hidden": True}, "hidden needs clusters or subspaces"),
        ({"hidden": True, "subspaces": [[900, 4, 1, 1]]}, "a mode holds at most a third, 334"),
        ({"hidden": True, "subspaces": [[90, 1, 1, 1]]}, "would make cluster 1 vanish"),
        ({"hidden": True, "subspaces": [[1, 2, 1, 1]]}, "with 1 of 1000 points in 2"),
        ({"hidden": True, "clusters": 5, "std": 12}, "Use at most 11.1"),
        ({"hidden": True, "subspaces": [[1000, 4, 5, 8]]}, "take 1000 of the 1000 cells"),
        ({"hidden": True, "clusters": 5, "cluster_dimensions": 7}, "noise to gather on one"),
        ({"hidden": True, "subspaces": [[90, 4, 1, 1], [90, 4, 1, 2]]}, "std differs"),
        ({"hidden": True, "clusters": 5, "rotate": True}, "rotate ties"),
        ({"hidden": True, "clusters": 5, "separation": 3}, "separation cannot go with hidden"),
        (
            {"hidden": True, "subspaces": [[9, 1, [{"center": [0]}], 1]]},
            "clusters[0].center cannot",
        ),
        ({"hidden": True, "clusters": 5, "background": "gaussian"}, "background cannot go"),
    ],
)
def test_refusals(fields, words):
    assert words in refusal("subspace", points=1000, dimensions=10, **fields)
