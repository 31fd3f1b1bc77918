import itertools
import math
import shlex
import subprocess
import time
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import kddgen
import released_miners
from kddgen.trials.check import search
from kddgen.trials.check.options import CheckOptions
from kddgen.trials.check.sample import read_sample
from kddgen.trials.check.selection import select
from kddgen.trials.check.shares import CONVERSIONS, safe_share
from support import KDDGEN, need_program

QUICK = ["many_rows", "many_items"]


def subsets(items):
    return (s for size in range(len(items)) for s in itertools.combinations(items, size + 1))


def frequent(rows, min_count):
    counts = Counter()
    for row, times in Counter(map(tuple, rows)).items():
        for subset in subsets(row):
            counts[subset] += times
    return {items: count for items, count in counts.items() if count >= min_count}


def right(case):
    return frequent(case.rows, case.min_count)


def rules(case, is_confident):
    counts = right(case)
    return [
        (left, tuple(set(items) - set(left)), count)
        for items, count in counts.items()
        for left in subsets(items)
        if left != items and is_confident(count, counts[left])
    ]


def findings(miner, **options):
    with pytest.raises(AssertionError) as caught:
        kddgen.check_miner(miner, **options)
    assert str(caught.value) == str(caught.value.report)
    return caught.value.report.findings


def spelled(found):
    return [(finding.faults, finding.sample.spelled()) for finding in found]


def test_a_right_miner_passes_though_it_spoils_its_rows():
    def spoiling(case):
        found = right(case)
        case.rows.clear()
        return found

    report = kddgen.check_miner(spoiling, include="blank_rows")
    assert str(report).startswith("PASSED: the frequent itemsets are right on 1")
    assert all(family.cases for family in report.families)


def test_a_case_gives_the_same_rows_in_every_form():
    def compare(case):
        frame = case.to_frame()
        assert [list(map(int, frame.columns[row])) for row in frame.to_numpy(bool)] == case.rows
        lines = case.path.read_text().splitlines()
        assert [[int(item) for item in line.split("\t") if item] for line in lines] == case.rows
        assert math.ceil(case.min_support * len(case.rows)) == case.min_count
        return right(case)

    assert kddgen.check_miner(compare, only="ties, large_items, blank_rows", separator="tab")


def test_a_safe_share_gives_its_count_by_every_conversion():
    pairs = [(count, rows) for rows in range(1, 101) for count in range(1, rows + 1)]
    for count, rows in [*pairs, (3, 65_539), (65_536, 65_539)]:
        share = safe_share(count, rows)
        assert math.ceil(Fraction(share) * rows) == count
        assert (count - 1) / rows < float(share) <= count / rows
        for convert in CONVERSIONS:
            assert math.ceil(convert(share, rows)) == round(convert(share, rows)) == count
    assert (safe_share(1, 4), safe_share(7, 25)) == (Decimal("0.25"), Decimal("0.27"))


@pytest.mark.parametrize(
    ("miner", "only", "fault", "smallest"),
    [
        (lambda c: frequent(c.rows, c.min_count + 1), "random_dense", "missing", "1 min_count=1"),
        (
            lambda c: frequent({*map(tuple, c.rows)}, c.min_count),
            "equal_rows",
            "wrong count",
            "2*1 min_count=1",
        ),
        (
            lambda c: [*right(c), *(items for items in right(c) if len(items) > 2)],
            "quest",
            "repeated",
            "1,2,3 min_count=1",
        ),
        (
            lambda c: frequent([[i for i in row if i < 65_536] for row in c.rows], c.min_count),
            "large_items",
            "missing",
            "65536 min_count=1",
        ),
        (
            lambda c: {items: count % 256 or 1 for items, count in right(c).items()},
            "many_rows",
            "wrong count",
            "256*1 min_count=1",
        ),
        (
            lambda c: frequent(c.rows, math.ceil(c.min_support * len(c.rows))),
            "rounding",
            "missing",
            "7*1 18*2 min_support=0.28",
        ),
        (
            lambda c: frequent(c.rows, math.ceil(c.min_support * sum(map(bool, c.rows)))),
            "blank_rows",
            "infrequent",
            "- 1 min_count=2",
        ),
    ],
    ids=["strict", "distinct rows", "twice", "16-bit items", "8-bit counts", "floats", "blanks"],
)
def test_a_planted_bug_shrinks_to_its_smallest_case(miner, only, fault, smallest):
    found = findings(miner, only=only)
    assert ([fault], smallest) in spelled(found)
    for finding in found:
        assert findings(miner, replay=finding.sample.spelled())[0].faults == finding.faults


def test_no_row_or_item_can_go_from_a_finding():
    def is_affected(rows):
        return len(rows) > 2 and len({*map(tuple, rows)}) > 1 and sum(map(len, rows)) > 5

    def miner(case):
        return {(99,): 1} if is_affected(case.rows) else right(case)

    for finding in findings(miner, only="random_dense, quest, ties"):
        rows = finding.rows
        assert is_affected(rows)
        for index, row in enumerate(rows):
            for shorter in itertools.combinations(row, len(row) - 1):
                rest = [*rows[:index], shorter, *rows[index + 1 :]]
                assert not is_affected([each for each in rest if each])


def test_rules_are_held_to_the_exact_confidence():
    def exact(case):
        least = Fraction(str(case.min_confidence))
        return rules(case, lambda count, of: count >= least * of)

    def in_floats(case):
        return rules(case, lambda count, of: count >= case.min_confidence * of)

    assert kddgen.check_miner(exact, kind="rules", skip=QUICK)
    [finding] = findings(in_floats, kind="rules", skip=QUICK)
    assert finding.families == ["confidence_rounding"]


def test_it_goes_on_and_keeps_different_faults_apart(tmp_path):
    def miner(case):
        if max(map(max, case.rows)) > 200:
            raise IndexError("item \0<too> large")
        if not right(case):
            return "no patterns!?: ("
        return {items: count for items, count in right(case).items() if len(items) != 4}

    found = findings(miner, skip=QUICK, junit=tmp_path / "new" / "report.xml")
    assert spelled(found) == [
        (["crash"], "201 min_count=1"),
        (["missing"], "1,2,3,4 min_count=1"),
        (["unreadable"], "1 2 min_count=2"),
    ]
    assert "IndexError: item ?<too> large" in str(found[0])
    assert {"one_row", "single_path", "random_dense"} <= set(found[1].families)

    suite = ElementTree.parse(tmp_path / "new" / "report.xml").getroot()[0]
    outcomes = {test.get("name"): [child.tag for child in test] for test in suite}
    assert (outcomes["many_rows"], outcomes["one_row"]) == (["skipped"], ["failure"])
    assert outcomes["one_item_a_row"] == []
    assert int(suite.get("failures")) == [*outcomes.values()].count(["failure"])


def test_a_miner_that_always_hangs_ends_the_check_early():
    with pytest.raises(AssertionError, match="Not run after 3 hangs: nothing_frequent") as caught:
        kddgen.check_miner(lambda case: time.sleep(60), timeout=0.05)
    assert spelled(caught.value.report.findings) == [(["hang"], "1 min_count=1")]


def test_a_shrinking_that_was_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(search, "MOST_HANGS_IN_SHRINKING", 1)
    [finding] = findings(lambda case: time.sleep(60), timeout=0.05, only="quest")
    assert "Shrinking stopped after" in str(finding)


def test_a_failure_that_does_not_recur_says_so():
    calls = itertools.count()
    [finding] = findings(lambda case: right(case) if next(calls) else [], only="one_row")
    assert "random, or keeps state" in str(finding)


def test_a_seed_decides_the_random_families_and_every_case_can_be_spelled():
    def samples(**options):
        return dict(select(CheckOptions.parse(options)))

    first, again, other = samples(), samples(skip="ties"), samples(seed=1)
    for name in ("random_dense", "quest"):
        assert first[name] == again[name] != other[name]
    for options in ({"kind": "rules", "include": "blank_rows"}, {"data": "sequences"}):
        for sample in itertools.chain(*samples(**options).values()):
            assert read_sample(sample.spelled()) == sample


def test_sequence_miners_meet_repeats_and_itemsets():
    def occurrences(case):
        counts = Counter(pattern for row in case.rows for pattern in subsets(row))
        return [(n, list(pattern)) for pattern, n in counts.items() if n >= case.min_count]

    found = findings(occurrences, data="events", only="repeats, orders")
    assert (["wrong count"], "1>1 min_count=1") in spelled(found)

    def flattening(case):
        rows = [[item for element in row for item in element] for row in case.rows]
        counts = Counter(pattern for row in rows for pattern in set(subsets(row)))
        return [(n, list(pattern)) for pattern, n in counts.items() if n >= case.min_count]

    found = findings(flattening, data="sequences", only="repeats, together_or_in_turn")
    assert found[0].rows == [[[1, 2]]]
    assert {name for finding in found for name in finding.families} == {"together_or_in_turn"}


@pytest.mark.parametrize(
    ("name", "fault", "most_rows"),
    [
        ("mlxtend fpgrowth", "missing", 25),
        ("pyfpgrowth", "missing", 5),
        ("efficient-apriori", "crash", 5),
        ("fpgrowth_py", "missing", 5),
        ("prefixspan closed", "not closed", 2),
    ],
)
def test_the_faults_of_released_miners_are_found(name, fault, most_rows):
    found = released_miners.check(name, skip=QUICK).findings
    assert any(fault in each.faults and each.sample.rows <= most_rows for each in found)


def test_spmf_loses_a_pattern_at_the_threshold():
    need_program("java")
    report = released_miners.check("SPMF LCM", replay="7*1 18*2 min_support=0.28")
    assert "{1} is missing" in str(report)
    assert report.findings[0].verdict.got.strip() == "2 #SUP: 18"


@pytest.mark.parametrize("name", ["mlxtend apriori", "apyori", "prefixspan frequent"])
def test_released_miners_that_are_right_pass(name):
    report = released_miners.check(name, skip=QUICK)
    assert report, str(report)


@pytest.mark.parametrize(
    ("miner", "options", "words"),
    [
        (right, {"skip": "roundng"}, "Did you mean 'rounding'"),
        (right, {"only": "exact_confidence"}, "leave no family"),
        (right, {"kind": "rules", "data": "events"}, "kind is rules, but events"),
        (right, {"max_consequent": 1}, "max_consequent is for rules"),
        (right, {"timeout": 0}, "timeout is 0"),
        (right, {"replay": "1,2"}, "needs either min_count"),
        (right, {"replay": "1;2 min_count=1"}, "neither a row nor"),
        (right, {"replay": "1>2 min_count=1"}, "holds a sequence"),
        (right, {"replay": "999999999*1 min_count=1"}, "needs from 1 to 1000000"),
        (right, {"replay": "1 min_count=1", "kind": "rules"}, "min_confidence is required"),
        (["cat", "{input}"], {}, "needs {min_count} or"),
        (["echo", "{min_count}"], {"kind": "rules"}, "needs {min_confidence} or"),
        (["echo", "{min_count}", "{min_confidence}"], {}, "kind is frequent"),
    ],
)
def test_a_check_that_could_tell_nothing_is_refused(miner, options, words):
    with pytest.raises(kddgen.RecipeError, match=words):
        kddgen.check_miner(miner, **options)


def test_the_command_prints_a_line_that_replays_the_finding():
    singles = "{for (i = 1; i <= NF; i++) n[$i]++} END {for (i in n) if (n[i] > t) print i}"
    miner = ["--", "awk", "-v", "t={min_count}", singles]

    def run(*arguments):
        return subprocess.run([KDDGEN, *arguments], capture_output=True, text=True)

    failed = run("check", "--max-length", "1", "--only", "ties", "--only", "nested", *miner)
    assert (failed.returncode, failed.stderr) == (1, "")
    assert "1. missing (in ties, nested)" in failed.stdout
    replay = shlex.split(failed.stdout.splitlines()[-1])[1:]
    assert replay == ["check", "--max-length", "1", "--replay", "1 min_count=1", *miner]
    mended = run(*replay[:-1], singles.replace("> t", ">= t"))
    assert (mended.returncode, mended.stdout[:6]) == (0, "PASSED")
