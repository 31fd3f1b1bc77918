"""Quality and time against the swept value."""

import itertools
import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from kddgen.output.batch.labels import label
from kddgen.output.canvas import COLOURS
from kddgen.trials.evaluation.journal import Record

_Style = dict[str, Any]

_MARKERS = "os^Dv<>"
_MOST_TICKS = 10
_LONGEST_TEXT = 40
_LOG_FROM_RATIO = 15


def _text(words: str) -> str:
    """Short, and with no dollar signs that matplotlib would read as a formula."""
    return words[:_LONGEST_TEXT].replace("$", r"\$")


class _Steps:
    """The horizontal axis. Numbers stand at their values, and anything else at equal distances."""

    def __init__(self, records: Sequence[Record], name: str) -> None:
        self._name = name
        values = {label(record[name]): record[name] for record in records}
        self._are_numbers = all(type(value) in (int, float) for value in values.values())
        ranks = {text: rank for rank, text in enumerate(values)}
        self._places = values if self._are_numbers else ranks

    def place(self, record: Record) -> float:
        place: float = self._places[label(record[self._name])]
        return place

    def mark(self, axes: Axes) -> None:
        places = list(self._places.values())
        if self._are_numbers and 0 < _LOG_FROM_RATIO * min(places) <= max(places):
            axes.set_xscale("log")
        if not self._are_numbers or len(places) <= _MOST_TICKS:
            slant: dict[str, Any] = {} if self._are_numbers else {"rotation": 30, "ha": "right"}
            axes.set_xticks(places, [_text(text) for text in self._places], **slant)
            axes.set_xticks([], minor=True)
        axes.set_xlabel(_text(self._name))


def _curve(
    axes: Axes, steps: _Steps, records: Sequence[Record], measure: str, style: _Style
) -> None:
    """The mean, in a band from the lowest to the highest. A step with no result is a gap."""
    values: dict[float, list[float]] = {steps.place(record): [] for record in records}
    for record in records:
        if record["status"] == "ok":
            values[steps.place(record)].append(record[measure])
    places = sorted(values)
    means, lows, highs = (
        [summary(values[place] or [math.nan]) for place in places]
        for summary in (statistics.fmean, min, max)
    )
    axes.plot(places, means, markersize=4, **style)
    axes.fill_between(places, lows, highs, color=style["color"], alpha=0.15, linewidth=0)
    axes.vlines(places, lows, highs, color=style["color"], alpha=0.4, linewidth=1)


def _mark_failures(
    axes: Axes, steps: _Steps, lines: Iterable[Sequence[Record]], styles: Sequence[_Style]
) -> None:
    """Along the top, a row of crosses for each line."""
    for rank, (records, style) in enumerate(zip(lines, styles, strict=True)):
        failed = [steps.place(record) for record in records if record["status"] != "ok"]
        heights = [0.97 - 0.035 * rank] * len(failed)
        axes.plot(failed, heights, "x", color=style["color"], transform=axes.get_xaxis_transform())


def _add_captions(
    figure: Figure, records: Sequence[Record], names: Iterable[str], styles: Sequence[_Style]
) -> None:
    handles, texts = [Line2D([], [], **style) for style in styles], [*map(_text, names)]
    if any(record["status"] != "ok" for record in records):
        handles.append(Line2D([], [], color="black", marker="x", linestyle=""))
        texts.append("a run failed")
    columns = min(5, len(texts))
    figure.legend(handles, texts, loc="outside lower center", ncols=columns, frameon=False)
    seeds = len({record["seed"] for record in records})
    heading = f"Mean and range over {seeds} seeds" if seeds > 1 else "One seed"
    figure.suptitle(heading, x=0.01, ha="left", fontsize=10, color="#444444")


def draw(records: Sequence[Record], swept: Sequence[str], measures: Sequence[str]) -> Figure:
    """A panel for each measure and for the time. Further swept fields split an algorithm's line."""
    steps = _Steps(records, swept[0] if swept else "algorithm")
    lines: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        others = (f"{name}={label(record[name])}" for name in swept[1:])
        lines[", ".join([record["algorithm"], *others])].append(record)
    styles: list[_Style] = [
        {"color": colour, "marker": marker}
        for _, colour, marker in zip(lines, itertools.cycle(COLOURS), itertools.cycle(_MARKERS))
    ]

    figure = Figure(figsize=(3.6 * (len(measures) + 1), 4), dpi=100, layout="constrained")
    *qualities, time = figure.subplots(1, len(measures) + 1)
    for axes, measure in zip([*qualities, time], [*measures, "seconds"], strict=True):
        for own, style in zip(lines.values(), styles, strict=True):
            _curve(axes, steps, own, measure, style)
        steps.mark(axes)
        axes.set_title(measure, loc="left")
        axes.grid(alpha=0.25)
    for axes in qualities:
        low, high = axes.dataLim.intervaly
        axes.set_ylim(min(low, 0) - 0.03, max(high, 1) + 0.03)
    if any(record["status"] == "ok" for record in records):
        time.set_yscale("log")
    _mark_failures(time, steps, lines.values(), styles)
    _add_captions(figure, records, lines, styles)
    return figure
