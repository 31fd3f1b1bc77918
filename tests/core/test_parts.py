import json
import threading
import weakref

import numpy as np
import pytest

import kddgen
from kddgen.engine.pool import map_blocks
from kddgen.output.download import dataset_file
from support import RECIPES, download, plan_of, read_rows, unzip

PLANTED = [
    {"items": [1, 2], "count": 400},
    {"antecedent": [3], "consequent": [4], "count": 7, "antecedent_count": 90},
]


@pytest.mark.parametrize(
    ("generator", "fields"),
    [
        ("lucs", {"columns": 30, "planted": PLANTED}),
        ("lucs", {"columns": 3000, "density": 0.1, "planted": PLANTED}),
        ("quest", {"patterns": 30}),
    ],
)
def test_parts_of_transactions_make_the_whole_and_count_their_own(generator, fields):
    whole, *parts = (
        unzip(download(generator, rows=1003, bundle=True, **fields, **part))
        for part in [{}, *({"parts": 7, "part": part} for part in range(7))]
    )
    assert b"".join(part["transactions.txt"] for part in parts) == whole["transactions.txt"]
    listed, first_row = "planted" if generator == "lucs" else "patterns", 0
    truths = [json.loads(files["manifest.json"])["truth"] for files in parts]
    for files, truth in zip(parts, truths, strict=True):
        rows = read_rows(files["transactions.txt"])
        assert (truth["part"]["first_row"], truth["part"]["rows"]) == (first_row, len(rows))
        assert "column_counts" in truth["part"]["own_counts"]
        assert sum(truth["column_counts"]) == sum(map(len, rows))
        first_row += len(rows)
    summed = np.sum([[entry["count"] for entry in truth[listed]] for truth in truths], axis=0)
    assert summed.tolist() == [
        e["count"] for e in json.loads(whole["manifest.json"])["truth"][listed]
    ]


def test_parts_of_a_matrix_make_the_whole_and_count_their_own():
    whole = kddgen.make_subspace(preset="mdcgen", seed=1)
    parts = [kddgen.make_subspace(preset="mdcgen", seed=1, parts=7, part=part) for part in range(7)]
    for table in ("data", "labels", "cluster_labels", "point_labels", "outliers"):
        assert np.array_equal(
            np.concatenate([getattr(p, table) for p in parts]), getattr(whole, table)
        )
    for part in parts:
        told = [
            c["points_in_part"] for s in part.manifest["truth"]["subspaces"] for c in s["clusters"]
        ]
        assert told == np.bincount(part.point_labels, minlength=9)[1:].tolist()


@pytest.mark.parametrize(
    ("generator", "fields"),
    [
        ("lucs", {"rows": 10**15, "columns": 9, "planted": [{"items": [1], "count": 10**14}]}),
        ("quest", {"rows": 10**15}),
        ("subspace", {"preset": "rail", "points": 10**15, "only": "data", "header": False}),
    ],
)
def test_the_last_part_of_a_huge_dataset_costs_only_its_rows(generator, fields):
    assert download(generator, **fields, parts=10**13, part=10**13 - 1).count(b"\n") == 100


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("name", ["csv", "arff", "npz", "parquet"])
def test_a_part_may_be_empty(name, compress):
    fields = {"parts": 50, "format": name, "compress": compress}
    for dataset in (
        kddgen.make_lucs(rows=2, columns=3, bundle=True, **fields),
        kddgen.make_subspace(preset="figure1", **fields),
    ):
        files = unzip(download(dataset.manifest["generator"], **dataset.manifest["recipe"]))
        assert json.loads(files["manifest.json"])["truth"]["part"]["rows"] == 0


def test_blocks_leave_in_order_through_a_bounded_window():
    begun, lock = [], threading.Lock()

    def make(rows):
        with lock:
            begun.append(rows)
        return rows

    blocks = map_blocks(make, range(5, 10**9), 10)
    assert [next(blocks) for _ in range(3)] == [range(5, 10), range(10, 20), range(20, 30)]
    blocks.close()
    assert len(begun) <= 3 + 32


@pytest.mark.parametrize("recipe_class", RECIPES.values())
def test_a_plan_is_freed_without_the_garbage_collector(recipe_class):
    for example in recipe_class.examples.values():
        download(recipe_class.generator, **example)  # Compiling leaves cycles of its own.
        plan = plan_of(recipe_class.generator, **example)
        b"".join(dataset_file(plan).chunks())
        watcher = weakref.ref(plan)
        del plan
        assert watcher() is None


@pytest.mark.parametrize("name", ["txt", "npz"])
def test_a_file_may_be_read_again_and_in_turns(name):
    file = dataset_file(plan_of("lucs", rows=30_000, columns=99, bundle=True, format=name))
    abandoned = file.chunks()
    [next(abandoned) for _ in range(3)]
    first, second = zip(*zip(file.chunks(), file.chunks(), strict=True), strict=True)
    expected = download("lucs", rows=30_000, columns=99, bundle=True, format=name)
    assert b"".join(first) == b"".join(second) == b"".join(file.chunks()) == expected
