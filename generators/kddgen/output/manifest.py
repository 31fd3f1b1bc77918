"""`manifest.json`: what a dataset is, and how to get it again."""

from typing import TYPE_CHECKING, Any, NamedTuple

from kddgen.errors import RecipeError
from kddgen.recipes.base import Recipe
from kddgen.recipes.messages import show

if TYPE_CHECKING:
    from kddgen.engine.plan import Counts, Plan

FORMAT_VERSION = 1
"""Names the values that recipes give. It rises only if those would change."""
MANIFEST_NAME = "manifest.json"
MANIFEST_NAMES = (MANIFEST_NAME, f"_{MANIFEST_NAME}")
"""In a folder. Tools that open a folder as one table skip the second name."""


class Head(NamedTuple):
    """The entries of a manifest that give its dataset again."""

    generator: Any
    format_version: Any
    recipe: Any

    @classmethod
    def of(cls, recipe: Recipe) -> "Head":
        """The head for a recipe with its seed."""
        return cls(recipe.generator, FORMAT_VERSION, recipe.to_fields())

    @classmethod
    def read(cls, manifest: Any) -> "Head":
        """A manifest's head, if this release can follow it."""
        present = manifest if isinstance(manifest, dict) else {}
        if missing := [name for name in cls._fields if name not in present]:
            raise RecipeError(f"This is not a manifest: it lacks {', '.join(missing)}.")
        head = cls(*(manifest[name] for name in cls._fields))
        version = head.format_version
        if version != FORMAT_VERSION or isinstance(version, bool):
            is_newer = isinstance(version, int) and version > FORMAT_VERSION
            cure = "A newer kddgen wrote it: upgrade." if is_newer else "No kddgen writes that."
            raise RecipeError.about(
                "format_version",
                f"is {show(version)}, but this kddgen reads {FORMAT_VERSION}. {cure}",
            )
        return head

    def with_truth(self, truth: dict[str, Any]) -> dict[str, Any]:
        """The whole manifest."""
        return self._asdict() | {"truth": truth}


def build_manifest(plan: "Plan", counts: "Counts | None") -> dict[str, Any]:
    """The manifest, with numpy arrays for its long lists. Without counts, its truth is partial."""
    truth = plan.truth(counts)
    if plan.recipe.parts > 1:
        rows = {"first_row": plan.rows.start, "rows": len(plan.rows)}
        truth = {"part": rows | {"own_counts": plan.own_counts()}} | truth
    return Head.of(plan.recipe).with_truth(truth)
