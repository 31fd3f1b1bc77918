"""Clusters that share cells are both real, and `memberships` and `.true` hold them all."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import kddgen
from support import download, refusal, unzip


def over(subspace, shared, points, dimensions, **options):
    overlaps = {"subspace": subspace, "points": shared}
    return {"points": points, "dimensions": dimensions, "overlaps": overlaps, **options}


def recount(dataset):
    """Check every table against the memberships. Returns each cluster's rows and dimensions."""
    truth, lines = dataset.manifest["truth"], dataset.memberships
    expected, found = np.zeros(dataset.shape, np.int32), {}
    for subspace in reversed(truth["subspaces"]):
        for cluster in subspace["clusters"]:
            rows, own = lines[lines[:, 1] == cluster["id"], 0], subspace["dimensions"]
            assert len(set(rows)) == len(rows) == cluster["points"]
            offsets = dataset.data[rows][:, own] - cluster["center"]
            assert np.abs(offsets).max() < 6 * cluster["std"]
            expected[np.ix_(rows, own)] = cluster["id"]
            found[cluster["id"]] = set(rows.tolist()), set(own)
    assert (dataset.cluster_labels == expected).all()
    assert truth["noise_points"] == dataset.shape[0] - len(set(lines[:, 0]))
    assert lines.tolist() == sorted(lines.tolist())
    return found


@st.composite
def families(draw):
    named = st.lists(st.integers(0, 7), min_size=1, max_size=5, unique=True)
    subspaces = [
        {"points": draw(st.integers(1, 30)), "dimensions": draw(st.integers(1, 8) | named)}
    ]
    for _ in range(draw(st.integers(1, 4))):
        earlier, points = draw(st.integers(1, len(subspaces))), draw(st.integers(1, 30))
        shared = draw(st.integers(1, min(points, subspaces[earlier - 1]["points"])))
        subspaces.append(over(earlier, shared, points, draw(st.integers(1, 8) | named)))
    return subspaces


@settings(max_examples=80)
@given(families(), st.booleans(), st.sampled_from(["gaussian", "uniform"]), st.booleans())
def test_every_cluster_is_real_in_all_its_dimensions(subspaces, shuffle, distribution, multi):
    others = [[150, 2, 2, 1]] if multi else []
    fields = {"points": 300, "dimensions": 8, "subspaces": subspaces + others, "seed": 1}
    fields |= {"shuffle": shuffle, "distribution": distribution, "multi_membership": multi}
    found = recount(kddgen.make_subspace(**fields))
    for number, subspace in enumerate(subspaces[1:], 2):
        shared = found[number][0] & found[subspace["overlaps"]["subspace"]][0]
        assert len(shared) == subspace["overlaps"]["points"]


def test_the_later_cluster_takes_the_law_of_the_earlier():
    first = {"points": 3000, "dimensions": [0, 1], "std": 4, "distribution": "uniform"}
    subspaces = [first, over(1, 1000, 3000, [2, 1])]
    dataset = kddgen.make_subspace(points=6000, dimensions=3, subspaces=subspaces, seed=1)
    rows, _ = recount(dataset)[2]
    (cluster,) = dataset.manifest["truth"]["subspaces"][1]["clusters"]
    for values in (dataset.data[sorted(rows)][:, [2, 1]] - cluster["center"]).T:
        assert stats.kstest(values, stats.uniform(-4 * 3**0.5, 8 * 3**0.5).cdf).pvalue > 0.001
    assert np.bincount(dataset.point_labels).tolist() == [1000, 3000, 2000]


@pytest.mark.parametrize(
    ("points", "dimensions", "noise_share"), [(1595, 10, 0.091), (5850, 75, 0.7), (900, 5, 0)]
)
def test_opensubspace_has_the_structure_of_that_benchmark(points, dimensions, noise_share):
    fields = {"points": points, "dimensions": dimensions, "noise_share": noise_share}
    dataset = kddgen.make_subspace(preset="opensubspace", **fields, seed=1)
    found = recount(dataset)
    assert (dataset.point_labels == 0).sum() == points * round(1000 * noise_share) // 1000
    assert all(0.5 <= len(own) / dimensions <= 0.8 for _, own in found.values())
    for outer, inner in (found[1], found[2]), (found[3], found[4]):
        assert inner[0] < outer[0]
        assert inner[1] > outer[1]
        assert len(outer[0]) == pytest.approx(2 * len(inner[0]), abs=2)
    assert len(found[5][0] & found[6][0]) == pytest.approx(len(found[6][0]) / 3, abs=1)
    assert len(found[5][1]) / 2 < len(found[5][1] & found[6][1]) < len(found[5][1])
    assert np.bincount(dataset.memberships[:, 0]).max() == 2
    cells = sum(len(rows) * len(own) for rows, own in found.values())
    assert 0.08 < cells / (dataset.labels > 0).sum() - 1 < 0.2


def test_a_given_centre_wins_over_a_drawn_one():
    subspaces = [[20, [0, 1], 1, 1], over(1, 5, 9, [1, 2], clusters=[{"center": [7, 8]}])]
    dataset = kddgen.make_subspace(points=30, dimensions=3, subspaces=subspaces, seed=1)
    recount(dataset)
    assert dataset.manifest["truth"]["subspaces"][0]["clusters"][0]["center"][1] == 7


READERS = {
    "csv": lambda content: pd.read_csv(io.BytesIO(content))[["point", "cluster"]].to_numpy(),
    "parquet": lambda content: pd.read_parquet(io.BytesIO(content))[["point", "cluster"]].values,
    "npy": lambda content: np.load(io.BytesIO(content)),
}


@pytest.mark.parametrize("extension", READERS)
def test_every_format_and_part_holds_the_memberships(extension):
    fields = {"preset": "opensubspace", "points": 300, "format": extension.replace("npy", "npz")}
    expected = kddgen.make_subspace(**fields, seed=1).memberships.tolist()
    for parts in (1, 3):
        files = (unzip(download("subspace", **fields, parts=parts, part=p)) for p in range(parts))
        tables = [READERS[extension](each[f"memberships.{extension}"]) for each in files]
        assert np.concatenate(tables).tolist() == expected
    empty = download("subspace", **fields | {"preset": "null"}, only="memberships")
    assert READERS[extension](empty).shape == (0, 2)


def test_only_gives_the_memberships_of_any_recipe():
    assert "memberships.csv" not in unzip(download("subspace", preset="figure1"))
    lines = READERS["csv"](download("subspace", preset="figure1", only="memberships"))
    assert np.bincount(lines[:, 0]).tolist() == [2] * 20


def test_the_true_file_and_the_scores_hold_all_memberships():
    dataset = kddgen.make_subspace(preset="opensubspace", seed=1)
    found = recount(dataset)
    text = unzip(download("subspace", preset="opensubspace", format="arff"))["data.true"]
    for number, line in enumerate(text.splitlines()[1:], 1):
        numbers = [*map(int, line.split())]
        assert (set(numbers[11:]), set(np.flatnonzero(numbers[:10]))) == found[number]
    perfect = [{"points": sorted(rows), "dimensions": sorted(own)} for rows, own in found.values()]
    scores = dataset.score(perfect)
    assert (scores["ce"], scores["e4sc"]) == (0, 1)


@pytest.mark.parametrize(
    ("later", "words"),
    [
        (over(2, 5, 9, 3), "subspaces[1].overlaps.subspace is 2, but it must be an earlier"),
        (over(1, 10, 9, 3), "shares 10 points, but the subspace has 9"),
        (over(1, 21, 30, 3), "its first cluster has only 20 members"),
        (over(1, 5, 90, 3), "needs 85 points, but only 80"),
        (over(1, 5, 9, 3, clusters=2), "needs a subspace of one cluster"),
        (over(1, 5, 9, 3, std=2), "subspaces[1].std differs between two clusters, 2.0 against 1.0"),
        (over(1, 5, 9, 3, rotate=True), "subspaces[1].rotate ties"),
        (over(1, 9, 9, 3, outlier_share=0.5), "only 0 of its points are not shared"),
        (over(1, 5, 9, [1, 2], clusters=[{"center": [7, 7]}]), "in dimension 1, where that has"),
        (
            {"points": 9, "dimensions": 3, "overlaps": {"subspace": 1}},
            "points or share is required",
        ),
    ],
)
def test_refusals(later, words):
    subspaces = [[20, [0, 1], [{"center": [3, 3]}], 1], later]
    assert words in refusal("subspace", points=100, dimensions=5, subspaces=subspaces)
