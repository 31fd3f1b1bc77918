"""Draws each picture of gallery.md from the options that stand beside it."""

import json
import re
from pathlib import Path

from matplotlib.figure import Figure

import kddgen
from kddgen.output.canvas import COLOURS, NOISE

HERE = Path(__file__).parent
PAGE = (HERE / "gallery.md").read_text()
BASE = json.loads(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])

for image, options in re.findall(r"\]\((images/\S+\.png)\) \| `(\{.*\})`", PAGE):
    dataset = kddgen.make_subspace(**BASE | json.loads(options))
    figure = Figure(figsize=(2, 2), dpi=100)
    solid = dataset.shape[1] == 3
    axes = figure.add_axes((0.01, 0.01, 0.98, 0.98), projection="3d" if solid else None)
    for label in range(dataset.point_labels.max() + 1):
        colour = COLOURS[label - 1] if label else NOISE
        axes.plot(*dataset.data[dataset.point_labels == label].T, ".", color=colour, markersize=1.5)
    axes.plot(*dataset.data[dataset.outliers.any(axis=1)].T, "kx", markersize=3)
    limits = {f"{axis}lim": (-110, 110) for axis in "xyz"[: dataset.shape[1]]}
    axes.set(**limits, **{f"{axis}ticks": [] for axis in "xyz"[: dataset.shape[1]]})
    figure.savefig(HERE / image, metadata={"Software": None})

kddgen.make_subspace(preset="figure1", seed=1).plot().save(HERE / "images/figure1.png")
