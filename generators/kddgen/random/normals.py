"""The ziggurat's normal values, many at a time."""

from kddgen.compiled.arrays import Floats, Ints, Words, u64
from kddgen.compiled.jit import subroutine
from kddgen.random.ziggurat import _NORMAL_X, _layer, _normal_place, _settle_normal


@subroutine
def fill_normals(words: Words, count: int, unsettled: Ints, out: Floats) -> None:
    """`normal` of each of the first `count` words. `unsettled` is room for as many indexes.

    The few that miss their layer are listed without a branch, and settled afterwards.
    """
    listed = 0
    for index in range(count):
        out[index] = x = _normal_place(words[index])
        unsettled[u64(listed)] = index
        listed += abs(x) >= _NORMAL_X[_layer(words[index]) + 1]
    for entry in range(listed):
        out[u64(unsettled[entry])] = _settle_normal(words[u64(unsettled[entry])])
