"""The ub variant: a tile holds the whole indexed axis, and the sums are made in the UB."""

from math import prod

from tiletune.kernel import BLOCK_BYTES, PTO, Core, LocalTensor, Tile, bfloat16, float32
from tiletune.ops.index_add.problem import IndexAddProblem, TileSizes
from tiletune.ops.index_add.tiles import EVENT_ID, Window, load_indices
from tiletune.ops.shared.grid import shares


def buffer_bytes(
    problem: IndexAddProblem, sizes: TileSizes
) -> tuple[dict[str, int], dict[str, int]]:
    """The sizes of the buffers: those that `bufferNum` multiplies, and the single ones."""
    own, source = (prod(problem.layout(sizes, each)) for each in (problem.extent, problem.count))
    queues = {"selfQue": own * problem.dtype.size, "sourceQue": source * problem.dtype.size}
    single = {"index": problem.count * problem.index_dtype.size, "temp": BLOCK_BYTES}
    if problem.widens:
        single |= {"selfWide": own * float32.size, "sourceWide": source * float32.size}
    if problem.widens and not problem.on_last_axis:
        single["temp"] = problem.padded(sizes.inner) * bfloat16.size
    return queues, single


class InUB:
    """The ub variant's kernel, which holds the whole indexed axis in the UB and adds there."""

    def __init__(self, core: Core, problem: IndexAddProblem, sizes: TileSizes) -> None:
        self.core, self.pto, self.problem, self.sizes = core, PTO(core), problem, sizes

    def run(self, buffers: int) -> None:
        core, problem = self.core, self.problem
        own = shares(core, problem.axes(self.sizes)[:2]) if problem.count else None
        if own is None:
            return
        queues, single = buffer_bytes(problem, self.sizes)
        self.self_que = core.TQue("selfQue", "VECIN_VECOUT", buffers, queues["selfQue"])
        self.source_que = core.TQue("sourceQue", "VECIN", buffers, queues["sourceQue"])
        self.single = {name: core.TBuf(name, size_bytes) for name, size_bytes in single.items()}
        self.indices = self.single["index"].Get(problem.index_dtype)
        load_indices(core, self.indices, (0, problem.count))
        for outer in own[0].spans():
            for inner in own[1].spans():
                self._item(Window(outer, (0, problem.extent), inner))

    def _item(self, window: Window) -> None:
        core, pto, problem, dtype = self.core, self.pto, self.problem, self.problem.dtype
        target = window.within(core.GlobalTensor("self"), problem, problem.extent)
        addends = window._replace(axis=(0, problem.count))
        sums, source = self._tile("self", window), self._tile("source", addends)

        pto.TLOAD(pto.TASSIGN(sums, self.self_que.AllocTensor(dtype)), target)
        self.self_que.EnQue(sums.data, "MTE2_V")
        pto.TASSIGN(source, self.source_que.AllocTensor(dtype))
        pto.TLOAD(source, addends.within(core.GlobalTensor("source"), problem, problem.count))
        self.source_que.EnQue(source.data)

        pto.TASSIGN(sums, self.self_que.DeQue(dtype, "MTE2_V"))
        pto.TASSIGN(source, self.source_que.DeQue(dtype))
        if problem.widens:
            self._add_widened(sums, source, window.outer[1])
        else:
            self._add(sums, source, window.outer[1])
        self.source_que.FreeTensor(source.data)
        self.self_que.EnQue(sums.data, "V_MTE3")

        pto.TSTORE(target, pto.TASSIGN(sums, self.self_que.DeQue(dtype, "V_MTE3")))
        self.self_que.FreeTensor(sums.data)

    def _tile(self, name: str, window: Window) -> Tile:
        rows, cols = self.problem.layout(self.sizes, window.axis[1])
        return Tile(name, self.problem.dtype, rows, cols, window.valid(self.problem))

    def _whole_rows(self, data: LocalTensor, rows: int, cols: int) -> Tile:
        """A tile with its rows' padding, which vector work runs over too."""
        return self.pto.TASSIGN(Tile(data.memory.home.name, data.dtype, rows, cols), data)

    def _convert(self, dst: Tile, src: Tile, mode: str) -> None:
        dst, src = (self._whole_rows(tile.data, tile.valid[0], tile.cols) for tile in (dst, src))
        self.pto.TCVT(dst, src, mode)

    def _wide(self, tile: Tile) -> Tile:
        wide = Tile(f"{tile.name}Wide", float32, tile.rows, tile.cols, tile.valid)
        self._convert(self.pto.TASSIGN(wide, self.single[wide.name].Get(float32)), tile, "NONE")
        return wide

    def _add_widened(self, sums: Tile, source: Tile, outer: int) -> None:
        self.core.PipeBarrier("V")
        wide_sums, wide_source = self._wide(sums), self._wide(source)
        self.core.PipeBarrier("V")
        self._add(wide_sums, wide_source, outer)
        self.core.PipeBarrier("V")
        self._convert(sums, wide_sums, "RINT")

    def _add(self, sums: Tile, source: Tile, outer: int) -> None:
        """The vendor's TIndexAddUB. It scales `source` in place."""
        core, problem = self.core, self.problem
        if problem.on_last_axis:
            core.SetWaitFlag("V_S", EVENT_ID)
            if problem.scales:
                core.ScalarMap(source.valid_rows, source.valid_rows, problem.scaled)
            rounding = problem.scalar_rounding if problem.rounds_each_sum else None
            core.ScalarScatterAdd(sums.valid_rows, source.valid_rows, self.indices, rounding)
            core.SetWaitFlag("S_V", EVENT_ID)
            return
        for plane in core.loop(outer):
            for j in core.loop(problem.count):
                core.SetWaitFlag("V_S", EVENT_ID)
                index = core.GetValue(self.indices, j).as_offset()
                row = sums.data[(plane * problem.extent + index) * sums.cols]
                core.SetWaitFlag("S_V", EVENT_ID)
                addend = source.data[(plane * problem.count + j) * source.cols]
                self._add_row(*(self._whole_rows(each, 1, sums.cols) for each in (row, addend)))

    def _add_row(self, row: Tile, addend: Tile) -> None:
        core, problem = self.core, self.problem
        if problem.scales:
            self.pto.TMULS(addend, addend, problem.alpha)
            if problem.dtype is bfloat16:
                self._round(addend)
            core.PipeBarrier("V")
        self.pto.TADD(row, row, addend)
        if problem.dtype is bfloat16 and problem.rounds_each_sum:
            self._round(row)

    def _round(self, row: Tile) -> None:
        narrow = self._whole_rows(self.single["temp"].Get(bfloat16), 1, row.cols)
        self.core.PipeBarrier("V")
        self.pto.TCVT(narrow, row, "RINT")
        self.core.PipeBarrier("V")
        self.pto.TCVT(row, narrow)
