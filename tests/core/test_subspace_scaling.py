"""Recipes that scale: a change of one quantity changes that and keeps the rest."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kddgen
from kddgen.methods.subspace.presets import DESCRIPTIONS, PRESETS
from support import download, refusal

BASE = {"points": 600, "dimensions": 20, "clusters": 5, "noise_share": 0.1, "seed": 1}


def places(**fields):
    subspaces = kddgen.make_subspace(**BASE | fields).manifest["truth"]["subspaces"]
    return [(each["dimensions"], [c["center"] for c in each["clusters"]]) for each in subspaces]


def sizes(**fields):
    return np.bincount(kddgen.make_subspace(**fields, seed=1).point_labels).tolist()


@settings(max_examples=60)
@given(
    st.integers(300, 900),
    st.integers(8, 30),
    st.integers(2, 9),
    st.sampled_from([1, 1.5, 8]),
    st.integers(0, 60),
    st.booleans(),
    st.booleans(),
)
def test_counted_clusters_recount(points, dimensions, count, imbalance, percent, multi, shuffle):
    dataset = kddgen.make_subspace(
        points=points,
        dimensions=dimensions,
        clusters=count,
        cluster_dimensions=[2, 4],
        imbalance=imbalance,
        noise_share=percent / 100,
        multi_membership=multi,
        shuffle=shuffle,
        seed=points,
    )
    subspaces, found = dataset.manifest["truth"]["subspaces"], []
    assert len(subspaces) == count
    for subspace in subspaces:
        (cluster,) = subspace["clusters"]
        cells = dataset.cluster_labels == cluster["id"]
        rows, own = cells.any(axis=1), subspace["dimensions"]
        assert 2 <= len(own) <= 4
        assert cells.sum() == cells[:, own].sum() == cluster["points"] * len(own)
        assert np.abs(dataset.data[rows][:, own] - cluster["center"]).max() < 7
        found.append(rows.sum())
    assert (~dataset.labels.any(axis=1)).sum() == points * percent // 100
    assert abs(max(found) - imbalance * min(found)) <= 2 * (imbalance + 1)
    assert (sum(found) > points - points * percent // 100) == multi


@pytest.mark.parametrize(
    "change", [{"points": 6000}, {"noise_share": 0.7}, {"imbalance": 9}, {"std": 3}]
)
def test_a_change_of_size_keeps_every_subspace_and_centre(change):
    assert places(**change) == places()


def test_more_clusters_keep_the_first():
    assert places(clusters=9)[:5] == places()


@pytest.mark.parametrize(
    ("given", "dimensions", "widths"),
    [
        (None, 20, {10}),
        (1, 20, {1}),
        ("3", 20, {3}),
        (0.25, 40, {10}),
        (0.01, 20, {1}),
        (1 / 3, 9, {3}),
        ([2, 4], 20, {2, 3, 4}),
        ([0.5, 0.8], 10, {5, 6, 7, 8}),
        ([2, 0.3], 10, {2, 3}),
    ],
)
def test_cluster_dimensions(given, dimensions, widths):
    found = places(cluster_dimensions=given, dimensions=dimensions, clusters=60)
    assert {len(own) for own, _ in found} == widths


def test_sizes_are_exact():
    assert sizes(points=800, dimensions=4, clusters=3, imbalance=4, noise_points=100) == [
        *(100, 400, 200, 100)
    ]
    assert sizes(points=100, dimensions=4, clusters=1, noise_share=0.29) == [29, 71]
    assert sizes(points=1000, dimensions=4, noise_share=0.25)[0] == 250


@pytest.mark.parametrize("points", [10, 1001, 10**15])
def test_shares_take_all_that_is_not_noise(points):
    thirds = [{"share": 1 / 3, "dimensions": 2}] * 3
    fields = {"points": points, "dimensions": 3, "noise_share": 0.1, "subspaces": thirds}
    truth = kddgen.make_subspace(**fields, seed=1).manifest["truth"]
    found = [subspace["points"] for subspace in truth["subspaces"]]
    assert truth["noise_points"] == points // 10 == points - sum(found)
    assert max(found) - min(found) <= 1


def test_shares_below_one_leave_noise():
    subspaces = [{"share": 0.5, "dimensions": 2, "clusters": [{"points": 10}, {}]}, [7, 1, 1, 1]]
    assert sizes(points=200, dimensions=3, subspaces=subspaces) == [93, 10, 90, 7]


def test_the_manifest_spells_out_the_defaults():
    recipe = kddgen.make_subspace(**BASE).manifest["recipe"]
    assert (recipe["cluster_dimensions"], recipe["imbalance"]) == (0.5, 1)
    assert download("subspace", **recipe) == download("subspace", **BASE)


def clusters_of(**fields):
    subspaces = kddgen.make_subspace(**fields, seed=1).manifest["truth"]["subspaces"]
    return [cluster for subspace in subspaces for cluster in subspace["clusters"]]


@pytest.mark.parametrize(("name", "count"), [("orclus", 2), ("rail", 1), ("oriented", 3)])
def test_free_directions_override_a_preset(name, count):
    assert {len(c["basis"]) for c in clusters_of(preset=name, free_directions=count)} == {count}


def test_other_options_override_a_preset_at_every_level():
    dataset = kddgen.make_subspace(preset="mdcgen", correlation=-0.2, seed=1)
    own = dataset.manifest["truth"]["subspaces"][0]["dimensions"]
    values = dataset.data[dataset.point_labels == 1][:, own]
    assert np.corrcoef(values.T)[0, 1] == pytest.approx(-0.2, abs=0.12)
    clusters = clusters_of(preset="mdcgen", distribution="laplace", rotate=False)
    assert {(c["distribution"], "rotation" in c) for c in clusters} == {("laplace", False)}
    assert sum(c["outliers"] for c in clusters_of(preset="mdcgen", outlier_points=7)) == 7


def test_the_scaling_fields_override_a_preset():
    assert [len(c["basis"]) for c in clusters_of(preset="orclus", clusters=3)] == [6] * 3
    assert [len(c["center"]) for c in clusters_of(preset="clique", cluster_dimensions=2)] == [2] * 5
    assert len(clusters_of(preset="null", clusters=2)) == 2
    assert len(clusters_of(preset="oriented", subspaces=[[9, 8, 1, 1]])) == 1
    assert sizes(preset="opensubspace", noise_points=500)[0] == 500


@pytest.mark.parametrize("name", sorted(set(PRESETS) - {"null", "mdcgen"}))
def test_noise_share_is_exact_beside_a_preset(name):
    dataset = kddgen.make_subspace(preset=name, points=1003, noise_share=0.3, seed=1)
    assert (~dataset.labels.any(axis=1)).sum() == 300
    assert DESCRIPTIONS.keys() == PRESETS.keys()


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"clusters": 2, "subspaces": []}, "clusters draws the subspaces, but subspaces lists"),
        ({"imbalance": 2}, "imbalance has no effect without clusters"),
        ({"cluster_dimensions": 2}, "cluster_dimensions has no effect without clusters"),
        ({"clusters": 1, "imbalance": 2}, "imbalance needs two clusters"),
        ({"clusters": 101}, "clusters is 101, but with 100 points that are not noise"),
        ({"clusters": 5, "imbalance": 1e4}, "and imbalance 10000 one would have no point"),
        ({"clusters": 2, "cluster_dimensions": 11}, "gives 11 dimensions, but there are only 10"),
        ({"clusters": 2, "cluster_dimensions": [4, 2]}, "the least must not exceed the most"),
        ({"clusters": 2, "cluster_dimensions": 2.5}, "a whole number, or a share below 1"),
        ({"clusters": 2, "cluster_dimensions": 6, "multi_membership": True}, "two clusters must"),
        ({"clusters": 2, "cluster_dimensions": [2, 3], "std": [1, 2]}, "std is a list"),
        ({"clusters": 2, "cluster_dimensions": [2, 9], "free_directions": 2}, "Use at most 1"),
        ({"noise_share": 10}, "noise_share is 10, but it must be at most 1"),
        ({"noise_share": 0.1, "noise_points": 5}, "noise_share takes the place of noise_points"),
        ({"noise_share": 0.1, "subspaces": [[50, 2, 1, 1]]}, "the subspaces take only 50"),
        ({"subspaces": [{"share": 0.5, "points": 5, "dimensions": 2}]}, "share takes the place"),
        ({"subspaces": [{"share": 0.001, "dimensions": 2}]}, "which makes 0 of the 100 points"),
        ({"subspaces": [{"share": 0.6, "dimensions": 2}] * 2}, "Lower the shares to a sum of 1"),
        ({"preset": "mdcgen", "clusters": 3}, "those of the preset mdcgen differ"),
    ],
)
def test_refusals(fields, words):
    assert words in refusal("subspace", points=100, dimensions=10, **fields)
