"""What all tile operations share: placing tiles, their rules, and ways to cover a valid region."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Concatenate, NamedTuple, NoReturn, ParamSpec, TypeVar

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, UINT8, ceil_div
from tiletune.ground.dtypes import Array, DType, uint8, uint16, uint32
from tiletune.ground.findings import Code
from tiletune.program.builder import Core
from tiletune.program.index import Affine, Int
from tiletune.program.isa.copies import DataCopyParams
from tiletune.program.isa.lanes import BinaryRepeatParams, Extent, Lanes, UnaryRepeatParams
from tiletune.program.isa.rearrange import VectorCopy
from tiletune.program.isa.scalar import Scalar, Value
from tiletune.program.isa.scratch import ScratchWrite
from tiletune.program.memory import Region
from tiletune.program.pto.formulas import Cells, Function, ScalarFormula
from tiletune.program.pto.tiles import Layout, Tile, sized
from tiletune.program.registers import FULL_MASK
from tiletune.program.steps import Instruction, Setup, steps_in
from tiletune.program.tensors import LocalTensor

WORDS = {1: uint8, 2: uint16, 4: uint32}
AGREE = "make the shapes and valid regions agree"

Emit = Callable[[Sequence[LocalTensor], Extent], None]
Self = TypeVar("Self", bound="Lowering")
Arguments = ParamSpec("Arguments")


class Spread(NamedTuple):
    """An operand that serves many places: a row for all rows, or a block for all of a row."""

    data: LocalTensor
    pitch: int
    is_block: bool = False


class _Illegal(Exception):
    """Ends an operation that has no meaning. Its flaw is noted already."""


def operation(
    method: Callable[Concatenate[Self, Arguments], None],
) -> Callable[Concatenate[Self, Arguments], None]:
    """Marks a tile operation. One that another calls is a part of that other."""

    @wraps(method)
    def lowered(self: Self, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        self._as_one(method.__name__, lambda: method(self, *args, **kwargs))

    return lowered


class Lowering:
    _is_strict = True  # an error, not a warning, for what only PTO's debug build asserts

    def __init__(self, core: Core) -> None:
        self.core, self._name = core, ""
        self._placed: dict[tuple[str, int, int], LocalTensor] = {}

    def TASSIGN(self, tile: Tile, place: Int | LocalTensor) -> Tile:
        """Binds a tile to a UB address, or to part of a buffer, a queue tensor or another tile."""
        if not isinstance(place, LocalTensor):
            name, size_bytes, address = key = tile.name, tile.size_bytes, int(place)
            if key not in self._placed:
                self._placed[key] = self.core.TBuf(name, size_bytes, address).Get(tile.dtype)
            place = self._placed[key]
        tile.data = place.ReinterpretCast(tile.dtype)
        self._check_shape(tile)
        return tile

    def _check_shape(self, tile: Tile) -> None:
        what, length = ("columns", tile.rows) if tile.layout == "DN" else ("rows", tile.cols)
        if (line_bytes := length * tile.dtype.size) % BLOCK_BYTES:
            message = f"{tile.name} has {what} of {line_bytes} B, which is no multiple of 32 B"
            fix = "widen the tile, and keep its valid region"
            self.core._flaw(Code.MISALIGNED, message, fix=fix)
        message = f"{tile.name} of {tile.rows} x {tile.cols} has {sized(tile.valid)} valid"
        if not (0 <= tile.valid[0] <= tile.rows and 0 <= tile.valid[1] <= tile.cols):
            self.core._flaw(Code.PARAM_RANGE, message, fix="keep the valid region within the tile")
        elif 0 in tile.valid:
            self._expect(False, message, fix="leave out the calls on an empty tile")

    def _as_one(self, name: str, lower: Callable[[], None]) -> None:
        if self._name:
            lower()
            return
        body, self._name = self.core._body, name
        start = len(body)
        try:
            lower()
        except _Illegal:
            pass
        finally:
            self._name = ""
        if self.core._flaws:
            self.core._emit(Setup(name))
        whole = object()
        for step in steps_in(body[start:]):
            if isinstance(step, Instruction):
                step.part_of = whole

    def _refuse(self, problem: str, fix: str = AGREE) -> NoReturn:
        """For what does not compile, or does nothing. No loop may be open."""
        self.core._flaw(Code.PARAM_RANGE, f"{self._name} {problem}", fix=fix)
        raise _Illegal

    def _expect(self, holds: bool, message: str, fix: str = AGREE) -> None:
        """For what a release build lets through. The operation goes on, as it does there."""
        if not holds:
            self.core._flaw(Code.PARAM_RANGE, message, fix=fix, warning=not self._is_strict)

    def _expect_valid(self, valid: tuple[int, int], *tiles: Tile) -> None:
        for tile in tiles:
            if tile.valid != valid:
                regions = f"{sized(valid)}, but {tile.name} has {sized(tile.valid)} valid"
                self._expect(False, f"{self._name} works on {regions}")

    def _require_type(self, allowed: Sequence[DType], first: Tile, *others: Tile) -> None:
        """The tiles are all of one of these types."""
        if first.dtype not in allowed:
            problem = (
                f"does not take {first.dtype} on this chip, only {', '.join(map(str, allowed))}"
            )
            self._refuse(f"{problem}, for {first.name}", "convert it with TCVT first")
        for other in others:
            if other.dtype is not first.dtype:
                types = f"{first.name} is {first.dtype} and {other.name} is {other.dtype}"
                self._refuse(f"needs one type, but {types}", "convert one with TCVT first")

    def _require_layout(self, layout: Layout, *tiles: Tile) -> None:
        for tile in tiles:
            if tile.layout != layout:
                problem = f"needs the layout {layout} for {tile.name}, which has {tile.layout}"
                self._refuse(problem, "give the same bytes that layout with TRESHAPE")

    def _require_alike(self, allowed: Sequence[DType], dst: Tile, *sources: Tile) -> None:
        """The rule of element-wise operations."""
        self._require_type(allowed, dst, *sources)
        self._require_layout("ND", dst, *sources)
        self._expect_valid(dst.valid, *sources)

    def _start_in_normal_mode(self, *, sets_mask: bool = False) -> None:
        """For a step that counts repeats, and trusts the registers to be as a core starts."""
        registers = self.core._read_registers()
        if registers.counter_mode or not (sets_mask or registers.mask == FULL_MASK):
            state = "counter mode" if registers.counter_mode else "a partial mask"
            message = f"{self._name} counts on a full mask in normal mode, but {state} is still on"
            fix = "call set_mask_norm() and set_vector_mask(-1, -1) before it"
            self.core._flaw(Code.PARAM_RANGE, message, fix=fix)
        self.core._reset_mask()

    def _barrier(self) -> None:
        self.core.PipeBarrier("V")

    def _flags(self, *events: str) -> None:
        """PTO's own flags all have the id 0."""
        for event in events:
            self.core.SetWaitFlag(event, 0)

    def _allow_overlap(self) -> None:
        """For the last instruction, which works in place in a way that PTO relies on."""
        step = self.core._body[-1]
        assert isinstance(step, Instruction)
        step.may_overlap = True

    def _emit_unaligned(self, step: Instruction) -> None:
        """One that stands for a masked instruction, and so may start within a block."""
        step.unaligned = step.reads + step.writes
        self.core._emit(step)

    def _leave_undefined(self, region: Region) -> None:
        self._emit_unaligned(ScratchWrite(self._name, region))

    def _computed(self, function: Function, dtype: DType, scalar: Scalar) -> Scalar:
        """A scalar operand that PTO works out from the given one."""
        if isinstance(scalar, Value | Affine):
            return self.core.Compute(function, dtype, scalar)
        with np.errstate(all="ignore"):
            result: Array = np.asarray(function(np.asarray(scalar).astype(dtype.numpy)))
        return result[()]  # type: ignore[return-value]

    def _scalar_loop(
        self, dst: Cells, function: Function, sources: Sequence[Cells], *scalars: Scalar
    ) -> None:
        """On the scalar unit, which waits for the vector pipe and is then awaited by it."""
        self._flags("V_S")
        self.core._emit(ScalarFormula(self._name, dst, function, sources, scalars))
        self._flags("S_V")

    def _map(
        self,
        name: str,
        dst: Tile,
        *sources: Tile | Spread,
        scalar: Scalar | None = None,
        by_count: bool = False,
    ) -> None:
        """An element-wise instruction of this name, on the valid region of `dst`."""
        self._sweep(
            (dst, *sources),
            dst.valid,
            lambda operands, extent: self.core.Elementwise(name, operands, extent, scalar),
            by_count=by_count,
        )

    def _step(
        self, name: str, dst: Tile, *sources: Tile | Spread, scalar: Scalar | None = None
    ) -> None:
        """One of several in a row: in counter mode, and with a barrier after it."""
        self._map(name, dst, *sources, scalar=scalar, by_count=True)
        self._barrier()

    def _sweep(
        self,
        operands: Sequence[Tile | Spread],
        valid: tuple[int, int],
        emit: Emit,
        *,
        by_count: bool = False,
        by_rows: bool = False,
    ) -> None:
        """One run if the rows adjoin. Else repeats go down the rows, or along each if that is less.

        `by_count` is for an operation that always sets counter mode, and `by_rows` for one whose
        repeats go along any row that needs more than one.
        """
        rows, cols = valid
        if rows <= 0 or cols <= 0:
            return
        datas = [each.data for each in operands]
        per_repeat = REPEAT_BYTES // max([each.dtype.size for each in datas])
        steps = [0 if isinstance(each, Spread) and each.is_block else 1 for each in operands]
        is_run = all(steps) and (rows == 1 or all(each.pitch == cols for each in operands))
        if is_run:
            is_ragged = cols > per_repeat and cols % per_repeat
            if not (by_count or is_ragged or rows * cols > UINT8.high * per_repeat):
                self._start_in_normal_mode(sets_mask=rows * cols < per_repeat)
            emit(datas, (rows * cols,))
            return
        if not by_count:
            self._start_in_normal_mode(sets_mask=cols < per_repeat)
        self.core._reset_mask()
        kind = BinaryRepeatParams if len(operands) == 3 else UnaryRepeatParams
        pitches = [each.pitch * each.data.dtype.size // BLOCK_BYTES for each in operands]

        def issue(row: Int, col: Int, lanes: int, repeats: int, strides: list[int]) -> None:
            views = [x.data[row * x.pitch + col * n] for x, n in zip(operands, steps, strict=True)]
            spare = [1] * (len(kind._fields) // 2 - len(operands))
            emit(views, (lanes, repeats, kind(*steps, *spare, *strides, *spare)))

        whole, rest = divmod(cols, per_repeat)
        chunks = whole + bool(rest)
        if max(pitches) <= UINT8.high and chunks <= (1 if by_rows else rows):
            for row in range(0, rows, UINT8.high):
                repeats = min(rows - row, UINT8.high)
                for chunk in self.core.loop(whole):
                    issue(row, chunk * per_repeat, per_repeat, repeats, pitches)
                if rest:
                    issue(row, whole * per_repeat, rest, repeats, pitches)
        elif all(steps):
            for number in self.core.loop(rows):
                emit([each.data[number * each.pitch] for each in operands], (cols,))
        else:
            along = [step * REPEAT_BYTES // BLOCK_BYTES for step in steps]
            for number in self.core.loop(rows):
                for chunk in range(0, whole, UINT8.high):
                    repeats = min(whole - chunk, UINT8.high)
                    issue(number, chunk * per_repeat, per_repeat, repeats, along)
                if rest:
                    issue(number, whole * per_repeat, rest, 1, along)
        self.core._reset_mask()

    def _copy_blocks(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        count: int,
        bursts: int = 1,
        pitches: tuple[int, int] = (0, 0),
    ) -> None:
        """`count` elements, rounded up to whole blocks. `pitches` are of `dst` and `src`."""
        per_block = BLOCK_BYTES // dst.dtype.size
        blocks = ceil_div(count, per_block)
        dst_gap, src_gap = (each // per_block - blocks if bursts > 1 else 0 for each in pitches)
        if blocks > 0 and bursts > 0:
            params = DataCopyParams(bursts, blocks, src_gap, dst_gap)
            self.core.DataCopy(dst, src.ReinterpretCast(dst.dtype), params)

    def _copy_rows(self, dst: Tile, src: Tile | Spread, valid: tuple[int, int]) -> None:
        """A copy of whole blocks for each row, or one for all if they adjoin."""
        rows, cols = valid
        if dst.pitch == src.pitch == cols:
            self._copy_blocks(dst.data, src.data, rows * cols)
            return
        for row in self.core.loop(rows):
            self._copy_blocks(dst.at(row), src.data[row * src.pitch], cols)

    def _copy_exactly(self, dst: Tile | Spread, src: Tile | Spread, valid: tuple[int, int]) -> None:
        """A vector copy, which need not end with a block."""
        rows, row_bytes = valid[0], valid[1] * dst.data.dtype.size
        regions = tuple(
            [x.data.region(row_bytes, (rows, x.pitch * x.data.dtype.size)) for x in (dst, src)]
        )
        lanes = Lanes(regions, rows * ceil_div(row_bytes, REPEAT_BYTES), (1, 1))
        if lanes.repeats > 0:
            self.core._reset_mask()
            self.core._emit(VectorCopy("Copy", "copy", dst.data.dtype, lanes))
