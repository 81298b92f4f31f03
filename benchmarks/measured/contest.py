"""A contest entrant's transposes, copies and index_add, all on TQue."""

from math import prod

from benchmarks.measured.row import dealt, pieces, share, sizes
from tiletune.kernel import (
    DataCopyExtParams,
    TransDataTo5HDParams,
    align_up,
    ceil_div,
    float16,
    int64,
)


def _pass_through(core, queue, dtype, src, load, dst, store):
    local = queue.AllocTensor(dtype)
    core.DataCopyPad(local, src, load)
    queue.EnQue(local)
    local = queue.DeQue(dtype)
    core.DataCopyPad(dst, local, store)
    queue.FreeTensor(local)


def _output_rows(row):
    """How many rows the permuted tensor has, and how long each is."""
    length = row.shape[int(row.settings["perm"][-1])]
    return prod(row.shape) // length, length


def copy(row):
    count, (tile,), dtype = prod(row.shape), row.tile, row.dtype

    def kernel(core):
        x, y = map(core.GlobalTensor, "xy")
        queue = core.TQue("queue", "VECIN_VECOUT", row.buffers, tile * dtype.size)
        if "perm" in row.settings:
            rows, length = _output_rows(row)
            first, mine = share(core, count, ceil_div(rows, row.cores) * length)
        elif row.kernel == "concat2":
            first, mine = share(core, count)
        else:
            first, mine = share(core, count, align_up(ceil_div(count, row.cores), 32 // dtype.size))
        for start, size in pieces(core, mine, tile):
            burst = DataCopyExtParams(1, size * dtype.size)
            _pass_through(core, queue, dtype, x[first + start], burst, y[first + start], burst)

    return row.program(kernel, {"x": count}, {"y": count})


def strided_rows(row):
    """Each output row is gathered element by element: by DMA bursts, or by the scalar unit."""
    count, (tile,), dtype = prod(row.shape), row.tile, row.dtype
    (rows, length), stride = _output_rows(row), row.number("src_stride")
    row_step = prod(row.shape[int(row.settings["perm"][-2]) + 1 :])  # in the input

    def kernel(core):
        x, y = map(core.GlobalTensor, "xy")
        by_dma = row.kernel == "transpose_element_dma"
        position, element_bytes = ("VECIN_VECOUT", 32) if by_dma else ("VECOUT", dtype.size)
        queue = core.TQue("queue", position, row.buffers, tile * element_bytes)
        first, mine = share(core, rows)
        for number in core.loop(mine):
            for start, size in pieces(core, length, tile):
                src, dst = (
                    x[(first + number) * row_step + start * stride],
                    y[(first + number) * length + start],
                )
                if by_dma:
                    load = DataCopyExtParams(size, dtype.size, (stride - 1) * dtype.size)
                    _pass_through(
                        core, queue, dtype, src, load, dst, DataCopyExtParams(size, dtype.size)
                    )
                    continue
                local = queue.AllocTensor(dtype)
                for n in core.loop(size):
                    core.SetValue(local, n, core.GetValue(src, n * stride))
                queue.EnQue(local)
                local = queue.DeQue(dtype)
                core.DataCopyPad(dst, local, DataCopyExtParams(1, size * dtype.size))
                queue.FreeTensor(local)

    return row.program(kernel, {"x": count}, {"y": count})


def _transpose_tile(core, row, dst, src, tall, wide):
    (tile_rows, tile_columns), block = row.tile, 32 // row.dtype.size
    instruction = row.settings.get("instr")
    if instruction == "vnchwconv":
        repeats, halves = tile_columns // block, 16 // block
        params = TransDataTo5HDParams(repeats, 16 * (repeats > 1), int(repeats > 1))
        rows = src.blocks(n * tile_columns for n in range(16))
        core.TransDataTo5HD(
            dst.blocks(n // halves * 16 + n % halves * block for n in range(16)), rows, params
        )
    elif instruction == "vtranspose" and (tall, wide) == row.tile:
        core.Transpose(dst.ReinterpretCast(float16), src.ReinterpretCast(float16))
    else:
        for i in core.loop(tall):
            for j in core.loop(wide):
                core.SetValue(dst, j * tile_rows + i, core.GetValue(src, i * tile_columns + j))


def transpose(row):
    batches, height, width = sizes(row.settings["as_bmn"])
    (tile_rows, tile_columns), dtype, size = row.tile, row.dtype, row.dtype.size
    bands = ceil_div(height, tile_rows)

    def kernel(core):
        x, y = map(core.GlobalTensor, "xy")
        que_in = core.TQue("in", "VECIN", row.buffers, prod(row.tile) * size)
        que_out = core.TQue("out", "VECOUT", row.buffers, prod(row.tile) * size)
        for band, column in dealt(core, batches * bands, ceil_div(width, tile_columns)):
            batch, band = divmod(band, bands)
            top, left, base = band * tile_rows, column * tile_columns, batch * height * width
            tall, wide = int(min(tile_rows, height - top)), int(min(tile_columns, width - left))
            src = que_in.AllocTensor(dtype)
            params = DataCopyExtParams(
                tall, wide * size, (width - wide) * size, (tile_columns - wide) * size // 32
            )
            core.DataCopyPad(src, x[base + top * width + left], params)
            que_in.EnQue(src)
            src, dst = que_in.DeQue(dtype), que_out.AllocTensor(dtype)
            _transpose_tile(core, row, dst, src, tall, wide)
            que_out.EnQue(dst)
            que_in.FreeTensor(src)
            dst = que_out.DeQue(dtype)
            params = DataCopyExtParams(
                wide, tall * size, (tile_rows - tall) * size // 32, (height - tall) * size
            )
            core.DataCopyPad(y[base + left * height + top], dst, params)
            que_out.FreeTensor(dst)

    count = batches * height * width
    return row.program(kernel, {"x": count}, {"y": count})


def index_add(row):
    count, (tile,), dtype, axis = prod(row.shape), row.tile, row.dtype, row.number("dim")
    inner = prod(row.shape[axis + 1 :])
    slices = prod(row.shape[:axis]) * row.number("indices")

    def kernel(core):
        own, source, out = map(core.GlobalTensor, ("self", "source", "out"))
        que_in = core.TQue("in", "VECIN", row.buffers, tile * dtype.size)
        que_out = core.TQue("out", "VECOUT", row.buffers, tile * dtype.size)

        def move(dst, src, size):
            burst = DataCopyExtParams(1, size * dtype.size)
            a = que_in.AllocTensor(dtype)
            core.DataCopyPad(a, src, burst)
            que_in.EnQue(a)
            a, b = que_in.DeQue(dtype), que_out.AllocTensor(dtype)
            core.DataCopy(b, a, align_up(size, 32 // dtype.size))
            que_out.EnQue(b)
            que_in.FreeTensor(a)
            b = que_out.DeQue(dtype)
            core.DataCopyPad(dst, b, burst)
            que_out.FreeTensor(b)
            core.PipeBarrier("ALL")

        first, mine = share(core, count, align_up(ceil_div(count, row.cores), 32 // dtype.size))
        for start, size in pieces(core, mine, tile):
            move(out[first + start], own[first + start], size)
        core.SyncAll()
        core.SetAtomicAdd(dtype)
        first, mine = share(core, slices)
        for number in core.loop(mine):
            place = core.Compute(abs, int64).as_offset() * inner  # wherever its index says
            for start, size in pieces(core, inner, tile):
                move(out[place + start], source[(first + number) * inner + start], size)
        core.SetAtomicNone()

    return row.program(kernel, {"self": count, "source": slices * inner}, {"out": count})


KERNELS = {
    "copy": copy,
    "concat2": copy,
    "transpose": transpose,
    "transpose_scalar": transpose,
    "transpose_element_dma": strided_rows,
    "transpose_gm_scalar": strided_rows,
    "index_add": index_add,
}
