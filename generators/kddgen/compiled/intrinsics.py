"""Single machine operations that numba does not offer. Only kernels call them.

These plain forms say what each does, and serve an uncompiled run. `lowering` has the instructions.
"""

from typing import Any

from kddgen.compiled.arrays import Word, u64
from kddgen.compiled.stopping import is_stop_requested


def trailing_zeros(word: Word) -> int:
    """The position of the lowest set bit, or 64."""
    bits = int(word) | 1 << 64
    return (bits & -bits).bit_length() - 1


def count_ones(word: Word) -> int:
    """The number of set bits."""
    return (int(word) % 2**64).bit_count()


def high_product(left: Word, right: Word) -> Word:
    """The upper 64 bits of a 128-bit product."""
    product: Word = u64(int(left) * int(right) >> 64)
    return product


def prefetch(source: Any, at: int) -> None:
    """Start loading source[at] into the cache, without waiting for it."""


def store_word(out: Any, at: int, word: Word) -> None:
    """Write a word's bytes to out[at : at + 8], lowest first."""
    out.data[at : int(at) + 8] = int(word).to_bytes(8, "little")


def store_eight(out: Any, at: int, source: Any, start: int, addend: Any) -> None:
    """out[at : at + 8] = source[start : start + 8] + addend, for arrays of one type."""
    values = list(source[start : int(start) + 8])
    for lane, value in enumerate(values, int(at)):
        out[lane] = value + type(value)(addend)


def count_below(source: Any, start: int, bound: int) -> int:
    """How many of the int32 values in source[start : start + 16] are less than `bound`."""
    return sum(map(int(bound).__gt__, source[start : int(start) + 16]))


def should_stop() -> bool:
    """Whether the kernel may return at once, unfinished: its caller will raise StoppedError.

    It costs a function call, so ask once for a row or a pass, not for each value.
    """
    return is_stop_requested()
