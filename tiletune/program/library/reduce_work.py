"""The vector work and the scratch of the library's reductions, which depend on the shape."""

from typing import NamedTuple

from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, align_up, ceil_div
from tiletune.program.isa.lanes import BLOCKS_PER_REPEAT
from tiletune.program.library.work import Batch, Work, batch_over

_MOST_REPEATS = 255
_MOST_SUMMED_ROWS = 248  # in one pass


class Reducing(NamedTuple):
    work: Work
    scratch_bytes: int = 0
    needs_normal_mode: bool = False
    own_scratch_bytes: int = 0  # for which a source that is reused cannot stand


def _in_steps(batches: list[Batch], scratch_bytes: int = 0, *, closed: bool = True) -> Reducing:
    """Each instruction has a barrier after it, the last only if the call is `closed`."""
    work = Work(tuple(batches), closes_with_barrier=closed)
    return Reducing(work._replace(barriers=work.instructions - (not closed)), scratch_bytes)


def _power_of_two_within(number: int) -> int:
    return 1 << number.bit_length() - 1


def _halvings(number: int, least: int) -> list[int]:
    """`number`, half of it and so on, while above `least`."""
    return [number >> n for n in range(number.bit_length()) if number >> n > least]


def of_columns(rows: int, columns: int, size: int, reuses_source: bool) -> Reducing:
    """ReduceSum, Max or Min with the pattern RA."""
    kept = _power_of_two_within(rows)
    rows_each_step = _halvings(kept // 2, 0)
    if rows > kept:
        rows_each_step += [rows - kept] if reuses_source else [rows - kept, kept]
    padded = align_up(columns, BLOCK_BYTES // size)
    counts = [columns, *[padded * each for each in rows_each_step]]
    scratch_bytes = size * padded * max(rows_each_step, default=0)
    return _in_steps([batch_over("add", size, count) for count in counts], scratch_bytes)


def _of_short_rows(rows: int, size: int, *, closed: bool) -> Reducing:
    groups, rest = divmod(rows, BLOCKS_PER_REPEAT)
    instructions = ceil_div(groups, _MOST_REPEATS) + bool(rest)
    batch = Batch("reduce_block", size, instructions, groups + bool(rest))
    return _in_steps([batch], closed=closed)._replace(needs_normal_mode=True)


def extremes_of_rows(rows: int, columns: int, size: int, reuses_source: bool) -> Reducing:
    """ReduceMax or ReduceMin with the pattern AR."""
    per_block, per_repeat = BLOCK_BYTES // size, REPEAT_BYTES // size
    if columns < per_block:
        return _of_short_rows(rows, size, closed=rows % BLOCKS_PER_REPEAT in (0, rows))
    of_blocks = batch_over("reduce_block", size, rows * per_block)
    if columns == per_block:
        return _in_steps([of_blocks], closed=False)
    width = per_block if columns < per_repeat else per_repeat
    by_row = ceil_div(rows, _MOST_REPEATS)
    folds = batch_over("add", size, rows * width, columns // width - reuses_source)
    batches = [folds, *[Batch("add", size, by_row, rows)] * bool(columns % width)]
    if columns > _MOST_REPEATS * per_block:  # too long for a stride, so row by row
        batches = [each._replace(instructions=each.repeats) for each in batches]
    if width == per_block:
        batches += [of_blocks]
    elif size == 2:
        batches += [Batch("reduce", size, by_row, rows)]
    else:
        batches += [batch_over("reduce_block", size, rows * width), of_blocks]
    is_direct = reuses_source and columns == per_repeat and size == 2
    scratch_bytes = 0 if is_direct else rows * width * size
    return _in_steps(batches, scratch_bytes, closed=width == per_repeat and size == 2)


def sums_of_rows(rows: int, columns: int, size: int, reuses_source: bool) -> Reducing:
    """ReduceSum with the pattern AR. Reusing the source saves it nothing."""
    per_repeat, passes = REPEAT_BYTES // size, ceil_div(rows, _MOST_SUMMED_ROWS)
    if columns * size <= BLOCK_BYTES:
        return _of_short_rows(rows, size, closed=True)
    if columns <= per_repeat:
        return Reducing(Work((Batch("reduce", size, passes, rows),), 1, closes_with_barrier=True))
    width = _power_of_two_within(columns - 1)
    folds = ceil_div(columns - width, per_repeat)
    counts = [*_halvings(width, per_repeat), per_repeat, BLOCK_BYTES // size]
    steps = [batch_over("copy", size, rows * width)]
    steps += [batch_over("reduce_block", size, rows * count) for count in counts]
    batches = [each._replace(instructions=passes) for each in steps]
    batches += [Batch("add", size, passes * min(folds, rows), rows * folds)]
    work = Work(tuple(batches), passes * (len(steps) + 1), closes_with_barrier=True)
    earlier_rows = (passes - 1) * _MOST_SUMMED_ROWS
    ends = [earlier_rows * per_repeat + (rows - earlier_rows) * width]
    ends += [(earlier_rows - _MOST_SUMMED_ROWS) * per_repeat + _MOST_SUMMED_ROWS * width]
    return Reducing(work, size * max(ends[:passes]))


def _products_of_rows(rows: int, columns: int, size: int, reuses_source: bool) -> Reducing:
    """ReduceProd with the pattern AR, which takes one row after another."""
    per_block, width = BLOCK_BYTES // size, _power_of_two_within(columns)
    counts = [columns - width, *_halvings(width // 2, per_block // 2), *[per_block] * 5]
    counts += [width] * (not reuses_source and columns != width)
    batches = [batch_over("add", size, count, rows) for count in counts]
    batches += [Batch("add", size, 2, 1 + rows)]
    first = width if columns != width else max(width // 2, per_block)
    scratch_bytes = REPEAT_BYTES + (rows - 1) * BLOCK_BYTES + size * max(first, per_block)
    return _in_steps(batches, scratch_bytes, closed=False)._replace(own_scratch_bytes=REPEAT_BYTES)


def _flags_of_rows(rows: int, columns: int) -> Reducing:
    """ReduceAny or ReduceAll of bytes with the pattern AR. Each row is taken as halves."""
    counts = [columns, *_halvings(_power_of_two_within(columns) // 2, BLOCK_BYTES // 4)]
    batches = [batch_over("add", 2, count, rows) for count in counts]
    batches += [batch_over("reduce_block", 2, rows * BLOCK_BYTES // 2), batch_over("cast", 2, rows)]
    scratch_bytes = 2 * align_up(columns, BLOCK_BYTES) + rows * BLOCK_BYTES
    return _in_steps(batches, scratch_bytes)._replace(own_scratch_bytes=scratch_bytes)


def of_axis(reducer: str, axis: int, sizes: tuple[int, int, int], reuses_source: bool) -> Reducing:
    """`sizes` are the rows, the columns, and the bytes of an element."""
    rows, columns, size = sizes
    if axis and size == 1:
        return _flags_of_rows(rows, columns)
    of_rows = {"Sum": sums_of_rows, "Mean": sums_of_rows, "Prod": _products_of_rows}
    reducing = (of_rows.get(reducer, extremes_of_rows) if axis else of_columns)(
        *sizes, reuses_source
    )
    if reducer != "Mean":
        return reducing
    batches = *reducing.work.batches, batch_over("add", size, rows if axis else columns)
    return reducing._replace(work=Work(batches, reducing.work.barriers + 1, False, True))


def partial_sums(columns: int, size: int) -> list[int]:
    """How many values Sum and Mean add up in each step for a row."""
    counts = [columns]
    while counts[-1] * size > REPEAT_BYTES:
        counts.append(ceil_div(counts[-1] * size, REPEAT_BYTES))
    return counts


def row_by_row(rows: int, columns: int, size: int, *, averages: bool) -> Reducing:
    """Sum, or Mean."""
    counts = partial_sums(columns, size)
    batches = [batch_over("reduce", size, count, rows) for count in counts]
    batches += [batch_over("add", size, rows)] * averages
    if len(counts) == 1:
        return Reducing(Work(tuple(batches), barriers=averages))
    return _in_steps(batches, counts[1] * size, closed=not averages)


def widened_means(rows: int, columns: int, pitch: int) -> Reducing:
    """Mean of halves that are added as floats."""
    counts = partial_sums(columns, 4)
    batches = [batch_over("reduce", 4, count, rows) for count in (*counts, 1)]
    batches += [batch_over("cast", 4, count, rows) for count in (columns, 1)]
    batches += [batch_over("add", 4, 1, rows)]
    return _in_steps(batches, 4 * (pitch + [*counts, 1][1]), closed=False)
