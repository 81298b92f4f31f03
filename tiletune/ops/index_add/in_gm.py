"""The gm variant: self stays in GM, and each row of the source is added to it atomically."""

from tiletune.kernel import PTO, Core, GlobalTile, LocalTensor, Tile, bfloat16, float32, int8
from tiletune.ops.index_add.problem import IndexAddProblem, TileSizes
from tiletune.ops.index_add.tiles import EVENT_ID, Window, load_indices
from tiletune.ops.shared.grid import Share, shares


def buffer_bytes(
    problem: IndexAddProblem, sizes: TileSizes
) -> tuple[dict[str, int], dict[str, int]]:
    """The sizes of the buffers: those that `bufferNum` multiplies, and the single ones."""
    rows, cols = problem.layout(sizes, sizes.indices)
    queues = {
        "sourceQue": rows * cols * problem.dtype.size,
        "indexQue": sizes.indices * problem.index_dtype.size,
    }
    single = {"temp": cols * problem.dtype.size}
    if problem.dtype is bfloat16 and problem.scales and not problem.on_last_axis:
        single["tempWide"] = cols * float32.size
    return queues, single


class InGM:
    """The gm variant's kernel, which adds with atomic stores."""

    def __init__(self, core: Core, problem: IndexAddProblem, sizes: TileSizes) -> None:
        self.core, self.pto, self.problem, self.sizes = core, PTO(core), problem, sizes

    def run(self, buffers: int, *, split_index: bool) -> None:
        core, problem = self.core, self.problem
        axes = problem.axes(self.sizes)
        own = shares(core, axes if split_index else axes[:2]) if problem.count else None
        if own is None:
            return
        queues, single = buffer_bytes(problem, self.sizes)
        self.source_que, self.index_que = (
            core.TQue(name, "VECIN_VECOUT", buffers, size) for name, size in queues.items()
        )
        self.single = {name: core.TBuf(name, size_bytes) for name, size_bytes in single.items()}
        chunks = own[2] if split_index else Share(core, axes[2], 0, axes[2].tiles)
        for outer in own[0].spans():
            for inner in own[1].spans():
                for chunk in chunks.spans():
                    self._item(Window(outer, chunk, inner))

    def _item(self, window: Window) -> None:
        core, pto, problem = self.core, self.pto, self.problem
        rows, cols = problem.layout(self.sizes, self.sizes.indices)
        source = Tile("source", problem.dtype, rows, cols, window.valid(problem))

        pto.TASSIGN(source, self.source_que.AllocTensor(problem.dtype))
        pto.TLOAD(source, window.within(core.GlobalTensor("source"), problem, problem.count))
        self.source_que.EnQue(source.data)
        indices = self.index_que.AllocTensor(problem.index_dtype)
        load_indices(core, indices, window.axis)
        self.index_que.EnQue(indices)

        pto.TASSIGN(source, self.source_que.DeQue(problem.dtype))
        indices = self.index_que.DeQue(problem.index_dtype)
        self._add(source, indices, window)
        self.source_que.FreeTensor(source.data)
        self.index_que.FreeTensor(indices)

    def _add(self, source: Tile, indices: LocalTensor, window: Window) -> None:
        """The vendor's TIndexAdd. Each atomic store waits for the one before it."""
        core, problem = self.core, self.problem
        (top, outer), (_, count), (left, length) = window
        for plane in core.tiles(outer):
            for j in core.tiles(count) if problem.on_last_axis else core.loop(count):
                core.SetWaitFlag("MTE3_S", EVENT_ID)
                index = core.GetValue(indices, j).as_offset()
                if problem.on_last_axis:
                    addend = self._element(source.data[plane * source.cols + j])
                else:
                    addend = self._row(source.data[(plane * count + j) * source.cols], length)
                offset = ((top + plane) * problem.extent + index) * problem.inner + left
                target = GlobalTile(core.GlobalTensor("self")[offset], (length,))
                self.pto.TSTORE(target, addend, atomic_add=True)

    def _tile(self, data: LocalTensor, length: int) -> Tile:
        tile = Tile(data.memory.home.name, data.dtype, 1, self.problem.padded(length), (1, length))
        return self.pto.TASSIGN(tile, data)

    def _element(self, place: LocalTensor) -> Tile:
        """Adds one element. It goes to `temp` first, as a store must start on a 32 B boundary."""
        core, problem = self.core, self.problem
        temp, value = self.single["temp"].Get(problem.dtype), core.GetValue(place)
        if problem.scales:
            value = core.Compute(problem.scaled, problem.dtype, value)
        core.SetValue(temp, 0, value)
        core.SetWaitFlag("S_MTE3", EVENT_ID)
        return self._tile(temp, 1)

    def _row(self, place: LocalTensor, length: int) -> Tile:
        core, pto, problem = self.core, self.pto, self.problem
        row = self._tile(place, length)
        if not problem.scales:
            core.SetWaitFlag("S_MTE3", EVENT_ID)
            return row
        temp = self._tile(self.single["temp"].Get(problem.dtype), length)
        if problem.dtype is int8:
            core.ScalarMap(temp.valid_rows, row.valid_rows, problem.scaled)
            core.SetWaitFlag("S_MTE3", EVENT_ID)
            return temp
        core.SetWaitFlag("S_V", EVENT_ID)
        if problem.dtype is bfloat16:  # the vendor's bfloat16 TMULS does not build for this chip
            wide = self._tile(self.single["tempWide"].Get(float32), length)
            pto.TCVT(wide, row)
            core.PipeBarrier("V")
            pto.TMULS(wide, wide, problem.alpha)
            core.PipeBarrier("V")
            pto.TCVT(temp, wide, "RINT")
        else:
            pto.TMULS(temp, row, problem.alpha)
        core.SetWaitFlag("V_MTE3", EVENT_ID)
        return temp
