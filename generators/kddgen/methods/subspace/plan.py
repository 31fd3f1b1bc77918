"""The plan of a `subspace` dataset."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Floats, Word
from kddgen.engine.plan import Counts
from kddgen.files.digits import digits
from kddgen.kinds.matrices.clusters.clustering import Clustering
from kddgen.kinds.matrices.clusters.placement import Placement, place
from kddgen.kinds.matrices.clusters.plan import ClusteredPlan
from kddgen.kinds.matrices.clusters.specs import Style, SubspaceSpec, listed_subspaces, recipe_style
from kddgen.kinds.matrices.kind import MATRICES
from kddgen.kinds.matrices.plan import Table
from kddgen.methods.subspace.background import Noise, open_segments
from kddgen.methods.subspace.counted import draw_clusters
from kddgen.methods.subspace.drawn import draw_subspaces
from kddgen.methods.subspace.hidden import HiddenValues
from kddgen.methods.subspace.modes import spread_dimensions
from kddgen.methods.subspace.outliers import MOST_STRETCH, Clearing, allot_outliers
from kddgen.methods.subspace.recipe import SubspaceRecipe

_MOST_TYPICAL_VALUES = 5000
_QUARTILE = 0.67
"""Of the standard normal distribution."""


def _fill(
    noise: Noise, clustering: Clustering, clearing: Clearing | None, rows: range, out: Floats
) -> None:
    located = clustering.locator.locate(rows)
    noise.fill(rows, located, out)
    clustering.fill_located(located, out)
    if clearing:
        clearing.fill(located, out)


def _over_noise(
    recipe: SubspaceRecipe, clustering: Clustering, key: Callable[[str], Word]
) -> Callable[[range, Floats], None]:
    """What fills rows of the data, unless the clusters are hidden."""
    noise = Noise(
        clustering.geometry.grid,
        recipe.background == "gaussian",
        key("background"),
        open_segments(clustering.layout, recipe.dimensions),
    )
    clearing = None
    if recipe.outlier_points:
        clearing = Clearing(clustering, noise, key("outliers"), recipe.dimensions)
    return partial(_fill, noise, clustering, clearing)


def _subspaces(
    recipe: SubspaceRecipe, style: Style, key: Callable[..., Word]
) -> tuple[list[SubspaceSpec], list[Placement]]:
    """The subspaces, in whichever of the three ways the recipe asks for them."""
    if recipe.subspaces is not None:
        specs = listed_subspaces(recipe, style)
        allot_outliers(specs, recipe.outlier_points)
        return specs, place(recipe, specs)
    specs, placements = (draw_clusters if recipe.clusters else draw_subspaces)(recipe, style, key)
    allot_outliers(specs, recipe.outlier_points)
    return specs, placements


def _text_width(recipe: SubspaceRecipe, clustering: Clustering) -> float:
    """From typical values: points across the range, and the quartiles of each cluster."""
    geometry, layout = clustering.geometry, clustering.layout
    shares = clustering.cell_shares(layout.members + layout.outliers)
    # Of very many values, evenly spaced ones will do.
    step = 1 + len(geometry.stds) // _MOST_TYPICAL_VALUES
    centers, stds = geometry.centers.values[::step], geometry.stds[::step]
    places = np.arange(0, len(geometry.stds), step, dtype=np.int64)
    clusters = np.searchsorted(layout.first_values, places, "right") - 1
    cell_shares = (shares / layout.widths)[clusters]
    cell_shares *= shares.sum() / (cell_shares.sum() or 1)
    low, high = recipe.value_range
    noise = low + (high - low) * (np.arange(50) + 0.5) / 50
    width = (1 - shares.sum()) * (digits(noise) + (noise < 0)).mean()
    for side in (-_QUARTILE, _QUARTILE):
        quartile = centers + side * stds
        width += ((digits(quartile) + (quartile < 0)) * cell_shares).sum() / 2
    return float(width) + geometry.decimals + (geometry.decimals > 0)


class SubspacePlan(ClusteredPlan):
    """Clusters over a background of noise."""

    kind = MATRICES
    recipe: SubspaceRecipe

    def __init__(self, recipe: SubspaceRecipe) -> None:
        super().__init__(recipe)
        style = recipe_style(recipe)
        if recipe.outlier_points is not None:
            style = replace(style, outlier_stretch=MOST_STRETCH)
        specs, placements = _subspaces(recipe, style, self.key)
        if recipe.hidden and not recipe.multi_membership:
            key = self.key("hidden dimensions") if recipe.shuffle else None
            spread_dimensions(specs, placements, recipe.dimensions, key)
        clustering = Clustering(recipe, specs, placements, self.key, recipe.decimals)
        self._hidden = HiddenValues(recipe, clustering, style, self.key) if recipe.hidden else None
        fill = self._hidden.fill if self._hidden else _over_noise(recipe, clustering, self.key)

        self.decimals = clustering.geometry.decimals
        defaults = {"decimals": self.decimals, "std": style.std, "distribution": style.distribution}
        self.recipe = self.recipe.model_copy(update=defaults | recipe.cluster_defaults())
        width = _text_width(recipe, clustering)
        self._adopt(clustering, Table(np.dtype(np.float64), (recipe.dimensions,), fill, width))

    def truth(self, counts: Counts | None) -> dict[str, Any]:
        truth = super().truth(counts)
        return truth | {"modes": self._hidden.centers} if self._hidden else truth
