"""Named streams of random words, each word addressable by its index.

The generator is SplitMix64 (Steele, Lea and Flood, "Fast splittable pseudorandom number
generators", 2014), read as a function of a key and a counter. Any word can serve as the key of
a stream of its own; that is how each row gets one.
"""

import hashlib

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, Word, Words, i64, u64
from kddgen.compiled.intrinsics import high_product, should_stop
from kddgen.compiled.jit import inline, kernel

GOLDEN = u64(0x9E3779B97F4A7C15)
"""Word i of a stream is word 0 of the stream whose key is larger by i times this."""
_FIRST = u64(0xBF58476D1CE4E5B9)
_SECOND = u64(0x94D049BB133111EB)
_STEP = 1.0 / (1 << 53)


def stream_key(seed: int, *purpose: str | int) -> Word:
    """The key of one purpose's stream. Hashing makes neighbouring seeds and names unrelated."""
    name = "/".join(map(str, (seed, *purpose))).encode()
    key: Word = u64(int.from_bytes(hashlib.blake2b(name, digest_size=8).digest(), "little"))
    return key


@inline
def draw(key: Word, index: int) -> Word:
    """Word number `index` of the stream `key`."""
    word: Word = key + (u64(index) + u64(1)) * GOLDEN
    word = (word ^ (word >> u64(30))) * _FIRST
    word = (word ^ (word >> u64(27))) * _SECOND
    mixed: Word = word ^ (word >> u64(31))
    return mixed


@inline
def unit(word: Word) -> float:
    """Uniform on [0, 1)."""
    return float(i64(word >> u64(11))) * _STEP


@inline
def open_unit(word: Word) -> float:
    """Uniform on (0, 1), symmetric about one half."""
    return float(i64(word >> u64(11)) | 1) * _STEP


@inline
def below(word: Word, bound: int) -> int:
    """Uniform on 0 to bound - 1, to within bound / 2^64."""
    value: int = i64(high_product(word, u64(bound)))
    return value


@kernel
def _fill_words(key: Word, start: int, out: Words) -> None:
    for index in range(len(out)):
        out[index] = draw(key, start + index)


def words(key: Word, start: int, stop: int) -> Words:
    """Words `start` to `stop` of a stream."""
    out = np.empty(stop - start, np.uint64)
    _fill_words(key, start, out)
    return out


def units(key: Word, count: int) -> Floats:
    """`count` values uniform on [0, 1)."""
    values: Floats = (words(key, 0, count) >> u64(11)) * _STEP
    return values


def integers(key: Word, count: int, bound: int) -> Ints:
    """`count` values uniform on 0 to bound - 1."""
    return (units(key, count) * bound).astype(np.int64)


def between(key: Word, low: int, high: int) -> int:
    """One value uniform on `low` to `high`, both included."""
    return low + (int(key) * (high - low + 1) >> 64)


@kernel
def _shuffle_front(key: Word, values: Ints, count: int) -> None:
    for index in range(count):
        if index & 0xFFFF == 0 and should_stop():
            return
        other = index + below(draw(key, index), len(values) - index)
        values[index], values[other] = values[other], values[index]


def sample(key: Word, population: Ints, count: int) -> Ints:
    """`count` members of the population in random order, by Fisher and Yates."""
    values = population.astype(np.int64)
    _shuffle_front(key, values, count)
    return values[:count]


def random_order(key: Word, count: int) -> Ints:
    """The numbers 0 to count - 1, shuffled."""
    return sample(key, np.arange(count), count)
