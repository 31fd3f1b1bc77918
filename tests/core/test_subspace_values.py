import itertools
import re

import numpy as np
import pytest
from scipy import spatial, stats
from sklearn import cluster, metrics

import kddgen
from kddgen.methods.subspace.presets import PRESETS
from support import download, refusal

LAWS = [
    ({"distribution": "gaussian"}, stats.norm()),
    ({"distribution": "uniform"}, stats.uniform()),
    ({"distribution": "laplace"}, stats.laplace()),
    ({"distribution": "logistic"}, stats.logistic()),
    ({"distribution": "triangular"}, stats.triang(0.5)),
    ({"distribution": "student_t"}, stats.t(5)),
    ({"distribution": "student_t", "degrees_of_freedom": 2.2}, stats.t(2.2)),
    ({"distribution": "gamma"}, stats.gamma(2)),
    ({"distribution": "gamma", "gamma_shape": 1}, stats.gamma(1)),
    ({"distribution": "gamma", "gamma_shape": 0.6}, stats.gamma(0.6)),
    (
        {"distribution": [0, 1, 2, 10]},
        stats.rv_histogram(([1, 1, 1], [0, 1, 2, 10]), density=False),
    ),
]


def one_cluster(points=50_000, dimensions=4, **options):
    """Its offsets from the centre, and its truth."""
    subspace = {"points": points, "dimensions": dimensions, **options}
    dataset = kddgen.make_subspace(
        points=points, dimensions=dimensions, subspaces=[subspace], decimals=9, seed=5
    )
    truth = dataset.manifest["truth"]["subspaces"][0]["clusters"][0]
    return dataset.data - truth["center"], truth


@pytest.mark.parametrize(("options", "law"), LAWS)
def test_distributions_match_scipy_into_the_tails(options, law):
    offsets, _ = one_cluster(500_000, std=3, **options)
    shares = np.array(
        [0, 2e-5, 2e-4, 2e-3, *np.linspace(0.01, 0.99, 99), 0.998, 0.9998, 0.99998, 1]
    )
    edges = 3 * (law.ppf(shares[1:-1]) - law.mean()) / law.std()
    counts = np.bincount(np.searchsorted(edges, offsets.ravel()))
    assert stats.chisquare(counts, np.diff(shares) * offsets.size).pvalue > 0.001
    ranks = stats.rankdata(offsets[:50_000], axis=0)
    assert np.abs(np.corrcoef(np.hstack([ranks[1:], ranks[:-1]]).T) - np.eye(8)).max() < 0.02


@pytest.mark.parametrize(("options", "law"), LAWS)
def test_truncation_is_the_conditional_distribution(options, law):
    offsets, _ = one_cluster(std=2, truncate=0.8, **options)
    assert np.abs(offsets).max() <= 1.6 + 1e-12
    low, high = law.cdf(law.mean() + np.array([-0.8, 0.8]) * law.std())
    shares = (law.cdf(law.mean() + offsets.ravel() / 2 * law.std()) - low) / (high - low)
    assert stats.kstest(shares, "uniform").pvalue > 0.001


def test_rounding_never_crosses_the_truncation():
    subspaces = [[5000, 2, [{"center": [0.25, 0]}], 1]]
    data = kddgen.make_subspace(
        points=5000, dimensions=2, subspaces=subspaces, truncate=1.6, decimals=0, seed=1
    ).data
    assert np.abs(data - [0.25, 0]).max() <= 1.6


@pytest.mark.parametrize("dimensions", [1, 2, 7])
def test_a_ring_is_hollow_and_has_the_std(dimensions):
    offsets, _ = one_cluster(dimensions=dimensions, distribution="ring", std=2, ring_thickness=0.05)
    radii = np.linalg.norm(offsets, axis=1)
    assert radii.std() / radii.mean() == pytest.approx(0.05, rel=0.03)
    assert offsets.std(axis=0) == pytest.approx(2, rel=0.02)
    assert offsets.mean(axis=0) == pytest.approx(0, abs=0.04)


@pytest.mark.parametrize("distribution", ["gaussian", "uniform", "ring"])
@pytest.mark.parametrize(
    "correlation",
    [
        0.7,
        -0.5,
        1,
        [[1, 0.8, -0.3], [0.8, 1, 0], [-0.3, 0, 1]],
        [[1, 1, 0.5], [1, 1, 0.5], [0.5, 0.5, 1]],
    ],
)
def test_correlation(correlation, distribution):
    offsets, _ = one_cluster(
        dimensions=3, std=[1, 2, 5], correlation=correlation, distribution=distribution
    )
    expected = np.where(np.eye(3), 1, correlation)
    assert np.corrcoef(offsets.T) == pytest.approx(expected, abs=0.02)
    assert offsets.std(axis=0) == pytest.approx([1, 2, 5], rel=0.02)


def test_correlated_values_are_truncated_jointly():
    offsets, _ = one_cluster(dimensions=2, correlation=0.9, truncate=1)
    plain = np.random.default_rng(1).multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], 100_000)
    plain = plain[np.abs(plain).max(axis=1) <= 1]
    assert np.abs(offsets).max() <= 1 + 1e-12
    assert np.cov(offsets.T) == pytest.approx(np.cov(plain.T), abs=0.01)


@pytest.mark.parametrize("dimensions", [1, 2, 3, 6])
def test_rotation_is_in_the_truth(dimensions):
    std = list(range(1, dimensions + 1))
    offsets, truth = one_cluster(
        dimensions=dimensions, std=std, rotate=True, distribution="uniform"
    )
    rotation = np.array(truth["rotation"])
    assert rotation @ rotation.T == pytest.approx(np.eye(dimensions), abs=1e-12)
    assert np.linalg.det(rotation) == pytest.approx(1)
    assert np.abs(offsets @ rotation.T).max(axis=0) == pytest.approx(
        np.sqrt(3) * np.array(std), rel=1e-3
    )


@pytest.mark.parametrize("dimensions", [3, 4])
def test_rotations_are_uniform(dimensions):
    dataset = kddgen.make_subspace(
        points=2000,
        dimensions=dimensions,
        subspaces=[[2000, dimensions, 2000, 1]],
        rotate=True,
        seed=1,
    )
    rotations = np.array(
        [c["rotation"] for c in dataset.manifest["truth"]["subspaces"][0]["clusters"]]
    )
    law = stats.beta((dimensions - 1) / 2, (dimensions - 1) / 2, -1, 2)
    assert (
        min(stats.kstest(entry, law.cdf).pvalue for entry in rotations.reshape(2000, -1).T) > 1e-4
    )


@pytest.mark.parametrize(
    ("dimensions", "free", "rotate"), [(2, 1, False), (3, 2, False), (40, 3, False), (5, 2, True)]
)
def test_free_directions_are_wide_and_the_rest_is_tight(dimensions, free, rotate):
    offsets, truth = one_cluster(
        20_000, dimensions, free_directions=free, std=0.5, spread=30, rotate=rotate
    )
    basis = np.array(truth["basis"])
    assert basis @ basis.T == pytest.approx(np.eye(free), abs=1e-12)
    assert np.abs(basis).max() < 0.9999
    along = offsets @ basis.T
    assert np.cov(along.T) == pytest.approx(np.squeeze(900 * np.eye(free)), abs=30)
    across = np.linalg.svd(offsets - along @ basis, compute_uv=False)[: dimensions - free]
    assert across / np.sqrt(20_000) == pytest.approx(0.5, rel=0.06)


def test_outliers_are_near_but_clear_and_marked():
    subspaces = [{"points": 2000, "dimensions": 3, "clusters": 2, "outlier_share": 0.029, "std": 2}]
    dataset = kddgen.make_subspace(points=2500, dimensions=6, subspaces=subspaces, seed=1)
    subspace = dataset.manifest["truth"]["subspaces"][0]
    assert dataset.manifest["truth"]["noise_points"] == (dataset.point_labels == 0).sum() == 558
    for truth in subspace["clusters"]:
        rows = (dataset.outliers == truth["id"])[:, subspace["dimensions"]].all(axis=1)
        assert (rows.sum(), truth["outliers"], truth["points"]) == (29, 29, 971)
        assert not dataset.labels[rows].any()
        reach = np.abs(dataset.data[rows][:, subspace["dimensions"]] - truth["center"]).max(axis=1)
        assert 10 <= reach.min() < reach.max() <= 15


@pytest.mark.parametrize(
    ("background", "law"), [("uniform", stats.uniform(3, 12)), ("gaussian", stats.norm(9, 2))]
)
def test_background(background, law):
    fields = {"preset": "null", "points": 50_000, "value_range": [3, 15], "background": background}
    one, other = (kddgen.make_subspace(**fields, seed=seed).data for seed in (1, 2))
    assert stats.kstest(one.ravel(), law.cdf).pvalue > 0.001
    assert (
        np.abs(np.corrcoef(np.hstack([one[1:], one[:-1], other[1:]]).T) - np.eye(30)).max() < 0.02
    )


def separated(separation, clusters, dimensions, seed=1):
    subspaces = [{"points": 500, "dimensions": dimensions, "clusters": clusters, "std": 2}]
    dataset = kddgen.make_subspace(
        points=500, dimensions=3, subspaces=subspaces, separation=separation, seed=seed
    )
    subspace = dataset.manifest["truth"]["subspaces"][0]
    centers = np.array([each["center"] for each in subspace["clusters"]])
    assert np.abs(centers).max() <= 80
    assert subspace["separation"] == pytest.approx(spatial.distance.pdist(centers).min() / 2)
    return subspace["separation"]


@pytest.mark.parametrize(
    ("separation", "clusters", "dimensions"),
    [(None, 300, 3), (8, 30, 2), (7.9, 11, 1), (19, 25, 2)],
)
def test_separation_holds_and_is_reported(separation, clusters, dimensions):
    assert all(
        separated(separation, clusters, dimensions, s) >= (separation or 0) for s in range(5)
    )


def test_an_impossible_separation_names_one_that_fits():
    with pytest.raises(kddgen.RecipeError, match="separation is 500") as caught:
        separated(500, 25, 2)
    fits = float(re.search(r"of ([\d.]+) fits", str(caught.value))[1])
    assert separated(fits, 25, 2) >= fits > 17


def test_changing_one_cluster_moves_no_other_value():
    def make(**options):
        clusters = [{}, options, {}]
        subspaces = [{"points": 600, "dimensions": 3, "clusters": clusters}, [900, 2, 2, 1]]
        return kddgen.make_subspace(
            points=1000, dimensions=8, multi_membership=True, subspaces=subspaces, seed=1
        )

    base = make()
    for options in ({"std": 3}, {"std": 30}, {"distribution": "ring"}, {"free_directions": 1}):
        assert ((make(**options).data != base.data) == (base.cluster_labels == 2)).all()


def test_options_combine():
    choices = {
        "distribution": ["laplace", "ring", [0, 1, 5]],
        "truncate": [None, 2],
        "correlation": [None, 0.4],
    }
    choices |= {"rotate": [None, True], "free_directions": [None, 2], "outlier_share": [None, 0.1]}
    for values in itertools.product(*choices.values()):
        options = dict(zip(choices, values, strict=True))
        subspaces = [{"points": 1000, "dimensions": 4, "std": [1, 2, 1, 2], **options}] * 2
        dataset = kddgen.make_subspace(
            points=1000, dimensions=9, multi_membership=True, subspaces=subspaces, seed=1
        )
        subspace = dataset.manifest["truth"]["subspaces"][1]
        truth = subspace["clusters"][0]
        offsets = dataset.data[dataset.labels == 2].reshape(-1, 4) - truth["center"]
        assert len(offsets) == (900 if options["outlier_share"] else 1000)
        if "basis" in truth:
            assert (offsets @ np.array(truth["basis"]).T).std(axis=0) == pytest.approx(20, rel=0.1)
            continue
        own = offsets @ np.array(truth.get("rotation", np.eye(4))).T / truth["std"]
        if options["truncate"]:
            assert 1.5 < np.abs(own).max() <= 2.00001
        else:
            assert own.std(axis=0) == pytest.approx(1, rel=0.15)


@pytest.mark.parametrize(
    ("fields", "decimals"),
    [
        ({}, 6),
        ({"std": 1e-5}, 8),
        ({"value_range": [0, 1e-6]}, 12),
        ({"value_range": [0, 1e12]}, 2),
    ],
)
def test_default_decimals(fields, decimals):
    dataset = kddgen.make_subspace(points=50, dimensions=3, seed=1, **fields)
    assert dataset.manifest["recipe"]["decimals"] == decimals
    assert all(float(f"{value:.{decimals}f}") == value for value in dataset.data.ravel())


@pytest.mark.parametrize("name", PRESETS)
def test_presets_are_expanded_and_follow_points(name):
    manifest = kddgen.make_subspace(preset=name, seed=1).manifest
    assert "preset" not in manifest["recipe"]
    assert download("subspace", **manifest["recipe"]) == download("subspace", preset=name)
    stored = manifest["truth"]["noise_points"] / manifest["recipe"]["points"]
    for points in (300, 30_000):
        labels = kddgen.make_subspace(preset=name, points=points).labels
        assert (~labels.any(axis=1)).mean() == pytest.approx(stored, abs=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_subclu_shows_no_cluster_in_the_full_space(seed):
    dataset = kddgen.make_subspace(preset="subclu", seed=seed)
    members = dataset.point_labels > 0
    data, labels = dataset.data[members], dataset.point_labels[members]
    assert metrics.silhouette_score(data, labels) < 0.03
    assert cluster.HDBSCAN(50, copy=True).fit_predict(data).max() == -1
    for subspace in dataset.manifest["truth"]["subspaces"]:
        rows = (dataset.labels == subspace["id"]).any(axis=1)
        own = dataset.data[rows][:, subspace["dimensions"]]
        assert metrics.silhouette_score(own, dataset.point_labels[rows]) > 0.7


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (
            {"correlation": -0.6},
            "subspaces[0].correlation is -0.6, which is not positive semi-definite",
        ),
        (
            {"correlation": [[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]]},
            "not positive semi-definite",
        ),
        ({"correlation": [[1, 1, 0], [1, 1, 0.5], [0, 0.5, 1]]}, "not positive semi-definite"),
        ({"correlation": [[1, 0, 0], [0.5, 1, 0], [0, 0, 1]]}, "symmetric"),
        ({"correlation": [[1, 0], [0, 1]]}, "Give a 3 x 3 matrix"),
        ({"free_directions": 3}, "Use at most 2"),
        ({"distribution": [3, 1]}, "ascending"),
        ({"distribution": "normal"}, "'gaussian'"),
        ({"gamma_shape": 3}, "subspaces[0].gamma_shape has no effect without distribution gamma"),
        (
            {"distribution": "ring", "truncate": 0.3},
            "subspaces[0].truncate is 0.3, but fewer than 1 in",
        ),
        ({"std": 1e-14}, "A std of 1e-14 needs"),
    ],
)
def test_refusals(options, words):
    subspaces = [{"points": 10, "dimensions": 3, **options}]
    assert words in refusal("subspace", points=10, dimensions=3, subspaces=subspaces)
