"""numpy's `.npy` arrays."""

import io
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kddgen.files.file import Chunks, File, of_bytes, with_head


def array_bytes(array: NDArray[Any]) -> memoryview:
    """The memory of a contiguous array."""
    return array.reshape(-1).view(np.uint8).data


def npy_header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    """All that comes before the values."""
    header = io.BytesIO()
    fields = {"descr": dtype.str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    return header.getvalue()


def streamed_npy(
    name: str, dtype: np.dtype[Any], shape: tuple[int, ...], body: Callable[[], Chunks]
) -> File:
    """The file of an array whose values `body` gives."""
    size = dtype.itemsize * math.prod(shape)
    return with_head(f"{name}.npy", npy_header(dtype, shape), body, size, exact=True)


def constant_npy(name: str, array: NDArray[Any]) -> File:
    """The file of a small array."""
    return of_bytes(f"{name}.npy", npy_header(array.dtype, array.shape) + array.tobytes())
