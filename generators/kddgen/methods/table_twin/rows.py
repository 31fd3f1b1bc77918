"""The kernels that draw rows.

They take many rows through one step at a time, in short loops without branches. Each cell has a
random word of its own, so that the order of the work changes no value.
"""

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, Words, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.methods.table_twin.batch import CACHE_LINE, Batch, SortedRows
from kddgen.methods.table_twin.drawing import draw_step
from kddgen.methods.table_twin.model import BINS
from kddgen.methods.table_twin.packing import Knots, Leaves, Steps
from kddgen.methods.table_twin.routing import Trees, find_leaves
from kddgen.methods.table_twin.settling import settle_step, within
from kddgen.random.discrete import choose
from kddgen.random.stream import draw

_BINS_PER_SCORE = 32
_SCORES_PER_LINE = CACHE_LINE // 8


@inline
def _bin_of(score: float) -> int:
    """The bin in which a tree sees its prediction."""
    return int(within(score * _BINS_PER_SCORE + BINS / 2, 0.0, BINS - 1.0))


@inline
def _add_four(factors: Floats, terms: Ints, scores: Floats, start: int, out: Floats) -> None:
    a, b, c, d = factors[terms[0]], factors[terms[1]], factors[terms[2]], factors[terms[3]]
    w, x = scores[terms[0]][start:], scores[terms[1]][start:]
    y, z = scores[terms[2]][start:], scores[terms[3]][start:]
    for slot in range(len(out)):
        out[slot] += (a * w[slot] + b * x[slot]) + (c * y[slot] + d * z[slot])


@subroutine
def _predict(coefficients: Floats, step: int, batch: Batch) -> None:
    """Put each slot's prediction in `drawn`, and its bin where the step's own will go."""
    terms, out, bins = batch.terms, batch.drawn, batch.bins[step + 1]
    for component in range(len(batch.firsts) - 2, -1, -1):
        start, end = batch.firsts[component], batch.firsts[component + 1]
        if start == end:
            continue
        start -= start % _SCORES_PER_LINE  # The component before it writes over the excess.
        own, first = out[start:end], component * (step + 1)
        intercept, factors, count = coefficients[first], coefficients[first + 1 :], 0
        for earlier in range(step):
            terms[u64(count)] = earlier
            count += int(factors[earlier] != 0)
        for slot in range(len(own)):
            own[slot] = intercept
        for term in range(0, count - 3, 4):
            _add_four(factors, terms[term:], batch.scores, start, own)
        for earlier in terms[count - count % 4 : count]:
            factor, scores = factors[earlier], batch.scores[earlier][start:]
            for slot in range(len(own)):
                own[slot] += factor * scores[slot]
    for slot in range(len(out)):
        bins[slot] = _bin_of(out[slot])


@kernel
def predict(coefficients: Floats, step: int, batch: Batch) -> None:
    """For a fit: the predictions of one step."""
    _predict(coefficients, step, batch)


@kernel
def route(trees: Trees, batch: Batch) -> None:
    """For a fit: the leaves of a tree that was packed alone."""
    find_leaves(trees, 0, batch)


@kernel
def draw_from_leaves(leaves: Leaves, step: int, batch: Batch) -> int:
    """For a fit: the draws of a step that was packed alone, and how many are on lines."""
    return draw_step(leaves, 0, step, batch)


@kernel
def settle(knots: Knots, gated: bool, step: int, lines: int, batch: Batch, out: Floats) -> None:
    """For a fit: the values of a step that was packed alone."""
    settle_step(knots, 0, gated, step, lines, batch, out)


@kernel
def sort_rows(components: Words, key: Word, first_row: int, drawn: Ids, out: SortedRows) -> None:
    """Draw each row's component, and sort the rows by counting."""
    firsts = out.firsts
    for component in range(len(firsts)):
        firsts[component] = 0
    for row in range(len(drawn)):
        drawn[row] = component = choose(components, draw(draw(key, first_row + row), 0))
        firsts[u64(component)] += 1
    for component in range(len(components)):
        firsts[component + 1] += firsts[component]
    for row in range(len(drawn)):
        component = u64(drawn[row])
        firsts[component] -= 1
        place = u64(firsts[component])
        out.rows[place], out.keys[place] = row, draw(key, first_row + row)


@subroutine
def _load(rows: SortedRows, start: int, batch: Batch) -> None:
    """Fill the slots with the rows from `start` on. Any left over join the last component."""
    size, keys, components = len(batch.keys), rows.keys[start:], batch.bins[0]
    for slot in range(min(size, len(keys))):
        batch.keys[slot] = keys[slot]
    for component in range(len(rows.firsts) - 1):
        batch.firsts[component] = min(max(rows.firsts[component] - start, 0), size)
    batch.firsts[len(rows.firsts) - 1] = size
    for component in range(len(rows.firsts) - 1):
        for slot in range(u64(batch.firsts[component]), u64(batch.firsts[component + 1])):
            components[slot] = component


@kernel
def load(rows: SortedRows, batch: Batch) -> None:
    """For a fit: put all rows in one batch."""
    _load(rows, 0, batch)


@subroutine
def _write(values: Floats, rows: Ids, out: Floats) -> None:
    for slot in range(len(rows)):
        row = out[u64(rows[slot])]
        for column in range(len(row)):
            row[column] = values[column, slot]


@kernel
def fill_rows(steps: Steps, rows: SortedRows, batch: Batch, values: Floats, out: Floats) -> None:
    """Take the rows through all steps, a batch at a time. `values` is room for columns x slots."""
    for start in range(0, len(out), len(batch.keys)):
        _load(rows, start, batch)
        for step in range(len(steps.columns)):
            if should_stop():
                return
            _predict(steps.coefficients[steps.first_coefficients[step] :], step, batch)
            find_leaves(steps.trees, step, batch)
            lines = draw_step(steps.leaves, step, step, batch)
            column = steps.columns[step]
            gated = step > 0 and steps.columns[step - 1] == column
            settle_step(steps.knots, step, gated, step, lines, batch, values[column])
        _write(values, rows.rows[start : start + len(batch.keys)], out)
