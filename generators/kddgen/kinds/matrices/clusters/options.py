"""The options that shape a cluster. A recipe, a subspace and a cluster may each set them."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, Tag

from kddgen.recipes.base import Model
from kddgen.recipes.values import ANY_CASE, NUMBER, NUMBERS, Index, by_form

LARGEST = 1e15
ROUNDING = 1e-10
"""By how much a computed correlation may miss what it stands for."""

# The defaults, which the fields' descriptions and the settled styles both take from here.
STDS_PER_RANGE = 200
SPREADS_PER_RANGE = 10
DISTRIBUTION = "gaussian"
DEGREES_OF_FREEDOM = 5.0
GAMMA_SHAPE = 2.0
RING_THICKNESS = 0.1
OUTLIER_DISTANCE = 5.0

Value = Annotated[float, Field(ge=-LARGEST, le=LARGEST), NUMBER]
_Std = Annotated[float, Field(ge=0, le=LARGEST), NUMBER]
_Correlation = Annotated[float, Field(ge=-1, le=1)]
_Name = Literal[
    "gaussian", "uniform", "laplace", "logistic", "triangular", "student_t", "gamma", "ring"
]


def _clip_rounding(row: Any) -> Any:
    """A covariance over its two stds can come out as 1.0000000000000002."""
    if not isinstance(row, list):
        return row
    return [round(v) if isinstance(v, float) and 1 < abs(v) <= 1 + ROUNDING else v for v in row]


def _in_order(bounds: list[float]) -> list[float]:
    if bounds[0] > bounds[1]:
        raise ValueError("as [least, most] its first value must not exceed its second")
    return bounds


def _rising(quantiles: Sequence[float]) -> Sequence[float]:
    if list(quantiles) != sorted(quantiles) or quantiles[0] == quantiles[-1]:
        raise ValueError("quantiles must be in ascending order, and not all equal")
    return quantiles


_Matrix = list[
    Annotated[list[_Correlation], Field(fail_fast=True), NUMBERS, BeforeValidator(_clip_rounding)]
]
_Quantiles = Annotated[
    list[Value], Field(min_length=2, max_length=100_000, fail_fast=True), AfterValidator(_rising)
]

Std = Annotated[
    Annotated[_Std, Tag("<one>")] | Annotated[list[_Std], Field(fail_fast=True), Tag("<many>")],
    by_form(),
]
Distribution = Annotated[
    Annotated[_Name, ANY_CASE, Tag("<one>")] | Annotated[_Quantiles, Tag("<many>")], by_form()
]
Correlation = Annotated[
    Annotated[_Correlation, NUMBER, Tag("<one>")]
    | Annotated[_Matrix, Field(fail_fast=True), Tag("<many>")],
    by_form(),
]
_Separation = Annotated[float, Field(ge=0, le=LARGEST), NUMBER]
Separation = Annotated[
    Annotated[_Separation, Tag("<one>")]
    | Annotated[
        list[_Separation],
        Field(min_length=2, max_length=2),
        AfterValidator(_in_order),
        Tag("<many>"),
    ],
    by_form(),
]


class ClusterOptions(Model):
    """An option that is left out comes from the enclosing subspace or recipe."""

    std: Std | None = Field(
        default=None,
        description="Standard deviation of a cluster, in the data's units: a number, or one for "
        f"each of its dimensions. Default: 1/{STDS_PER_RANGE} of the width of value_range.",
    )
    distribution: Distribution | None = Field(
        default=None,
        description=f"Shape of a cluster in each dimension: a name (default: {DISTRIBUTION}), or a "
        "list of equally spaced quantiles from minimum to maximum. It is scaled to center and "
        "std.",
    )
    degrees_of_freedom: Annotated[float, Field(gt=2, le=1e6), NUMBER] | None = Field(
        default=None,
        description="For student_t: the fewer, the heavier its tails. "
        f"Default: {DEGREES_OF_FREEDOM:g}.",
    )
    gamma_shape: Annotated[float, Field(ge=0.01, le=1e6), NUMBER] | None = Field(
        default=None,
        description=f"For gamma: the smaller, the more skewed. Default: {GAMMA_SHAPE:g}.",
    )
    ring_thickness: Annotated[float, Field(ge=0, le=1), NUMBER] | None = Field(
        default=None,
        description="For ring: standard deviation of the radius, as a share of it. "
        f"Default: {RING_THICKNESS:g}.",
    )
    truncate: Annotated[float, Field(gt=0, le=LARGEST), NUMBER] | None = Field(
        default=None,
        description="No value lies further from the centre than this many std, along the "
        "cluster's own axes. Values beyond are drawn again.",
    )
    correlation: Correlation | None = Field(
        default=None,
        description="Correlation between a cluster's dimensions, -1 to 1: one number for every "
        "pair, or a positive semi-definite matrix.",
    )
    rotate: bool | None = Field(
        default=None,
        description="Turn each cluster at random within its subspace. std then applies along "
        "the cluster's own axes, and the truth gives them as rotation.",
    )
    free_directions: Index | None = Field(
        default=None,
        description="Number of random directions along which a cluster spreads widely: 1 for a "
        "line, 2 for a plane. The truth gives them as basis.",
    )
    spread: Annotated[float, Field(gt=0, le=LARGEST), NUMBER] | None = Field(
        default=None,
        description="Standard deviation of the uniform spread along free directions, in the "
        f"data's units. Default: 1/{SPREADS_PER_RANGE} of the width of value_range.",
    )
    outlier_share: Annotated[float, Field(ge=0, lt=1), NUMBER] | None = Field(
        default=None,
        description="Share of a cluster's points, 0 to 1 and rounded down, that become local "
        "outliers. They have the label 0 and are marked in the file outliers.",
    )
    outlier_distance: Annotated[float, Field(gt=0, le=1e6), NUMBER] | None = Field(
        default=None,
        description="An outlier lies 1 to 1.5 times this many std from the centre, along the "
        f"axis where it is furthest out. Default: {OUTLIER_DISTANCE:g}.",
    )


class SubspaceOptions(ClusterOptions):
    """The options of a recipe or a subspace."""

    separation: Separation | None = Field(
        default=None,
        description="Drawn centres lie at least this many std from every other centre of their "
        "subspace. As [least, most], each also has a neighbour within the most.",
    )
