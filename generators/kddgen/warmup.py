"""Compiles every kernel, or loads it from the cache."""

from kddgen.compiled.jit import always_compile
from kddgen.engine.generator import Generator
from kddgen.output.download import dataset_file
from kddgen.registry import GENERATORS


def _ask_questions(generator: Generator) -> None:
    example = next(iter(generator.recipe.examples.values()))
    dataset = generator.kind.dataset(generator.plan(generator.recipe.parse(example | {"seed": 0})))
    for question in filter(None, (generator.kind.key, generator.kind.scorer)):
        for fields in question.examples.values():
            b"".join(question.answer(dataset, question.request.parse(fields)).file.chunks())


def warm_up() -> None:
    """Make a tiny dataset by each route through the kernels."""
    always_compile()
    for generator in GENERATORS.values():
        formats = [name for name, each in generator.kind.formats.items() if each.is_available]
        for fields in generator.warm_ups:
            for name in formats:
                recipe = generator.recipe.parse({**fields, "seed": 0, "format": name})
                b"".join(dataset_file(generator.plan(recipe)).chunks())
    for generator in GENERATORS.values():
        _ask_questions(generator)
        if (fitter := generator.fitter) and fitter.warm_up:
            fitter.fit(fitter.warm_up(), fitter.options.parse({}))
