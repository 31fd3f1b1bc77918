"""Keys that are too large are refused with a request that fits, and mining can be stopped."""

import re

import pytest

import kddgen
from kddgen.compiled.stopping import Stop, StoppedError
from kddgen.kinds.patterns.limits import Budget


def refusal(dataset, **fields):
    with pytest.raises(kddgen.RecipeError) as caught:
        dataset.key(**fields)
    return str(caught.value)


def test_equal_long_rows_are_refused_with_a_length_that_fits():
    dataset = kddgen.make_lucs(rows=1000, columns=60, density=100, seed=1)
    message = refusal(dataset, min_count=5)
    assert "more than 5,000,000 patterns" in message
    assert message.endswith("It would fit with max_length 3, or with kind closed.")
    assert "kind closed" in refusal(dataset, top=10)


@pytest.mark.parametrize(
    ("limit", "value", "fields"),
    [
        ("PATTERNS", "1000", {}),
        ("PATTERNS", "1000", {"kind": "maximal"}),
        ("PATTERNS", "2e4", {"kind": "rules", "min_confidence": 0.1}),
        ("BYTES", "1e6", {"kind": "closed"}),
        ("WORK", "1e5", {}),
    ],
)
def test_the_advised_threshold_fits(limit, value, fields, monkeypatch):
    monkeypatch.setenv(f"KDDGEN_MAX_KEY_{limit}", value)
    dataset = kddgen.make_lucs(rows=300, columns=18, density=50, seed=1)
    message = refusal(dataset, min_count=5, **fields)
    assert f"KDDGEN_MAX_KEY_{limit}" in message
    advised = int(re.search(r"would fit with min_count (\d+)", message)[1])
    assert 5 < advised < 100
    assert len(dataset.key(min_count=advised, **fields)) > 100


@pytest.mark.parametrize("fields", [{}, {"kind": "rules", "min_confidence": 0.3}])
def test_the_limit_on_patterns_is_exact(fields, monkeypatch):
    dataset = kddgen.make_lucs(rows=100, columns=10, density=50, seed=1)
    size = len(dataset.key(min_count=5, **fields))
    monkeypatch.setenv("KDDGEN_MAX_KEY_PATTERNS", str(size))
    assert len(dataset.key(min_count=5, **fields)) == size
    monkeypatch.setenv("KDDGEN_MAX_KEY_PATTERNS", str(size - 1))
    assert "min_count 6" in refusal(dataset, min_count=5, **fields)


def test_top_steps_back_from_a_search_that_is_too_large(monkeypatch):
    dataset = kddgen.make_lucs(rows=500, columns=40, density=90, seed=1)
    monkeypatch.setenv("KDDGEN_MAX_KEY_PATTERNS", "2000")
    key = dataset.key(top=1000)
    assert len(dataset.key(min_count=key.min_count + 1)) < 1000 <= len(key)
    advised = int(re.search(r"would fit with top (\d+)", refusal(dataset, top=5000))[1])
    assert len(dataset.key(top=advised)) == advised


def test_too_many_rows_are_refused_before_any_is_made():
    dataset = kddgen.make_lucs(rows=1e14, columns=10, density=50, seed=1)
    assert refusal(dataset, top=1).startswith("Reading the rows needs more than")


def test_a_bad_limit_is_named(monkeypatch):
    monkeypatch.setenv("KDDGEN_MAX_KEY_WORK", "lots")
    dataset = kddgen.make_lucs(rows=5, columns=5, density=50, seed=1)
    assert refusal(dataset, top=1).startswith("KDDGEN_MAX_KEY_WORK is 'lots'")


def test_mining_stops_when_told(monkeypatch):
    stop, spend, slices = Stop(), Budget.keep, []

    def keep(budget, patterns, codes):
        slices.append(patterns)
        if len(slices) == 3:
            stop.request()
        spend(budget, patterns, codes)

    monkeypatch.setattr(Budget, "keep", keep)
    dataset = kddgen.make_lucs(rows=2000, columns=80, density=80, seed=1)
    with pytest.raises(StoppedError):
        stop.run(dataset.key, kind="closed", min_count=2)
    assert len(slices) < 12
