"""The head of an ARFF file, as Weka and ELKI read it."""

from collections.abc import Iterable

from kddgen.engine.plan import Plan


def arff_head(plan: Plan, attributes: Iterable[str]) -> bytes:
    """All that comes before the rows. An attribute is its name and its type."""
    relation = f"@relation {plan.recipe.generator}-{plan.seed}\n"
    return "".join([relation, *(f"@attribute {a}\n" for a in attributes), "@data\n"]).encode()
