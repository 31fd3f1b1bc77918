"""Rows of items as bits."""

from kddgen.compiled.arrays import Words
from kddgen.compiled.intrinsics import count_ones
from kddgen.compiled.jit import kernel


@kernel
def count_bits(bits: Words) -> int:
    """The number of set bits in a flat array."""
    total = 0
    for word in bits:
        total += count_ones(word)
    return total
