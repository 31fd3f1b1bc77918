"""Keys as files and frames."""

import csv
import io
import json

import pytest

import kddgen
from kddgen import read_transactions
from kddgen.kinds.patterns.documents import ItemsetKey
from kddgen.kinds.patterns.order import in_order
from kddgen.kinds.patterns.table import Patterns
from kddgen.kinds.transactions.block import Block

RULES = {"kind": "rules", "min_confidence": 0.6}
NAMES = ["=SUM(A1)", 'say "hi", twice', "10", "crème", "a\\b"]


def text(key, format):
    return b"".join(key.file(format).chunks()).decode()


def test_the_formats_of_a_small_key():
    baskets = read_transactions([[0, 10], [10, 0], [10], [9]])
    itemsets, rules = baskets.key(min_count=2), baskets.key(min_count=2, **RULES)
    assert text(itemsets, "spmf") == "0 #SUP: 2\n10 #SUP: 3\n0 10 #SUP: 2\n"
    assert text(itemsets, "csv") == "items,count\n0,2\n10,3\n0 10,2\n"
    assert text(rules, "spmf") == f"0 ==> 10 #SUP: 2 #CONF: 1.0\n10 ==> 0 #SUP: 2 #CONF: {2 / 3}\n"
    assert text(rules, "csv").splitlines()[1:] == ["0,10,2,2,3", "10,0,2,3,2"]
    assert rules.lines() == ["{0} -> {10}: 2 of 2", "{10} -> {0}: 2 of 3"]
    assert json.loads(text(itemsets, "json")) == {
        "recipe": None,
        "kind": "frequent",
        "rows": 4,
        "min_count": 2,
        "patterns": list(itemsets),
    }


@pytest.mark.parametrize("fields", [{"min_count": 4}, {"min_count": 4} | RULES, {"min_count": 99}])
def test_every_format_is_scored_as_correct(fields, tmp_path):
    dataset = kddgen.make_lucs(rows=40, columns=12, density=50, seed=3)
    key = dataset.key(**fields)
    for found in (key, key.to_frame(), *(key.write(tmp_path / n) for n in ("k", "k.txt", "k.csv"))):
        assert dataset.score(found, **fields)
    document = json.loads((tmp_path / "k").read_text())
    assert len(ItemsetKey.parse(document).patterns) == len(key)
    assert document["recipe"] == dataset.manifest["recipe"]
    assert document["patterns"] == list(key) == key.to_frame().to_dict("records")


def test_a_key_of_many_blocks_is_one_document():
    key = read_transactions([range(17)]).key(min_count=1)
    patterns = [pattern["items"] for pattern in json.loads(text(key, "json"))["patterns"]]
    assert len(set(map(tuple, patterns))) == 2**17 - 1
    assert patterns == sorted(patterns, key=lambda items: (len(items), items))


@pytest.mark.parametrize("fields", [{}, RULES])
def test_names_stay_text(fields):
    baskets = read_transactions([NAMES, NAMES[:2]])
    key = baskets.key(min_count=1, **fields)
    sides = ["antecedent", "consequent"] if fields else ["items"]
    for row, pattern in zip(csv.DictReader(io.StringIO(text(key, "csv"))), key, strict=True):
        assert [json.loads(row[side]) for side in sides] == [pattern[side] for side in sides]
    for format in ("csv", "json", "spmf"):
        assert baskets.score(text(key, format), min_count=1, **fields)


def test_a_dataset_with_names_speaks_in_them():
    dataset = kddgen.make_lucs(rows=30, columns=5, density=60, seed=1)
    renamed = [[NAMES[item - 1] for item in row] for row in dataset]
    dataset.plan.names = NAMES
    assert dataset.to_lists() == renamed
    assert list(dataset.to_frame().columns) == NAMES
    key = read_transactions(renamed).key(kind="maximal", min_count=5)
    assert list(dataset.key(kind="maximal", min_count=5)) == list(key)
    assert dataset.score([["10"]], kind="maximal", min_count=5) == read_transactions(renamed).score(
        [["10"]], kind="maximal", min_count=5
    )


def test_patterns_with_parts_are_ordered_as_lists_of_lists():
    large = 2**31 - 1  # Leaves room for one code in a digit.
    expected = [
        (large,),
        (1, 0, 1),
        (1, 0, large),
        (1, 2),
        (1, 0, 1, 0, 1),
        (1, 0, 1, 2),
        (1, 2, 3),
    ]
    for patterns in (expected, [tuple(min(code, 9) for code in p) for p in expected]):
        offsets, codes = Block.of_lists(patterns[::-1])
        ordered = in_order(Patterns(offsets, codes, offsets[1:] * 0))
        assert ordered.to_tuples(range(len(patterns))) == patterns
