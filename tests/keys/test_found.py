"""Results as miners really return them."""

from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from mlxtend.frequent_patterns import apriori, association_rules

import kddgen
from kddgen import read_transactions
from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.patterns.found.notation import Notation
from kddgen.kinds.patterns.found.objects import read_claims
from kddgen.kinds.patterns.names import Names

ROWS = [[2, 3], [2, 3], [2, 3], [2], [1], []]
RULES = {"kind": "rules", "min_confidence": 0.7}
Record = namedtuple("Record", ["items", "support"])

ITEMSETS = {
    "SPMF": "2 #SUP: 4\n3 #SUP: 3\n3 2 #SUP: 3\n",
    "SPMF with ids, from Windows": "\ufeff2  #SUP: 4 #TID: 0 1 2\r\n\r\n3 #SUP: 3\r\n2 3 #SUP: 3",
    "UTF-16": "2 #SUP: 4\n3 #SUP: 3\n2 3 #SUP: 3\n".encode("utf-16"),
    "FIMI": " (6)\n2 (4)\n3 (3)\n2 3  (3)\n",
    "Borgelt": "2 (66.6667)\n3 2 (50)\n3 (50)\n",
    "PAMI": "2:4 \n3:3 \n3\t2:3 \n",
    "mlxtend's CSV": ",support,itemsets\n0,0.6666666666666666,frozenset({'2'})\n"
    "1,0.5,frozenset({np.int64(3)})\n2,0.5,\"frozenset({'2', '3'})\"\n",
    "arules": '"items","support","count"\n"1","{2}",0.666666666666667,4\n"2","{3}",0.5,3\n'
    '"3","{2,3}",0.5,3\n',
    "arules, German": '"items";"support"\n"1";"{2}";0,6666667\n"2";"{3}";0,5\n"3";"{2,3}";0,5\n',
    "Spark's JSON": '{"items":[2],"freq":4}\n{"items":[3],"freq":3}\n{"items":[3,2],"freq":3}\n',
    "dict": {frozenset("2"): 4, (3,): 3, (3, 2): 3},
    "PAMI's dict": {"2": 4, "3\t": 3, "3\t2": 3},
    "dicts by length": {1: {(2,): 4, (3,): 3}, 2: {(2, 3): 3}},
    "pairs": [({2}, 4.0), (np.array([3]), np.int32(3)), ((2.0, 3), 3)],
    "with more measures": [((2,), 4, 66.7), ((3,), 3, 50.0), ((2, 3), 3, 50.0)],
    "reversed pairs": [(4, [2]), (3, [3]), (3, [2, 3])],
    "32-bit shares": [([2], np.float32(4 / 6)), ([3], 0.5), ([2, 3], 0.5)],
    "named tuples": [Record({2}, 4 / 6), Record({3}, 0.5), Record({2, 3}, 0.5)],
    "PAMI's frame": pd.DataFrame({"Patterns": ["2", "3", "3 2"], "Support": [4, 3, 3]}),
    "polars": pl.DataFrame({"items": [[2], [3], [2, 3]], "freq": [4, 3, 3]}),
}
WITHOUT_COUNTS = ["2\n3\n2 3\n", "{2}\n{3}\n{2,3}", "[[2], [3], [2, 3]]", {(2,), (3,), (3, 2), ()}]
FOUND_RULES = {
    "SPMF": "2 ==> 3 #SUP: 3 #CONF: 0.75 #LIFT: 1.5 #TID: 0 1 2\n3 ==> 2 #SUP: 3 #CONF: 1.0\n",
    "Borgelt": "3 <- 2 (66.6667, 75)\n2 <- 3 (50, 100)\n2 <-  (100, 66.6667)\n",
    "PAMI": "Antecedent -> Consequent : Support : Confidence\n2 -> 3 : 3 : 0.75\n3 -> 2 : 3 : 1.0",
    "arules": '"rules","support","confidence","coverage","lift","count"\n'
    '"1","{2} => {3}",0.5,0.75,0.666666666666667,1.5,3\n"2","{3} => {2}",0.5,1,0.5,1.5,3\n',
    "tuples": [({2}, {3}, 3, 0.75), ([3], [2], 3, 1.0)],
    "confidence alone": [[{2}, {3}, 0.75], [{3}, {2}, 1.0]],
    "pyfim": [(3, (2,), 3, 75.0), (2, (3,), 3, 100.0)],
    "by antecedent": {(2,): ((3,), 0.75), (3,): ((2,), 1.0)},
    "objects": [SimpleNamespace(lhs=(a,), rhs=(5 - a,), count_full=3) for a in (2, 3)],
}


def assert_read_with_numbers(found, **fields):
    """One more row with both items changes every count, and no pattern."""
    assert read_transactions(ROWS).score(found, min_count=2, **fields)
    other = read_transactions([*ROWS, [2, 3]]).score(found, min_count=2, **fields)
    assert (other.missing, other.extra, other.repeated) == (0, 0, 0)
    assert other.wrong_counts


@pytest.mark.parametrize("name", ITEMSETS)
def test_itemsets(name):
    assert_read_with_numbers(ITEMSETS[name])


@pytest.mark.parametrize("name", FOUND_RULES)
def test_rules(name):
    assert_read_with_numbers(FOUND_RULES[name], **RULES)


@pytest.mark.parametrize("found", WITHOUT_COUNTS)
def test_itemsets_without_counts(found):
    assert read_transactions(ROWS).score(found, min_count=2)


@pytest.mark.parametrize("found", ["", "\n", "[]", [], {}, pd.DataFrame(), "items,count\n"])
def test_nothing_found(found):
    assert read_transactions(ROWS).score(found, min_count=2).missing == 3
    assert read_transactions(ROWS).score(found, min_count=5)


def test_mlxtend_itself(tmp_path):
    dataset = kddgen.make_lucs(rows=128, columns=8, density=50, seed=1)
    itemsets = apriori(dataset.to_frame(), min_support=0.125, use_colnames=True)
    rules = association_rules(itemsets, min_threshold=0.5)
    for frame, fields in ((itemsets, {}), (rules, {"kind": "rules", "min_confidence": 0.5})):
        frame.to_csv(tmp_path / "found.csv")
        assert dataset.score(frame, min_support=0.125, **fields)
        assert dataset.score(tmp_path / "found.csv", min_support=0.125, **fields)
        assert dataset.score(frame[1:], min_support=0.125, **fields).missing == 1


@pytest.mark.parametrize(
    "found",
    [
        "size:4\nwhole milk\nsize:4\twhole milk\n",
        "size:4:1\nwhole milk:1\nwhole milk\tsize:4:1\n",
        'items\n{size:4}\n{whole milk}\n"{size:4,whole milk}"\n',
        {"size:4": 1, "whole milk": 1, ("size:4", "whole milk"): 1},
    ],
)
def test_names_with_spaces_and_colons(found):
    assert read_transactions([["whole milk", "size:4"]]).score(found, min_count=1)


@pytest.mark.parametrize(
    "found",
    [
        "1 -1 4 5 -1 #SUP: 2\n3 -1 3 -1 -2 #SUP: 2",
        '"sequence","count"\n"1","<{1},{4,5}>",2\n"2","<{3},{3}>",2',
        'sequence,freq\n"[[1], [4, 5]]",2\n"[[3], [3]]",2',
        [{"sequence": [[1], [4, 5]], "freq": 2}, (2, [3, 3])],
        {((1,), (4, 5)): 2, (3, 3): 2},
    ],
)
def test_sequences(found):
    claims = list(read_claims(found, Notation(Form.SEQUENCE, Names(5))))
    parts = [[[*map(int, part)] for part in claim.parts] for claim in claims]
    assert parts == [[[1], [4, 5]], [[3], [3]]]
    assert [[*claim.numbers.values()] for claim in claims] == [[2], [2]]


@pytest.mark.parametrize(
    ("found", "message"),
    [
        ("2 #SUP: 4\n\n2 3 #SU", "Line 3 of found, '2 3 #SU', .* does not end as line 1 does"),
        ("2 #SUP: 4 #CONF: high", "Line 1 of found"),
        ("{'2', 3}", "Line 1 of found"),
        ("2 (4)\n2 3", "Line 2 of found"),
        ("2 3\n2 (4)", "Line 2 of found"),
        ("2:4\nTotal time: 5", "Line 2 .* 'Total' is not an item"),
        ("3 ==> 2 #SUP: 3 #CONF: 1.0", "Line 1 .* set kind to rules"),
        ("items,count\n2,4\n3\n", "Line 3 .* 1 fields, but the table has 2"),
        ("items,count\n2,many\n", "Line 2 .* 'many' stands where a number belongs"),
        ('{"patterns": [\n{"items": [2]},\n{"it', "Line 3 of found cannot be read as JSON"),
        ("[" * 100_000, "nested too deeply"),
        (b"2 (4)\n\xff", "Line 2 of found is not UTF-8"),
        ([[2], 3], r"found\[1\], 3, cannot be read"),
        ([{"stuff": [2]}], r"found\[0\].* needs items"),
        ([[2], [2.5, 1, 3]], r"found\[1\] has .* an item is a whole number or a name"),
        ([[[2], [3]]], r"found\[0\] has"),
        (None, "found is null"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_an_error_with_its_place(found, message):
    with pytest.raises(kddgen.RecipeError, match=message):
        read_transactions(ROWS).score(found, min_count=2)


def test_numbers_for_data_with_names_are_extra_and_other_words_an_error():
    baskets = read_transactions([["whole milk"]])
    assert baskets.score("1 2 #SUP: 30", min_count=1).extra == 1
    with pytest.raises(kddgen.RecipeError, match="'Elapsed' is not an item"):
        baskets.score("Elapsed time: 30", min_count=1)
