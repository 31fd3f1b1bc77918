import os
import subprocess
import sys
import typing

import pytest
from pydantic import BaseModel

import corpus
from kddgen.registry import GENERATORS

SURROUNDINGS = {
    "1 thread, tiny blocks": ({"KDDGEN_THREADS": "1"}, "--block-values=300"),
    "4 threads, odd blocks": ({"KDDGEN_THREADS": "4"}, "--block-values=9973"),
    "32-bit default integers": ({}, "--narrow-integers"),
    "uncompiled": ({"KDDGEN_KERNELS": "uncompiled"}, "--every=41"),  # .ci/run checks them all.
}


@pytest.mark.parametrize("name", corpus.CORPUS)
def test_a_recipe_gives_its_frozen_hashes(name):
    assert corpus.hashes(corpus.CORPUS[name]) == corpus.CORPUS[name]["sha256"]


@pytest.mark.parametrize(("variables", "option"), SURROUNDINGS.values(), ids=SURROUNDINGS)
def test_the_hashes_hold_in_other_surroundings(variables, option):
    command = [sys.executable, corpus.__file__, option]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def possible(annotation, owner=None, seen=()):
    """Each (model, field, None), and each (model, field, choice) of a field with named choices."""
    if typing.get_origin(annotation) is typing.Literal:
        return {(*owner, choice) for choice in typing.get_args(annotation)}
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return set().union(*(possible(inner, owner, seen) for inner in typing.get_args(annotation)))
    found = set()
    for name, field in annotation.model_fields.items() if annotation not in seen else ():
        here = (annotation.__name__, name)
        found |= {(*here, None)} | possible(field.annotation, here, (*seen, annotation))
    return found


def given(typed, parsed):
    """The same for what a request spells out, each at its own level."""
    if isinstance(typed, list) and isinstance(parsed, list):
        return set().union(*map(given, typed, parsed))
    if not (isinstance(typed, dict) and isinstance(parsed, BaseModel)):
        return set()
    found = set()
    for name, value in typed.items():
        here = (type(parsed).__name__, name)
        found |= {(*here, None), (*here, value if isinstance(value, str) else None)}
        found |= given(value, getattr(parsed, name))
    return found


@pytest.mark.parametrize("generator", GENERATORS.values(), ids=GENERATORS)
def test_the_corpus_covers_every_field_at_its_own_level_and_every_choice(generator):
    covered = set()
    for entry in corpus.CORPUS.values():
        if entry["generator"] == generator.name and not {"sweep", "suite"} & set(entry):
            covered |= given(entry["recipe"], generator.recipe.parse(entry["recipe"]))
    recipe = generator.recipe.__name__
    covered.add((recipe, "format", "parquet"))  # Its bytes are pyarrow's.
    chosen = {(field, choice) for _, field, choice in covered}
    missing = [
        (model, field, choice)
        for model, field, choice in possible(generator.recipe) - covered
        if choice is None or (field, choice) not in chosen
    ]
    if generator.name != "subspace":  # Subspaces and clusters are the same models for all.
        missing = [gap for gap in missing if gap[0] not in ("Subspace", "Cluster")]
    assert sorted(missing, key=str) == []
