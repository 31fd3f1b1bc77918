"""Figures as PNG."""

import io
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import matplotlib.style
from matplotlib.figure import Figure

from kddgen.compiled.stopping import checkpoint
from kddgen.engine.plan import Plan
from kddgen.files.saving import save

_DRAWING = threading.Lock()  # matplotlib's styles and font caches are global.


class Picture(NamedTuple):
    """A preview. A notebook shows it."""

    png: bytes
    figure: Figure

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the PNG."""
        return save([self.png], path)

    def _repr_png_(self) -> bytes:
        return self.png

    def __repr__(self) -> str:
        return f"<Picture: {len(self.png):,} bytes of PNG>"


def render(draw: Callable[[], Figure]) -> Picture:
    """The same picture whatever the caller's matplotlib settings."""
    with _DRAWING, matplotlib.style.context("default"):
        figure = draw()
        checkpoint()
        png = io.BytesIO()
        figure.savefig(
            png, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3}
        )
    return Picture(png.getvalue(), figure)


def preview(plan: Plan) -> Picture:
    """A picture of a sample of the plan's rows."""
    return render(lambda: plan.kind.draw(plan))
