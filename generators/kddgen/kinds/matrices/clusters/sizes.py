"""How a request sizes a subspace, and the points that it has in common with another."""

from fractions import Fraction
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.shares import as_written
from kddgen.recipes.base import Model
from kddgen.recipes.values import NUMBER, Columns, Rows

PositiveShare = Annotated[float, Field(gt=0, le=1), NUMBER]


class Overlap(Model):
    """The points that a subspace has in common with an earlier one."""

    subspace: Columns = Field(description="The id of the earlier subspace, counted from 1.")
    points: Rows | None = Field(
        default=None, description="Number of its points that are also in that one's first cluster."
    )
    share: PositiveShare | None = Field(
        default=None, description="Share of its points, in place of their number. 1 nests it."
    )

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if (self.points is None) == (self.share is None):
            raise RecipeError.about("points", "or share is required, but not both.")
        return self

    def points_of(self, size: Fraction | int) -> Fraction:
        """The common points of a subspace of this size, before rounding."""
        return as_written(self.share) * size if self.share else Fraction(self.points or 0)


class Size(NamedTuple):
    """The points of a subspace."""

    total: int
    shared: int
    """Those of them that it has in common with an earlier subspace."""


def check_overlap(overlap: Overlap, size: Size, index: int) -> None:
    """Refuse an overlap that the subspace with this index and size cannot have."""
    path = f"subspaces[{index}].overlaps"
    if overlap.subspace > index:
        raise RecipeError.about(
            f"{path}.subspace",
            f"is {overlap.subspace}, but it must be an earlier subspace. Ids count from 1, and "
            f"this one is {index + 1}.",
        )
    if not 0 < size.shared <= size.total:
        raise RecipeError.about(
            path,
            f"shares {size.shared} points, but the subspace has {size.total}. "
            f"Share from 1 to {size.total}.",
        )
