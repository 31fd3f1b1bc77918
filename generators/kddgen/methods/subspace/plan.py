"""The plan of a `subspace` dataset."""

from functools import partial

import numpy as np

from kddgen.compiled.arrays import Floats, Word, u64
from kddgen.files.digits import digits
from kddgen.kinds.matrices.clusters.cells import fill_background
from kddgen.kinds.matrices.clusters.clustering import Clustering
from kddgen.kinds.matrices.clusters.placement import place
from kddgen.kinds.matrices.clusters.plan import ClusteredPlan
from kddgen.kinds.matrices.clusters.specs import listed_subspaces, recipe_style
from kddgen.kinds.matrices.kind import MATRICES
from kddgen.kinds.matrices.plan import Table
from kddgen.methods.subspace.drawn import draw_subspaces
from kddgen.methods.subspace.recipe import SubspaceRecipe

_QUARTILE = 0.67
"""Of the standard normal distribution."""


def _fill(
    recipe: SubspaceRecipe, clustering: Clustering, noise_key: Word, rows: range, out: Floats
) -> None:
    grid, gaussian = clustering.geometry.grid, recipe.background == "gaussian"
    first_cell = u64(rows.start * recipe.dimensions % 2**64)
    fill_background(grid, gaussian, noise_key, first_cell, out.reshape(-1))
    clustering.fill(rows, out)


def _text_width(recipe: SubspaceRecipe, clustering: Clustering) -> float:
    """From typical values: points across the range, and the quartiles of each cluster."""
    geometry, layout = clustering.geometry, clustering.layout
    shares = clustering.cell_shares(layout.members + layout.outliers)
    cell_shares = np.repeat(shares / layout.widths, layout.widths)
    low, high = recipe.value_range
    noise = low + (high - low) * (np.arange(50) + 0.5) / 50
    width = (1 - shares.sum()) * (digits(noise) + (noise < 0)).mean()
    for side in (-_QUARTILE, _QUARTILE):
        quartile = geometry.arrays.centers + side * geometry.arrays.stds
        width += ((digits(quartile) + (quartile < 0)) * cell_shares).sum() / 2
    return float(width) + geometry.decimals + (geometry.decimals > 0)


class SubspacePlan(ClusteredPlan):
    """Clusters over a background of noise."""

    kind = MATRICES
    recipe: SubspaceRecipe

    def __init__(self, recipe: SubspaceRecipe) -> None:
        super().__init__(recipe)
        style = recipe_style(recipe)
        if recipe.subspaces is None:
            specs, placements = draw_subspaces(recipe, style, self.key)
        else:
            specs = listed_subspaces(recipe, style)
            placements = place(recipe, specs)
        clustering = Clustering(recipe, specs, placements, self.key, recipe.decimals)

        self.decimals = clustering.geometry.decimals
        defaults = {"decimals": self.decimals, "std": style.std, "distribution": style.distribution}
        self.recipe = self.recipe.model_copy(update=defaults)
        fill = partial(_fill, recipe, clustering, self.key("background"))
        width = _text_width(recipe, clustering)
        self._adopt(clustering, Table(np.dtype(np.float64), (recipe.dimensions,), fill, width))
