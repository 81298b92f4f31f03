"""Makes a compiled kernel's calls again on the builder, so that they mean what they always do."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tiletune.ascendc.calls.buffers import NumberedBuffers
from tiletune.ascendc.calls.declaring.parameters import Use, dtype_of, from_bits
from tiletune.ascendc.device.trace import Operand, Trace, TracedCall, TracedLoop
from tiletune.ascendc.toolchain.diagnostics import unsupported
from tiletune.ascendc.toolchain.source_lines import Source, line_text, quoted
from tiletune.ascendc.toolchain.symbols import Symbols
from tiletune.emulator.independence import Doubt
from tiletune.ground.dtypes import Array, DType, int64
from tiletune.ground.findings import Code, Refusal
from tiletune.program.index import Affine, Env, Int, Tabulated, evaluate, first_value, steps
from tiletune.program.isa.scalar import Address, ScalarInstruction, Value
from tiletune.program.memory import UB, Tensor
from tiletune.program.steps import Data, Instruction, Machine, Statement, Step
from tiletune.program.tensors import GlobalTensor, LocalTensor, View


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


class Found(ScalarInstruction):
    """Notes what a read really gives, in the place of the guess that the kernel had for it."""

    name = "a read"

    def __init__(self, register: object, position: Int, found_reads: Array) -> None:
        self.register, self.position, self.found_reads = register, position, found_reads

    def execute(self, machine: Machine) -> None:
        values, undefined = machine.registers[self.register]
        if undefined is not None and undefined.any():
            raise Doubt("an undefined value is read")
        bits = values.view(f"u{values.itemsize}")
        positions, bits = np.broadcast_arrays(evaluate(self.position, machine.env), bits)
        self.found_reads[positions] = bits


def _grid(value: Int) -> Array:
    """The value on every pass, with an axis for each loop that moves it."""
    grid = np.array(first_value(value))
    for index, step in steps(value).items():
        grid = grid[..., None] + step * np.arange(index.count)
    return grid


def _passes(value: Int, place: int) -> Env:
    """The passes of the loops at one flat place of `_grid(value)`."""
    numbers = np.unravel_index(place, [index.count for index in steps(value)])
    return dict(zip(steps(value), map(int, numbers), strict=True))


class _Arguments:
    """The arguments of one traced call, to be taken in order."""

    def __init__(self, replay: "Replay", call: TracedCall, addresses: Sequence[Int]) -> None:
        self.name, self._replay = call.overload.name, replay
        self._numbers = iter(call.numbers)
        self._operands = zip(call.operands, addresses, strict=False)
        self._positions = iter(addresses[len(call.operands) :])

    def number(self) -> int:
        return next(self._numbers)

    def operand(self) -> View:
        return self._replay.view(*next(self._operands))

    def scalar(self, dtype: DType) -> Any:
        return self._replay.scalar(self.position(), dtype)

    def position(self) -> Int:
        return next(self._positions)


class Replay(NumberedBuffers):
    """A core on which traced calls are made again, each by the handler that declares it."""

    def __init__(
        self,
        trace: Trace,
        symbols: Symbols,
        tensors: Sequence[Tensor],
        core: Int,
        block_dim: int,
        *,
        unroll: bool = False,
    ) -> None:
        super().__init__(tensors, core, block_dim, unroll)
        self._trace, self._symbols = trace, symbols
        self._site = 0
        self.found_reads: Array | None = None  # where the emulator is to note what is read
        self.skips_reads = False  # the kernel's own GetValue, whose result no step uses
        self._sites_seen: set[int] = set()

    def _source(self) -> Source:
        return self._symbols.source(self._site)

    def line_text(self) -> str:
        return line_text(self._source())

    def has_read(self, register: object, position: Int) -> None:
        if self.found_reads is not None:
            self._emit(Found(register, position, self.found_reads))

    def _emit(self, step: Step) -> None:
        if self._trace.polls and isinstance(step, Instruction) and step.reads:
            polled = (self.memory(n, -1) for site, n in self._trace.polls if site == self._site)
            step.polls = step.reads[0].memory in polled
        super()._emit(step)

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
                found, line = refusal.finding, quoted(self._source())
                if found.code is Code.UNSUPPORTED_CALL:
                    raise unsupported(found.message, line) from None
                raise Refusal(found.code, found.message, line, fix=found.fix) from None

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
            each
            for each in shapes
            if isinstance(each, TracedCall) and "DataCopy" in each.overload.name
        ]
        sites = {each.site for each in copies}
        return 0 < len(sites) == len(copies) and not sites & self._sites_seen

    def _call(self, call: TracedCall, addresses: Sequence[Int]) -> None:
        self._site, overload = call.site, call.overload
        self._sites_seen.add(call.site)
        if not (self.skips_reads and overload.name == "GetValue"):
            overload.handler(self, **overload.form.decode(_Arguments(self, call, addresses)))

    def view(self, operand: Operand, start: Int) -> View:
        if operand.use == Use.ONE_ELEMENT and self._trace.offsets_are_values:
            start = self._offset(start)
        memory = self.memory(*operand.place)
        kind = LocalTensor if memory.space is UB else GlobalTensor
        return kind(memory, dtype_of(operand.type_code), start)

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

    def scalar(self, position: Int, dtype: DType) -> Any:
        values = self._values(position)
        if values is not None and values.min() == values.max():
            return from_bits(values.flat[0], dtype)
        return self._recorded(position, dtype)

    def _offset(self, position: Int) -> Int:
        """Affine where the offsets turn out to be, and otherwise one that comes from data."""
        values, index = self._values(position), None
        if values is not None:
            first = int(values.flat[0])
            moves = [int(values.take(1, axis).flat[0]) - first for axis in range(values.ndim)]
            offset = Affine(first, dict(zip(steps(position), moves, strict=True)))
            if np.array_equal(_grid(offset), values):
                moving = {index: move for index, move in offset.terms.items() if move}
                return Affine(first, moving) if moving else first
            ends = [_passes(position, int(each)) for each in (values.argmin(), values.argmax())]
            index = Tabulated(self._trace.values, position, ends)
        self._emit(address := Address(self._recorded(position, int64), index))
        return Affine(0, {address.index: 1})
