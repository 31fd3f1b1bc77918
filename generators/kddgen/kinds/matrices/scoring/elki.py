"""ELKI's results: a file for each cluster, or all of them in a row on its standard output."""

import re
from collections.abc import Iterable

import numpy as np

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.scoring.found import Clusters, Listed
from kddgen.kinds.matrices.scoring.numbering import renumber
from kddgen.kinds.matrices.scoring.selection import Selection

_START = re.compile(r"^# Cluster: ?(.*)", re.MULTILINE)
_SIZE = re.compile(r"\n# Cluster size: (\d{1,18})")
_DIMENSIONS = re.compile(r"\n# Subspace: Dimensions: \[([\d, ]*)\]")
_ID = re.compile(r"\nID=(\d{1,18})")
_NOISE = "\n# Cluster noise flag: true"


def is_elki(text: str) -> bool:
    """Whether the text has a cluster that ELKI wrote."""
    return text.startswith("# Cluster:") or "\n# Cluster:" in text


def _from_one(numbers: list[str], field: str) -> Selection:
    """ELKI counts points and dimensions from 1."""
    return Selection(np.array(list(map(int, numbers)), np.int64), field, first=1)


def read_elki(texts: Iterable[tuple[str, str]]) -> Clusters:
    """The clusters in some files, each given as its name and its text.

    Noise is what ELKI flags as such, or what has no dimension, as DiSH's root has none.
    """
    listed, seen = [], [np.empty(0, np.int64)]
    for source, text in texts:
        pieces = _START.split(text)
        for name, body in zip(map(str.strip, pieces[1::2]), pieces[2::2], strict=True):
            field, ids, size = f"{name} in {source}", _ID.findall(body), _SIZE.search(body)
            if size and len(ids) < int(size[1]):
                raise RecipeError(f"{field} announces {size[1]} points, but lists {len(ids)}.")
            # On standard output, other results about the points may follow the last cluster.
            points = _from_one(ids[: int(size[1])] if size else ids, field)
            seen.append(points.values)
            subspace = _DIMENSIONS.search(body)
            dimensions = subspace and _from_one(re.findall(r"\d{1,18}", subspace[1]), field)
            if _NOISE not in body and (dimensions is None or len(dimensions.values)):
                listed.append(Listed(name, points, dimensions))
    every, _ = renumber(np.concatenate(seen))
    is_complete = len(every) and every[-1] == len(every)  # CLIQUE, for one, lists no noise.
    return Clusters(listed, len(every) if is_complete else None)
