"""The fields that every matrix generator shares."""

from abc import abstractmethod
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kddgen.errors import RecipeError
from kddgen.recipes.base import Recipe
from kddgen.recipes.values import ANY_CASE, WHOLE

MAX_DIGITS = 15
"""Decimal digits that survive the trip between text and a 64-bit float."""
_TableName = Literal["data", "labels", "cluster_labels", "point_labels", "outliers", "memberships"]


class MatrixRecipe(Recipe):
    """A recipe whose rows are points, with labels for their cells."""

    format: Annotated[Literal["csv", "npz", "parquet", "arff"], ANY_CASE] = Field(
        default="csv",
        description="The members of the ZIP. csv or parquet: a table each. npz: arrays for "
        "numpy.load. arff: data.arff and data.true, for ELKI and OpenSubspace.",
    )
    decimals: Annotated[int, Field(ge=0, le=MAX_DIGITS), WHOLE] | None = Field(
        default=None,
        description="Digits after the decimal point, in every format. Default: 6, or more where "
        "a small std needs it, or fewer where large values leave no room.",
    )
    only: Annotated[_TableName, ANY_CASE] | None = Field(
        default=None,
        description="Return this one member in place of the ZIP, as pandas.read_csv(url) needs.",
    )

    @model_validator(mode="after")
    def _compress_applies(self) -> Self:
        if self.compress and self.only:
            raise RecipeError.about(
                "compress", "deflates a ZIP, but only returns a plain file. Leave one of them out."
            )
        return self

    @property
    def bundled(self) -> bool:
        return self.only is None

    @property
    def only_file(self) -> str | None:
        return self.only

    @property
    @abstractmethod
    def most_clusters(self) -> int:
        """The number of clusters, or its bound if they are drawn."""

    @property
    @abstractmethod
    def most_memberships(self) -> int:
        """A bound on the sum of the clusters' sizes, and at least the number of rows."""

    def least_bytes(self, per_cell: int) -> int:
        """The least size of the part, in a format that spends so much on a cell in all tables."""
        rows = len(self.row_range)
        return 2 * rows if self.only else rows * self.shape[1] * per_cell
