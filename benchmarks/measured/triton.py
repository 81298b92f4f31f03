"""Triton kernels, as its compiler lays them out: loads double-buffered, whole tiles computed."""

from math import prod

from benchmarks.measured.row import pieces, share
from tiletune.kernel import BinaryRepeatParams, DataCopyExtParams, align_up, ceil_div

LANES = 64


class _Block:
    def __init__(self, core, row):
        self.core, self.dtype = core, row.dtype
        self.x, self.y = map(core.GlobalTensor, "xy")
        *rows, columns = row.tile
        self.columns = align_up(columns, 32 // row.dtype.size)
        self.count = prod(rows) * self.columns
        self.queue = core.TQue("in", "VECIN", row.buffers, self.count * row.dtype.size)

    def scratch(self, name, count):
        return self.core.TBuf(name, count * self.dtype.size).Get(self.dtype)

    def load(self, src, rows, columns, pitch):
        size, local = self.dtype.size, self.queue.AllocTensor(self.dtype)
        if columns == pitch:
            rows, columns = 1, rows * columns
        gaps = max(pitch - columns, 0) * size, max(self.columns - columns, 0) * size // 32
        self.core.DataCopyPad(local, src, DataCopyExtParams(rows, columns * size, *gaps))
        self.queue.EnQue(local)
        return self.queue.DeQue(self.dtype)

    def reduce_rows(self, results, tile, rows):
        """Folds each row down to one repeat, and reduces that."""
        width = self.columns
        while width > LANES:
            width = align_up(width // 2, 8)
            self.add_rows(tile, tile[width], rows, min(width, self.columns - width), self.columns)
        self.core.WholeReduce("Sum", results, tile, width, rows, 1, 1, self.columns // 8)

    def add_rows(self, tile, other, rows, width, other_pitch):
        """A call for each row or for each 64 columns, whichever makes fewer."""
        core, pitch = self.core, self.columns
        if rows * LANES <= width or pitch // 8 > 255:
            for r in core.loop(rows):
                core.Add(tile[r * pitch], tile[r * pitch], other[r * other_pitch], width)
        else:
            strides = BinaryRepeatParams(1, 1, 1, pitch // 8, pitch // 8, other_pitch // 8)
            for left, lanes in pieces(core, width, LANES):
                core.Add(tile[left], tile[left], other[left], lanes, rows, strides)

    def store(self, dst, local, count):
        self.core.SetWaitFlag("V_MTE3")
        self.core.DataCopyPad(dst, local, DataCopyExtParams(1, count * self.dtype.size))


def reduce_rows(row):
    (height, width), (tile_rows, tile_columns) = row.shape, row.tile

    def kernel(core):
        block = _Block(core, row)
        each_tile, sigmoid = (
            row.kernel == "reduce_rows_each_tile",
            row.kernel == "sigmoid_reduce_rows",
        )
        total = block.scratch("total", tile_rows if each_tile else block.count)
        results = block.scratch("results", tile_rows)
        first, mine = share(core, height, row.number("rows_per_block"))
        bias = core.TQue("bias", "VECIN", row.buffers, 4 * tile_columns) if sigmoid else None
        for top, tall in pieces(core, mine, tile_rows):
            core.Duplicate(total, 0, tile_rows if each_tile else block.count)
            for left, wide in pieces(core, width, tile_columns):
                tile = block.load(block.x[(first + top) * width + left], tall, wide, width)
                if sigmoid:
                    _biased_sigmoid(block, tile, bias, block.x[left], tile_rows, total)
                if each_tile:
                    block.reduce_rows(results, tile, tile_rows)
                    core.Add(total, total, results, tile_rows)
                else:
                    core.Add(total, total, tile, block.count)
                block.queue.FreeTensor(tile)
            if not each_tile:
                block.reduce_rows(results, total, tile_rows)
            block.store(block.y[first + top], total if each_tile else results, tall)

    return row.program(kernel, {"x": height * width}, {"y": height})


def _biased_sigmoid(block, tile, queue, src, rows, spare):
    core, count = block.core, block.count
    bias = queue.AllocTensor(block.dtype)
    core.DataCopy(bias, src, block.columns)
    queue.EnQue(bias)
    bias = queue.DeQue(block.dtype)
    block.add_rows(tile, bias, rows, block.columns, 0)
    queue.FreeTensor(bias)
    core.Muls(tile, tile, 2, count)
    core.Muls(tile, tile, -1, count)
    core.Exp(tile, tile, count)
    core.Adds(tile, tile, 1, count)
    core.Duplicate(spare, 1, count)
    core.Div(tile, spare, tile, count)
    core.Select(tile, bias, tile, 0, 1, count)


def reduce_all(row):
    (count,), (size,) = row.shape, row.tile

    def kernel(core):
        block = _Block(core, row)
        least, result = block.scratch("least", block.count), block.scratch("result", 8)
        first, mine = share(core, count, row.number("elements_per_block"))
        core.Duplicate(least, 0, block.count)
        for start, length in pieces(core, mine, size):
            tile = block.load(block.x[first + start], 1, length, length)
            core.Min(least, least, tile, block.count)
            block.queue.FreeTensor(tile)
        block.reduce_rows(result, least, 1)
        core.SetAtomicAdd(row.dtype, "min")
        block.store(block.y, result, 1)
        core.SetAtomicNone()

    return row.program(kernel, {"x": count}, {"y": 1})


def reduce_columns(row):
    (height, width), (tile_rows, tile_columns) = row.shape, row.tile

    def kernel(core):
        block = _Block(core, row)
        total = block.scratch("total", block.count)
        left, wide = share(core, width, tile_columns)
        core.Duplicate(total, 0, block.count)
        for top, tall in pieces(core, height, tile_rows):
            tile = block.load(block.x[top * width + left], tall, wide, width)
            core.Add(total, total, tile, block.count)
            block.queue.FreeTensor(tile)
        rows = tile_rows
        while rows := rows // 2:
            core.Add(total, total, total[rows * block.columns], rows * block.columns)
        block.store(block.y[left], total, wide)

    return row.program(kernel, {"x": height * width}, {"y": width})


def broadcast_divide(row):
    (height, width), (tile_rows, _) = row.shape, row.tile

    def kernel(core):
        block = _Block(core, row)
        out = core.TQue("out", "VECOUT", row.buffers, block.count * row.dtype.size)
        divisor = block.scratch("divisor", width)
        core.DataCopy(divisor, block.x, width)
        first, mine = share(core, height)
        for top, tall in pieces(core, mine, tile_rows):
            tile = block.load(block.x[(first + top) * width], tall, width, width)
            result = out.AllocTensor(row.dtype)
            core.Div(
                result,
                tile,
                divisor,
                128,
                ceil_div(block.count, 128),
                BinaryRepeatParams(1, 1, 0, 8, 8, 0),
            )
            out.EnQue(result)
            block.queue.FreeTensor(tile)
            result = out.DeQue(row.dtype)
            core.DataCopy(block.y[(first + top) * width], result, tall * width)
            out.FreeTensor(result)

    return row.program(kernel, {"x": height * width}, {"y": height * width})


KERNELS = {
    "reduce_rows": reduce_rows,
    "reduce_rows_each_tile": reduce_rows,
    "sigmoid_reduce_rows": reduce_rows,
    "reduce_all": reduce_all,
    "reduce_cols": reduce_columns,
    "row_broadcast_div": broadcast_divide,
}
