"""Parquet, through pyarrow. That is optional and slow to load, so functions import it."""

import io
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format, P
from kddgen.files.file import Chunks, File
from kddgen.recipes.base import Cost


def parquet_format(
    encode: Callable[[P, Tally | None], list[File]], cost: Callable[[Any], Cost]
) -> Format[P]:
    """The record of a kind's Parquet files."""
    return Format(
        encode,
        cost,
        "parquet",
        "application/vnd.apache.parquet",
        is_byte_stable=False,
        is_sized_by_sample=True,
        parts_are_one_table=True,
        library="pyarrow",
    )


def parquet_chunks(
    schema: Any, groups: Callable[[], Generator[Any, None, None]], codec: str
) -> Chunks:
    """A row group for each batch. Dictionaries and statistics cost more than they save here."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink = io.BytesIO()

    def take() -> bytes:
        written = sink.getvalue()
        sink.seek(0)
        sink.truncate()
        return written

    options = {"compression": codec, "use_dictionary": False, "write_statistics": False}
    options["memory_pool"] = pa.system_memory_pool()  # The default one hoards for each thread.
    with pq.ParquetWriter(sink, schema, **options) as writer, closing(groups()) as batches:
        for batch in batches:
            writer.write_batch(batch, row_group_size=batch.num_rows)
            del batch  # Or it would stay for as long as the client takes.
            yield take()
    yield take()


def arrow_view(values: Any) -> Any:
    """A view of a contiguous array. `pyarrow.array` would import pandas to look at it."""
    import pyarrow as pa

    arrow_type = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(arrow_type, len(values), [None, pa.py_buffer(values)])
