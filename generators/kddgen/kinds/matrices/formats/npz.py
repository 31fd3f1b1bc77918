"""A `.npy` array for each table. Their ZIP is what numpy.load reads."""

from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format
from kddgen.files.file import BINARY, File
from kddgen.files.npy import array_bytes, streamed_npy
from kddgen.kinds.matrices.plan import MatrixPlan, Table
from kddgen.kinds.matrices.recipe import MatrixRecipe
from kddgen.recipes.base import Cost


def _table(rows: range, name: str, table: Table) -> File:
    shape = (len(rows), *table.row_shape)
    return streamed_npy(name, table.dtype, shape, lambda: table.scan(rows, array_bytes))


def _encode(plan: MatrixPlan, tally: Tally | None) -> list[File]:
    return [_table(plan.rows, name, table) for name, table in plan.tables.items()]


def _cost(recipe: MatrixRecipe) -> Cost:
    """Each cell has a value of 8 bytes and two labels of 4."""
    return Cost(least_bytes=recipe.least_bytes(per_cell=16))


FORMAT = Format(_encode, _cost, "npy", BINARY, bundle_extension="npz")
