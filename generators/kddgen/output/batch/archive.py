"""A batch as one ZIP."""

import itertools
from collections.abc import Callable, Iterator

from kddgen.compiled.stopping import checkpoint
from kddgen.engine.plan import Plan
from kddgen.files.archive import zip_chunks
from kddgen.files.file import ZIP, File, of_bytes
from kddgen.output.batch.effect import refuse_idle_sweeps
from kddgen.output.batch.labels import csv_line, naming
from kddgen.output.batch.request import Batch
from kddgen.output.download import bundle_files

_MOST_KEPT = 2_000_000
"""Plans are kept from checking to writing while their sizes sum to no more than this."""


def batch_file(batch: Batch, admit: Callable[[Plan, int], None] = lambda plan, size: None) -> File:
    """Plan every dataset, so that all refusals come before the first byte.

    `admit` sees each plan with the size of its files, and may refuse it.
    """
    lines = [csv_line(["folder", *batch.values, "seed"])]
    kept, kept_size, total = [], 0, 0
    for entry in batch.entries():
        checkpoint()
        with naming(entry.values):
            plan = batch.generator.plan(entry.recipe)
            files = bundle_files(plan)
            size = sum(file.size for file in files)
            admit(plan, size)
        total += size
        lines.append(csv_line([entry.folder, *entry.values.values(), plan.seed]))
        kept_size += 1000 + plan.cost.plan_size
        if kept_size <= _MOST_KEPT:
            kept.append((entry.folder, files))
    refuse_idle_sweeps(batch)
    index = "".join(lines).encode()

    def members() -> Iterator[File]:
        yield of_bytes("index.csv", index)
        rest = itertools.islice(batch.entries(), len(kept), None) if len(kept) < batch.size else ()
        planned_again = (
            (entry.folder, bundle_files(batch.generator.plan(entry.recipe))) for entry in rest
        )
        for folder, files in itertools.chain(kept, planned_again):
            for file in files:
                yield file._replace(name=f"{folder}/{file.name}")

    return File(
        batch.file_name, lambda: zip_chunks(members(), batch.compress), total, media_type=ZIP
    )
