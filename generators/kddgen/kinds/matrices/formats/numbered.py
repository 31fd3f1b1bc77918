"""The names d0, d1 and so on. There may be millions, so they are not made one by one."""

import numpy as np

from kddgen.files.digits import sequence_text

_PIECE = 1 << 16


def numbered_names(count: int, separator: str) -> str:
    """The first so many, joined."""
    pieces, joint = ["d"], f"{separator}d"
    for start in range(0, count - 1, _PIECE):
        numbers = np.arange(start, min(start + _PIECE, count - 1), dtype=np.int64)
        pieces.append(str(sequence_text(numbers, ","), "ascii").replace(",", joint))
    return "".join([*pieces, str(count - 1)])
