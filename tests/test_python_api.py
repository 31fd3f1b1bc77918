import inspect
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from mlxtend.frequent_patterns import apriori

import kddgen
from support import download, read_rows, unzip


def python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


def test_every_view_of_transactions_holds_the_same_rows(tmp_path):
    dataset = kddgen.make_lucs(rows=20_000, columns=60, density=40, seed=1)
    rows = read_rows(dataset.write(tmp_path / "d").read_bytes())
    assert (
        dataset.to_lists() == rows == [r for block in dataset.blocks(777) for r in block.to_lists()]
    )
    assert [part.tolist() for part in np.split(dataset.items, dataset.offsets[1:-1])] == rows
    assert [(np.flatnonzero(cells) + 1).tolist() for cells in dataset.to_numpy()] == rows
    assert np.array_equal(dataset.to_sparse().toarray(), dataset.to_numpy())
    counts = dataset.manifest["truth"]["column_counts"]
    assert (dataset.to_sparse().T @ dataset.to_sparse()).diagonal().tolist() == counts
    for sparse in (False, True):
        found = apriori(dataset.to_frame(sparse=sparse), 0.6, use_colnames=True, max_len=1)
        assert {int(*items) for items in found.itemsets} == {
            i + 1 for i in range(60) if counts[i] >= 12_000
        }


def test_a_matrix_in_blocks_in_files_and_again(tmp_path):
    dataset = kddgen.make_subspace(points=30_000, dimensions=30)
    for index, whole in enumerate((dataset.data, dataset.labels, dataset.cluster_labels)):
        assert np.array_equal(
            np.concatenate([block[index] for block in dataset.blocks(7001)]), whole
        )
    assert (
        json.loads(unzip(dataset.write(tmp_path / "d.zip").read_bytes())["manifest.json"])
        == dataset.manifest
    )
    assert np.array_equal(
        np.load(dataset.write(tmp_path / "d.npz", format="npz"))["data"], dataset.data
    )
    copies = [
        *map(kddgen.regenerate, (dataset.manifest, tmp_path / "d.npz")),
        pickle.loads(pickle.dumps(dataset)),
    ]
    assert all(np.array_equal(copy.data, dataset.data) for copy in copies)


def test_data_larger_than_memory_is_iterated_lazily():
    first = next(iter(kddgen.make_quest(rows=10**14, seed=1)))
    assert [first] == read_rows(download("quest", rows=1))
    assert next(kddgen.make_subspace(preset="rail", points=10**14).blocks(5)).data.shape == (5, 3)


def test_numpy_values_are_taken():
    dataset = kddgen.make_subspace(
        points=np.int64(9),
        dimensions=4,
        subspaces=np.array([[5, 2, 1, 0.5]]),
        value_range=(0, np.float32(9)),
    )
    assert (dataset.labels == 1).sum() == 10


def test_help_and_mypy_know_the_signatures(tmp_path):
    assert list(inspect.signature(kddgen.make_lucs).parameters)[:3] == [
        "rows",
        "columns",
        "density",
    ]
    assert "in percent" in kddgen.make_lucs.__doc__
    (tmp_path / "use.py").write_text(
        "import kddgen\n"
        "kddgen.make_subspace(points=9, dimensions=3, subspaces=[[5, 2, 1, 0.5]]).data.mean()\n"
        "kddgen.make_lucs(rows=5, columns=2, planted=[{'items': [1], 'count': 1}]).to_lists()\n"
        "kddgen.make_quest(preset='T10I4D1K').manifest\n"
        "kddgen.make_lucs(rows=5, colums=2)\n"
        "kddgen.make_lucs(rows=[5], columns=2)\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "use.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert [line[:8] for line in done.stdout.splitlines() if "error:" in line] == [
        "use.py:5",
        "use.py:6",
    ]


def test_generating_imports_no_front_end():
    done = python(
        "import kddgen, sys; kddgen.make_lucs(rows=1, columns=1).items; print(*sys.modules)"
    )
    assert "numpy" in done.stdout.split()
    assert not {"duckdb", "fastapi", "matplotlib", "pyarrow", "pandas", "scipy.sparse"} & set(
        done.stdout.split()
    )


@pytest.mark.parametrize(
    ("module", "call", "cure"),
    [
        ("pyarrow", "write('unused', format='parquet')", "pip install pyarrow"),
        ("distributed", "write_parts('unused')", "dask[distributed]"),
    ],
)
def test_a_missing_extra_is_named(module, call, cure):
    hide = f"import kddgen, sys; sys.modules[{module!r}] = None"
    done = python(f"{hide}; kddgen.make_lucs(rows=1, columns=1).{call}")
    assert "RecipeError" in done.stderr
    assert cure in done.stderr.splitlines()[-1]


def test_block_rows_are_read_as_other_counts_are():
    dataset = kddgen.make_lucs(rows=150_000, columns=3, seed=1)
    assert [block.rows for block in dataset.blocks(rows=1e5)] == [100_000, 50_000]
    for rows in (0, 2.5, "many"):
        with pytest.raises(kddgen.RecipeError, match="rows is"):
            dataset.blocks(rows=rows)
