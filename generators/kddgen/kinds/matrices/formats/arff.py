"""ARFF for Weka and ELKI, and OpenSubspace's `.true` file."""

import numpy as np

from kddgen.compiled.arrays import Floats
from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format
from kddgen.engine.pool import map_blocks
from kddgen.files.arff import arff_head
from kddgen.files.digits import digits, sequence_text
from kddgen.files.file import TEXT, Chunks, File, with_head
from kddgen.files.fixed_point import values_text
from kddgen.files.quoting import arff_word
from kddgen.kinds.matrices.formats.numbered import numbered_names
from kddgen.kinds.matrices.named.column import NamedColumn
from kddgen.kinds.matrices.named.text import LineWriter
from kddgen.kinds.matrices.plan import MatrixPlan
from kddgen.kinds.matrices.recipe import MatrixRecipe
from kddgen.recipes.base import Cost


def _attribute(column: NamedColumn) -> str:
    if column.categories:
        return f"{arff_word(column.name)} {{{','.join(map(arff_word, column.categories))}}}"
    return f"{arff_word(column.name)} {'integer' if column.is_whole else 'real'}"


def _class_column(plan: MatrixPlan) -> NamedColumn:
    """The point's lowest cluster id, or -1 for noise. A table may have taken the usual name."""
    name, taken = "class", [column.name for column in plan.tables["data"].columns]
    while name in taken:
        name = f"planted_{name}"
    return NamedColumn(name, [str(id_ or -1) for id_ in range(plan.cluster_count + 1)])


def _data(plan: MatrixPlan) -> File:
    """The values, then the class. A named table without clusters has none."""
    data, first_cluster = plan.tables["data"], plan.first_cluster
    has_class = plan.cluster_count > 0 or not data.is_typed
    columns = [*data.columns, *[_class_column(plan)] * has_class]

    def numbers(rows: range) -> memoryview:
        first = first_cluster.block(rows)
        return values_text(data.block(rows), plan.decimals, first - (first == 0))

    def cells(rows: range) -> Floats:
        return np.column_stack([data.block(rows), first_cluster.block(rows)])

    def body() -> Chunks:
        if data.is_typed:
            writer = LineWriter(columns, arff_word, missing="?")
            return writer.scan(cells if has_class else data.block, plan.rows)
        return map_blocks(numbers, plan.rows, data.block_rows)

    line = data.width * (data.text_width + 1) + has_class * (max(first_cluster.text_width, 1.5) + 1)
    numbered = [] if data.columns else [numbered_names(data.width, " real\n@attribute ") + " real"]
    head = arff_head(plan, [*numbered, *map(_attribute, columns)])
    return with_head("data.arff", head, body, len(plan.rows) * line, exact=False)


def _true(plan: MatrixPlan) -> File:
    """A line for each cluster: a flag for each dimension, the member count, then the rows."""

    def body() -> Chunks:
        for cluster in plan.members():
            flags = np.zeros(plan.columns, np.int64)
            flags[cluster.dimensions] = 1
            held = sequence_text(np.append(flags, cluster.points), " ")
            for rows in cluster.rows:
                if len(rows):
                    yield held
                    held = sequence_text(rows, " ")
            yield held[:-1]
            yield b"\n"

    rows = len(plan.rows)
    members = plan.memberships * rows / plan.recipe.shape[0] * (digits(rows // 2) + 1)
    size = members + plan.cluster_count * (2 * plan.columns + 4)
    head = f"DIM={plan.columns};FILE=data.arff\n".encode()
    return with_head("data.true", head, body, size, exact=False)


def _encode(plan: MatrixPlan, tally: Tally | None) -> list[File]:
    return [_data(plan), _true(plan)]


def _cost(recipe: MatrixRecipe) -> Cost:
    return Cost(least_bytes=recipe.least_bytes(per_cell=2))


FORMAT = Format(_encode, _cost, "arff", TEXT)
