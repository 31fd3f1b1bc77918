"""Names in every format, and the format `lines`."""

import csv
import io

import arff
import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy.sparse import load_npz

import kddgen
from kddgen.methods.basket_twin.example import EXAMPLE_MODEL
from kddgen.output.estimate import estimated_bytes
from support import download, plan_of, read_rows, unzip

NAMES = ["=SUM(A1)", 'a "quote"', "salt, coarse", "crème\tbrûlée 50%", "it's {odd}", "007"]
NUMBERS = [900, 0, 17, 5, 2**53 - 1, 3]


@pytest.fixture(params=[NAMES, NUMBERS], ids=["names", "numbers"])
def fields(request):
    return {"model": EXAMPLE_MODEL | {"items": request.param}, "rows": 300, "seed": 1}


def rows_of(fields):
    return kddgen.make_basket_twin(**fields).to_lists()


def as_cells(rows):
    return [["'" * (str(item)[0] == "=") + str(item) for item in row] for row in rows]


def cells(content, delimiter=","):
    return list(csv.reader(io.StringIO(content.decode()), delimiter=delimiter))


@pytest.mark.parametrize(("separator", "mark"), [("space", " "), ("tab", "\t"), ("comma", ",")])
def test_txt_quotes_names_as_csv_does(fields, separator, mark, tmp_path):
    content = download("basket_twin", **fields, separator=separator)
    assert cells(content, mark) == as_cells(rows_of(fields))
    (tmp_path / "twin").write_bytes(content)
    assert kddgen.read_transactions(tmp_path / "twin").to_lists() == rows_of(fields)


def test_csv_names_its_columns(fields):
    head, *table = cells(download("basket_twin", **fields, format="csv"))
    rows = [[name for name, flag in zip(head, row, strict=True) if flag == "1"] for row in table]
    assert rows == as_cells(rows_of(fields))


def test_arff_names_its_attributes(fields):
    fields["model"] = fields["model"] | {"items": [*map(str, fields["model"]["items"])]}
    text = download("basket_twin", **fields, format="arff").decode()
    assert ("@attribute 'salt, coarse' {t}" in text) == ("007" in fields["model"]["items"])
    content = arff.loads(text)
    places = [[at for at, flag in enumerate(row) if flag] for row in content["data"]]
    names = sorted(fields["model"]["items"])
    assert [[names[at] for at in row] for row in places] == rows_of(fields)


def test_parquet_lists_the_names(fields):
    table = pq.read_table(io.BytesIO(download("basket_twin", **fields, format="parquet")))
    assert table["items"].to_pylist() == rows_of(fields)


def test_npz_has_the_names_beside_the_matrix(fields):
    content = download("basket_twin", **fields, format="npz")
    names = np.load(io.BytesIO(content))["names"]
    matrix = load_npz(io.BytesIO(content))
    assert [names[row.indices].tolist() for row in matrix] == rows_of(fields)


def test_lines_have_the_names(fields):
    rows = enumerate(as_cells(rows_of(fields)), 1)
    expected = [[str(number), item] for number, row in rows for item in row]
    assert cells(download("basket_twin", **fields, format="lines")) == [["row", "item"], *expected]


@pytest.mark.parametrize("name", ["txt", "csv", "arff", "lines", "npz", "parquet"])
def test_sizes_are_estimated_with_names(fields, name):
    fields |= {"rows": 3000, "format": name}
    actual = len(download("basket_twin", **fields))
    assert estimated_bytes(plan_of("basket_twin", **fields)) == pytest.approx(actual, rel=0.15)


@pytest.mark.parametrize(
    ("generator", "recipe"),
    [
        ("lucs", {"rows": 1200, "columns": 20, "density": 10, "empty_rows": "allow"}),
        ("lucs", {"rows": 1200, "columns": 200_000, "density": 0.002}),
        ("quest", {"rows": 1200}),
    ],
)
def test_lines_are_the_rows_of_txt_with_their_numbers(generator, recipe):
    rows = enumerate(read_rows(download(generator, **recipe)), 1)
    body = "".join(f"{number},{item}\n" for number, row in rows for item in row).encode()
    recipe = recipe | {"format": "lines"}
    assert download(generator, **recipe) == b"row,item\n" + body
    assert unzip(download(generator, **recipe, bundle=True))["transactions.csv"][9:] == body
    parts = (download(generator, **recipe, header=False, parts=7, part=part) for part in range(7))
    assert b"".join(parts) == body
    assert estimated_bytes(plan_of(generator, **recipe)) == pytest.approx(len(body), rel=0.15)


def test_lines_count_rows_to_the_last_of_the_largest_dataset():
    recipe = {"rows": 1e15, "columns": 1, "density": 100, "parts": 1e15, "part": 1e15 - 1}
    assert download("lucs", **recipe, format="lines") == b"row,item\n1000000000000000,1\n"
