"""Grows patterns an item at a time, depth first (Pei and others, "PrefixSpan", 2001).

A pattern comes with its occurrences: every position at which its last item can be matched. A new
element may follow the first occurrence in a sequence, and an item may join the last element at any
of them. An extension is named by twice its item, plus 1 if it joins.
"""

from typing import NamedTuple

from kddgen.compiled.arrays import Ids, Ints, i64, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.kinds.patterns.table import BREAK
from kddgen.kinds.sequences.key.insertions import Pattern, commonest_insertion
from kddgen.kinds.sequences.key.projection import Index, Projection, project
from kddgen.kinds.sequences.key.votes import Votes, clear, vote

FREQUENT, CLOSED, MAXIMAL = range(3)
_EXTENSION, _LENGTH, _ELEMENTS, _COUNT, _START, _STOP = range(6)
NODE_FIELDS = 6
_SLICE_STEPS = 1 << 24


class Wanted(NamedTuple):
    """Which patterns."""

    kind: int
    min_count: int
    max_length: int
    with_above: bool


class Workspace(NamedTuple):
    """One search's memory."""

    projection: Projection
    votes: Votes
    path: Pattern
    """The pattern at hand."""
    rows: Ints
    stops: Ints
    nodes: Ints
    """A stack of the patterns still to visit."""
    occurrences: Ints
    """Theirs, in the same order. Entry 0 takes what is not needed."""


class Found(NamedTuple):
    """Room for results, as in `Patterns`."""

    offsets: Ints
    codes: Ids
    counts: Ints
    above: Ints


class Progress(NamedTuple):
    """Where a search stands."""

    next_root: int
    waiting: int
    """Nodes on the stack."""
    found: int
    steps: int
    needed_nodes: int
    needed_occurrences: int
    """The room that it needs to go on, if the workspace has less."""


@subroutine
def _count_extensions(data: Projection, occurrences: Ints, votes: Votes) -> tuple[int, int]:
    """Returns the number of extensions seen, and of their occurrences."""
    offsets, element_offsets, items = data.block
    seen, total, row = 0, 0, -1
    for position in occurrences:
        element = data.element_of[u64(position)]
        stop = element_offsets[u64(element + 1)]
        for at in range(position + 1, stop):
            seen = vote(votes, seen, 2 * items[u64(at)] + 1, data.row_of[u64(element)])
        if data.row_of[u64(element)] != row:
            row = data.row_of[u64(element)]
            for at in range(stop, element_offsets[u64(offsets[u64(row + 1)])]):
                seen = vote(votes, seen, 2 * items[u64(at)], row)
    for extension in votes.seen[:seen]:
        total += votes.sightings[u64(extension)]
    return seen, total


@inline
def _file(position: int, extension: int, votes: Votes, out: Ints) -> None:
    place = votes.last_voters[u64(extension)]
    out[u64(place)] = position
    votes.last_voters[u64(extension)] = place + (place > 0)


@subroutine
def _push_extensions(space: Workspace, waiting: int, seen: int, min_count: int) -> int:
    """Replace the node at `waiting` with its frequent extensions, and return the stack's height.

    The votes are counted, so `last_voters` is free to say where each one's next occurrence goes.
    """
    data, votes, nodes = space.projection, space.votes, space.nodes
    length, elements = nodes[waiting, _LENGTH], nodes[waiting, _ELEMENTS]
    start, end = nodes[waiting, _START], nodes[waiting, _STOP]
    occurrences = space.occurrences[start:end]
    for extension in votes.seen[:seen]:
        votes.last_voters[extension] = 0
        if votes.counts[extension] >= min_count:
            votes.last_voters[extension] = start = end
            end += votes.sightings[extension]
            nodes[waiting, _EXTENSION], nodes[waiting, _COUNT] = extension, votes.counts[extension]
            nodes[waiting, _LENGTH] = length + 1
            nodes[waiting, _ELEMENTS] = elements + 1 - (extension & 1)
            nodes[waiting, _START], nodes[waiting, _STOP] = start, end
            waiting += 1

    offsets, element_offsets, items = data.block
    row = -1
    for position in occurrences:
        element = data.element_of[u64(position)]
        stop = element_offsets[u64(element + 1)]
        for at in range(position + 1, stop):
            _file(at, 2 * items[u64(at)] + 1, votes, space.occurrences)
        if data.row_of[u64(element)] != row:
            row = data.row_of[u64(element)]
            for at in range(stop, element_offsets[u64(offsets[u64(row + 1)])]):
                _file(at, 2 * items[u64(at)], votes, space.occurrences)
    return waiting


@inline
def _list_rows(space: Workspace, occurrences: Ints) -> int:
    """List the rows that hold the pattern, each with the element after its earliest match."""
    data, rows = space.projection, 0
    for position in occurrences:
        element = data.element_of[u64(position)]
        if rows == 0 or data.row_of[u64(element)] != space.rows[rows - 1]:
            space.rows[rows], space.stops[rows] = data.row_of[u64(element)], element + 1
            rows += 1
    return rows


@subroutine
def _skips_an_item(data: Projection, occurrences: Ints, size: int, votes: Votes) -> bool:
    """Whether the last element, of `size` items, lacks a smaller item that is at every one of its
    occurrences."""
    seen = 0
    for done, position in enumerate(occurrences):
        shared = 0
        for at in range(data.block.element_offsets[data.element_of[position]], position):
            seen = vote(votes, seen, data.block.items[at], done)
            shared += int(votes.counts[data.block.items[at]] > done)
        if shared < size:
            break
    clear(votes, seen)
    return shared >= size


@subroutine
def _is_dead_end(space: Workspace, pattern: Pattern, occurrences: Ints) -> tuple[bool, int]:
    """Whether an item can be put in without moving any occurrence. Then nothing that grows from the
    pattern is closed. Also returns the steps taken, and leaves the pattern's rows listed."""
    count, bounds = _list_rows(space, occurrences), pattern.bounds
    if _skips_an_item(space.projection, occurrences, bounds[-1] - bounds[-2], space.votes):
        return True, len(occurrences)
    rows, stops, sites = space.rows[:count], space.stops[:count], 2 * len(bounds) - 3
    block = space.projection.block
    found = commonest_insertion(block, rows, stops, pattern, sites, (count, count), space.votes)
    return found.rows > 0, len(occurrences) + found.steps


@subroutine
def _count_above(
    space: Workspace, pattern: Pattern, count: int, appended: int, wanted: Wanted
) -> tuple[int, int]:
    """The highest count with one more item, as far as it matters, and the steps taken.

    `appended` is the highest with an item at the very end.
    """
    block, rows, stops = space.projection.block, space.rows[:count], space.stops[:count]
    least = count if wanted.kind == CLOSED and not wanted.with_above else wanted.min_count
    enough = count if wanted.kind == CLOSED else wanted.min_count
    if appended >= enough:
        return appended, 0
    for index in range(count):
        stops[index] = block.offsets[u64(rows[index] + 1)]
    sites, counts = 2 * len(pattern.bounds) - 2, (max(least, appended + 1), enough)
    found = commonest_insertion(block, rows, stops, pattern, sites, counts, space.votes)
    return max(appended, found.rows), found.steps


@inline
def _write(pattern: Pattern, count: int, above: int, out: Found, index: int) -> None:
    at = out.offsets[index]
    for element in range(len(pattern.bounds) - 1):
        for place in range(pattern.bounds[element], pattern.bounds[element + 1]):
            out.codes[u64(at)] = pattern.items[u64(place)]
            at += 1
        out.codes[u64(at)] = BREAK
        at += 1
    out.offsets[index + 1], out.counts[index], out.above[index] = at - 1, count, above


@inline
def _enter(path: Pattern, node: Ints) -> Pattern:
    """The node's pattern. The path holds that of its parent, or of one grown from that."""
    length, elements = node[_LENGTH], node[_ELEMENTS]
    path.items[length - 1], path.bounds[elements] = node[_EXTENSION] >> 1, length
    if not node[_EXTENSION] & 1:
        path.bounds[elements - 1] = length - 1
    return Pattern(path.bounds[: elements + 1], path.items)


@inline
def _push_root(index: Index, root: int, min_count: int, space: Workspace) -> None:
    found = project(index, root, min_count, space.projection, space.occurrences[1:])
    node = space.nodes[0]
    node[_EXTENSION], node[_LENGTH], node[_ELEMENTS] = 2 * root, 1, 1
    node[_COUNT] = index.holder_starts[root + 1] - index.holder_starts[root]
    node[_START], node[_STOP] = 1, 1 + found


@kernel
def grow(
    index: Index,
    wanted: Wanted,
    root: int,
    stop_root: int,
    waiting: int,
    space: Workspace,
    out: Found,
) -> Progress:
    """Go on with a search until it ends, has worked for a while, or lacks room."""
    found, steps, votes = 0, 0, space.votes
    while (waiting or root < stop_root) and steps < _SLICE_STEPS and not should_stop():
        if not waiting:
            _push_root(index, root, wanted.min_count, space)
            steps += 2 * index.reach[root]
            root, waiting = root + 1, 1
        node = space.nodes[waiting - 1]
        length, count, stop = node[_LENGTH], node[_COUNT], node[_STOP]
        if found == len(out.counts) or out.offsets[found] + 2 * length > len(out.codes):
            break
        pattern, occurrences = _enter(space.path, node), space.occurrences[node[_START] : stop]
        if wanted.kind != FREQUENT:
            is_dead_end, taken = _is_dead_end(space, pattern, occurrences)
            steps += taken
            if is_dead_end:
                waiting -= 1
                continue

        grows, seen, total, above = length < wanted.max_length, 0, 0, i64(0)
        if grows or wanted.kind != FREQUENT:
            seen, total = _count_extensions(space.projection, occurrences, votes)
        steps += len(occurrences) + 2 * total + length
        for extension in votes.seen[:seen]:
            above = max(above, votes.counts[u64(extension)])
        if grows and above >= wanted.min_count:
            if waiting + seen > len(space.nodes) or stop + total > len(space.occurrences):
                clear(votes, seen)
                return Progress(root, waiting, found, steps, waiting + seen, stop + total)
            waiting = _push_extensions(space, waiting - 1, seen, wanted.min_count)
        else:
            waiting -= 1
        clear(votes, seen)

        if wanted.kind != FREQUENT:
            above, taken = _count_above(space, pattern, count, above, wanted)
            steps += taken
            if above >= (count if wanted.kind == CLOSED else wanted.min_count):
                continue
        _write(pattern, count, above, out, found)
        found += 1
    return Progress(root, waiting, found, steps, 0, 0)
