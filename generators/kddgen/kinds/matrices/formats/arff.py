"""ARFF for Weka and ELKI, and OpenSubspace's `.true` file."""

import numpy as np

from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format
from kddgen.engine.pool import map_blocks
from kddgen.files.arff import arff_head
from kddgen.files.digits import digits, sequence_text, values_text
from kddgen.files.file import TEXT, Chunks, File, with_head
from kddgen.kinds.matrices.plan import MatrixPlan
from kddgen.kinds.matrices.recipe import MatrixRecipe
from kddgen.recipes.base import Cost


def _data(plan: MatrixPlan) -> File:
    """The values, then the class: the point's lowest cluster id, or -1 for noise."""
    data = plan.tables["data"]
    classes = ",".join(map(str, [-1, *range(1, plan.cluster_count + 1)]))
    head = arff_head(
        plan, [*(f"{name} real" for name in data.column_names), f"class {{{classes}}}"]
    )

    def encode(rows: range) -> memoryview:
        first = plan.first_cluster.block(rows)
        return values_text(data.block(rows), plan.decimals, first - (first == 0))

    def body() -> Chunks:
        return map_blocks(encode, plan.rows, data.block_rows)

    line = data.width * (data.text_width + 1) + max(plan.first_cluster.text_width, 1.5) + 1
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
