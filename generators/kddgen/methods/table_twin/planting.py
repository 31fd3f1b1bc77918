"""Plants subspace clusters in a twin's numeric columns.

They are laid out in units of each column's standard deviation, in a window that is equally wide
in all. It lies around a column's median, or as near to that as the column's range allows.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Word
from kddgen.compiled.jit import kernel
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.clustering import Clustering
from kddgen.kinds.matrices.clusters.placement import place
from kddgen.kinds.matrices.clusters.specs import Style, SubspaceSpec, listed_subspaces, recipe_style
from kddgen.kinds.matrices.plan import Table
from kddgen.methods.table_twin.model import TableModel
from kddgen.methods.table_twin.recipe import TableTwinRecipe
from kddgen.recipes.messages import show

_OUTLIER_REACH = 1.5
_NARROWEST, _WIDEST = 0.2, 2.0
"""Half of the window."""


class _Units(NamedTuple):
    """For each column."""

    middles: Floats
    stds: Floats
    lows: Floats
    highs: Floats
    scales: Floats
    """10^decimals, or 0 for no rounding."""


def _half_window(model: TableModel, hosts: list[int]) -> float:
    """As much as the narrowest column holds. No real column's range is below two deviations."""
    columns = (model.columns[index] for index in hosts)
    halves = ((c.values[-1] - c.values[0]) / c.std / 2 for c in columns if c.values and c.std)
    return max(1.0, min([_WIDEST, *halves]))


def _units(model: TableModel, half: float) -> _Units:
    units = _Units(*np.zeros((len(_Units._fields), len(model.columns))))
    for step in model.steps:
        column = model.columns[step.column]
        if step.draws == "cell" and column.values and column.std:
            low, high, std = column.values[0], column.values[-1], column.std
            median = column.values[int(np.argmin(np.abs(step.scores)))]
            units.middles[step.column] = min(max(median, low + half * std), high - half * std)
            units.stds[step.column], units.scales[step.column] = std, column.scale
            units.lows[step.column], units.highs[step.column] = low, high
    return units


@kernel
def _overwrite(units: _Units, hosts: Ints, planted: Floats, out: Floats) -> None:
    for row in range(out.shape[0]):
        for dimension, column in enumerate(hosts):
            if not math.isnan(planted[row, dimension]):
                value = units.middles[column] + units.stds[column] * planted[row, dimension]
                if units.scales[column]:
                    value = np.rint(value * units.scales[column]) / units.scales[column]
                out[row, column] = min(max(value, units.lows[column]), units.highs[column]) + 0.0


def _outlier_reach(style: Style) -> float:
    return _OUTLIER_REACH * style.outlier_distance * max(style.stds) if style.outlier_share else 0


def _as_for_a_table(error: RecipeError) -> RecipeError:
    """A refusal of the layout, with only the cures that a twin has."""
    message = str(error).replace("raise points", "raise rows").replace(", or widen value_range", "")
    return RecipeError(message.replace("raise dimensions", "its dimensions"), error.faults[0].field)


class Planting:
    """The clusters of one twin."""

    def __init__(self, recipe: TableTwinRecipe, key: Callable[[str], Word]) -> None:
        half = _half_window(recipe.table, recipe.hosts)
        self._columns, self._units = recipe.table.columns, _units(recipe.table, half)
        self.hosts = np.array(recipe.hosts, np.int64)
        """The table's column for each of the clustering's dimensions."""
        fields = recipe.cluster_fields
        specs = [
            self._in_units(spec, f"subspaces[{index}]")
            for index, spec in enumerate(listed_subspaces(fields, recipe_style(fields)))
        ]
        reach = max((_outlier_reach(c.style) for spec in specs for c in spec.clusters), default=0)
        half = round(max(half - reach, _NARROWEST), 3)
        fields = fields.model_copy(update={"value_range": [-half, half]})
        try:
            self.clustering = Clustering(fields, specs, place(fields, specs), key, None)
        except RecipeError as error:
            raise _as_for_a_table(error) from None
        for index, cluster in enumerate(self.clustering.layout.clusters):
            if cluster.style.outlier_share:
                self._check_outliers(index, cluster.style)

    def _in_units(self, spec: SubspaceSpec, path: str) -> SubspaceSpec:
        """A subspace with its given centres in standard deviations."""
        units, own, clusters = self._units, self.hosts[spec.named or []], list(spec.clusters)
        for index, cluster in enumerate(clusters):
            if cluster.center is None:
                continue
            for value, at in zip(cluster.center, own.tolist(), strict=True):
                if not units.lows[at] <= value <= units.highs[at]:
                    raise RecipeError.about(
                        f"{path}.clusters[{index}].center",
                        f"has {value:g}, but {show(self._columns[at].name)} ranges from "
                        f"{units.lows[at]:g} to {units.highs[at]:g}.",
                    )
            center = (np.array(cluster.center) - units.middles[own]) / units.stds[own]
            clusters[index] = cluster._replace(center=center.tolist())
        return spec._replace(clusters=clusters)

    def _check_outliers(self, cluster: int, style: Style) -> None:
        """Neither rounding nor a column's range may pull an outlier back into its cluster."""
        units, layout = self._units, self.clustering.layout
        own = self.hosts[layout.dimensions_of(layout.subspace_of[cluster])].tolist()
        for at, center in zip(own, self.clustering.geometry.centers.of(cluster), strict=True):
            name, std = show(self._columns[at].name), units.stds[at]
            center = units.middles[at] + std * center
            if 0 < units.scales[at] * std * min(style.stds) < 1:
                why = f"{name} is rounded too coarsely to set them apart. Raise std"
            elif min(center - units.lows[at], units.highs[at] - center) < std * _outlier_reach(
                style
            ):
                why = f"the range of {name} leaves them no room. Lower std or outlier_distance"
            else:
                continue
            path = style.origins["outlier_share"]
            raise RecipeError.about(
                path, f"asks for outliers, but {why}, or list other dimensions."
            )

    def fill(self, rows: range, out: Floats) -> None:
        """Overwrite the cells of these rows that are in a cluster."""
        if self.clustering.layout.clusters:
            planted = np.full((len(rows), len(self.hosts)), np.nan)
            self.clustering.fill(rows, planted)
            _overwrite(self._units, self.hosts, planted, out)

    def fill_labels(self, labels: Table, rows: range, out: Ids) -> None:
        """One of the clustering's label tables, as wide as the twin."""
        if len(self.hosts) == out.shape[1]:
            labels.fill(rows, out)
            return
        out.fill(0)
        if self.clustering.layout.clusters:
            out[:, self.hosts] = labels.block(rows)

    def convert(self, subspace: dict[str, Any]) -> None:
        """Put a subspace's truth into its columns' own units."""
        own = subspace["dimensions"] = self.hosts[subspace["dimensions"]]
        middles, stds = self._units.middles[own], self._units.stds[own]
        for cluster in subspace["clusters"]:
            cluster["center"] = [
                float(f"{value:.12g}") for value in middles + stds * cluster["center"]
            ]
            cluster["relative_std"] = cluster["std"]
            relative = np.broadcast_to(cluster["std"], len(own))
            if "rotation" in cluster:
                squares = (np.array(cluster["rotation"]).T * relative) ** 2
                relative = np.sqrt([math.fsum(row) for row in squares.tolist()])
            cluster["std"] = [float(f"{value:.6g}") for value in stds * relative]
