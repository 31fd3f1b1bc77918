"""The frozen corpus of format version 1. Running this file checks it, with no need of pytest.

Never change an entry of corpus.json: its hashes are a promise to users. Add one for a new option.
"""

import argparse
import hashlib
import importlib
import io
import json
import sys
import zipfile
from pathlib import Path

import kddgen.engine.plan
from kddgen.output.batch.archive import batch_file
from kddgen.output.batch.request import Batch, BatchRequest
from kddgen.output.download import dataset_file
from kddgen.registry import GENERATORS

CORPUS = json.loads(Path(__file__).with_suffix(".json").read_text())


def _leaves(name, content):
    """The files inside any ZIPs, whose own bytes are no part of the promise."""
    if not name.endswith((".zip", ".npz")):
        return {name: hashlib.sha256(content).hexdigest()}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {k: v for m in archive.namelist() for k, v in _leaves(m, archive.read(m)).items()}


def hashes(entry):
    generator = GENERATORS[entry["generator"]]
    if "sweep" in entry or "suite" in entry:
        request = {name: entry.get(name) for name in BatchRequest.model_fields}
        file = batch_file(Batch(generator, BatchRequest.parse(request)))
    else:
        file = dataset_file(generator.plan(generator.recipe.parse(entry["recipe"])))
    return _leaves(file.name, b"".join(file.chunks()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--block-values", type=int, default=kddgen.engine.plan.BLOCK_VALUES)
    parser.add_argument("--narrow-integers", action="store_true", help="as on Windows")
    parser.add_argument("--every", type=int, default=1, help="check only every so many recipes")
    options = parser.parse_args()
    kddgen.engine.plan.BLOCK_VALUES = options.block_values
    if options.narrow_integers:
        importlib.import_module("narrow_integers").install()
    names = list(CORPUS)[:: options.every]
    drifted = [name for name in names if hashes(CORPUS[name]) != CORPUS[name]["sha256"]]
    print(f"{len(names) - len(drifted)} of {len(names)} recipes give their hashes.", *drifted)
    sys.exit(bool(drifted))
