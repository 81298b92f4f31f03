"""Small kernels that are launched directly, and the vendor's loops that time themselves."""

from math import prod

from benchmarks.measured.row import dealt_evenly, share
from benchmarks.measured.streams import stream
from tiletune.kernel import BinaryRepeatParams, DataCopyExtParams, ceil_div, float32, uint8


def relu(row):
    return stream(row, 1, lambda core, y, x, count: core.Abs(y, x, count))


def add_four(row):
    def compute(core, y, a, b, c, d, count, total):
        core.Add(total, a, b, count)
        core.Add(total, total, c, count)
        core.Add(y, total, d, count)

    return stream(row, 4, compute, scratch=1)


def equal(row):
    """Compares 128 elements at a time. The scalar unit then spreads each byte's bits."""

    def compute(core, y, a, b, count):
        for left in core.loop(count // 128):
            bits = y[128 * left]
            core.Compare(bits, a[128 * left], b[128 * left], "EQ", 128)
            for byte in core.loop(16):
                value = core.GetValue(bits, byte)
                for bit in core.loop(8):
                    core.SetValue(bits, 8 * byte + bit, value)

    return stream(row, 2, compute, result=uint8)


def where(row):
    def compute(core, y, condition, a, b, count):
        core.Abs(y, condition, count)
        for n in core.loop(count):
            values = [core.GetValue(each, n) for each in (y, a, b)]
            core.SetValue(y, n, values[-1])

    return stream(row, 3, compute)


def _by_rows(row, results, compute):
    """One row a pass, which gives so many results."""
    (height, width), dtype = row.shape, row.dtype

    def kernel(core):
        x, y = map(core.GlobalTensor, "xy")
        que_in = core.TQue("in", "VECIN", 2, width * dtype.size)
        que_out = core.TQue("out", "VECOUT", 2, results * dtype.size)
        spare = [core.TBuf(f"spare{n}", 4 * width) for n in range(4)]
        first, mine = share(core, height)
        for number in core.loop(mine):
            local = que_in.AllocTensor(dtype)
            core.DataCopy(local, x[(first + number) * width], width)
            que_in.EnQue(local)
            result = compute(core, que_in, que_out, spare)
            burst = DataCopyExtParams(1, results * dtype.size)
            core.DataCopyPad(y[(first + number) * results], result, burst)
            que_out.FreeTensor(result)

    return row.program(kernel, {"x": height * width}, {"y": height * results})


def row_sum(row):
    def compute(core, que_in, que_out, spare):
        local, total = que_in.DeQue(row.dtype), que_out.AllocTensor(row.dtype)
        core.Reduce("Sum", total, local, row.shape[1])
        que_out.EnQue(total)
        que_in.FreeTensor(local)
        return que_out.DeQue(row.dtype)

    return _by_rows(row, 1, compute)


def row_softmax(row):
    width = row.shape[1]

    def compute(core, que_in, que_out, spare):
        wide, powers, one, work = (each.Get(float32) for each in spare)
        local = que_in.DeQue(row.dtype)
        core.Cast(wide, local, "NONE", width)
        que_in.FreeTensor(local)
        core.Reduce("Max", one, wide, width, work=work)
        core.Adds(powers, wide, -core.GetValue(one), width)
        core.Exp(powers, powers, width)
        core.Reduce("Sum", one, powers, width)
        core.Muls(powers, powers, 1 / core.GetValue(one), width)
        result = que_out.AllocTensor(row.dtype)
        core.Cast(result, powers, "RINT", width)
        core.SetWaitFlag("V_MTE3")
        return result

    return _by_rows(row, width, compute)


def scalar_transpose(row):
    """A transfer for each row of a tile, and the scalar unit for each element."""
    (batches, height, width), (side, _), dtype = row.shape, row.tile, row.dtype
    bands, columns = ceil_div(height, side), ceil_div(width, side)

    def kernel(core):
        x, y = map(core.GlobalTensor, "xy")
        slots = 1 if row.kernel == "bw_transpose" else 2  # at the commit that was timed
        que_in = core.TQue("in", "VECIN", slots, side * side * dtype.size)
        que_out = core.TQue("out", "VECOUT", slots, side * side * dtype.size)
        first, mine = dealt_evenly(core, batches * bands * columns)
        edge = height - (bands - 1) * side
        # The tiles of the last band are shorter. Their order does not matter here.
        short = sum(n // columns % bands == bands - 1 for n in range(first, first + mine))
        for tall, tiles in ((side, mine - short), (edge, short)):
            for tile in core.loop(tiles):
                corner, src = (first + tile) * side * edge, que_in.AllocTensor(dtype)
                for r in core.loop(tall):
                    core.DataCopy(src[r * side], x[corner + r * width], side)
                que_in.EnQue(src)
                src, dst = que_in.DeQue(dtype), que_out.AllocTensor(dtype)
                for r in core.loop(tall):
                    for c in core.loop(side):
                        core.SetValue(dst, c * side + r, core.GetValue(src, r * side + c))
                que_out.EnQue(dst)
                que_in.FreeTensor(src)
                dst = que_out.DeQue(dtype)
                for c in core.loop(side):
                    core.DataCopy(y[corner + c * height], dst[c * side], tall)
                que_out.FreeTensor(dst)

    return row.program(kernel, {"x": prod(row.shape)}, {"y": prod(row.shape)})


def empty(row):
    return row.program(lambda core: None, {})


def bank_conflicts(row):
    def kernel(core):
        a, b, c = (
            core.TBuf(name, 1 << 14, int(row.settings[name], 16)).Get(float32)
            for name in ("src0", "src1", "dst")
        )
        strides = BinaryRepeatParams(
            src0BlkStride=row.number("src0BlkStride"), src0RepStride=row.number("src0RepStride")
        )
        for _ in core.loop(1000):
            core.Add(c, a, b, 64, 64, strides)

    return row.program(kernel, {})


def short_reduction(row):
    """Sums 256 floats by whole repeats, by blocks, or by both."""
    steps = {"two whole": "WW", "three block": "BBB", "block then whole": "BW"}[row.label]

    def kernel(core):
        x, partial = (core.TBuf(name, 1024).Get(float32) for name in ("x", "partial"))
        for _ in core.loop(100):
            source, count = x, 256
            for step in steps:
                lanes, repeats = min(count, 64), ceil_div(count, 64)
                if step == "W":
                    core.WholeReduce("Sum", partial, source, lanes, repeats)
                else:
                    core.BlockReduce("Sum", partial, source, repeats, lanes)
                core.PipeBarrier("V")
                source, count = partial, ceil_div(count, 64 if step == "W" else 8)

    return row.program(kernel, {})


KERNELS = {
    "bw_relu": relu,
    "bw_add": add_four,
    "bw_equal": equal,
    "bw_where": where,
    "bw_reduce_sum": row_sum,
    "bw_softmax": row_softmax,
    "bw_transpose": scalar_transpose,
    "bw_transpose_rc2": scalar_transpose,
    "empty": empty,
    "add_bank_conflict": bank_conflicts,
    "reduce_256": short_reduction,
}
