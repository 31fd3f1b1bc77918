"""The parameters of `table_twin`."""

import bisect
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, cast

from pydantic import Field, model_validator

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.cost import listed_cost
from kddgen.kinds.matrices.clusters.options import Std, SubspaceOptions
from kddgen.kinds.matrices.clusters.request import ClusterFields, Subspace, Subspaces
from kddgen.kinds.matrices.recipe import MatrixRecipe
from kddgen.methods.table_twin.example import EXAMPLE_MODEL
from kddgen.methods.table_twin.model import TableModel
from kddgen.recipes.base import Cost
from kddgen.recipes.messages import show, suggest
from kddgen.recipes.values import RowCount, Rows, Share

STD = 0.05
_WORK_PER_STEP = 6
_PRODUCTS_PER_WORK = 16
_ROWS_PER_NODE_VISIT = 256
_CLUSTER_FIELDS = (*SubspaceOptions.model_fields, "multi_membership", "noise_points", "noise_share")

if TYPE_CHECKING:  # What callers may pass; validation leaves only the model.
    _Model = TableModel | Mapping[str, Any]
else:
    _Model = TableModel


def _by_index(subspace: Any, names: list[str], path: str) -> Any:
    """A subspace whose dimensions are given by index where they were given by name."""
    if isinstance(subspace, list | tuple) and len(subspace) > 1:
        return [subspace[0], _indexes(subspace[1], names, path), *subspace[2:]]
    if isinstance(subspace, Mapping) and "dimensions" in subspace:
        return {**subspace, "dimensions": _indexes(subspace["dimensions"], names, path)}
    return subspace


def _indexes(dimensions: Any, names: list[str], path: str) -> Any:
    if not isinstance(dimensions, list | tuple):
        return dimensions
    for name in dimensions:
        if isinstance(name, str) and name not in names:
            advice = suggest(name, [show(each)[1:-1] for each in names[:50]])
            raise RecipeError.about(path, f"names {show(name)}, which is no column. {advice}")
    return [names.index(each) if isinstance(each, str) else each for each in dimensions]


def _has_inner_values(ascending: list[float]) -> bool:
    return bisect.bisect_right(ascending, ascending[0]) < bisect.bisect_left(
        ascending, ascending[-1]
    )


class TableTwinRecipe(SubspaceOptions, MatrixRecipe):
    """Rows like those of your own table, from the model that `fit` makes of it, and optionally with
    subspace clusters planted in its numeric columns."""

    generator: ClassVar[str] = "table_twin"
    main_fields: ClassVar[tuple[str, ...]] = ("model", "rows")
    implied_fields: ClassVar[tuple[str, ...]] = ()
    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Two planted clusters": {
            "model": EXAMPLE_MODEL,
            "rows": 1000,
            "subspaces": [{"points": 300, "dimensions": 2, "clusters": 2}],
            "seed": 1,
        },
        "The bare table": {"model": EXAMPLE_MODEL, "rows": 1000, "only": "data"},
    }
    decimals: ClassVar[None] = None  # type: ignore[misc]  # Each column has its own.

    model: _Model = Field(description="The model in the recipe that `fit` returns.")
    rows: Rows = Field(description="Number of rows.")
    subspaces: Subspaces | None = Field(
        default=None,
        description="Clusters to plant, as for subspace. A list of dimensions holds the indexes or "
        "names of numeric columns. std and spread are shares of each column's standard deviation, "
        "and a center is in the columns' own units. Default: none.",
    )
    std: Std | None = Field(
        default=None,
        description="Standard deviation of a planted cluster, as a share of each column's own: a "
        f"number, or one for each of its dimensions. Default: {STD}.",
    )
    spread: Annotated[float, Field(gt=0, le=100)] | None = Field(
        default=None,
        description="Standard deviation along free directions, as a share of each column's own. "
        "Default: 0.2.",
    )
    multi_membership: bool | None = Field(
        default=None, description="A row may be in clusters of several subspaces. Default: false."
    )
    noise_points: RowCount | None = Field(
        default=None, description="At least this many of the rows are in no cluster. Default: 0."
    )
    noise_share: Share | None = Field(
        default=None,
        description="Exactly this share of the rows, 0 to 1 and rounded down, is in no cluster.",
    )

    @classmethod
    def _complete(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(fields.get("subspaces"), list | tuple):
            return fields
        try:
            names = [str(column["name"]) for column in fields["model"]["columns"]]
        except (KeyError, TypeError):  # The model's own check will say what is wrong with it.
            return fields
        subspaces = [
            _by_index(subspace, names, f"subspaces[{index}].dimensions")
            for index, subspace in enumerate(fields["subspaces"])
        ]
        return fields | {"subspaces": subspaces}

    @model_validator(mode="after")
    def _clusters_fit_the_table(self) -> Self:
        for name in _CLUSTER_FIELDS:
            if getattr(self, name) is not None and not self.subspaces:
                raise RecipeError.about(name, "has no effect without subspaces. Set those too.")
        hosts = len(self.hosts)
        for index, subspace in enumerate(self._listed):
            self._check_dimensions(subspace, hosts, f"subspaces[{index}].dimensions")
        self.cluster_fields  # noqa: B018  Building them checks the rest.
        return self

    def _check_dimensions(self, subspace: Subspace, hosts: int, path: str) -> None:
        columns = self.table.columns
        if isinstance(subspace.dimensions, int):
            if any(cluster.center for cluster in subspace.listed):
                message = "must list the columns, since a center is in their units."
                raise RecipeError.about(path, message)
            if subspace.dimensions > hosts:
                raise RecipeError.about(
                    path,
                    f"is {subspace.dimensions}, but only {hosts} columns hold more than "
                    "two different numbers. Lower it.",
                )
            return
        for index in subspace.dimensions:
            if index >= len(columns):
                message = f"has the index {index}, but the columns are 0 to {len(columns) - 1}."
                raise RecipeError.about(path, message)
            if not columns[index].std:
                message = (
                    f"has the column {show(columns[index].name)}, which holds no numbers that vary."
                )
                raise RecipeError.about(path, message)

    @property
    def table(self) -> TableModel:
        """The model."""
        return cast(TableModel, self.model)

    @property
    def _listed(self) -> Sequence[Subspace]:
        return cast(Sequence[Subspace], self.subspaces or [])

    @property
    def hosts(self) -> list[int]:
        """The columns in which clusters may lie. A flag is one only if a subspace lists it."""
        lists = (each.dimensions for each in self._listed if isinstance(each.dimensions, list))
        named = {index for indexes in lists for index in indexes}
        return [
            index
            for index, column in enumerate(self.table.columns)
            if index in named or (column.std and _has_inner_values(column.values or [0.0]))
        ]

    @property
    def cluster_fields(self) -> ClusterFields:
        """The clusters, for a matrix of the hosts alone, in units of their standard deviations."""
        places = {column: place for place, column in enumerate(self.hosts)}
        subspaces = [
            each
            if isinstance(each.dimensions, int)
            else each.model_copy(update={"dimensions": [places[at] for at in each.dimensions]})
            for each in self._listed
        ]
        given = {name: getattr(self, name) for name in _CLUSTER_FIELDS}
        matrix = {"points": self.rows, "dimensions": max(1, len(places)), "value_range": [-1, 1]}
        return ClusterFields.parse(
            given | matrix | {"subspaces": subspaces, "std": STD if self.std is None else self.std}
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, len(self.table.columns)

    @property
    def most_clusters(self) -> int:
        return self.cluster_fields.most_clusters

    @property
    def most_memberships(self) -> int:
        return self.cluster_fields.most_memberships

    def cost(self) -> Cost:
        plan_size, shaping = listed_cost(self.cluster_fields)
        steps = len(self.table.steps)
        work_per_row = _WORK_PER_STEP * steps + steps**2 // 2 // _PRODUCTS_PER_WORK + shaping
        work_per_row += self.table.nodes // _ROWS_PER_NODE_VISIT
        return Cost(plan_size + self.table.size, len(self.row_range) * work_per_row)
