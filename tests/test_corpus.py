import json
import os
import subprocess
import sys
import typing

import pytest

import corpus
from kddgen.kinds.matrices.clusters.request import Cluster, Subspace
from kddgen.kinds.transactions.planting.entries import Itemset, Rule
from support import RECIPES

SURROUNDINGS = {
    "1 thread, tiny blocks": ({"KDDGEN_THREADS": "1"}, 300),
    "4 threads, odd blocks": ({"KDDGEN_THREADS": "4"}, 9973),
    "no AVX2 or FMA anywhere": (
        {
            "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
            "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
            "NUMBA_CPU_NAME": "generic",
        },
        1 << 20,
    ),
}


@pytest.mark.parametrize("name", corpus.CORPUS)
def test_a_recipe_gives_its_frozen_hashes(name):
    assert corpus.hashes(corpus.CORPUS[name]) == corpus.CORPUS[name]["sha256"]


@pytest.mark.parametrize(("variables", "block_values"), SURROUNDINGS.values(), ids=SURROUNDINGS)
def test_the_hashes_hold_in_other_surroundings(variables, block_values):
    command = [sys.executable, corpus.__file__, str(block_values)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def choices(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return list(typing.get_args(annotation))
    return [choice for inner in typing.get_args(annotation) for choice in choices(inner)]


@pytest.mark.parametrize("kind", RECIPES.values())
def test_the_corpus_covers_every_field_and_choice(kind):
    text = json.dumps(
        [e["recipe"] for e in corpus.CORPUS.values() if e["generator"] == kind.generator]
    )
    nested = {"lucs": [Itemset, Rule], "subspace": [Subspace, Cluster]}.get(kind.generator, [])
    for model in (kind, *nested):
        for name, field in model.model_fields.items():
            assert f'"{name}": ' in text
            for choice in set(choices(field.annotation)) - {"parquet"}:
                assert f'"{name}": "{choice}"' in text
