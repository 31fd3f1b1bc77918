"""A keyed random order of any number of rows, computed row by row in constant memory.

A number is split into a high and a low digit, and each digit in turn is shifted by a hash of the
other: a Feistel network, which is a bijection whatever the hash. The digits span a little more
than the size; a result beyond it is sent through again until it falls inside (Black and Rogaway,
"Ciphers with arbitrary finite domains", 2002). The hash multiplies only 32-bit halves, so that
the loop over rows vectorises.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ints, Word, u64
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.random.stream import draw

_LOW = u64(0xFFFFFFFF)
_HALF = u64(32)
_ROUND_PAIRS = 3
_BATCH = 256
_LEAST_DIGIT_BITS = 5  # Feistel networks on shorter digits mix badly.


class Permutation(NamedTuple):
    """A bijection of 0 to size - 1."""

    key: Word
    size: int
    low_bits: int
    high_radix: int

    @classmethod
    def of(cls, key: Word, size: int) -> "Permutation":
        low_bits = max(size.bit_length() // 2, _LEAST_DIGIT_BITS)
        return cls(key, size, low_bits, max(((size - 1) >> low_bits) + 1, 1 << _LEAST_DIGIT_BITS))

    def apply(self, numbers: range, backward: bool = False) -> Ints:
        """Where each of the numbers goes or, backward, where it comes from."""
        out = np.arange(numbers.start, numbers.stop, dtype=np.int64)
        _permute(self, backward, out)
        return out


@inline
def _shift(secret: Word, digit: Word, radix: Word) -> Word:
    """A hash of the digit, uniform below the radix."""
    mixed = ((digit ^ secret) & _LOW) * u64(0x9E3779B1)
    mixed = ((mixed ^ (mixed >> _HALF) ^ (secret >> _HALF)) & _LOW) * u64(0x85EBCA6B)
    shift: Word = (((mixed ^ (mixed >> _HALF)) & _LOW) * (radix & _LOW)) >> _HALF
    return shift


@subroutine
def _encipher(key: Word, low_bits: int, high_radix: int, backward: bool, numbers: Ints) -> None:
    """Round by round for all the numbers, which lets the inner loops vectorise.

    Unsigned, the smaller of x and x -+ radix is x modulo the radix.
    """
    bits, radix = u64(low_bits & 31), u64(high_radix)
    low_radix = u64(1) << bits
    for step in range(_ROUND_PAIRS):
        pair = _ROUND_PAIRS - 1 - step if backward else step
        first, second = draw(key, 2 * pair), draw(key, 2 * pair + 1)
        for index in range(len(numbers)):
            high, low = u64(numbers[index]) >> bits, u64(numbers[index]) & (low_radix - u64(1))
            if backward:
                low ^= _shift(second, high, low_radix)
                high -= _shift(first, low, radix)
                high = min(high, high + radix)
            else:
                high += _shift(first, low, radix)
                high = min(high, high - radix)
                low ^= _shift(second, high, low_radix)
            numbers[index] = (high << bits) | low


@subroutine
def permute(order: Permutation, backward: bool, numbers: Ints) -> None:
    """`Permutation.apply` for kernels, in place."""
    key, size, low_bits, radix = order.key, order.size, order.low_bits, order.high_radix
    for start in range(0, len(numbers), _BATCH):
        batch = numbers[start : start + _BATCH]
        _encipher(key, low_bits, radix, backward, batch)
        largest = 0
        for index in range(len(batch)):
            largest = max(largest, batch[index])
        for index in range(len(batch) if largest >= size else 0):
            while batch[index] >= size:
                _encipher(key, low_bits, radix, backward, batch[index : index + 1])


@kernel
def _permute(order: Permutation, backward: bool, numbers: Ints) -> None:
    permute(order, backward, numbers)
