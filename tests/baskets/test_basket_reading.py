"""Baskets in every layout give the same rows, and a doubtful file a message."""

import gzip
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest

import kddgen
from kddgen.methods.basket_twin.fitting import fit
from kddgen.methods.basket_twin.fitting.options import BasketFitOptions
from kddgen.methods.basket_twin.fitting.reading import read_baskets

NAMES = ["bread", "café", "jam", "whole milk"]
ROWS = [sorted(random.Random(row).sample(NAMES, 1 + row % 3)) for row in range(60)]
FLAGS = pd.DataFrame([[name in row for name in NAMES] for row in ROWS], columns=NAMES)
LINES = pd.DataFrame(
    [(f"A{number}", name, 2) for number, row in enumerate(ROWS) for name in row],
    columns=["invoice", "product", "amount"],
)
COLUMNS = {"order": "invoice", "item": "product"}
BASKETS = "".join(",".join(row) + "\n" for row in ROWS)
TABLE = FLAGS.astype(int).to_csv(index=False, lineterminator="\n")
ORDER_LINES = LINES.to_csv(index=False, lineterminator="\n")
ARFF = "@relation r\n" + "".join(f"@attribute '{name}' {{0,1}}\n" for name in NAMES) + "@data\n"


@pytest.fixture
def read(tmp_path):
    def rows(content, **options):
        if isinstance(content, str | bytes):
            path = tmp_path / "file"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            content = path
        return sorted(read_baskets(content, BasketFitOptions.parse(options)).to_lists())

    return rows


def as_excel_saves(text):
    return "\ufeff" + text.replace(",", ";").replace("\n", "\r\n")


SOURCES = {
    "baskets": (BASKETS, {}),
    "baskets from a spreadsheet": (as_excel_saves(BASKETS + ",,\n"), {}),
    "baskets with gzip": (gzip.compress(BASKETS.encode()), {}),
    "baskets in cp1252": (BASKETS.encode("cp1252"), {"encoding": "cp1252"}),
    "baskets under a header": ("item 1,item 2,item 3\n" + BASKETS, {"header": True}),
    "baskets with gaps": (BASKETS.replace("\n", "\n\n"), {"empty_rows": "skip"}),
    "order lines": (ORDER_LINES, COLUMNS),
    "order lines under a title": (as_excel_saves("Sales,,\n,,\n" + ORDER_LINES), COLUMNS),
    "order lines in a frame": (LINES.sample(frac=1, random_state=1), COLUMNS),
    "order lines in Parquet": (LINES.to_parquet(), COLUMNS),
    "table": (TABLE, {}),
    "table from a spreadsheet": (as_excel_saves(TABLE), {}),
    "table of words": (FLAGS.to_csv(index=False), {}),
    "table with ids": (FLAGS.astype(int).to_csv(index_label="id"), {"drop": "id"}),
    "table in a frame": (FLAGS, {}),
    "table in polars": (pl.DataFrame(FLAGS.to_dict("list")), {}),
    "table in Parquet": (FLAGS.to_parquet(), {}),
    "ARFF": (ARFF + TABLE.partition("\n")[2], {}),
    "lists": (ROWS, {}),
    "lists in a column": (pd.DataFrame({"id": range(60), "items": ROWS}).to_parquet(), {}),
}


@pytest.mark.parametrize("name", SOURCES)
def test_every_layout_gives_the_same_rows(read, name):
    content, options = SOURCES[name]
    assert read(content, **options) == sorted(ROWS)


@pytest.mark.parametrize("name", ["txt", "csv", "arff", "lines", "parquet"])
def test_our_own_formats_read_back(read, name, tmp_path):
    data = kddgen.make_lucs(rows=50, columns=12, density=40, seed=1, format=name)
    options = {"order": "row", "item": "item"} if name == "lines" else {}
    assert read(data.write(tmp_path / "data"), **options) == sorted(data)


def test_matrices_number_their_items_from_one(read):
    data = kddgen.make_lucs(rows=50, columns=12, density=40, seed=1)
    assert read(data.to_numpy()) == read(data.to_sparse()) == read(data) == sorted(data)


def test_a_nominal_attribute_gives_an_item_for_each_value(read):
    head = "@relation r\n@attribute jam {t}\n@attribute total {low,high}\n@data\n"
    rows = read(head + "t,low\n?,high\n" * 2)
    assert rows == [["jam", "total=low"]] * 2 + [["total=high"]] * 2


def test_blank_lines_can_be_empty_baskets(read):
    assert read("1 2\n\n3\n", empty_rows="keep") == [[], [1, 2], [3]]
    assert read("\n1 2\n3\n\n\n") == [[1, 2], [3]]


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("1 2\n\n3\n", {}, "empty_rows must be keep or skip, since line 2"),
        ("item 1,item 2\n" + BASKETS, {}, "may be a title or a header"),
        ("Sales of 2024\n" + "1 2\n3 4\n" * 9, {}, "title or a header"),
        (ORDER_LINES, {}, "looks like order lines"),
        (ORDER_LINES.partition("\n")[2], {}, "looks like order lines"),
        (LINES, {}, "'invoice' holds .* name order and item"),
        (ORDER_LINES, COLUMNS | {"item": "prodcut"}, "Did you mean 'product'"),
        (ORDER_LINES, {"order": "invoice"}, "item is required"),
        (ORDER_LINES + ",jam,1\n", COLUMNS, "blank in 1 rows"),
        (ORDER_LINES, COLUMNS | {"separator": "tab"}, "separator has no meaning"),
        (FLAGS.astype(int).to_csv(index_label="id"), {}, "'id' holds .* List the column in drop"),
        (BASKETS.encode("cp1252"), {}, "not UTF-8"),
        (ROWS, {"header": True}, "header is for a file or a frame"),
        (np.array([[1, 2], [3, 4]]), {}, "holds 2, but a matrix"),
        (7, {}, "must be a path"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_doubtful_file_is_refused_with_the_cause(read, content, options, words):
    with pytest.raises(kddgen.RecipeError, match=words):
        read(content, **options)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (ROWS[:19], "19 baskets, but a fit needs 20"),
        ([[]] * 30, "all empty"),
        ([*ROWS, ["a\nb"]], "no line break"),
        ([*ROWS, ["a" * 501]], "1 to 500 characters"),
        ([[1]] * 30 + [range(10_001)], "10,001 items in one basket"),
        ([[1]] * 101, "101 baskets, but the limit is 100"),
    ],
    ids=["few", "empty", "line break", "long name", "long row", "many"],
)
def test_limits_refuse_before_fitting(rows, words, monkeypatch):
    monkeypatch.setattr(fit, "MOST_ROWS", 100)
    with pytest.raises(kddgen.RecipeError, match=words):
        kddgen.fit_baskets(rows)
