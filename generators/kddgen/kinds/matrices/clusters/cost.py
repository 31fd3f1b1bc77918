"""What clusters cost, known from the request alone.

A plan's size counts the numbers that it holds, and its steps as so many numbers as take as long
to settle. Work counts values to generate.
"""

from collections.abc import Sequence
from typing import NamedTuple

from kddgen.compiled.stopping import checkpoint
from kddgen.kinds.matrices.clusters.options import ClusterOptions
from kddgen.kinds.matrices.clusters.request import ClusterFields, Subspace

_NUMBERS_PER_CLUSTER = 100
"""Its records, its segments and its entry in the truth."""
_NUMBERS_PER_SUBSPACE = 100
"""Reading and placing one that the request lists."""
_DIMENSIONS_PER_MASK_WORD = 64
_COPIES_OF_AXES = 2
"""The mirrors, and the truth's `rotation` or `basis`."""
_PRODUCTS_PER_NUMBER = 200
_MEASURED_TERMS_PER_NUMBER, _KEPT_TERMS_PER_NUMBER = 1000, 100
"""Measuring a separation skips many pairs and terms. Keeping one compares them again and again."""
_PILOT_NUMBERS_PER_DIMENSION = 40
"""The pilot run of a truncation, where it must draw whole points."""
_PLACING_STEPS_PER_NUMBER = 10
_PRODUCTS_PER_VALUE = 4


class ClusterCost(NamedTuple):
    """Bounds for some clusters."""

    plan_size: int
    point_work: int
    """What a point of theirs costs beyond its values."""


def shaping_cost(
    recipe: ClusterFields, count: int, width: int, inner: Sequence[ClusterOptions] = ()
) -> ClusterCost:
    """Of so many clusters, without their pilot run. `inner` are their subspace and themselves."""
    levels = [recipe, *inner]
    reflections = max(width if level.rotate else level.free_directions or 0 for level in levels)
    reflections = min(reflections, width)
    mixing = width * any(isinstance(level.correlation, list) for level in levels)
    axes = width * (_COPIES_OF_AXES * reflections + reflections**2 // _PRODUCTS_PER_NUMBER)
    size = _NUMBERS_PER_CLUSTER + width + axes + recipe.dimensions // _DIMENSIONS_PER_MASK_WORD
    return ClusterCost(count * size, width * (reflections + mixing) // _PRODUCTS_PER_VALUE)


def pilot_size(width: int, levels: Sequence[ClusterOptions]) -> int:
    """Of checking the truncation of one style in one width."""
    is_joint = any(level.correlation or level.distribution == "ring" for level in levels)
    if not is_joint or not any(level.truncate for level in levels):
        return 0
    has_matrix = any(isinstance(level.correlation, list) for level in levels)
    return width * (_PILOT_NUMBERS_PER_DIMENSION + width * has_matrix)


def distances_size(count: int, width: int, is_kept: bool) -> int:
    """Of measuring the separation of so many centres, or of keeping one."""
    per_number = _KEPT_TERMS_PER_NUMBER if is_kept else _MEASURED_TERMS_PER_NUMBER
    return count**2 * width // per_number


def _subspace_cost(recipe: ClusterFields, subspace: Subspace) -> ClusterCost:
    count, width = subspace.cluster_count, subspace.width
    levels: list[list[ClusterOptions]] = [[subspace, each] for each in subspace.listed]
    each_count = 1 if levels else count
    size = distances_size(count, width, bool(recipe.separation or subspace.separation))
    work = 0
    for inner in levels or [[subspace]]:
        cost = shaping_cost(recipe, each_count, width, inner)
        size += cost.plan_size + pilot_size(width, [recipe, *inner])
        work = max(work, cost.point_work)
    return ClusterCost(size, work)


def listed_cost(recipe: ClusterFields) -> ClusterCost:
    """Of the subspaces that a recipe lists, with the work averaged over all its points."""
    size = work = cells = 0
    for subspace, points in zip(recipe.listed, recipe.subspace_sizes(), strict=True):
        cost = _subspace_cost(recipe, subspace)
        checkpoint()
        size += _NUMBERS_PER_SUBSPACE + cost.plan_size
        # Placing it looks at every dimension, and laying it over another moves them too.
        size += recipe.dimensions // (1 if subspace.overlaps else _PRODUCTS_PER_VALUE)
        work += cost.point_work * points.total
        cells += subspace.width * points.total
    if recipe.multi_membership:  # The second pass goes through the others' points.
        visits = len(recipe.listed) ** 2
        # Each subspace's points are cut wherever a cluster of any other on them ends.
        cuts = min(len(recipe.listed), recipe.dimensions) * recipe.most_clusters
        size += (visits + cuts) // _PLACING_STEPS_PER_NUMBER
    # At worst, every two overlapping subspaces share points, and their centres are matched.
    overlapping = [subspace.width for subspace in recipe.listed if subspace.overlaps]
    size += len(overlapping) * (sum(overlapping) + _NUMBERS_PER_CLUSTER * len(overlapping) // 2)
    written_twice = max(0, cells - recipe.points * recipe.dimensions)
    return ClusterCost(size, (work + written_twice) // recipe.points)
