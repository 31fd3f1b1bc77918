"""Draws the subspaces' dimensions, so that their place in the matrix gives nothing away.

Starting from a layout that fits, all dimensions that no subspace names are shuffled. Then each
subspace in turn draws afresh from those that no other subspace uses on its points. Its own are
always among them, so what fits unshuffled fits shuffled.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Ints, Word, Words, u64
from kddgen.compiled.intrinsics import count_ones, should_stop, trailing_zeros
from kddgen.compiled.jit import kernel, subroutine
from kddgen.compiled.stopping import checkpoint
from kddgen.kinds.matrices.clusters.layout import Layout
from kddgen.kinds.matrices.clusters.overlaps import overlapping_dimensions
from kddgen.kinds.matrices.clusters.specs import SubspaceSpec
from kddgen.random.stream import below, draw, sample

_DRAWN, _NAMED, _OVERLAPPING = range(3)


class _Subspaces(NamedTuple):
    """The layout's arrays of the same names."""

    first_dimensions: Ints
    dimensions: Ints
    first_covered: Ints
    covered: Ints


@subroutine
def _toggle(dimensions: Ints, segments: Ints, used: Words, mask: Words) -> None:
    for word in range(len(mask)):
        mask[word] = 0
    for dimension in dimensions:
        mask[dimension >> 6] |= u64(1) << u64(dimension & 63)
    for segment in segments:
        for word in range(len(mask)):
            used[segment, word] ^= mask[word]


@subroutine
def _select(key: Word, free: Words, dimensions: Ints) -> None:
    """Fill `dimensions` with a uniform choice of the free ones, in ascending order."""
    unseen, chosen = 0, 0
    for bits in free:
        unseen += count_ones(bits)
    for word, bits in enumerate(free):
        if word & 1023 == 1023 and should_stop():
            return
        while bits:
            if below(draw(key, unseen), unseen) < len(dimensions) - chosen:
                dimensions[chosen] = 64 * word + trailing_zeros(bits)
                chosen += 1
            unseen -= 1
            bits &= bits - u64(1)


@kernel
def _redraw(
    key: Word,
    roles: Bytes,
    subspaces: _Subspaces,
    existing: Words,
    used: Words,
    mask: Words,
) -> None:
    first_dimensions, first_covered = subspaces.first_dimensions, subspaces.first_covered
    for sweep in range(2):  # The first only records what is in use.
        for subspace in range(len(roles)):
            if should_stop():
                return
            if roles[subspace] == _OVERLAPPING:
                continue
            own = subspaces.dimensions[first_dimensions[subspace] : first_dimensions[subspace + 1]]
            segments = subspaces.covered[first_covered[subspace] : first_covered[subspace + 1]]
            _toggle(own, segments, used, mask)
            if sweep == 0:
                continue
            if roles[subspace] == _DRAWN:
                for word in range(len(mask)):
                    mask[word] = existing[word]
                    for segment in segments:
                        mask[word] &= ~used[segment, word]
                _select(draw(key, subspace), mask, own)
            _toggle(own, segments, used, mask)


def _role(spec: SubspaceSpec) -> int:
    if spec.shared:
        return _OVERLAPPING
    return _NAMED if spec.named else _DRAWN


def shuffle_dimensions(
    layout: Layout, specs: list[SubspaceSpec], count: int, key: Callable[[str], Word]
) -> None:
    """Replace the dimensions of the layout's subspaces, of `count` in all."""
    renamed = np.arange(count, dtype=np.int64)
    unnamed = np.delete(renamed, [dimension for spec in specs for dimension in spec.named or ()])
    checkpoint()
    renamed[unnamed] = sample(key("dimension order"), unnamed, len(unnamed))
    checkpoint()
    layout.dimensions = renamed[layout.dimensions]
    checkpoint()

    words = (count + 63) // 64
    existing = np.packbits(np.arange(64 * words) < count, bitorder="little").view(np.uint64)
    _redraw(
        key("dimensions"),
        np.array([_role(spec) for spec in specs], np.uint8),
        _Subspaces(
            layout.first_dimensions, layout.dimensions, layout.first_covered, layout.covered
        ),
        existing,
        np.zeros((len(layout.segments.ends), words), np.uint64),
        np.empty(words, np.uint64),
    )


def share_dimensions(
    layout: Layout, specs: list[SubspaceSpec], count: int, key: Callable[..., Word] | None
) -> None:
    """Give each overlapping subspace its dimensions, once the earlier one has its final ones."""
    for index, spec in enumerate(specs):
        if spec.earlier is not None and not spec.named:
            keys = (
                [key(use, index) for use in ("shared dimensions", "own dimensions")] if key else []
            )
            taken = layout.dimensions_of(spec.earlier)
            own = overlapping_dimensions(spec, specs[spec.earlier], taken, count, keys)
            layout.dimensions_of(index)[:] = own
