"""What is to be scored."""

from typing import Annotated

from pydantic import Field

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.recipe import MatrixRecipe
from kddgen.recipes.base import Cost, Model
from kddgen.recipes.values import MAX_ROWS, NUMBERS

_Indexes = Annotated[
    list[Annotated[int, Field(ge=0, le=MAX_ROWS)]], Field(min_length=1, fail_fast=True), NUMBERS
]


class Found(Model):
    """A cluster: the cells where its points and dimensions cross."""

    points: _Indexes = Field(description="Row indexes, from 0.")
    dimensions: _Indexes = Field(description="Dimension indexes, from 0.")


class ScoreRequest(Model):
    """The clusters that an algorithm found in a dataset."""

    found: list[Found] = Field(
        fail_fast=True, description="The clusters that the algorithm found. They may overlap."
    )

    def check_indexes(self, shape: tuple[int, int]) -> None:
        """Refuse a row or a dimension that a dataset of this shape lacks."""
        sizes = dict(zip(("points", "dimensions"), shape, strict=True))
        for index, cluster in enumerate(self.found):
            for name, size in sizes.items():
                if (largest := max(getattr(cluster, name))) >= size:
                    raise RecipeError.about(
                        f"found[{index}].{name}",
                        f"has the index {largest}, but the dataset's {name} run from 0 to "
                        f"{size - 1}.",
                    )


def score_cost(recipe: MatrixRecipe, request: ScoreRequest) -> Cost:
    """The truth's rows and a table of true against found clusters are held in memory."""
    rows = recipe.most_memberships // recipe.parts
    pairs = recipe.most_clusters * len(request.found)
    cells = sum(len(found.points) * len(found.dimensions) for found in request.found)
    return Cost(recipe.cost().plan_size + rows + pairs, 10 * (rows * recipe.shape[1] + cells))


class Scores(Model):
    """How well found clusters match the true ones. Each score is from 0 to 1."""

    ce: float = Field(description="Clustering error, under the best matching. 0 is best.")
    rnia: float = Field(description="Relative non-intersecting area of cells. 0 is best.")
    e4sc: float = Field(description="Two-way F1 of clusters as sets of cells. 1 is best.")
    f1: float = Field(description="Two-way F1 of clusters as sets of rows. 1 is best.")
