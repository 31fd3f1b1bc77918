"""Reading users' tables as people save them, and writing their text back safely."""

import csv
import gzip
import io
import threading

import arff
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from kddgen import RecipeError
from kddgen.compiled.stopping import Stop, StoppedError
from kddgen.files import loading, unpacking
from kddgen.files.quoting import arff_word, csv_cell
from kddgen.files.sheets import open_sheet

CLEAN = 'x,X,café\n1.5,007,é\n,8,"a, b"\n-3,9,\'t\n'
CELLS = {"x": ["1.5", None, "-3"], "X": ["007", "8", "9"], "café": ["é", "a, b", "'t"]}
FRAME = pd.DataFrame({**CELLS, "x": [1.5, np.nan, -3]})
ARFF = """% A comment
@RELATION r
@attribute x numeric
@attribute X {007,8,9}
@attribute café string
@data
1.5,007,é
?,8,'a, b'
{0 -3, 1 9, 2 "'t"}
"""
AWKWARD = ["=1+1", "+A1", "-2+3", "@x", "'=y", "a,b", 'say "hi"', "it's", "?", "50%", "a\\b", "{é}"]


def cells(source, **options):
    with open_sheet(source, **options) as sheet:
        columns = map(sheet.texts, range(len(sheet.names)))
        texts = [[[*values, None][code] for code in codes] for codes, values in columns]
        return dict(zip(sheet.names, texts, strict=True))


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "up[1]*load"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


SAME = {
    "clean": CLEAN,
    "semicolons": "x;X;café\n1.5;007;é\n;8;a, b\n-3;9;'t\n",
    "tabs": "x\tX\tcafé\n1.5\t007\té\n\t8\ta, b\n-3\t9\t't",
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "title": "Results\n\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("é\n", "é\n\n,,\n") + ",,\n\n",
    "line of spaces": CLEAN.replace("é\n", "é\n  \n"),
    "separators at the ends": CLEAN.replace("\n", ",,\n"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "spaces": CLEAN.replace("007", " 007 ").replace(",X", ", X"),
    "gzip": gzip.compress(CLEAN.encode()),
    "arff": ARFF,
    "gzipped arff": gzip.compress(ARFF.encode()),
    "parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("name", SAME)
def test_a_file_reads_the_same_however_it_is_saved(saved, name):
    assert cells(saved(SAME[name])) == CELLS


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_frames_read_like_files(convert):
    assert cells(convert(FRAME)) == CELLS


def test_a_matrix_and_a_file_without_header_get_numbered_columns(saved):
    expected = {"d0": ["1", "3"], "d1": ["2", "4"]}
    assert cells(np.array([[1, 2], [3, 4]])) == cells(saved("1,2\n3,4\n"), header=False) == expected
    assert cells(saved("1,2\n3,4\n"), header=True) == {"1": ["3"], "2": ["4"]}


def test_a_stated_encoding_is_used(saved):
    for encoding in ("cp1252", "utf-16"):
        assert cells(saved(CLEAN.encode(encoding)), encoding=encoding) == CELLS


def test_numbers_tell_missing_cells_from_text(saved):
    path = saved("a;b\n 1e3;1,5\nNA;-2\n?;1.5\n1_2;\n-inf;x\n")
    with open_sheet(path) as sheet:
        np.testing.assert_equal(sheet.numbers(0), [1000, np.nan, np.nan, np.inf, np.inf])
        np.testing.assert_equal(sheet.numbers(1, True), [1.5, -2, np.inf, np.nan, np.inf])
    with open_sheet(pd.DataFrame({"a": np.float32([0.1])})) as sheet:
        assert sheet.numbers(0).tolist() == [0.1]


def test_a_frames_categories_are_text_even_if_they_are_numbers():
    frame = pd.DataFrame({"a": pd.Categorical([3, 1])})
    with open_sheet(frame) as sheet:
        assert (sheet.types, sheet.texts(0).values) == (["text"], ["1", "3"])
    assert frame["a"].tolist() == [3, 1]


def test_a_list_column_gives_offsets_and_elements():
    with open_sheet(pa.table({"items": [[7, 3], [], None, [3]]})) as sheet:
        offsets, (codes, values) = sheet.lists(0)
        assert sheet.types == ["list"]
    assert (offsets.tolist(), codes.tolist(), values) == ([0, 2, 2, 2, 3], [1, 0, 0], ["3", "7"])


REFUSED = {
    "is empty": b"",
    "no rows": "a,b\n",
    "not UTF-8": CLEAN.encode("cp1252"),
    "set encoding": CLEAN.encode("utf-16-le"),
    "workbook": b"PK\x03\x04....",
    "gzip compression is damaged": gzip.compress(CLEAN.encode())[:-12],
    "Set header": "1,2\n3,4\n",
    "2 columns are named 'a'": "a,a\nx,y\n",
    "same number of cells": "a,b\n1,2\n3\n4,5\n",
    "a note among": "a,b\n1,2\n3,4\nTotal\n",
    "Line 32": "a,b\n" + "1,2\n" * 30 + "3,4,5\n",
    "Line 30002": "a,b\n" + "1,2\n" * 30_000 + "3,4,5\n1,2\n",
    "1,001 columns": ",".join(f"c{index}" for index in range(1001)) + "\n" + "1," * 1000 + "1\n",
    "ARFF file cannot be read": ARFF.replace("?,8", "?,5"),
    "table cannot be read": FRAME.to_parquet()[:-20],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_cause(saved, cause):
    with pytest.raises(RecipeError, match=cause) as refusal:
        cells(saved(REFUSED[cause]))
    assert "kddgen-" not in str(refusal.value)


def test_sizes_are_limited_after_decompression(saved, monkeypatch):
    monkeypatch.setattr(loading, "MAX_CELLS", 8)
    for name in ("clean", "arff", "parquet"):
        with pytest.raises(RecipeError, match="more than 8 cells"):
            cells(saved(SAME[name]))
    monkeypatch.setattr(unpacking, "MAX_BYTES", 10_000)
    with pytest.raises(RecipeError, match="10,000 bytes once it is decompressed"):
        cells(saved(gzip.compress(b"1,2\n" * 5000)))


def test_the_database_reads_no_other_file(saved):
    path = saved(CLEAN)
    with open_sheet(path) as sheet, pytest.raises(duckdb.PermissionException):
        sheet._database.execute("FROM read_text(?)", [__file__])


def test_a_running_query_can_be_stopped(saved):
    def read():
        with open_sheet(saved(CLEAN)) as sheet:
            threading.Timer(0.05, stop.request).start()
            sheet._fetch("SELECT sum(hash(range)) FROM range(10000000000)")

    stop = Stop()
    with pytest.raises(StoppedError):
        stop.run(read)


def test_csv_cells_are_no_formulas_and_read_back_unchanged(saved):
    texts = [*AWKWARD, "-5", "+"]
    content = "a,b\n" + "".join(f"{csv_cell(text)},x\n" for text in texts)
    written = [row[0] for row in csv.reader(io.StringIO(content))]
    assert [cell for cell in written if cell[0] in "=+-@"] == ["-5", "+"]
    assert cells(saved(content))["a"] == texts


def test_arff_words_read_back_unchanged():
    words = [arff_word(text) for text in AWKWARD]
    content = f"@relation r\n@attribute a {{{','.join(words)}}}\n@data\n" + "\n".join(words)
    assert arff.loads(content)["data"] == [[text] for text in AWKWARD]
