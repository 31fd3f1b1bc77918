"""Refuses requests that would take too much of the service."""

from decimal import Decimal

from kddgen.errors import RecipeError
from kddgen.recipes.base import Cost
from kddgen_service.http.settings import Settings

_SPLIT = "Ask for fewer rows, or fetch it in slices with parts and part."
_LIMITS = {
    "max_plan_size": (
        "The request would hold about {} numbers in memory",
        "Use fewer columns, dimensions, clusters or patterns, or smaller parts.",
    ),
    "max_work": ("The request would take about {} rows and values to generate", _SPLIT),
    "max_output_bytes": ("The output would be {} bytes or more", _SPLIT),
    "max_batch_datasets": ("The batch has {} datasets", "Take larger steps or fewer repeats."),
}


def _figure(number: int) -> str:
    return f"{number:,}" if number < 10**15 else f"{Decimal(number):.2g}"


def check(settings: Settings, **amounts: int) -> None:
    """Refuse an amount that is above the setting of the same name."""
    for name, amount in amounts.items():
        if amount > (limit := getattr(settings, name)):
            finding, cure = _LIMITS[name]
            raise RecipeError(
                f"{finding.format(_figure(amount))}, but this service's limit is "
                f"{_figure(limit)} (KDDGEN_{name.upper()}). {cure}"
            )


def check_cost(settings: Settings, cost: Cost) -> None:
    """Refuse a cost that is above any limit."""
    check(
        settings,
        max_plan_size=cost.plan_size,
        max_output_bytes=cost.least_bytes,
        max_work=cost.work,
    )
