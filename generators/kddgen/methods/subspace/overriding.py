"""Writes a preset out under the fields that stand beside it, which override it at every level."""

from typing import Any

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.options import SubspaceOptions
from kddgen.methods.subspace.presets import BY_DIMENSIONS, PRESETS
from kddgen.recipes.values import count_or_none

_Fields = dict[str, Any]

_DRAWING = ("clusters", "cluster_dimensions", "imbalance")
_SIZING = ("points", "share", "dimensions", "clusters")
_DISPLACED_BY = {
    "noise_points": ("noise_share",),
    "noise_share": ("noise_points",),
    "outlier_points": ("outlier_share",),
    "subspaces": _DRAWING,
}
"""For a field, the preset's fields whose place it takes."""


def _without(fields: _Fields, names: Any) -> _Fields:
    return {name: value for name, value in fields.items() if name not in names}


def _resized(preset: _Fields, given: _Fields) -> _Fields:
    """A preset of fixed sizes, with its subspaces and noise keeping their shares of the points."""
    stored_room = preset["points"] - preset["noise_points"]
    if "noise_share" in given:
        subspaces = [
            _without(subspace, ["points"]) | {"share": subspace["points"] / stored_room}
            for subspace in preset["subspaces"]
        ]
        return preset | {"subspaces": subspaces}
    points, noise = (count_or_none(given.get(name)) for name in ("points", "noise_points"))
    points = preset["points"] if points is None else points
    noise = preset["noise_points"] * points // preset["points"] if noise is None else noise
    subspaces = [
        each | {"points": max(each["clusters"], each["points"] * (points - noise) // stored_room)}
        for each in preset["subspaces"]
    ]
    return preset | {"noise_points": noise, "subspaces": subspaces}


def _as_drawn(name: str, preset: _Fields, field: str) -> _Fields:
    """The preset with `clusters` in place of its subspaces, if those differ only in size."""
    subspaces, rest = preset["subspaces"], _without(preset, ["subspaces"])
    if not subspaces:
        return rest
    options = [_without(subspace, _SIZING) for subspace in subspaces]
    if any(each != options[0] for each in options):
        raise RecipeError.about(
            field,
            f"draws clusters that are alike, but those of the preset {name} differ in shape or "
            "overlap. Leave one of the two out.",
        )
    named_or_counted = (subspace["dimensions"] for subspace in subspaces)
    widths = [len(each) if isinstance(each, list) else each for each in named_or_counted]
    count = sum(subspace["clusters"] for subspace in subspaces)
    return rest | options[0] | {"clusters": count, "cluster_dimensions": [min(widths), max(widths)]}


def written_out(name: str, given: _Fields) -> _Fields:
    """The recipe's fields."""
    preset = PRESETS[name]
    if name not in BY_DIMENSIONS:
        preset = _resized(preset, given)
    elif dimensions := count_or_none(given.get("dimensions")):
        preset = BY_DIMENSIONS[name](dimensions)
    if "subspaces" in preset:
        options = given.keys() & SubspaceOptions.model_fields.keys()
        preset = preset | {"subspaces": [_without(each, options) for each in preset["subspaces"]]}
        for field in [field for field in _DRAWING if field in given][:1]:
            preset = _as_drawn(name, preset, field)
    displaced = [each for field in given for each in _DISPLACED_BY.get(field, ())]
    return _without(preset, displaced) | given
