"""What is measured, beside what, and the ratio that it should reach over HTTP."""

from collections.abc import Callable
from typing import NamedTuple

import peers


class Case(NamedTuple):
    name: str
    route: str
    """A generator, or `generator/batch`."""
    request: dict
    peer: Callable[[dict], object] | None
    target: float = 2
    written_target: float | None = None
    """The ratio that `.write()` should reach."""


LUCS = {"rows": 1_000_000, "columns": 100, "density": 50}
QUEST = {"rows": 1_000_000}
SUBSPACE = {"points": 500_000, "dimensions": 50}
PLANTED = [{"items": [3 * i + 1, 3 * i + 2, 3 * i + 3], "count": 50_000} for i in range(10)]
DISTRIBUTIONS = ["uniform", "laplace", "logistic", "triangular", "student_t", "gamma", "ring"]


def ten_items(columns):
    return {"rows": 1_000_000, "columns": columns, "density": 1000 / columns}


def filled(**options):
    """Every cell is in a cluster, so that the distribution's cost is all there is."""
    return SUBSPACE | {"subspaces": [[500_000, 50, 10, 1]]} | options


def beside_peers(quest_peer):
    def lucs(name, peer=peers.lucs_text, target=2, **fields):
        return Case(f"lucs {name}", "lucs", LUCS | fields, peer, target)

    def quest(name, target=2, **fields):
        return Case(f"quest {name}", "quest", QUEST | fields, quest_peer, target)

    def subspace(name, peer=peers.blobs_csv, target=2, written=None, **fields):
        return Case(f"subspace {name}", "subspace", SUBSPACE | fields, peer, target, written)

    small = {"recipe": {"rows": 1000, "columns": 30, "seed": 1}, "repeats": 1000}
    return [
        lucs("1M x 100, 50%, txt", target=12),
        lucs("csv", peers.lucs_table, format="csv"),
        lucs("arff", peers.lucs_table, format="arff"),
        lucs("npz", peers.lucs_npz, format="npz"),
        lucs("parquet", peers.lucs_parquet, 1, format="parquet"),
        lucs("compress", peers.lucs_deflated, bundle=True, compress=True),
        lucs("20M x 1", rows=20_000_000, columns=1),
        lucs("100 x 1M", rows=100, columns=1_000_000),
        lucs("1M x 1M, 10 items a row", **ten_items(1_000_000)),
        lucs("10M x 10,000, 0.01%", rows=10_000_000, columns=10_000, density=0.01),
        lucs("99%", density=99),
        lucs("10M x 100, 1.01 items a row", rows=10_000_000, density=1.01),
        Case("lucs batch of 1,000 (1,000 x 30)", "lucs/batch", small, peers.lucs_batch),
        quest("T10I4, 1M rows", 30),
        quest("T40I10, 200k rows", 10, rows=200_000, mean_length=40, mean_pattern_length=10),
        quest("100,000 items", items=100_000),
        *(quest(name, format=name) for name in ("npz", "parquet")),
        subspace("500k x 50, csv", target=5, written=10),
        subspace("2M x 7", target=4, written=8, points=2_000_000, dimensions=7),
        subspace("9,000 x 1,500", target=4, written=8, points=9000, dimensions=1500),
        subspace("npz", peers.blobs_npz, format="npz"),
        subspace("parquet", peers.blobs_parquet, 1, format="parquet"),
        subspace("arff", format="arff"),
        subspace("compress", peers.blobs_deflated, compress=True),
        subspace("2,500 x 10,000", points=2500, dimensions=10_000),
        subspace("20M x 2", points=20_000_000, dimensions=2),
        subspace("student_t in every cell", **filled(distribution="student_t")),
        subspace("rotated, 50 dimensions", **filled(rotate=True)),
        subspace("5,000 clusters", subspaces=[[10_000, 10, 100, 1]] * 50),
        subspace("10M x 10, three parameters", points=10**7, dimensions=10, multi_membership=True),
    ]


def beside_ourselves():
    """(name, route, request, the request to compare with, the most times as long)"""
    quantiles = [0, 1, 3, 9, 10]
    return [
        ("100,000 columns, against 1,000", "lucs", ten_items(100_000), ten_items(1000), 2.5),
        ("ten planted entries, dense", "lucs", LUCS | {"planted": PLANTED}, LUCS, 1.5),
        (
            "ten planted, sparse",
            "lucs",
            ten_items(1000) | {"planted": PLANTED},
            ten_items(1000),
            1.5,
        ),
        ("quest with pattern counts", "quest", QUEST | {"bundle": True}, QUEST, 3),
        ("lucs, ten times the rows", "lucs", LUCS | {"rows": 10**7}, LUCS, 11),
        ("quest, ten times the rows", "quest", {"rows": 10**7}, QUEST, 11),
        (
            "subspace, ten times the rows",
            "subspace",
            filled(points=5_000_000, subspaces=[[5_000_000, 50, 10, 1]]),
            filled(),
            11,
        ),
        *(
            (
                f"{name}, against gaussian",
                "subspace",
                filled(distribution=value, format="npz", only="data"),
                filled(format="npz", only="data"),
                3,
            )
            for name, value in [*((name, name) for name in DISTRIBUTIONS), ("quantiles", quantiles)]
        ),
    ]
