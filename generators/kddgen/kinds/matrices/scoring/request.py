"""What is to be scored, and the answer."""

from collections.abc import Sized
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema

from kddgen.kinds.matrices.recipe import MatrixRecipe
from kddgen.recipes.base import Cost, Model
from kddgen.recipes.values import Rows

Label = int | str

_WORK_PER_MEMBER = 50
"""A point is found, sorted and grouped for about the price of so many values."""
_SELECTION = {
    "description": "Indexes from 0, or a mask with a value for each.",
    "type": "array",
    "items": {"type": ["integer", "boolean"]},
}
_CLUSTER = {
    "type": "object",
    "properties": {"points": _SELECTION, "dimensions": _SELECTION},
    "required": ["points"],
    "additionalProperties": False,
}
_FORMS = [
    {"title": "Clusters", "type": "array", "items": {"anyOf": [_CLUSTER, {"type": "array"}]}},
    {"title": "Labels", "type": "array", "items": {"type": ["integer", "string", "boolean"]}},
    {"title": "A file's text", "type": "string"},
]


def _label(value: Any) -> Any:
    if not (isinstance(value, str) or (type(value) in (int, float) and value % 1 == 0)):
        raise ValueError("it must be a whole number or a name")
    return value


class ScoreRequest(Model):
    """The clusters that an algorithm found in a dataset."""

    found: Annotated[Any, WithJsonSchema({"anyOf": _FORMS})] = Field(
        description="A label for each point; or clusters, which may overlap, each with its points "
        "and, unless it has them all, its dimensions; or the text of a .true file or of ELKI."
    )
    noise: Annotated[Label, BeforeValidator(_label)] | None = Field(
        default=None, description="The label that means noise. Negative labels always do."
    )
    matches: bool = Field(default=False, description="Add each true cluster's best match.")
    points: Rows | None = Field(
        default=None,
        description="The number of points, where the truth is a .true file, which omits noise.",
    )


def _size(found: Any, depth: int = 2) -> int:
    """About how many numbers a result holds, in any form that JSON has."""
    parts = list(found.values()) if isinstance(found, dict) else found
    if depth and isinstance(parts, list) and parts and isinstance(parts[0], list | dict):
        return sum(_size(part, depth - 1) for part in parts)
    return len(parts) if isinstance(parts, Sized) else 1


def score_cost(recipe: MatrixRecipe, request: ScoreRequest) -> Cost:
    """Both sides' members are held in memory, and so are the pairs of clusters that meet."""
    rows, found = len(recipe.row_range), _size(request.found)
    true = recipe.most_memberships // recipe.parts
    pairs = found * max(1, min(recipe.most_clusters, -(-true // max(1, rows))))
    held = max(rows, true) + pairs + recipe.shape[1]
    return Cost(recipe.cost().plan_size + held, _WORK_PER_MEMBER * held)


class Match(BaseModel):
    """A true cluster, and the found one whose cells are most like its own."""

    cluster: int = Field(description="The true cluster's id, from 1.")
    found: Label | None = Field(
        description="The found one's label, position from 0, or name. Null if none shares a cell."
    )
    f1: float = Field(description="Of their cells.")
    shared_points: int = Field(description="The points that both have.")
    missing_points: int = Field(description="Those that only the true one has.")
    extra_points: int = Field(description="Those that only the found one has.")
    missing_dimensions: list[int] = Field(description="The dimensions that only the true one has.")
    extra_dimensions: list[int] = Field(description="Those that only the found one has.")


class Scores(BaseModel):
    """How well found clusters match the true ones."""

    ce: float = Field(description="Clustering error, under the best matching. 0 is best.")
    rnia: float = Field(description="Relative non-intersecting area of cells. 0 is best.")
    e4sc: float = Field(description="Two-way F1 of clusters as sets of cells. 1 is best.")
    f1: float = Field(description="Two-way F1 of clusters as sets of rows. 1 is best.")
    f1_merged: float = Field(
        description="OpenSubspace's F1, which merges the found clusters of a true one. 1 is best."
    )
    ari: float = Field(description="Adjusted Rand index; noise is one class. 1 is best, 0 chance.")
    nmi: float = Field(description="Normalised mutual information, likewise. 1 is best.")
    matches: list[Match] | None = Field(default=None, description="Only on request.")

    def to_fields(self) -> dict[str, Any]:
        """The scores as users get them."""
        return self.model_dump(exclude={"matches"} if self.matches is None else None)
