import gzip
import itertools
import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prefixspan import PrefixSpan

import kddgen
from kddgen import RecipeError
from kddgen.kinds.sequences.reading import holds_sequences, read_sequences
from sequential import brute_force, holds, length
from support import KDDGEN, run_spmf

KINDS = ["frequent", "closed", "maximal"]
FEW_ITEMS = {"rows": 201, "items": 40, "patterns": 15, "itemsets": 60, "seed": 1}

elements = st.sets(st.sampled_from([0, 1, 2, 70_000]), min_size=1).map(sorted)
rows = st.lists(elements, max_size=7).filter(lambda row: length(row) <= 9)
databases = st.lists(rows, min_size=1, max_size=5)


def as_dict(key):
    patterns = {tuple(map(tuple, each["elements"])): each["count"] for each in key}
    assert len(patterns) == len(key)
    return patterns


@settings(max_examples=100)
@given(databases, st.integers(1, 3), st.none() | st.integers(1, 4))
def test_keys_equal_brute_force(sequences, min_count, max_length):
    data = read_sequences(sequences)
    for kind in KINDS:
        everything = brute_force(sequences, kind, min_count).items()
        expected = [pair for pair in everything if length(pair[0]) <= (max_length or 99)]
        key = data.key(kind=kind, min_count=min_count, max_length=max_length)
        assert list(as_dict(key).items()) == expected


@settings(max_examples=40)
@given(databases, st.sampled_from(KINDS), st.integers(1, 6))
def test_top_is_the_highest_count_with_enough_patterns(sequences, kind, top):
    enough = [count for count in range(1, 6) if len(brute_force(sequences, kind, count)) >= top]
    if enough:
        assert read_sequences(sequences).key(kind=kind, top=top).min_count == max(enough)
    else:
        with pytest.raises(RecipeError, match="top"):
            read_sequences(sequences).key(kind=kind, top=top)


@settings(max_examples=60)
@given(databases, rows.filter(bool))
def test_counts_and_extensions_of_any_pattern(sequences, pattern):
    database = read_sequences([*sequences, pattern])._database()
    counts = brute_force([*sequences, pattern], "frequent", 1)

    def codes(pattern):
        parts = ([0, *(database.names.code(str(item)) for item in part)] for part in pattern)
        return tuple(itertools.chain(*parts))[1:]

    assert database.count([codes(pattern)]) == [counts[tuple(map(tuple, pattern))]]
    larger = {
        codes(other): count
        for other, count in counts.items()
        if length(other) == length(pattern) + 1 and holds(other, pattern)
    }
    best = [pair for pair in larger.items() if pair[1] == max(larger.values())]
    assert database.extension(codes(pattern)) in (best or [None])


def test_an_itemset_is_not_its_items_in_turn():
    data = read_sequences([[[1, 2]], [[1], [2]], [[1, 2], [1, 2]]])
    assert as_dict(data.key(kind="maximal", min_count=2)) == {((1,), (2,)): 2, ((1, 2),): 2}


@pytest.mark.parametrize("kind", ["closed", "maximal"])
@pytest.mark.parametrize(
    "row",
    [[[n] for n in range(200)], [list(range(200))], [[7]] * 300, [[1, 2], [3]] * 6],
    ids=["events", "one element", "repeats", "alternating"],
)
def test_one_long_sequence_is_its_only_closed_pattern(kind, row):
    key = read_sequences([row, row]).key(kind=kind, min_count=2)
    assert list(key) == [{"elements": row, "count": 2}]


def test_a_key_larger_than_a_batch_and_a_stack_is_whole():
    assert len(as_dict(read_sequences([range(14)]).key(min_count=1))) == 2**14 - 1
    assert len(read_sequences([range(400)]).key(min_count=1, max_length=2)) == 400 * 401 // 2


def test_a_key_that_would_explode_is_refused_with_a_cure(monkeypatch):
    monkeypatch.setenv("KDDGEN_MAX_KEY_PATTERNS", "10000")
    with pytest.raises(RecipeError, match=r"more than 10,000 patterns.*kind closed"):
        read_sequences([range(60)]).key(min_count=1)
    with pytest.raises(RecipeError, match="Use fewer rows"):
        kddgen.make_sequences(rows=1e12, seed=1).key(min_support=0.5)


def test_the_key_of_many_blocks_agrees_with_the_manifest():
    dataset = kddgen.make_sequences(rows=40_000, parts=2, part=1, seed=3)
    key, truth = as_dict(dataset.key(min_support=0.004)), dataset.manifest["truth"]
    planted = {tuple(map(tuple, each["elements"])): each["count"] for each in truth["patterns"]}
    planted |= {((item,),): count for item, count in enumerate(truth["item_counts"], 1)}
    frequent = {pattern: count for pattern, count in planted.items() if count >= 80}
    assert {pattern: key[pattern] for pattern in planted if pattern in key} == frequent
    assert max(map(length, frequent)) > 3


def test_a_score_says_why():
    data = read_sequences([[1, 1, 3, 2], [3, 2, 3, 1]])
    score = data.score(
        "3 -1 #SUP: 2\n3 -1 2 -1 #SUP: 1\n2 3 -1 #SUP: 2\n", kind="closed", min_count=2
    )
    assert (score.missing, score.extra, score.wrong_counts) == (1, 2, 1)
    assert "<{3}> is not closed: <{3} {2}> also has 2" in score.examples
    assert any("is not frequent: it has 0" in example for example in score.examples)


@pytest.mark.parametrize(
    ("algorithm", "kind"), [("PrefixSpan", "frequent"), ("ClaSP", "closed"), ("VMSP", "maximal")]
)
def test_spmf_reads_our_file_and_finds_our_key(tmp_path, algorithm, kind):
    dataset, found = kddgen.make_sequences(**FEW_ITEMS), tmp_path / "found.txt"
    words = ["run", algorithm, dataset.write(tmp_path / "sequences.txt"), found, "30%"]
    run_spmf(*words)
    assert len(dataset.key(kind=kind, min_support=0.3)) > 100
    assert dataset.score(found, kind=kind, min_support=0.3).examples == []


def test_prefixspan_reads_our_event_streams_and_finds_our_key(tmp_path):
    dataset = kddgen.make_sequences(mean_element_length=1, **FEW_ITEMS)
    lines = dataset.write(tmp_path / "sequences.txt").read_text().splitlines()
    found = PrefixSpan([list(map(int, line.split()[:-1:2])) for line in lines]).frequent(15)
    assert len(found) > 100
    assert dataset.score(found, min_count=15).examples == []


@pytest.mark.parametrize(
    "content",
    [
        b"0 -1 2 3 -1 -2\n-2\n3 -1 -2\n",
        b"\xef\xbb\xbf@CONVERTED_FROM_TEXT\r\n 0\t-1  3 2 3 -1 -2 \r\n\r\n-2\r\n# note\r\n3 -2",
        gzip.compress(b"0 -1 2 3 -1 -2\n-2\n3 -1 -2\n"),
    ],
    ids=["plain", "untidy", "gzip"],
)
def test_a_users_file_is_read_as_it_comes(tmp_path, content):
    (path := tmp_path / "mine.txt").write_bytes(content)
    data = read_sequences(path)
    assert holds_sequences(path)
    assert data.to_lists() == [[[0], [2, 3]], [], [[3]]]
    assert data.to_frame().to_numpy().tolist() == [[1, 1, 0], [1, 2, 2], [1, 2, 3], [3, 1, 3]]
    assert data.write(path).read_text() == "0 -1 2 3 -1 -2\n-2\n3 -1 -2\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1 -1 -2\n1 -1 2 -1\n", "Line 2 .* is no sequence"),
        ("1 -1 -1 -2\n", "Line 1 .* is no sequence"),
        ("# a\n<0> 1 -1 -2\n", "Line 2 .* is no sequence"),
        ("1 -1 -2 2 -1 -2\n", "Line 1 .* is no sequence"),
        ("# nothing\n", "has no sequences"),
        ("3000000000 -1 -2\n", "has 3000000000, but an item is"),
        ([[[1], []]], "Sequence 0 has an empty element"),
        ([[1], [[2.5]]], "Sequence 1 has 2.5, but an item is"),
        ([[-1]], "has -1, but an item is"),
        ([["ab"]], "has 'ab', but an item is"),
        ([1, 2], "Sequence 0 is 1, but it must be a list"),
    ],
)
def test_what_is_no_sequence_is_refused(tmp_path, source, message):
    if isinstance(source, str):
        (tmp_path / "mine.txt").write_text(source)
        source = tmp_path / "mine.txt"
    with pytest.raises(RecipeError, match=message):
        read_sequences(source)


def test_baskets_are_not_taken_for_sequences(tmp_path):
    (path := tmp_path / "baskets.txt").write_text("1 2 3\nitem-1 item-2\n")
    assert not holds_sequences(path)


def test_the_service_and_the_command_give_the_same_key(server, tmp_path):
    dataset, asked = kddgen.make_sequences(**FEW_ITEMS), {"kind": "closed", "min_count": 80}
    key = server.post("sequences/key", recipe=FEW_ITEMS, **asked).json()
    assert key["patterns"] == list(dataset.key(**asked)) != []
    request = {"recipe": FEW_ITEMS, "found": key["patterns"][1:]} | asked
    assert server.client.post("/v1/scores/sequences", json=request).json()["missing"] == 1
    words = ["key", dataset.write(tmp_path / "mine.txt"), "--kind", "closed", "--min-count", "80"]
    assert json.loads(subprocess.check_output([KDDGEN, *words]))["patterns"] == key["patterns"]
