"""The size of a download, at a cost that does not grow with its rows."""

import numpy as np

from kddgen.engine.plan import Plan
from kddgen.files.archive import stored_size, zip_chunks
from kddgen.files.file import File
from kddgen.files.json import json_chunks
from kddgen.output.download import data_files
from kddgen.output.manifest import MANIFEST_NAME, build_manifest

_SAMPLE_BYTES = 1 << 22
_SAMPLE_COLUMNS = 5000
"""Each piece of a sample has at least one row, and Parquet is slow to start a column."""


def _length(file: File, deflated: bool) -> int:
    if deflated:
        return sum(map(len, zip_chunks([file], True))) - stored_size([file._replace(size=0)])
    return sum(map(len, file.chunks()))


def _packing(plan: Plan, files: list[File]) -> list[float]:
    """How far each file shrinks. No formula tells, so a few rows from across the part do."""
    pieces = min(plan.sample_pieces, 1 + _SAMPLE_COLUMNS // plan.columns)
    length = max(
        1, _SAMPLE_BYTES // pieces * len(plan.rows) // max(1, sum(file.size for file in files))
    )
    deflated = plan.recipe.compress and plan.recipe.bundled
    sizes = np.zeros((len(files), 2))
    for sample in plan.spread_sample(pieces, length):
        for index, file in enumerate(data_files(plan.narrowed(sample), None)):
            sizes[index] += _length(file, deflated), file.size
    return [packed / max(plain, 1) for packed, plain in sizes.tolist()]


def estimated_bytes(plan: Plan) -> int:
    """The length of `dataset_file(plan)`, to within about a tenth."""
    recipe, files = plan.recipe, data_files(plan, None)
    if recipe.compress or plan.kind.format_of(recipe).is_sized_by_sample:
        packed = zip(files, _packing(plan, files), strict=True)
        files = [file._replace(size=round(file.size * ratio)) for file, ratio in packed]
    if not recipe.bundled:
        return files[0].size
    document = build_manifest(plan, plan.typical_counts())
    manifest = File(MANIFEST_NAME, lambda: json_chunks(document), 0)
    return stored_size([*files, manifest._replace(size=_length(manifest, recipe.compress))])
