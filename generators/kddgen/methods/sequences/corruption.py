"""What is left of a pattern when it goes into a sequence."""

from kddgen.compiled.arrays import Ids, Ints, Word, u64
from kddgen.compiled.jit import inline, subroutine
from kddgen.random.stream import below, draw, unit


@inline
def is_corrupted(key: Word, confidence: float) -> bool:
    """True with the probability 1 - confidence."""
    return unit(draw(key, -1)) >= confidence


@inline
def _survivors(key: Word, confidence: float, count: int) -> int:
    """One drops for as long as uniform draws exceed the confidence, but never the last."""
    while count > 1 and unit(draw(key, count)) >= confidence:
        count -= 1
    return count


@subroutine
def thin(
    key: Word, confidence: float, slots: int, bounds: Ints, items: Ids, ends: Ints, left: Ids
) -> int:
    """Drop random elements of a pattern, also those that find no slot, and then random items.

    The pattern's elements lie between the `bounds` in `items`. What is left is written in the same
    form to `ends` and `left`, and its number of elements is returned. Each element or item stays
    with the probability (still to keep) / (still to see): selection sampling.
    """
    elements = len(bounds) - 1
    wanted = min(slots, _survivors(draw(key, 0), confidence, elements))
    kept, size, element_key = 0, 0, draw(key, 1)
    for element in range(elements):
        if below(draw(element_key, element), elements - element) < wanted - kept:
            for at in range(bounds[element], bounds[element + 1]):
                left[u64(size)] = items[u64(at)]
                size += 1
            kept += 1
            ends[u64(kept)] = size

    wanted = _survivors(draw(key, 2), confidence, size)
    if wanted == size:
        return kept
    elements, kept, item_key = kept, 0, draw(key, 3)
    start = written = 0
    for element in range(elements):
        stop = ends[element + 1]
        for at in range(start, stop):
            left[u64(written)] = left[u64(at)]
            written += below(draw(item_key, at), size - at) < wanted - written
        ends[u64(kept + 1)] = written
        kept += written > ends[u64(kept)]
        start = stop
    return kept
