"""A user's transactions, as they come."""

import gzip

import numpy as np
import pytest

import kddgen
from kddgen import read_transactions

NUMBERS = [[0, 7, 12], [], [7], [12, 10**17]]
NAMES = [["a, b", "crème", "whole milk"], [], ["007"], ["007", "7"]]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "baskets"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_transactions(path, **options).to_lists()

    return read


@pytest.mark.parametrize(
    "content",
    [
        "0 7 12\n\n7\n12 100000000000000000\n",
        "\ufeff12 0  7 12 \r\n \r\n7 \r\n100000000000000000 12",
        "0\t7\t12\r\r7\r12\t100000000000000000\r",
        "0, 7, 12\n,,\n7,,\n12;100000000000000000;\n",
        "sep=,\n0.0,7.0,12.0\n,,\n7,,\n12,100000000000000000,\n",
        '"0","7","12"\n\n"7"\n"12","100000000000000000"\n',
        "@CONVERTED_FROM_TEXT\n@ITEM=0=tea\n0 7 12\n\n# note\n7\n12 100000000000000000\n",
        gzip.compress(b"0 7 12\n\n7\n12 100000000000000000\n", mtime=0),
    ],
)
def test_numbers(content, read):
    assert read(content) == NUMBERS


@pytest.mark.parametrize(
    "content",
    [
        'whole milk,"a, b",crème\n\n007\n7, 007,7\n',
        "whole milk\ta, b\tcrème\n\t\t\n007\t\t\n7\t007\t\n",
        "whole milk;a, b;crème\n;;\n007;;\n7;007;\n",
        '"whole milk" "a, b" crème \n\n007\n7  007\n',
    ],
)
def test_names(content, read):
    assert read(content) == NAMES


def test_a_separator_or_an_encoding_can_be_named(read):
    assert read("whole milk\n1 2\n", separator="comma") == [["whole milk"], ["1 2"]]
    assert read("x\n1 2\n2 3\n", separator="space") == [["x"], ["1", "2"], ["2", "3"]]
    assert read("thé,café".encode("cp1252"), encoding="cp1252") == [["café", "thé"]]


def test_a_stray_tab_does_not_become_the_separator(read):
    assert read("a,b\nb,c\td\n") == [["a", "b"], ["b", "c\td"]]


def test_blank_lines_are_rows_unless_they_only_end_the_file(read):
    assert read("1\n\n2\n\n") == [[1], [], [2], []]
    assert read("1\n2\n\n \n") == read("\n1\n\n2\n", empty_rows="skip") == [[1], [2]]
    assert read("1\n2\n\n", empty_rows="keep") == [[1], [2], []]


def test_a_name_that_was_guarded_against_spreadsheets_is_itself_again(read):
    assert read("'=a,'tis\n") == [["'tis", "=a"]]
    assert read_transactions([["=a"]]).score("'=a #SUP: 1", min_count=1)


def test_a_generated_file_has_the_key_of_its_recipe(tmp_path):
    dataset = kddgen.make_lucs(rows=300, columns=9, density=9, empty_rows="allow", seed=1)
    own = read_transactions(dataset.write(tmp_path / "rows.txt"))
    assert len(own) == 300
    assert list(own.key(min_support=0.01)) == list(dataset.key(min_support=0.01))
    with pytest.raises(kddgen.RecipeError, match="table of 0 and 1"):
        read_transactions(dataset.write(tmp_path / "rows.csv", format="csv"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n \n", "has no items"),
        ("row,item\n1,5\n1,6\n2,5\n", "Line 1 .* 'row'.* a title or a header"),
        ("1 2\n2 n/a\n3\n", "Line 2 .* 'n/a', but most lines hold only numbers"),
        ("1 -1 2 3 -1 -2\n", "holds sequences"),
        ("@relation r\n@data\n0,1\n", "a table in arff"),
        ('a,b\n"c,d\ne\n', "Line 2 .* a quote that is out of place"),
    ],
)
def test_other_files_are_refused(content, message, read):
    with pytest.raises(kddgen.RecipeError, match=message):
        read(content)


def test_rows_in_memory():
    rows = [{3, -1}, np.array([3, 3]), (), iter([2])]
    assert read_transactions(iter(rows)).to_lists() == [[-1, 3], [3], [], [2]]
    assert read_transactions([["b", 1]]).to_lists() == [["1", "b"]]
    assert len(read_transactions([]).key(min_support=0.5)) == 0
    for bad, message in ((["1 2"], "Row 0 is '1 2'"), ([[1.5]], "has 1.5"), ([[None]], "has null")):
        with pytest.raises(kddgen.RecipeError, match=message):
            read_transactions(bad)
