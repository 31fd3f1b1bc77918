import collections
import io
import itertools
import json
import random

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import kddgen
from kddgen.output.estimate import estimated_bytes
from sequential import holds
from support import download, plan_of, refusal, unzip

SMALL = {"items": 30, "patterns": 20, "itemsets": 50}


def read_spmf(text):
    lines = text.decode().split("\n")
    assert lines.pop() == ""
    assert all(line.endswith(" -1 -2") for line in lines)
    return [[list(map(int, e.split(" "))) for e in line[:-6].split(" -1 ")] for line in lines]


def corrupted(pattern, slots, rng):
    elements, confidence = [list(element) for element in pattern["elements"]], pattern["confidence"]
    if rng.random() < confidence:
        confidence = 1
    while len(elements) > slots or (len(elements) > 1 and rng.random() >= confidence):
        elements.pop(rng.randrange(len(elements)))
    while sum(map(len, elements)) > 1 and rng.random() >= confidence:
        element = rng.choices(elements, list(map(len, elements)))[0]
        element.pop(rng.randrange(len(element)))
    return [element for element in elements if element]


def plain_sequences(patterns, mean_elements, mean_length, rows):
    """The process as the docs tell it, one draw at a time."""
    rng, sizes = random.Random(1), np.random.default_rng(1)
    weights = np.cumsum([pattern["weight"] for pattern in patterns]).tolist()
    carried = None
    for _ in range(rows):
        count, length = 1 + sizes.poisson([mean_elements - 1, mean_length - 1])
        slots, size = [[] for _ in range(count)], 0
        while size < count * length:
            pattern, carried = carried or rng.choices(patterns, cum_weights=weights)[0], None
            elements = corrupted(pattern, count, rng)
            if size and size + sum(map(len, elements)) > count * length and rng.random() < 0.5:
                carried = pattern
                break
            places = sorted(rng.sample(range(count), len(elements)))
            for element, slot in zip(elements, map(slots.__getitem__, places), strict=True):
                if not size or len(slot) + len(element) <= length or rng.random() < 0.5:
                    new = [item for item in element if mean_length == 1 or item not in slot]
                    slot += new
                    size += len(new)
        if mean_length == 1:
            yield [[item] for slot in slots for item in slot]
        else:
            yield [sorted(slot) for slot in slots if slot]


@pytest.mark.parametrize(("mean_elements", "mean_length", "rows"), [(8, 2, 6000), (70, 1, 900)])
def test_sequences_follow_the_plain_process(mean_elements, mean_length, rows):
    fields = {"items": 150, "patterns": 40, "itemsets": 300, "confidence_mean": 0.5, "seed": 1}
    fields |= {"mean_elements": mean_elements, "mean_element_length": mean_length}
    dataset = kddgen.make_sequences(rows=rows, **fields)
    patterns = dataset.manifest["truth"]["patterns"]
    plain, ours = list(plain_sequences(patterns, mean_elements, mean_length, rows)), list(dataset)

    def same(observe):
        counts = [collections.Counter(observe(sequences)) for sequences in (plain, ours)]
        table = np.array([[each[value] for each in counts] for value in counts[0]])
        return stats.chi2_contingency(table[table.sum(axis=1) > 20]).pvalue > 0.001

    assert same(lambda rows: map(len, rows))
    assert same(lambda rows: (sum(map(len, row)) for row in rows))
    assert same(lambda rows: (len(row[0]) for row in rows))
    assert same(lambda rows: (row[0][0] for row in rows))
    assert same(lambda rows: (row[-1][-1] for row in rows))
    for pattern in patterns:
        theirs = sum(holds(row, pattern["elements"]) for row in plain)
        assert abs(theirs - pattern["count"]) <= 4 * (theirs + pattern["count"]) ** 0.5


def test_the_default_is_like_ibms_output():
    dataset = kddgen.make_sequences(preset="C10T2.5S4I1.25D100K", seed=1)
    elements, items = np.diff(dataset.offsets), np.diff(dataset.element_offsets)
    measured = elements.mean(), elements.std(), items.mean(), items.std()
    assert measured == pytest.approx((8.97, 3.00, 2.69, 1.58), rel=0.015)
    assert len(np.unique(dataset.items)) == pytest.approx(5267, rel=0.03)


def test_patterns_follow_their_distributions():
    def patterns_of(**fields):
        many = {"rows": 1, "items": 10**5, "patterns": 10_000, "itemsets": 10**5}
        return plan_of("sequences", **many, **fields).truth(None)["patterns"]

    patterns = patterns_of(mean_pattern_element_length=2)
    sizes = np.array([len(pattern["elements"]) for pattern in patterns])
    assert (sizes.mean(), sizes.var()) == pytest.approx((4, 3), rel=0.04)
    lengths = np.array([len(element) for pattern in patterns for element in pattern["elements"]])
    assert (lengths.mean(), lengths.var()) == pytest.approx((2, 1), rel=0.04)
    assert stats.kstest([10_000 * p["weight"] for p in patterns], "expon").pvalue > 0.001
    assert stats.kstest([p["confidence"] for p in patterns], "norm", (0.75, 0.1)).statistic < 0.02

    def shared(patterns):
        sets = [set(map(tuple, pattern["elements"])) for pattern in patterns]
        return np.mean([len(a & b) for a, b in itertools.pairwise(sets)])

    wanted = np.rint(np.random.default_rng(1).exponential(0.25, 9999) * sizes[1:])
    expected = np.minimum(wanted, np.minimum(sizes[1:], sizes[:-1])).mean()
    assert shared(patterns) == pytest.approx(expected, rel=0.05)
    assert shared(patterns_of(correlation=0)) < 0.01


@given(
    items=st.sampled_from([1, 2, 9, 600]),
    counts=st.sampled_from([(1, 1), (3, 2), (12, 200)]),
    mean_elements=st.sampled_from([1, 2.5, 70, 150]),
    lengths=st.tuples(*3 * [st.sampled_from([1, 1.5, 20])]),
    confidence=st.sampled_from([(0, 0), (1, 0), (0.75, 0.1), (0.5, 1)]),
    correlation=st.sampled_from([0, 1]),
    seed=st.integers(0, 99),
)
def test_it_ends_with_exact_rows_and_counts(
    items, counts, mean_elements, lengths, confidence, correlation, seed
):
    fields = {
        "items": items,
        "patterns": counts[0],
        "itemsets": counts[1],
        "mean_elements": mean_elements,
        "mean_element_length": min(lengths[0], items),
        "mean_pattern_element_length": min(lengths[1], items),
        "mean_pattern_elements": min(lengths[2], counts[1]),
        "confidence_mean": confidence[0],
        "confidence_std": confidence[1],
        "correlation": correlation,
        "itemset_correlation": correlation,
    }
    files = unzip(download("sequences", rows=9, bundle=True, seed=seed, **fields))
    rows, truth = read_spmf(files["sequences.txt"]), json.loads(files["manifest.json"])["truth"]
    assert len(rows) == 9
    assert len(truth["patterns"]) == counts[0]
    for row in [*rows, *(pattern["elements"] for pattern in truth["patterns"])]:
        assert all(e == sorted(set(e)) and 1 <= e[0] <= e[-1] <= items for e in row)
        assert fields["mean_element_length"] > 1 or {len(element) for element in row} == {1}
    for pattern in truth["patterns"]:
        assert pattern["count"] == sum(holds(row, pattern["elements"]) for row in rows)
    held = collections.Counter(item for row in rows for item in set().union(*row))
    assert truth["item_counts"] == [held[item] for item in range(1, items + 1)]
    assert truth["elements"] == sum(map(len, rows))
    assert truth["occurrences"] == sum(len(element) for row in rows for element in row)


def test_counts_of_many_blocks_recount():
    dataset = kddgen.make_sequences(rows=19_000, seed=2)
    rows, holders = dataset.to_lists(), collections.defaultdict(set)
    for number, row in enumerate(rows):
        for item in itertools.chain(*row):
            holders[item].add(number)
    for pattern in dataset.manifest["truth"]["patterns"]:
        possible = set.intersection(*(holders[i] for i in itertools.chain(*pattern["elements"])))
        assert pattern["count"] == sum(holds(rows[n], pattern["elements"]) for n in possible)


def test_few_items_repeat_across_elements():
    rows = kddgen.make_sequences(rows=500, items=6, seed=1).to_lists()
    assert np.mean([len(set().union(*row)) < sum(map(len, row)) for row in rows]) > 0.95
    assert np.mean([len(element) for row in rows for element in row]) == pytest.approx(2.5, abs=0.2)


@pytest.mark.parametrize("given_length", [None, 2])
def test_event_streams_keep_their_patterns_items(given_length):
    fields = {"mean_element_length": "1", "mean_pattern_element_length": given_length}
    dataset = kddgen.make_sequences(rows=2000, seed=1, **fields)
    assert len(dataset.items) == dataset.offsets[-1]
    assert dataset.manifest["recipe"]["mean_pattern_element_length"] == (given_length or 1)
    lengths = [len(pattern["elements"]) for pattern in dataset.manifest["truth"]["patterns"]]
    assert np.mean(lengths) == pytest.approx(4 * (given_length or 1), rel=0.05)


@pytest.mark.parametrize("shape", [{}, {"mean_elements": 900}, {"mean_element_length": 1}])
def test_any_part_or_start_is_that_of_the_whole(shape):
    fields = SMALL | shape | {"header": False, "format": "lines"}
    whole = download("sequences", rows=150, **fields)
    parts = [download("sequences", rows=150, parts=7, part=part, **fields) for part in range(7)]
    assert b"".join(parts) == whole
    assert whole.startswith(download("sequences", rows=67, **fields))


def test_a_far_part_costs_its_own_rows_and_an_empty_one_is_empty():
    far = download("sequences", rows=1e15, parts=1e14, part=1e14 - 1, format="spade", **SMALL)
    assert {line.split()[0] for line in far.decode().splitlines()} == {
        str(10**15 - back) for back in range(10)
    }
    empty = kddgen.make_sequences(rows=1, parts=2, seed=1, **SMALL)
    assert (empty.to_lists(), len(empty.to_frame()), empty.manifest["truth"]["elements"]) == (
        [],
        0,
        0,
    )
    assert empty.plot().png


def test_every_format_and_view_holds_the_same_sequences():
    fields = {"rows": 400, "items": 200_000, "patterns": 99, "parts": 2, "part": 1, "seed": 1}
    dataset = kddgen.make_sequences(**fields)
    rows = dataset.to_lists()
    assert read_spmf(download("sequences", **fields)) == rows
    elements = [(s, e, items) for s, row in enumerate(rows, 201) for e, items in enumerate(row, 1)]
    spade = download("sequences", format="spade", **fields).decode().splitlines()
    assert spade == [" ".join(map(str, [s, e, len(items), *items])) for s, e, items in elements]
    lines = pd.read_csv(io.BytesIO(download("sequences", format="lines", **fields)))
    for frame in (lines, dataset.to_frame()):
        assert list(frame.columns) == ["sequence", "event", "item"]
        assert frame.to_numpy().tolist() == [[s, e, i] for s, e, items in elements for i in items]
    parquet = io.BytesIO(download("sequences", format="parquet", **fields))
    assert pq.read_table(parquet).to_pydict() == {"sequence": rows}
    assert [row for block in dataset.blocks(rows=33) for row in block.to_lists()] == rows
    bounds = dataset.element_offsets[dataset.offsets[5] : dataset.offsets[6] + 1]
    assert [dataset.items[a:b].tolist() for a, b in itertools.pairwise(bounds)] == rows[5]


@pytest.mark.parametrize("name", ["txt", "spade", "lines", "parquet"])
def test_a_bundle_names_its_file_and_its_size_is_foreseen(name):
    fields = {"rows": 12_000, "format": name, "bundle": True} | SMALL
    content = download("sequences", **fields)
    assert list(unzip(content)) == [f"sequences.{name}", "manifest.json"]
    assert estimated_bytes(plan_of("sequences", **fields)) == pytest.approx(len(content), rel=0.1)


def test_presets():
    spelled = {"mean_elements": 5, "mean_element_length": 2, "mean_pattern_elements": 3}
    expected = download("sequences", rows=300, mean_pattern_element_length=1.5, **spelled)
    for name in ("C5T2S3I1.5D300", " c5t2s3i1.5d0.3k", "C5-T2-S3-I1.5-D300", "C5.T2.S3.I1.5.D300"):
        assert download("sequences", preset=name) == expected
    assert plan_of("sequences", preset="C10T1S4I1.25D2M").recipe.rows == 2_000_000


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"preset": "T10I4D100K"}, "C<c>T<t>S<s>I<i>D<n>[K|M], such as C10T2.5S4I1.25D100K"),
        ({"preset": "C10T2S4I1D1K"}, "rows is 5, but preset 'C10T2S4I1D1K' sets it to 1000"),
        ({"items": 2}, "mean_element_length is 2.5, but there are only 2 items"),
        ({"itemsets": 3}, "mean_pattern_elements is 4, but there are only 3 itemsets"),
        ({"mean_elements": 1e4, "mean_element_length": 11}, "110,000 items in a sequence"),
        ({"mean_pattern_elements": 999, "mean_pattern_element_length": 999}, "items in a pattern"),
        ({"mean_element_length": True}, "must be a number"),
        ({"format": "csv"}, "lines"),
    ],
)
def test_refusals_name_their_cause(fields, message):
    assert message in refusal("sequences", rows=5, **fields)


def test_work_rises_where_patterns_cannot_fill_a_sequence_or_are_all_candidates():
    usual = plan_of("sequences", rows=1000).work()
    one_item = {"patterns": 1, "itemsets": 1, "mean_pattern_elements": 1}
    assert plan_of("sequences", rows=1000, **one_item).work() > 10 * usual
    assert plan_of("sequences", rows=1000, items=10, bundle=True).work() > 100 * usual


def test_the_preview_ranks_the_patterns_by_their_counts():
    dataset = kddgen.make_sequences(rows=2000, seed=1, **SMALL)
    patterns, sequences, elements = dataset.plot().figure.axes
    longer = (p for p in dataset.manifest["truth"]["patterns"] if sum(map(len, p["elements"])) > 1)
    top = max(longer, key=lambda pattern: pattern["count"])
    label = " ".join("{" + ",".join(map(str, element)) + "}" for element in top["elements"])
    assert patterns.texts[0].get_text() == f"<{label}>"
    assert patterns.patches[0].get_width() == pytest.approx(top["count"] / 20)
    assert sequences.get_title("left").endswith(f"{np.diff(dataset.offsets).mean():.1f}")
    assert elements.get_title("left").endswith(f"{np.diff(dataset.element_offsets).mean():.1f}")
