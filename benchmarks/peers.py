"""What a user would write without kddgen: like data from numpy, through the usual library.

Each peer takes a recipe, works in blocks where that is the quicker way, and writes to the null
device. It runs in a warm process, so it pays for no start-up and no transport.
"""

import gzip
import io
import json
import os
import subprocess
import tempfile
import zipfile

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import scipy.sparse
from sklearn.datasets import make_blobs

PLAIN_PARQUET = {"compression": "none", "use_dictionary": False, "write_statistics": False}


class Sink(io.RawIOBase):
    """Swallows what a ZIP writer gives it."""

    def writable(self):
        return True

    def write(self, data):
        return memoryview(data).nbytes


def _probabilities(recipe, rng):
    factors, density = rng.random(recipe["columns"], np.float32), recipe.get("density", 50)
    return factors * density / 50 if density <= 50 else 1 - (1 - factors) * (100 - density) / 50


def _dense_blocks(recipe):
    rng = np.random.default_rng(1)
    probabilities, step = _probabilities(recipe, rng), max(1, 1_000_000 // recipe["columns"])
    for start in range(0, recipe["rows"], step):
        shape = (min(step, recipe["rows"] - start), recipe["columns"])
        yield rng.random(shape, np.float32) < probabilities


def _item_blocks(recipe):
    """Offsets and columns. Sparse data skips from item to item, as a careful user would."""
    rows, columns, share = recipe["rows"], recipe["columns"], recipe.get("density", 50) / 100
    if share > 0.03:
        for cells in _dense_blocks(recipe):
            yield np.append(0, np.cumsum(cells.sum(axis=1))), np.flatnonzero(cells) % columns
        return
    rng, step = np.random.default_rng(1), max(1, int(500_000 / max(1, columns * share)))
    for start in range(0, rows, step):
        count = min(step, rows - start)
        cells = np.cumsum(rng.geometric(share, int(1.05 * count * columns * share) + 100)) - 1
        offsets = np.searchsorted(cells, np.arange(count + 1) * columns)
        yield offsets, cells[: offsets[-1]] % columns


def _write_text(recipe, out, counts=None):
    names = pa.array(np.arange(1, recipe["columns"] + 1)).cast(pa.string())
    for offsets, columns in _item_blocks(recipe):
        lines = pc.binary_join(pa.ListArray.from_arrays(offsets, names.take(columns)), " ")
        text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
        out.write(text[0].as_buffer())
        out.write(b"\n")
        if counts is not None:
            counts += np.bincount(columns, minlength=len(counts))


def lucs_text(recipe):
    """numpy + pyarrow"""
    _write_text(recipe, Sink())


def lucs_deflated(recipe):
    """numpy + pyarrow + zlib level 1"""
    with gzip.open(os.devnull, "wb", compresslevel=1) as out:
        _write_text(recipe, out)


def lucs_table(recipe):
    """numpy, as bytes"""
    for cells in _dense_blocks(recipe):
        text = np.full((len(cells), 2 * recipe["columns"]), ord(","), np.uint8)
        text[:, ::2], text[:, -1] = cells.view(np.uint8) + ord("0"), ord("\n")
        Sink().write(text)


def lucs_npz(recipe):
    """numpy + scipy"""
    blocks = [
        scipy.sparse.csr_matrix(
            (np.ones(len(columns), np.int32), columns, offsets),
            shape=(len(offsets) - 1, recipe["columns"]),
        )
        for offsets, columns in _item_blocks(recipe)
    ]
    scipy.sparse.save_npz(Sink(), scipy.sparse.vstack(blocks), compressed=False)


def lucs_parquet(recipe):
    """numpy + pyarrow"""
    schema = pa.schema({"items": pa.list_(pa.int32())})
    with pq.ParquetWriter(os.devnull, schema, **PLAIN_PARQUET) as writer:
        for offsets, columns in _item_blocks(recipe):
            lists = pa.ListArray.from_arrays(offsets, columns.astype(np.int32) + 1)
            writer.write_table(pa.table([lists], schema))


def lucs_batch(request):
    """numpy + pyarrow + zipfile, with manifests"""
    recipe = request["recipe"]
    with zipfile.ZipFile(Sink(), "w") as archive:
        for index in range(request["repeats"]):
            counts = np.zeros(recipe["columns"], np.int64)
            with archive.open(f"{index}/transactions.txt", "w") as out:
                _write_text(recipe, out, counts)
            truth = {"counts": counts.tolist(), "shares": (counts / recipe["rows"]).tolist()}
            archive.writestr(
                f"{index}/manifest.json", json.dumps({"recipe": recipe, "truth": truth})
            )


def ibm_quest(binary):
    """The peer that runs IBM's generator, which can only write to a file."""

    def run(recipe):
        """IBM's C++ generator"""
        options = {
            "-ntrans": recipe["rows"] // 1000,
            "-tlen": recipe.get("mean_length", 10),
            "-nitems": recipe.get("items", 1000) // 1000,
            "-npats": 2000,
            "-patlen": recipe.get("mean_pattern_length", 4),
        }
        words = [str(word) for option in options.items() for word in option]
        with tempfile.TemporaryDirectory() as folder:
            command = [binary, "lit", *words, "-ascii", "-fname", f"{folder}/peer"]
            subprocess.run(command, check=True, capture_output=True)

    return run


def blobs(recipe):
    """make_blobs"""
    clusters = sum(subspace[2] for subspace in recipe.get("subspaces", [])) or 10
    return make_blobs(recipe["points"], recipe["dimensions"], centers=clusters, random_state=1)


def blobs_csv(recipe):
    """make_blobs + polars, data alone"""
    pl.DataFrame(blobs(recipe)[0]).write_csv(os.devnull)


def blobs_deflated(recipe):
    """make_blobs + polars + zlib level 1, data alone"""
    with gzip.open(os.devnull, "wb", compresslevel=1) as out:
        text = io.BytesIO()
        pl.DataFrame(blobs(recipe)[0]).write_csv(text)
        out.write(text.getbuffer())


def _with_labels(recipe):
    data, clusters = blobs(recipe)
    inside = np.arange(recipe["dimensions"]) % 3 == 0
    labels = clusters.astype(np.int32)[:, None] * inside
    return data, labels, labels.copy()


def blobs_npz(recipe):
    """make_blobs + numpy.savez"""
    np.savez(Sink(), *_with_labels(recipe))


def blobs_parquet(recipe):
    """make_blobs + pyarrow"""
    for matrix in _with_labels(recipe):
        columns = {f"d{index}": column for index, column in enumerate(matrix.T.copy())}
        pq.write_table(pa.table(columns), os.devnull, **PLAIN_PARQUET)
