import io
import json
import zipfile

import arff
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import kddgen
from kddgen.files import digits
from kddgen.files.archive import archive, zip_chunks
from kddgen.files.file import File, of_bytes
from kddgen.files.fixed_point import values_text
from kddgen.files.json import json_chunks
from kddgen.output.download import dataset_file
from kddgen.output.estimate import estimated_bytes
from support import download, plan_of, refusal, unzip

TRANSACTIONS = [
    ("lucs", {"rows": 9000, "columns": 70}),
    ("lucs", {"rows": 50, "columns": 300, "density": 0.2}),
    ("lucs", {"rows": 3, "columns": 1, "density": 0}),
    ("quest", {"rows": 700, "items": 90, "patterns": 20}),
]
MATRICES = [
    {"points": 9000, "dimensions": 40, "multi_membership": True},
    {"preset": "mdcgen", "points": 300},
    {"points": 1, "dimensions": 1, "decimals": 0},
    {"preset": "null", "points": 20, "decimals": 11},
]


def cells_of(rows, columns):
    return np.array([np.isin(np.arange(1, columns + 1), row) for row in rows])


def read_transactions(content, name, columns):
    if name == "txt":
        return cells_of([[*map(int, line.split())] for line in content.splitlines()], columns)
    if name == "csv":
        frame = pd.read_csv(io.BytesIO(content))
        assert list(frame) == [str(item + 1) for item in range(columns)]
        return frame.to_numpy()
    if name == "arff":
        return np.array(arff.loads(content.decode())["data"]) == "t"
    if name == "npz":
        return scipy.sparse.load_npz(io.BytesIO(content)).toarray()
    return cells_of(pq.read_table(io.BytesIO(content))["items"].to_pylist(), columns)


@pytest.mark.parametrize("name", ["txt", "csv", "arff", "npz", "parquet"])
@pytest.mark.parametrize(("generator", "fields"), TRANSACTIONS)
def test_transactions_are_equal_in_every_format(generator, fields, name):
    dataset = getattr(kddgen, f"make_{generator}")(**fields, seed=1)
    plain = download(generator, **fields, format=name)
    assert np.array_equal(read_transactions(plain, name, dataset.shape[1]), dataset.to_numpy())
    files = unzip(download(generator, **fields, format=name, bundle=True, compress=True))
    assert files.keys() == {f"transactions.{name}", "manifest.json"}
    assert files[f"transactions.{name}"] == plain
    assert json.loads(files["manifest.json"])["truth"] == dataset.manifest["truth"]


@pytest.mark.parametrize("name", ["csv", "npz", "parquet"])
@pytest.mark.parametrize("fields", MATRICES)
def test_matrices_are_equal_in_every_format(fields, name):
    dataset = kddgen.make_subspace(**fields, seed=1)
    content = download("subspace", **fields, format=name)
    files = unzip(content)
    tables = ["data", "labels", "cluster_labels"]
    tables += ["point_labels"] * ("multi_membership" not in fields)
    tables += ["outliers"] * (fields.get("preset") == "mdcgen")
    assert [file.partition(".")[0] for file in files] == [*tables, "manifest"]
    for table, member in zip(tables, files.values(), strict=False):
        assert download("subspace", **fields, format=name, only=table) == member
        if name == "npz":
            values = np.load(io.BytesIO(content))[table]
        else:
            values = (pd.read_csv if name == "csv" else pd.read_parquet)(
                io.BytesIO(member)
            ).to_numpy()
        assert np.array_equal(
            values.reshape(getattr(dataset, table).shape), getattr(dataset, table)
        )


@pytest.mark.parametrize(
    "part", [{}, {"parts": 3, "part": 1}, {"parts": 20, "part": 19}, {"parts": 2, "shuffle": False}]
)
@pytest.mark.parametrize("fields", MATRICES[:2])
def test_arff_and_true(fields, part):
    dataset = kddgen.make_subspace(**fields, **part, seed=1)
    files = unzip(download("subspace", **fields, **part, format="arff"))
    table = np.array(arff.loads(files["data.arff"].decode())["data"], float)
    assert np.array_equal(table[:, :-1], dataset.data)
    assert table[:, -1].tolist() == [
        min(set(row) - {0}, default=-1) for row in dataset.cluster_labels.tolist()
    ]
    head, *lines, end = files["data.true"].decode().split("\n")
    width = dataset.shape[1]
    assert (head, end) == (f"DIM={width};FILE=data.arff", "")
    rebuilt = np.zeros_like(dataset.cluster_labels)
    for number, line in enumerate(lines, 1):
        numbers = [int(word) for word in line.split(" ")]
        count, *rows = numbers[width:]
        assert (count, rows) == (len(rows), sorted(rows))
        rebuilt[np.ix_(np.array(rows, int), np.flatnonzero(numbers[:width]))] = number
    assert np.array_equal(rebuilt, dataset.cluster_labels)


def test_true_lists_a_cluster_of_millions():
    fields = {"points": 2_500_000, "dimensions": 1, "subspaces": [[2_200_000, 1, 1, 1]]}
    line = unzip(download("subspace", **fields, format="arff"))["data.true"].split(b"\n")[1]
    rows = np.flatnonzero(kddgen.make_subspace(**fields, seed=1).point_labels)
    assert np.array_equal(np.sort(np.array(line.split()[2:], int)), rows)


def test_separator_and_header():
    fields = {"rows": 50, "columns": 20}
    spaced = download("lucs", **fields)
    assert download("lucs", **fields, separator="tab") == spaced.replace(b" ", b"\t")
    assert download("lucs", **fields, separator="comma") == spaced.replace(b" ", b",")
    for generator, asked in (
        ("lucs", fields | {"format": "csv"}),
        ("subspace", {"preset": "rail", "only": "data"}),
    ):
        assert (
            download(generator, **asked, header=False)
            == download(generator, **asked).partition(b"\n")[2]
        )
    assert "gives just data.arff, data.true" in refusal(
        "subspace", preset="rail", format="arff", only="labels"
    )


@given(st.lists(st.integers(1 - 10**15, 10**15 - 1), min_size=1), st.integers(0, 15))
def test_numbers_are_written_as_python_writes_them(steps, decimals):
    values = np.array(steps)[:, None] / 10**decimals
    assert bytes(values_text(values, decimals)).decode() == "".join(
        f"{v:.{decimals}f}\n" for v in values[:, 0]
    )
    assert bytes(digits.sequence_text(np.abs(steps), " ")).decode() == "".join(
        f"{abs(s)} " for s in steps
    )


def test_long_json_reads_back():
    document = {"a": np.arange(10_000) / 7, "b": [{"c": np.eye(70), "d": []}, {"e": None}], "f": {}}
    expected = json.loads(json.dumps(document, default=np.ndarray.tolist))
    assert json.loads(b"".join(json_chunks(document))) == expected


def test_zips_have_fixed_dates_and_compress_on_request():
    for compress, method in ((False, zipfile.ZIP_STORED), (True, zipfile.ZIP_DEFLATED)):
        members = zipfile.ZipFile(
            io.BytesIO(download("subspace", preset="rail", compress=compress))
        ).infolist()
        assert {(m.date_time, m.compress_type, m.extra) for m in members} == {
            ((1980, 1, 1, 0, 0, 0), method, b"")
        }


def test_a_zip_past_4_gb_has_the_length_that_it_announces(tmp_path):
    zeros = bytes(1 << 24)
    large = File("large", lambda: (zeros for _ in range(260)), 260 << 24, exact=True)
    file = archive("test.zip", [of_bytes("first", b"1"), large, of_bytes("last", b"2")], False)
    with (tmp_path / "sparse.zip").open("wb") as out:
        for chunk in file.chunks():
            out.seek(len(chunk), 1) if chunk is zeros else out.write(chunk)
        assert (file.exact, out.tell()) == (True, file.size)
    with zipfile.ZipFile(tmp_path / "sparse.zip") as opened:
        assert (opened.read("last"), opened.getinfo("large").file_size) == (b"2", large.size)


def test_a_zip_whose_member_fails_does_not_open():
    def failing():
        yield bytes(100_000)
        raise OSError

    sent = []
    with pytest.raises(OSError, match=r"^$"):
        sent.extend(zip_chunks([File("data", failing, 10)], False))
    assert sent
    assert not zipfile.is_zipfile(io.BytesIO(b"".join(sent)))


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("name", [None, "csv", "arff", "npz", "parquet"])
@pytest.mark.parametrize(
    ("generator", "fields"),
    [
        ("lucs", {"rows": 200_000, "columns": 40, "density": 20}),
        ("lucs", {"rows": 10, "columns": 30_000, "density": 1, "column_profile": "zipf"}),
        (
            "lucs",
            {
                "rows": 50_000,
                "columns": 50,
                "density": 1,
                "planted": [{"items": [1, 2, 30], "count": 40_000}],
            },
        ),
        ("quest", {"rows": 20_000, "items": 200, "patterns": 3}),
        ("quest", {"rows": 100}),
        ("subspace", {"points": 60_000, "dimensions": 20, "shuffle": False}),
        ("subspace", {"points": 100, "dimensions": 1500, "value_range": [0, 1]}),
        ("subspace", {"points": 400_000, "dimensions": 2, "decimals": 0, "parts": 2}),
        ("subspace", {"preset": "figure1"}),
    ],
)
def test_sizes_are_estimated_within_a_tenth(generator, fields, name, compress):
    bundle = {"bundle": compress} if generator != "subspace" else {}
    plan = plan_of(generator, **fields, **bundle, format=name, compress=compress)
    file = dataset_file(plan)
    size = sum(map(len, file.chunks()))
    assert estimated_bytes(plan) == pytest.approx(size, rel=0.1)
    assert not file.exact or file.size == size
