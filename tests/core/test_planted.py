import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend.frequent_patterns import association_rules, fpgrowth
from scipy import stats

import kddgen
from kddgen.kinds.transactions.planting.dealing import deal
from kddgen.kinds.transactions.planting.sorting import sort_entries
from support import plan_of, refusal

RULE = {"antecedent": [1, 2], "consequent": [5], "count": 300, "antecedent_count": 400}


def holders(cells, items):
    return cells[:, np.array(items) - 1].all(axis=1)


@st.composite
def recipes(draw):
    """Each side has an item of its own, and draws more from a shared pool."""
    rows, columns = draw(st.integers(1, 400)), draw(st.sampled_from([20, 100, 3000]))
    items = iter(draw(st.lists(st.integers(1, columns), min_size=14, max_size=14, unique=True)))
    pools = [[next(items), next(items)] for _ in range(2)]

    def side(pool):
        return [next(items), *draw(st.sets(st.sampled_from(pool)))]

    planted = []
    for is_rule in draw(st.lists(st.booleans(), min_size=1, max_size=5)):
        count = draw(st.integers(0, rows))
        if is_rule:
            sides = {"antecedent": side(pools[0]), "consequent": side(pools[1])}
            planted.append(
                sides | {"count": count, "antecedent_count": draw(st.integers(count, rows))}
            )
        else:
            planted.append({"items": side(pools[0] + pools[1]), "count": count})
    density = draw(st.sampled_from([0, 100 / columns, 2, 50, 100]))
    seed = draw(st.integers(0, 99))
    fields = {"rows": rows, "columns": columns, "density": density, "empty_rows": "avoid"}
    return fields | {"planted": planted, "seed": seed}


def itemsets(*pairs):
    return [{"items": items, "count": count} for items, count in pairs]


def rule(antecedent, consequent, count, antecedent_count):
    sides = {"antecedent": antecedent, "consequent": consequent}
    return sides | {"count": count, "antecedent_count": antecedent_count}


def assert_planted(cells, planted):
    for entry in planted:
        items = entry.get("items") or entry["antecedent"] + entry["consequent"]
        assert holders(cells, items).sum() == entry["count"]
        if "antecedent" in entry:
            assert holders(cells, entry["antecedent"]).sum() == entry["antecedent_count"]


def entries_from(table, random, count):
    """Itemsets and rules with the counts that they have in a table."""
    planted = []
    for _ in range(count):
        items = (1 + random.permutation(table.shape[1])[: random.integers(1, 6)]).tolist()
        both, cut = int(holders(table, items).sum()), random.integers(len(items))
        left = int(holders(table, items[:cut]).sum()) if cut else 0
        planted += [rule(items[:cut], items[cut:], both, left)] if cut else itemsets((items, both))
    return planted


def lumpy_table(random, rows, columns):
    """A few kinds of rows, in each of which some items are certain and some never occur."""
    kinds = random.choice([0, 0.1, 0.5, 0.9, 1], (random.integers(1, 6), columns))
    return random.random((rows, columns)) < kinds[random.integers(len(kinds), size=rows)]


@given(recipes())
def test_counts_are_exact(recipe):
    dataset = kddgen.make_lucs(**recipe)
    cells, truth = dataset.to_numpy(), dataset.manifest["truth"]
    for asked, told in zip(recipe["planted"], truth["planted"], strict=True):
        items = asked.get("items") or asked["antecedent"] + asked["consequent"]
        assert holders(cells, items).sum() == asked["count"] == told["count"]
        assert told["support"] == asked["count"] / recipe["rows"]
        if "antecedent" in asked:
            left = holders(cells, asked["antecedent"]).sum()
            assert left == asked["antecedent_count"] == told["antecedent_count"]
            assert told["confidence"] == (asked["count"] / left if left else None)
    assert truth["column_counts"] == cells.sum(axis=0).tolist()
    assert all(row == sorted(set(row)) for row in dataset)
    assert cells.any(axis=1).all() or recipe["density"] * recipe["columns"] < 99.9


@pytest.mark.parametrize("density", [0.05, 30], ids=["sparse", "dense"])
def test_many_entries_touch_no_other_column(density):
    planted = [{"items": [3 * i + 1, 3 * i + 2], "count": 10 * i} for i in range(100)]
    fields = {"rows": 2000, "columns": 4000, "density": density, "seed": 1}
    before, after = (kddgen.make_lucs(**fields, planted=p).to_numpy() for p in (None, planted))
    assert [holders(after, entry["items"]).sum() for entry in planted] == [*range(0, 1000, 10)]
    assert set(np.flatnonzero((before != after).any(axis=0))) <= set(range(300)) - set(
        range(2, 300, 3)
    )


def test_holders_are_spread_and_entries_are_independent():
    planted = [{"items": [item], "count": 30_000} for item in (1, 2)]
    cells = kddgen.make_lucs(rows=100_000, columns=2, density=0, planted=planted, seed=1).to_numpy()
    assert stats.kstest(np.flatnonzero(cells[:, 0]) / 100_000, "uniform").pvalue > 0.001
    assert stats.chi2_contingency(np.bincount(cells @ [1, 2]).reshape(2, 2)).pvalue > 0.001


def test_a_miner_finds_each_entry_at_its_threshold_and_not_one_row_above():
    planted = [{"items": [3, 7, 9], "count": 500}, RULE]
    frame = kddgen.make_lucs(rows=2048, columns=15, density=30, planted=planted, seed=4).to_frame()

    def mine(count):
        return fpgrowth(frame, min_support=count / 2048, use_colnames=True)

    def has_rule(count, confidence):
        rules = association_rules(mine(count), metric="confidence", min_threshold=confidence)
        return ({"1", "2"}, {"5"}) in zip(rules.antecedents, rules.consequents, strict=True)

    assert {"3", "7", "9"} in list(mine(500).itemsets)
    assert {"3", "7", "9"} not in list(mine(501).itemsets)
    assert has_rule(300, 300 / 400)
    assert not has_rule(301, 0.5)
    assert not has_rule(300, 301 / 400)


@pytest.mark.parametrize(
    ("planted", "words"),
    [
        (
            itemsets(([4], 7), ([1, 2], 20), ([1, 2, 3], 30)),
            "planted[1], planted[2] contradict each other: they ask for {1,2,3} in 30 rows, but "
            "for its part {1,2} in 20",
        ),
        ([RULE, *itemsets(([2, 1], 5))], "they ask for {1,2} in 400 rows and in 5"),
        (
            itemsets(([1], 700), ([1, 3], 5), ([2], 600), ([1, 2], 299)),
            "planted[0], planted[2], planted[3] cannot be met: no 1000 rows hold {1} in 700, "
            "{2} in 600, {1,2} in 299",
        ),
        (
            itemsets(*(([i], 400) for i in (1, 2, 3)), *((p, 0) for p in ([1, 2], [1, 3], [2, 3]))),
            "planted[4], planted[5] cannot be met",
        ),
        ([{"items": [9], "count": 5}], "planted[0].items has item 9, but items run from 1 to 5"),
        ([{"items": [1], "count": 1001}], "planted[0].count is 1001, but there are 1000 rows"),
        ([{"items": [1, 1], "count": 1}], "must not repeat 1"),
        ([RULE | {"count": 401}], "planted[0].count is 401, but only 400"),
        ([RULE | {"consequent": [2]}], "shares item 2"),
        ([{"items": [item], "count": 10} for item in range(1, 6)], "set empty_rows to allow"),
        (itemsets(([1, 2], 5), *(([i], 10) for i in range(1, 6))), "set empty_rows to allow"),
    ],
)
def test_what_cannot_be_exact_is_refused(planted, words):
    assert words in refusal("lucs", rows=1000, columns=5, planted=planted)


TANGLES = {
    "nested": itemsets(([1, 2], 30), ([1, 2, 3], 20)),
    "one consequent": [rule([1], [2], 40, 50), rule([3], [2], 60, 90)],
    "chain": [rule([1], [2], 40, 50), rule([2], [3], 60, 90)],
    "lift": [rule([1], [2], 40, 50), *itemsets(([2], 100))],
    "twice": itemsets(([1, 2], 30), ([2, 1], 30)),
    "long and nested": itemsets(([*range(1, 21)], 30), ([*range(1, 27)], 20), ([3], 30)),
    "two tangles and a single": itemsets(([1], 9), ([1, 2], 5), ([7], 0), ([7, 8], 0), ([9], 200)),
}


@pytest.mark.parametrize("planted", TANGLES.values(), ids=TANGLES)
@pytest.mark.parametrize(
    "fields",
    [
        {"columns": 40, "density": 0},
        {"columns": 40, "density": 100},
        {"columns": 40, "density": 2.5, "empty_rows": "avoid"},
        {"columns": 3000, "density": 0.1, "column_profile": "zipf"},
        {"columns": 40, "row_length": [8, 26]},
    ],
)
def test_entries_nest_and_overlap(planted, fields):
    fields = fields | {"rows": 200, "planted": planted, "seed": 1}
    cells = kddgen.make_lucs(**fields).to_numpy()
    assert_planted(cells, planted)
    assert cells.any(axis=1).all() or fields["density"] == 0
    parts = [kddgen.make_lucs(**fields, parts=3, part=part).to_numpy() for part in range(3)]
    assert (np.concatenate(parts) == cells).all()


def test_counts_from_tables_are_met():
    random = np.random.default_rng(1)
    for _ in range(150):
        table = lumpy_table(random, random.choice([10, 100, 2000]), random.integers(2, 13))
        planted = entries_from(table, random, random.integers(2, 30))
        fields = {"rows": len(table), "columns": 14, "planted": planted, "seed": 1}
        assert_planted(kddgen.make_lucs(**fields).to_numpy(), planted)


@pytest.mark.parametrize(("columns", "longest", "scale"), [(12, 2, 1), (9, 3, 10**11), (7, 7, 1)])
def test_all_short_itemsets_of_a_table(columns, longest, scale):
    table = lumpy_table(np.random.default_rng(2), 1000, columns)
    every = (itertools.combinations(range(1, columns + 1), n + 1) for n in range(longest))
    counts = [([*s], scale * int(holders(table, s).sum())) for s in itertools.chain(*every)]
    recipe = plan_of("lucs", rows=1000 * scale, columns=20, planted=itemsets(*counts)).recipe
    patterns, rows, _ = deal(*sort_entries(recipe.entries).tangles, recipe.rows)
    cells = patterns[:, None] >> np.arange(columns) & 1
    assert rows.min() > 0
    assert rows.sum() == recipe.rows
    assert all(rows[holders(cells, items)].sum() == count for items, count in counts)


def test_small_requests_are_refused_only_if_no_table_has_them():
    subsets = [[1], [2], [3], [1, 2], [1, 3], [2, 3]]
    tables = itertools.combinations_with_replacement(itertools.product([0, 1], repeat=3), 3)
    possible = {tuple(holders(np.array(table), s).sum() for s in subsets) for table in tables}
    for counts in itertools.product([1, 2], [1, 2], [1, 3], *[range(3)] * 3):
        planted = itemsets(*zip(subsets, counts, strict=True))
        if counts in possible:
            cells = kddgen.make_lucs(rows=3, columns=5, planted=planted, seed=1).to_numpy()
            assert_planted(cells, planted)
        else:
            message = refusal("lucs", rows=3, columns=5, planted=planted)
            assert "contradict" in message or "cannot be met" in message


def test_a_tangle_assumes_nothing_more_and_touches_little():
    planted = [rule([1], [2], 4000, 5000), rule([3], [2], 6000, 9000)]
    fields = {"rows": 20_000, "columns": 6, "density": 30, "empty_rows": "allow", "seed": 1}
    before, after = (kddgen.make_lucs(**fields, planted=p).to_numpy() for p in (None, planted))
    assert (before[:, 3:] == after[:, 3:]).all()
    neither = ~after[:, 0] & ~after[:, 2]
    assert (before[neither, 1] == after[neither, 1]).all()
    assert stats.kstest(np.flatnonzero(after[:, 0]) / 20_000, "uniform").pvalue > 0.001
    apart = itemsets(([1], 5000), ([1, 2], 0), ([2], 0), ([2, 3], 0), ([3], 8000))
    cells = kddgen.make_lucs(**fields, planted=apart).to_numpy()
    assert holders(cells, [1, 3]).sum() == 5000 * 8000 / 20_000


def test_a_tangle_of_all_columns_leaves_no_row_empty():
    planted = itemsets(([1], 50), ([2], 40), ([3], 35), ([1, 2], 10))
    dataset = kddgen.make_lucs(rows=100, columns=3, planted=planted, empty_rows="avoid", seed=1)
    assert_planted(dataset.to_numpy(), planted)
    assert all(dataset)


def test_a_tangle_has_at_most_twelve_items():
    def chain(items):
        return [rule([item], [item + 1], 50, 100) for item in range(1, items)]

    assert_planted(
        kddgen.make_lucs(rows=999, columns=20, planted=chain(12), seed=1).to_numpy(), chain(12)
    )
    assert "planted[9] and 2 more are linked by shared items and have 13 items" in refusal(
        "lucs", rows=999, columns=20, planted=chain(13)
    )


@pytest.mark.parametrize("profile", ["equal", "zipf"])
@pytest.mark.parametrize("row_length", [[6, 6], [1, 6], [9, 30]])
def test_row_length_and_counts_both_hold(profile, row_length):
    planted = itemsets(*(([i, i + 1, i + 2], 190) for i in range(1, 25, 3)), ([25], 3))
    planted += [rule([26], [27], 40, 50), rule([27], [28], 60, 90)]
    fields = {"rows": 1000, "columns": 38, "column_profile": profile, "row_length": row_length}
    dataset = kddgen.make_lucs(**fields, planted=planted, seed=1)
    assert_planted(dataset.to_numpy(), planted)
    assert all(row == sorted(set(row)) for row in dataset)
    assert row_length[0] <= min(map(len, dataset)) <= max(map(len, dataset)) == row_length[1]


def test_a_tangle_keeps_within_row_length():
    planted = itemsets(([1], 60), ([2], 60), ([3], 60), ([1, 2], 30), ([2, 3], 30))
    cells = kddgen.make_lucs(rows=100, columns=9, row_length=2, planted=planted, seed=1).to_numpy()
    assert_planted(cells, planted)
    assert (cells.sum(axis=1) == 2).all()


@pytest.mark.parametrize(
    ("planted", "words"),
    [
        (itemsets(([1, 2, 3, 4], 1)), "planted[0] would put 4 items in one row"),
        (itemsets(([1, 2], 60), ([3, 4], 41)), "planted[0], planted[1] would put 4 items"),
        (itemsets(([1, 2], 9), ([1, 2, 3, 4], 1)), "no 100 rows of at most 3 items (row_length)"),
        (itemsets(([1, 2, 3], 1), ([4, 5, 6], 1)), "only 2 columns are in no planted entry"),
    ],
)
def test_what_row_length_has_no_room_for_is_refused(planted, words):
    assert words in refusal("lucs", rows=100, columns=8, row_length=3, planted=planted)
