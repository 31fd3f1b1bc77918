"""Comma-separated tables."""

from functools import partial

from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format
from kddgen.files.digits import labels_text, values_text
from kddgen.files.file import CSV, File, with_head
from kddgen.kinds.matrices.plan import MatrixPlan, Table
from kddgen.kinds.matrices.recipe import MatrixRecipe
from kddgen.recipes.base import Cost


def _table(plan: MatrixPlan, name: str, table: Table) -> File:
    head = (",".join(table.column_names) + "\n").encode() if plan.recipe.header else b""
    encode = partial(labels_text, largest=plan.cluster_count)
    if table.dtype.kind == "f":
        encode = partial(values_text, decimals=plan.decimals)
    size = len(plan.rows) * table.width * (table.text_width + 1)
    return with_head(f"{name}.csv", head, lambda: table.scan(plan.rows, encode), size, exact=False)


def _encode(plan: MatrixPlan, tally: Tally | None) -> list[File]:
    return [_table(plan, name, table) for name, table in plan.tables.items()]


def _cost(recipe: MatrixRecipe) -> Cost:
    """Each cell has a value and two labels."""
    return Cost(least_bytes=recipe.least_bytes(per_cell=6))


FORMAT = Format(_encode, _cost, "csv", CSV)
