import itertools
import json
import random
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import kddgen
from kddgen.compiled.stopping import Stop, StoppedError
from kddgen.methods.quest.recipe import QuestRecipe
from support import download, plan_of, read_rows, refusal, unzip


def plain_rows(patterns, mean_length, rows):
    """The process as the paper tells it, one draw at a time."""
    rng, lengths = random.Random(1), np.random.default_rng(1)
    weights = np.cumsum([pattern["weight"] for pattern in patterns]).tolist()
    carried = None
    for index in range(rows):
        aim, row = 1 + lengths.poisson(mean_length - 1), set()
        carried = carried if index % 64 else None
        while len(row) < aim:
            items, carried = carried, None
            if not items:
                pattern = rng.choices(patterns, cum_weights=weights)[0]
                items = list(pattern["items"])
                while items and rng.random() < pattern["corruption"]:
                    items.pop(rng.randrange(len(items)))
            if row and len(row) + len(items) > aim and rng.random() < 0.5:
                carried = items
                break
            row.update(items)
        yield row


def test_rows_follow_the_plain_process():
    dataset = kddgen.make_quest(rows=40_000, items=300, patterns=100, seed=1)
    patterns = dataset.manifest["truth"]["patterns"]
    plain, ours = list(plain_rows(patterns, 10, 40_000)), [set(row) for row in dataset]

    def same(count):
        table = np.array([count(plain), count(ours)])
        return stats.chi2_contingency(table[:, table.min(axis=0) > 20]).pvalue

    assert same(lambda rows: np.bincount([len(row) for row in rows], minlength=99)) > 0.001
    assert (
        same(lambda rows: [sum(row >= set(p["items"]) for row in rows) for p in patterns]) > 0.001
    )
    supports = [
        np.bincount([i for row in rows for i in row], minlength=301) for rows in (plain, ours)
    ]
    assert (np.abs(supports[0] - supports[1]) <= 4.5 * np.sqrt(sum(supports))).all()


def test_patterns_follow_their_distributions():
    fields = {"rows": 1, "items": 100_000, "patterns": 20_000, "correlation": 0.25}
    patterns = plan_of("quest", **fields).truth(None)["patterns"]
    sizes = np.array([len(pattern["items"]) for pattern in patterns])
    assert (sizes.mean(), sizes.var()) == pytest.approx((4, 3), rel=0.04)
    assert stats.kstest([20_000 * p["weight"] for p in patterns], "expon").pvalue > 0.001
    levels = np.array([pattern["corruption"] for pattern in patterns])
    assert (levels == 0).mean() == pytest.approx(stats.norm.cdf(-0.5 / 0.1**0.5), abs=0.006)
    shared = [len(set(a["items"]) & set(b["items"])) for a, b in itertools.pairwise(patterns)]
    wanted = np.rint(np.random.default_rng(1).exponential(0.25, 19_999) * sizes[1:])
    expected = np.minimum(wanted, np.minimum(sizes[1:], sizes[:-1])).mean()
    assert np.mean(shared) == pytest.approx(expected, rel=0.04)


@given(
    items=st.sampled_from([1, 2, 9, 600]),
    patterns=st.sampled_from([1, 3, 60]),
    lengths=st.tuples(st.floats(0, 1), st.floats(0, 1)),
    corruption=st.sampled_from([(0, 0), (1, 0), (0.999999, 0), (0.5, 0.1), (0.5, 1)]),
    correlation=st.sampled_from([0, 0.5, 1]),
    seed=st.integers(0, 99),
)
def test_it_ends_with_exact_rows_and_counts(
    items, patterns, lengths, corruption, correlation, seed
):
    fields = {"items": items, "patterns": patterns, "correlation": correlation, "seed": seed}
    fields |= {
        "mean_length": max(1, lengths[0] * items),
        "mean_pattern_length": max(1, lengths[1] * items),
    }
    fields |= {"corruption_mean": corruption[0], "corruption_variance": corruption[1]}
    files = unzip(download("quest", rows=130, bundle=True, **fields))
    rows, truth = read_rows(files["transactions.txt"]), json.loads(files["manifest.json"])["truth"]
    assert len(rows) == 130
    assert all(row and row == sorted(set(row)) and 1 <= row[0] <= row[-1] <= items for row in rows)
    assert len(truth["patterns"]) == patterns
    sets = [set(row) for row in rows]
    for pattern in truth["patterns"]:
        assert pattern["items"] == sorted(set(pattern["items"]))
        assert pattern["count"] == sum(row.issuperset(pattern["items"]) for row in sets)


def test_t10i4d100k_is_like_the_public_file_and_its_counts_recount():
    dataset = kddgen.make_quest(preset="T10I4D100K", seed=1)
    lengths, truth = np.diff(dataset.offsets), dataset.manifest["truth"]
    assert (len(lengths), lengths.mean(), lengths.std()) == pytest.approx(
        (100_000, 10.1, 3.67), rel=0.02
    )
    assert 790 < np.count_nonzero(truth["column_counts"]) < 900
    columns = dataset.to_numpy().T.copy()
    recount = [columns[np.array(p["items"]) - 1].all(axis=0).sum() for p in truth["patterns"]]
    assert recount == [pattern["count"] for pattern in truth["patterns"]]


def test_presets():
    assert download("quest", preset=" t5i2d0.3k") == download(
        "quest", rows=300, mean_length=5, mean_pattern_length=2
    )
    assert plan_of("quest", preset="T10I4D2M", rows="2e6").recipe.rows == 2_000_000
    assert "such as T10I4D100K" in refusal("quest", preset="T10")
    assert "rows is 5, but preset 'T10I4D1K' sets it to 1000" in refusal(
        "quest", preset="T10I4D1K", rows=5
    )


def test_a_short_dataset_is_the_start_of_a_long_one():
    assert download("quest", rows=100_000).startswith(download("quest", rows=1001))


SLOWEST = {"items": 1e4, "mean_length": 1e4, "mean_pattern_length": 1e4, "patterns": 1}
SLOWEST |= {"corruption_mean": 1, "corruption_variance": 0}


def test_rows_that_fill_an_item_at_a_time_have_their_true_cost_and_a_preview():
    plan = plan_of("quest", rows=1000, **SLOWEST)
    # Each of nearly 10,000 items takes at least one pick, which passes half of the pattern.
    assert plan.work() > 1000 * 9000 * 5000
    fields = SLOWEST | {"items": 2000, "mean_length": 2000, "mean_pattern_length": 2000}
    figure = kddgen.make_quest(rows=1000, seed=1, **fields).plot().figure
    assert int(figure.texts[1].get_text().removeprefix("A sample of ").split()[0]) < 100


def test_a_part_pays_for_the_rows_before_it_in_its_run():
    first, last = (plan_of("quest", rows=64, parts=64, part=part).work() for part in (0, 63))
    assert last > 10 * first


def test_fully_corrupted_rows_need_no_run():
    fields = {"rows": 130, "items": 90, "mean_pattern_length": 70, "patterns": 3}
    fields |= {"corruption_mean": 1, "corruption_variance": 0}
    parts = [download("quest", parts=9, part=part, **fields) for part in range(9)]
    assert b"".join(parts) == download("quest", **fields)


def test_patterns_that_take_nearly_every_item_cost_more_to_plan():
    fields = {"rows": 1, "mean_pattern_length": 1000}
    sparse, full = (QuestRecipe.parse(fields | {"items": n}).cost() for n in (100_000, 1000))
    assert full.plan_size > 4 * sparse.plan_size


def test_slow_rows_stop_when_asked():
    """Unless the kernel stops, these rows take minutes."""
    plan, stop = plan_of("quest", rows=5000, **SLOWEST), Stop()
    plan_of("quest", rows=1).block(range(1))
    threading.Timer(0.05, stop.request).start()
    with pytest.raises(StoppedError):
        stop.run(plan.block, range(5000))
