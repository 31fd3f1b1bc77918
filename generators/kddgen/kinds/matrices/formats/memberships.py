"""The table `memberships`, whose length is not that of the others, in each format that has it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Ints
from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format
from kddgen.files.digits import digits, sequence_text
from kddgen.files.file import Chunks, File, with_head
from kddgen.files.npy import array_bytes, npy_header, streamed_npy
from kddgen.files.parquet import arrow_view, parquet_chunks
from kddgen.kinds.matrices.plan import MatrixPlan

_NAME = "memberships"
_INTEGER = np.dtype("<i8")
_NPY_HEADER_BYTES, _PARQUET_FOOTER_BYTES = 128, 400


def _expected_lines(plan: MatrixPlan) -> int:
    return plan.memberships * len(plan.rows) // plan.recipe.shape[0]


def _lines_text(lines: Ints) -> memoryview:
    text = sequence_text(lines.reshape(-1), ",")
    characters = np.frombuffer(text, np.uint8)
    characters[np.flatnonzero(characters == ord(","))[1::2]] = ord("\n")
    return text


def as_csv(plan: MatrixPlan) -> File:
    """memberships.csv."""
    head = b"point,cluster\n" if plan.recipe.header else b""
    line = digits((plan.rows.start + plan.rows.stop) // 2) + digits(plan.cluster_count // 2) + 2

    def body() -> Chunks:
        return plan.membership_table.scan(plan.rows, _lines_text)

    return with_head(f"{_NAME}.csv", head, body, _expected_lines(plan) * int(line), exact=False)


def as_npy(plan: MatrixPlan) -> File:
    """memberships.npy. Its header states its length, which a part must first count."""
    table = plan.membership_table

    def body() -> Chunks:
        return table.scan(plan.rows, array_bytes)

    if len(plan.rows) == plan.recipe.shape[0]:
        return streamed_npy(_NAME, _INTEGER, (plan.memberships, 2), body)

    def chunks() -> Chunks:
        yield npy_header(_INTEGER, (sum(table.scan(plan.rows, len)), 2))
        yield from body()

    size = _NPY_HEADER_BYTES + 2 * _INTEGER.itemsize * _expected_lines(plan)
    return File(f"{_NAME}.npy", chunks, size)


def as_parquet(plan: MatrixPlan) -> File:
    """memberships.parquet."""

    def chunks() -> Chunks:
        import pyarrow as pa

        fields = {"point": pa.int64(), "cluster": pa.int32()}
        schema = pa.schema([pa.field(*field, nullable=False) for field in fields.items()])

        def encode(lines: Ints) -> Any:
            columns = lines[:, 0].copy(), lines[:, 1].astype(np.int32)
            return pa.RecordBatch.from_arrays([*map(arrow_view, columns)], schema=schema)

        def groups() -> Any:
            return (batch for batch in plan.membership_table.scan(plan.rows, encode) if len(batch))

        return parquet_chunks(schema, groups, "none")

    return File(f"{_NAME}.parquet", chunks, _PARQUET_FOOTER_BYTES + 12 * _expected_lines(plan))


def with_memberships(
    tables: Format[MatrixPlan], memberships: Callable[[MatrixPlan], File]
) -> Format[MatrixPlan]:
    """A format that adds this table to its others, where the recipe has it or asks for it."""

    def encode(plan: MatrixPlan, tally: Tally | None) -> list[File]:
        files = tables.encode(plan, tally)
        is_wanted = plan.membership_table.is_bundled or plan.recipe.only == _NAME
        return [*files, memberships(plan)] if is_wanted else files

    return replace(tables, encode=encode)
