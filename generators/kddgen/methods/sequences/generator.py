"""The record of `sequences`."""

from typing import TYPE_CHECKING

from kddgen.engine.generator import Generator
from kddgen.methods.sequences.recipe import SequencesRecipe

if TYPE_CHECKING:
    from kddgen.engine.plan import Plan


def _load_plan() -> type["Plan"]:
    from kddgen.methods.sequences.plan import SequencesPlan

    return SequencesPlan


SEQUENCES = Generator(
    SequencesRecipe,
    _load_plan,
    warm_ups=[{"rows": 20, "items": 20, "patterns": 10, "itemsets": 10, "bundle": True}],
)
