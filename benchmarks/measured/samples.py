"""The vendor's best-practice samples: fixed UB addresses and hand-placed flags."""

from math import prod

from benchmarks.measured.row import pieces, share, sizes
from tiletune.kernel import CopyRepeatParams, DataCopyExtParams, DataCopyParams, ceil_div


def _in_turn(core, buffers, events):
    """Raises each event for each buffer, and returns the function that lowers them again."""
    flags = [(event, slot) for event in events for slot in range(buffers)]
    for flag in flags:
        core.SetFlag(*flag)
    return lambda: [core.WaitFlag(*flag) for flag in flags]


def add(row):
    count, (tile,), dtype = prod(row.shape), row.tile, row.dtype
    unit = "S" if row.kernel == "add_scalar" else "V"

    def kernel(core):
        x, y, z = map(core.GlobalTensor, "xyz")
        for tensor in (x, y):
            core.SetL2CacheHint(tensor, bypass=bool(row.number("l2_bypass_reads")))
        slots = [
            [core.TBuf(f"{name}{slot}", tile * dtype.size).Get(dtype) for name in "xyz"]
            for slot in range(row.buffers)
        ]
        first, length = share(core, count, ceil_div(row.shape[0], row.cores) * row.shape[1])
        drain = _in_turn(core, row.buffers, (f"{unit}_MTE2", f"MTE3_{unit}"))
        for start, size in pieces(core, length, tile, row.buffers):
            slot = int(start // tile % row.buffers)
            a, b, c = slots[slot]
            core.WaitFlag(f"{unit}_MTE2", slot)
            core.DataCopy(a, x[first + start], size)
            core.DataCopy(b, y[first + start], size)
            core.SetWaitFlag(f"MTE2_{unit}", slot)
            core.WaitFlag(f"MTE3_{unit}", slot)
            if unit == "V":
                core.Add(c, a, b, size)
            else:
                for n in core.loop(size):
                    core.SetValue(c, n, core.GetValue(a, n) + core.GetValue(b, n))
            core.SetFlag(f"{unit}_MTE2", slot)
            core.SetWaitFlag(f"{unit}_MTE3", slot)
            core.DataCopy(z[first + start], c, size)
            core.SetFlag(f"MTE3_{unit}", slot)
        drain()

    return row.program(kernel, {"x": count, "y": count}, {"z": count})


def load(row):
    (height, width), (tile_rows, tile_columns), size = row.shape, row.tile, row.dtype.size
    slices, bypass = row.number("column_slices", 1), bool(row.number("l2_bypass_reads"))

    def kernel(core):
        x = core.GlobalTensor("x")
        core.SetL2CacheHint(x, bypass=bypass)
        local = core.TBuf("tile", tile_rows * tile_columns * size).Get(row.dtype)

        def walk(first, rows, left, columns):
            for top, tall in pieces(core, rows, tile_rows):
                for start, wide in pieces(core, columns, tile_columns):
                    corner = x[(first + top) * width + left + start]
                    if row.kernel == "load_l1":
                        core.LoadL1(corner, tall, wide, width, bypass_l2=bypass)
                    else:
                        params = DataCopyExtParams(tall, wide * size, (width - wide) * size)
                        core.DataCopyPad(local, corner, params)

        first, rows = share(core, height)
        if row.number("staggered"):
            walk(first, height - int(first), 0, width)
            walk(0, int(first), 0, width)
        elif row.number("every_core_reads_all"):
            walk(0, height, 0, width)
        else:
            for part in core.loop(slices):
                for _ in core.loop(row.number("passes", 1)):
                    walk(first, rows, part * (width // slices), width // slices)

    return row.program(kernel, {"x": height * width})


def nd_to_nz(row):
    (height, width), (tile_rows, tile_columns), dtype = row.shape, row.tile, row.dtype
    down, across = sizes(row.settings["core_grid"])
    stride, strips = row.number("dst_block_stride"), tile_columns // 16

    def kernel(core):
        x, y = map(core.GlobalTensor, "xy")
        slots = [
            [
                core.TBuf(f"{name}{slot}", stride * tile_columns * 2).Get(dtype)
                for name in ("nd", "nz")
            ]
            for slot in range(row.buffers)
        ]
        band, lane = divmod(core.GetBlockIdx(), across)
        rows = ceil_div(height, down)
        drain = _in_turn(core, row.buffers, ("V_MTE2", "MTE3_V"))
        for top, tall in pieces(core, min(rows, height - band * rows), tile_rows):
            for start, wide in pieces(core, width // across, tile_columns, row.buffers):
                slot, left = (
                    int(start // tile_columns % row.buffers),
                    lane * (width // across) + start,
                )
                nd, nz = slots[slot]
                core.WaitFlag("V_MTE2", slot)
                params = DataCopyParams(tall, strips, (width - wide) // 16)
                core.DataCopy(nd, x[(band * rows + top) * width + left], params)
                core.SetWaitFlag("MTE2_V", slot)
                core.WaitFlag("MTE3_V", slot)
                core.Copy(nz, nd, 128, tall, CopyRepeatParams(stride, 1, 1, strips))
                core.SetFlag("V_MTE2", slot)
                core.SetWaitFlag("V_MTE3", slot)
                params = DataCopyParams(strips, tall, stride - tall, height - tall)
                core.DataCopy(y[left * height + (band * rows + top) * 16], nz, params)
                core.SetFlag("MTE3_V", slot)
        drain()

    return row.program(kernel, {"x": height * width}, {"y": height * width})


KERNELS = {"add": add, "add_scalar": add, "load_ub": load, "load_l1": load, "nd2nz": nd_to_nz}
