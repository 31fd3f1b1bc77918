"""An extreme recipe is refused, or stays within its stated cost in time and memory."""

import random
import time
import tracemalloc

import pytest

from kddgen import RecipeError
from kddgen.output.download import dataset_file
from kddgen.registry import GENERATORS
from kddgen.warmup import warm_up

MOST_PLAN_SIZE, MOST_WORK = 400_000, 3_000_000
"""The service's limits, scaled down so that a test can afford what they admit."""
HUGE = [1, 2, 1000, 10**5, 10**8, 10**15]
LENGTHS = [1, 10, 300, 10**4]
CHOICES = {
    "lucs": {
        "rows": HUGE,
        "columns": HUGE[:5],
        "density": [0, 1e-4, 50, 100],
        "column_profile": [None, "zipf"],
        "planted": [None, [{"items": [1], "count": 1}]],
    },
    "quest": {
        "rows": HUGE,
        "items": [10**4, 10**5],
        "mean_length": LENGTHS,
        "mean_pattern_length": LENGTHS,
        "patterns": [1, 50, 10**4],
        "corruption_mean": [0, 0.5, 1],
        "corruption_variance": [0, 1],
    },
    "sequences": {
        "rows": HUGE,
        "items": [300, 10**4],
        "mean_elements": LENGTHS[:3],
        "mean_element_length": LENGTHS[:3],
        "mean_pattern_elements": LENGTHS[:3],
        "patterns": [1, 500],
        "itemsets": [1, 500],
    },
    "subspace": {
        "points": HUGE,
        "dimensions": HUGE[:5],
        "subspaces": [None, [], "all"],
        "truncate": [None, 0.5],
        "correlation": [None, None, 0.5],
        "rotate": [None, None, True],
    },
}


def extreme_recipe(name, chance):
    fields = {field: chance.choice(values) for field, values in CHOICES[name].items()}
    rows = fields.get("rows") or fields["points"]
    if fields.get("subspaces") == "all":
        fields["subspaces"] = [[rows, fields["dimensions"], 1, 1]]
    parts = max(1, rows // chance.choice([1, 10, 1000, 10**5]))
    formats = [*GENERATORS[name].kind.formats]
    fields |= {"seed": 1, "parts": parts, "part": parts - 1, "format": chance.choice(formats)}
    return fields | ({} if name == "subspace" else {"bundle": chance.random() < 0.5})


def run_if_admitted(generator, fields):
    """The stated cost, and whether it was admitted and made."""
    recipe = generator.recipe.parse(fields)
    cost = generator.kind.cost(recipe)
    if cost.plan_size > MOST_PLAN_SIZE or cost.work > MOST_WORK:
        return None
    plan = generator.plan(recipe)
    if plan.work() > MOST_WORK:
        return None
    for _ in dataset_file(plan).chunks():
        pass
    return cost._replace(work=plan.work())


@pytest.mark.parametrize("name", CHOICES)
def test_extreme_recipes_keep_to_their_cost(name):
    warm_up()
    chance, made = random.Random(1), 0
    for _ in range(100):
        fields = extreme_recipe(name, chance)
        tracemalloc.start()
        began = time.process_time()
        try:
            cost = run_if_admitted(GENERATORS[name], fields)
        except RecipeError:
            cost = None
        finally:
            seconds, peak = time.process_time() - began, tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        made += cost is not None
        plan_size, work = cost[:2] if cost else (MOST_PLAN_SIZE, 0)
        # Each bound is over ten times what is usual, so only a wrong formula reaches it.
        assert seconds < 2 + 1e-5 * plan_size + 1e-6 * work, fields
        assert peak < 100e6 + 200 * plan_size, fields
    assert made >= 10
