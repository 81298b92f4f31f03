"""Registered operators that stream through their tensors: activations, norms and a comparison.

Where a source was not read, its arithmetic is the usual formula.
"""

from math import prod

from benchmarks.measured.row import pieces, share
from tiletune.kernel import ceil_div, float16, float32, uint8


def _load(core, queue, dtype, src, count):
    local = queue.AllocTensor(dtype)
    core.DataCopy(local, src, count)
    queue.EnQue(local)


def _store(core, queue, dst, local, count):
    queue.EnQue(local)
    local = queue.DeQue(local.dtype)
    core.DataCopy(dst, local, count)
    queue.FreeTensor(local)


def stream(row, inputs, compute, scratch=0, result=None):
    """Tiles of so many inputs, through `compute(core, y, *inputs, count, *scratch)`."""
    total, (tile,), dtype = prod(row.shape), row.tile, row.dtype
    names, result = [f"x{n}" for n in range(inputs)], result or dtype

    def kernel(core):
        queues = [core.TQue(name, "VECIN", row.buffers, tile * dtype.size) for name in names]
        out = core.TQue("out", "VECOUT", row.buffers, tile * result.size)
        spare = [core.TBuf(f"spare{n}", tile * dtype.size).Get(dtype) for n in range(scratch)]
        unit = tile if total >= tile * row.cores else 256
        first, mine = share(core, total, ceil_div(total, unit * row.cores) * unit)
        for start, count in pieces(core, mine, tile):
            for name, queue in zip(names, queues, strict=True):
                _load(core, queue, dtype, core.GlobalTensor(name)[first + start], count)
            tiles, y = [each.DeQue(dtype) for each in queues], out.AllocTensor(result)
            compute(core, y, *tiles, count, *spare)
            for queue, local in zip(queues, tiles, strict=True):
                queue.FreeTensor(local)
            _store(core, out, core.GlobalTensor("y")[first + start], y, count)

    return row.program(kernel, dict.fromkeys(names, total), {"y": total}, result)


def activation(calls):
    """`calls` names the vector calls in turn. Each works on the result of the one before."""

    def compute(core, y, x, count):
        for number, name in enumerate(calls.split()):
            second = [x] * (name in ("Add", "Mul", "Div"))
            scalar = 1.0 if name in ("Adds", "Muls", "Mins", "Maxs", "LeakyRelu") else None
            core.Elementwise(name, (y, y if number else x, *second), (count,), scalar)

    return lambda row: stream(row, 1, compute)


def greater(row):
    def compute(core, y, a, b, count, bits, ones):
        bits, ones = bits.ReinterpretCast(uint8), ones.ReinterpretCast(float16)
        core.Compare(bits, a, b, "GT", count)
        core.Select(ones, bits, ones, 0.0, 1, count)
        core.Cast(y, ones, "NONE", count)

    return stream(row, 2, compute, scratch=2, result=uint8)


def normalise(passes, width=None, slots=2):
    """Reduces each row once for each of `passes`, a function of a tile, and then scales it."""

    def program(row):
        total, (tile,) = prod(row.shape), row.tile
        length = width or total

        def kernel(core):
            x, y = map(core.GlobalTensor, "xy")
            que_in = core.TQue("in", "VECIN", slots, 4 * tile)
            que_out = core.TQue("out", "VECOUT", slots, 4 * tile)
            spare = core.TBuf("spare", 4 * tile).Get(float32)
            first, mine = share(core, total // length)
            for number in core.loop(mine):
                for reduce in (*passes, None):
                    for left, count in pieces(core, length, tile):
                        start = (first + number) * length + left
                        _load(core, que_in, float32, x[start], count)
                        local = que_in.DeQue(float32)
                        if reduce:
                            reduce(core, spare, local, count)
                            core.GetValue(spare)
                            que_in.FreeTensor(local)
                        else:
                            core.Muls(scaled := que_out.AllocTensor(float32), local, 1.0, count)
                            que_in.FreeTensor(local)
                            _store(core, que_out, y[start], scaled, count)

        return row.program(kernel, {"x": total}, {"y": total})

    return program


def _sum_of_squares(core, spare, tile, count):
    core.Mul(spare, tile, tile, count)
    core.Reduce("Sum", spare, spare, count)


def _maximum(core, spare, tile, count):
    core.Reduce("Max", spare, tile, count, work=spare)


def _sum_of_powers(core, spare, tile, count):
    core.Adds(spare, tile, 1.0, count)
    core.Exp(spare, spare, count)
    core.Reduce("Sum", spare, spare, count)


def cumulative_sum(row):
    """The scalar unit loads 16 elements, and then adds and stores them."""
    total, tile = prod(row.shape), 4096

    def kernel(core):
        x, y = map(core.GlobalTensor, "xy")
        a, b = (core.TBuf(name, 4 * tile).Get(float32) for name in "ab")
        first, mine = share(core, total)
        for start, count in pieces(core, mine, tile):
            core.DataCopy(a, x[first + start], count)
            for step in core.loop(count // 16):
                values = [core.GetValue(a, 16 * step + n) for n in range(16)]
                for n, value in enumerate(values):
                    core.SetValue(b, 16 * step + n, value)
            core.DataCopy(y[first + start], b, count)

    return row.program(kernel, {"x": total}, {"y": total})


def add_rms_norm(row):
    """One row a pass. The baseline waits for all pipes after each transfer."""
    (height, width), is_baseline = row.shape, row.kernel == "hpc_add_rms_norm"

    def kernel(core):
        ins = {name: core.TQue(name, "VECIN", 2, 2 * width) for name in ("x", "residual")}
        outs = {name: core.TQue(name, "VECOUT", 2, 2 * width) for name in ("sum", "y")}
        weight, total, spare = (core.TBuf(name, 4 * width).Get(float32) for name in "abc")

        def settle():
            if is_baseline:
                core.PipeBarrier("ALL")

        def put(name, start):
            core.Cast(local := outs[name].AllocTensor(float16), total, "NONE", width)
            _store(core, outs[name], core.GlobalTensor(name)[start], local, width)
            settle()

        core.DataCopy(spare.ReinterpretCast(float16), core.GlobalTensor("weight"), width)
        core.PipeBarrier("ALL")
        core.Cast(weight, spare.ReinterpretCast(float16), "NONE", width)
        first, mine = share(core, height)
        for number in core.loop(mine):
            start = (first + number) * width
            for name, queue in ins.items():
                _load(core, queue, float16, core.GlobalTensor(name)[start], width)
                settle()
            for queue, wide in zip(ins.values(), (total, spare), strict=True):
                core.Cast(wide, local := queue.DeQue(float16), "NONE", width)
                queue.FreeTensor(local)
            core.Add(total, total, spare, width)
            put("sum", start)
            _sum_of_squares(core, spare, total, width)
            core.Duplicate(spare, core.GetValue(spare), width)
            core.Sqrt(spare, spare, width)
            core.Div(total, total, spare, width)
            core.Mul(total, total, weight, width)
            put("y", start)

    count = height * width
    inputs = {"x": count, "residual": count, "weight": width}
    return row.program(kernel, inputs, {"sum": count, "y": count})


_TANH = "Mins Maxs Muls Exp Adds Adds Div"

KERNELS = {
    "evo_Relu": activation("Relu"),
    "evo_LeakyRelu": activation("LeakyRelu"),
    "evo_Sigmoid": activation("Muls Exp Adds Reciprocal"),
    "evo_Gelu": activation(f"Mul Muls Mul Add Muls {_TANH} Adds Muls Mul"),
    "evo_Selu": activation("Mins Exp Adds Muls Add Muls"),
    "evo_HardSigmoid": activation("Muls Adds Maxs Mins"),
    "evo_Softsign": activation("Abs Adds Div"),
    "evo_MatrixScalarMultiplication": activation("Muls"),
    "evo_Softmax": normalise((_maximum, _sum_of_powers), width=393216),
    "evo_FrobeniusNorm": normalise((_sum_of_squares,), slots=1),
    "evo_Cumsum": cumulative_sum,
    "greater": greater,
    "hpc_add_rms_norm": add_rms_norm,
    "hpc_add_rms_norm_v5": add_rms_norm,
}
