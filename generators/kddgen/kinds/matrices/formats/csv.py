"""Comma-separated tables."""

from functools import partial

from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format
from kddgen.engine.pool import map_blocks
from kddgen.files.digits import Lines, labels_text
from kddgen.files.file import CSV, Chunks, File, with_head
from kddgen.files.fixed_point import values_text
from kddgen.files.quoting import csv_cell
from kddgen.kinds.matrices.formats.numbered import numbered_names
from kddgen.kinds.matrices.named.text import LineWriter
from kddgen.kinds.matrices.plan import MatrixPlan, Table
from kddgen.kinds.matrices.recipe import MatrixRecipe
from kddgen.recipes.base import Cost


def _lines(plan: MatrixPlan, table: Table) -> Chunks:
    if table.is_typed:  # Readers skip a blank line, so a lone missing cell has quotes.
        writer = LineWriter(table.columns, csv_cell, missing="" if table.width > 1 else '""')
        return writer.scan(table.block, plan.rows)
    if table.dtype.kind == "f":
        return table.scan(plan.rows, partial(values_text, decimals=plan.decimals))
    if (few := table.few_rows) and few.number <= len(plan.rows):
        lines = Lines(labels_text(few.rows(), plan.cluster_count))
        return map_blocks(lambda rows: lines.copied(few.choose(rows)), plan.rows, table.block_rows)
    return table.scan(plan.rows, partial(labels_text, largest=plan.cluster_count))


def _head(table: Table) -> bytes:
    if table.row_shape and not table.columns:
        return f"{numbered_names(table.width, ',')}\n".encode()
    return f"{','.join(map(csv_cell, table.column_names))}\n".encode()


def _table(plan: MatrixPlan, name: str, table: Table) -> File:
    head = _head(table) if plan.recipe.header else b""
    size = len(plan.rows) * table.width * (table.text_width + 1)
    return with_head(f"{name}.csv", head, partial(_lines, plan, table), size, exact=False)


def _encode(plan: MatrixPlan, tally: Tally | None) -> list[File]:
    return [_table(plan, name, table) for name, table in plan.tables.items()]


def _cost(recipe: MatrixRecipe) -> Cost:
    """Each cell has a value and two labels."""
    return Cost(least_bytes=recipe.least_bytes(per_cell=6))


FORMAT = Format(_encode, _cost, "csv", CSV)
