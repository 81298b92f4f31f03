"""Makes a compiled kernel's calls again on the builder, so that they mean what they always do."""

import re
from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from tiletune.ascendc.calls import HANDLERS, Arguments, event_named, number
from tiletune.ascendc.device.trace import Operand, Trace, TracedCall, TracedLoop
from tiletune.ascendc.toolchain.diagnostics import Source, Symbols, line_text, quoted, unsupported
from tiletune.ground.dtypes import Array, DType, int64, uint8
from tiletune.ground.findings import Code, Refusal
from tiletune.program.builder import Core
from tiletune.program.index import Affine, Int, evaluate, first_value, steps
from tiletune.program.isa.buffers import TBuf, TQue
from tiletune.program.isa.scalar import ScalarInstruction, Value
from tiletune.program.memory import UB, Lease, Memory, Tensor
from tiletune.program.steps import Data, Machine, QueueAction, Statement
from tiletune.program.tensors import GlobalTensor, LocalTensor, View

_POSITIONS = ("VECIN", "VECOUT", "VECIN_VECOUT", "VECCALC", None)  # as in runtime.h
_QUEUE_ACTIONS = get_args(QueueAction)
_BUFFER_NAME = re.compile(r"InitBuffer\w*\s*\(\s*[*&]?(?:this->)?([^,]+?)\s*,")


class Recorded(ScalarInstruction):
    """A number that the kernel's own scalar code worked out, as it was on each pass."""

    name = "scalar code"

    def __init__(self, trace: Trace, position: Int, result: Value) -> None:
        self.trace, self.position, self.result = trace, position, result

    def execute(self, machine: Machine) -> None:
        dtype, undefined = self.result.dtype, self.trace.undefined
        positions = evaluate(self.position, machine.env)
        values = np.asarray(self.trace.values[positions]).astype(dtype.bits).view(dtype.numpy)
        flags = None if undefined is None else np.asarray(undefined[positions])
        machine.registers[self.result] = Data(values, flags if np.any(flags) else None)


def _grid(value: Int) -> Array:
    """The value on every pass, with an axis for each loop that moves it."""
    grid = np.array(first_value(value))
    for index, step in steps(value).items():
        grid = grid[..., None] + step * np.arange(index.count)
    return grid


class Replay(Core):
    """`offsets_are_values` says that the offsets of scalar accesses are among the values."""

    def __init__(
        self,
        trace: Trace,
        symbols: Symbols,
        tensors: Sequence[Tensor],
        core: Int,
        block_dim: int,
        *,
        offsets_are_values: bool,
        unroll: bool = False,
    ) -> None:
        super().__init__(tensors, core, block_dim, unroll=unroll)
        self._trace, self._symbols, self._arguments = trace, symbols, tensors
        self._offsets_are_values = offsets_are_values
        self._holders: list[TQue | TBuf] = []
        self._leases: dict[tuple[int, int], Lease] = {}
        self._site = 0
        self.at_barrier = False
        self._sites_seen: set[int] = set()

    def _source(self) -> Source:
        return self._symbols.source(self._site)

    def play(self, shapes: Sequence[int], addresses: Sequence[Int]) -> None:
        start = 0
        for each in shapes:
            shape = self._trace.shapes[each]
            own = addresses[start : (start := start + shape.width)]
            if isinstance(shape, TracedLoop):
                self._repeat(shape, own)
                continue
            try:
                self._call(shape, own)
            except Refusal as refusal:
                raise unsupported(refusal.finding.message, quoted(self._source())) from None

    def take_steps(self) -> list[Statement]:
        """What has been recorded since the last call."""
        taken = [node for phase in self._phases for node in phase]
        self._phases = [[]]
        self._close(0)
        return taken

    def _repeat(self, loop: TracedLoop, addresses: Sequence[Int]) -> None:
        counts_tiles = not self._open_loops and self._starts_with_tile_0(loop)
        for count in self.loop(loop.passes):
            if counts_tiles:
                self._open_loops[-1].tile = count
            pairs = zip(addresses, loop.moves, strict=True)
            self.play(loop.body, [first + count * move if move else first for first, move in pairs])

    def _starts_with_tile_0(self, loop: TracedLoop) -> bool:
        """Whether each pass is one tile, as far as its copies tell, and none came before."""
        shapes = [self._trace.shapes[each] for each in loop.body]
        copies = [
            each for each in shapes if isinstance(each, TracedCall) and "DataCopy" in each.name
        ]
        sites = {each.site for each in copies}
        return 0 < len(sites) == len(copies) and not sites & self._sites_seen

    def _call(self, call: TracedCall, addresses: Sequence[Int]) -> None:
        self._site, name = call.site, call.name
        self._sites_seen.add(call.site)
        self.at_barrier = name == "SyncAll"
        if name in _QUEUE_ACTIONS:
            self._queue_call(name, *call.numbers)
        elif name == "InitBuffer":
            self._init_buffer(*call.numbers[:4])
        elif name == "PlaceBuffer":
            self._place_buffer(*call.numbers[:2])
        elif name == "Reset":
            self.PipeBarrier("ALL")
            self.Reset()
        else:
            starts = addresses[: len(call.operands)]
            if self._offsets_are_values and name in ("GetValue", "SetValue"):
                starts = [self._offset(call.operands[0], starts[0])]
            views = [self._view(*each) for each in zip(call.operands, starts, strict=True)]
            has_scalar = len(addresses) > len(views)
            scalar = self._scalar(addresses[-1], views[-1].dtype) if has_scalar else None
            HANDLERS[name](self, Arguments(name, views, call.numbers, scalar))

    def memory(self, buffer: int, lease: int) -> Memory:
        if buffer < 0:
            return self._arguments[-buffer - 1]
        if lease < 0:
            return self._holders[buffer].buffer
        if (buffer, lease) not in self._leases:
            self._leases[buffer, lease] = Lease(self._holders[buffer].buffer)
        return self._leases[buffer, lease]

    def _view(self, operand: Operand, start: Int) -> View:
        if operand.dtype is None:
            raise Refusal(Code.UNSUPPORTED_CALL, "an element type that is not a number")
        memory = self.memory(operand.memory, operand.lease)
        return (LocalTensor if memory.space is UB else GlobalTensor)(memory, operand.dtype, start)

    def _values(self, position: Int) -> Array | None:
        """On every pass, unless one is undefined."""
        positions, undefined = _grid(position), self._trace.undefined
        if undefined is not None and undefined[positions].any():
            return None
        return np.asarray(self._trace.values[positions])

    def _recorded(self, position: Int, dtype: DType) -> Value:
        result = Value(self, dtype)
        self._emit(Recorded(self._trace, position, result))
        return result

    def _scalar(self, position: Int, dtype: DType) -> Any:
        values = self._values(position)
        if values is not None and values.min() == values.max():
            return number(values.flat[0], dtype)
        return self._recorded(position, dtype)

    def _offset(self, operand: Operand, position: Int) -> Int:
        """Affine where the offsets turn out to be, and otherwise one that comes from data."""
        values = self._values(position)
        if values is not None:
            first = int(values.flat[0])
            moves = [int(values.take(1, axis).flat[0]) - first for axis in range(values.ndim)]
            offset = Affine(first, dict(zip(steps(position), moves, strict=True)))
            if np.array_equal(_grid(offset), values):
                moving = {index: move for index, move in offset.terms.items() if move}
                return Affine(first, moving) if moving else first
        view = View(self.memory(operand.memory, operand.lease), uint8)
        return view[self._recorded(position, int64)].start

    def _queue_call(self, action: Any, queue: int, owner: int, lease: int, event: int) -> None:
        holder, memory = self._holders[queue], self.memory(owner, lease)
        assert isinstance(holder, TQue)
        if isinstance(memory, Lease):
            holder.call(action, memory, None if event < 0 else event_named(event))
        else:
            getattr(holder, action)(LocalTensor(memory, uint8))

    def _buffer_name(self) -> str:
        found = _BUFFER_NAME.search(line_text(self._source()))
        name = found[1] if found else "buffer"
        taken = {each.buffer.name for each in self._holders}
        return f"{name}#{len(self._holders)}" if name in taken else name

    def _init_buffer(self, position: int, slots: int, size_bytes: int, depth: int) -> None:
        name, place = self._buffer_name(), _POSITIONS[position]
        self._holders.append(
            self.TQue(name, place, slots, size_bytes, depth)
            if place
            else self.TBuf(name, size_bytes)
        )

    def _place_buffer(self, address: int, size_bytes: int) -> None:
        """Such a buffer may share its bytes with any other."""
        holder = self.TBuf(f"the buffer at {address}", size_bytes, address)
        holder.buffer.generation = -1 - len(self._holders)
        self._holders.append(holder)
