"""How vector instructions address their operands: by count, or by mask, repeat and strides."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tiletune.ground.arith import BLOCK_BYTES, INT32, REPEAT_BYTES, UINT8, UINT16, ceil_div
from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code, Refusal
from tiletune.program.index import Int
from tiletune.program.isa.masks import Mask, Masks
from tiletune.program.memory import Region
from tiletune.program.steps import Instruction, Pipe
from tiletune.program.tensors import View

BLOCKS_PER_REPEAT = REPEAT_BYTES // BLOCK_BYTES

Extent = tuple[Any, ...]
"""The last arguments of a vector call: `count`, or `mask, repeatTime` and repeat parameters."""


class BinaryRepeatParams(NamedTuple):
    """Pitches in blocks."""

    dstBlkStride: Int = 1
    src0BlkStride: Int = 1
    src1BlkStride: Int = 1
    dstRepStride: Int = 8
    src0RepStride: Int = 8
    src1RepStride: Int = 8


class UnaryRepeatParams(NamedTuple):
    """Pitches in blocks. Duplicate and CreateVecIndex use the two `dst` ones."""

    dstBlkStride: Int = 1
    srcBlkStride: Int = 1
    dstRepStride: Int = 8
    srcRepStride: Int = 8


class CopyRepeatParams(NamedTuple):
    """Pitches in blocks: between blocks, and between repeats."""

    dstStride: Int = 1
    srcStride: Int = 1
    dstRepeatSize: Int = 8
    srcRepeatSize: Int = 8


class Lanes(NamedTuple):
    """The operands' regions, all of one shape. `active` lists the lanes of a masked repeat."""

    regions: tuple[Region, ...]
    repeats: int
    block_strides: tuple[int, ...]
    active: Sequence[int] | None = None
    per_repeat: int = 0
    repeat_strides: tuple[int, ...] = ()  # of a call that has its own

    def with_destination(self, dst: Region) -> "Lanes":
        """For an instruction whose results do not follow its sources' lanes."""
        regions, strides = (dst, *self.regions), (1, *self.block_strides)
        return self._replace(regions=regions, block_strides=strides, repeat_strides=())


class VectorInstruction(Instruction):
    """`unit` names its row in a chip's timing table. The first operand is the destination."""

    kind, pipe = "vector", Pipe.V
    compacts_in_place = False  # the manual lets its smaller results start where a source does
    saturates = False  # its float results, if it is of a kind that `can_saturate`
    can_saturate = False
    chained: Region | None = None  # a source through which each repeat feeds the next

    def __init__(self, name: str, unit: str, element_bytes: int, lanes: Lanes) -> None:
        self.name, self.unit, self.element_bytes, self.lanes = name, unit, element_bytes, lanes
        self.writes, self.reads = lanes.regions[:1], lanes.regions[1:]

    def describe(self) -> str:
        return f"{self.name} of {self.lanes.repeats} repeats"


def _region(view: View, lanes: Sequence[int], repeats: int, strides: tuple[int, int]) -> Region:
    per_block = BLOCK_BYTES // view.dtype.size
    block_bytes, repeat_bytes = (BLOCK_BYTES * stride for stride in strides)
    table = [n // per_block * block_bytes + n % per_block * view.dtype.size for n in lanes]
    return Region(
        view.memory, view.start, view.dtype.size, ((repeats, repeat_bytes),), tuple(table)
    )


class Vectors(Masks):
    def _lanes(self, operands: Sequence[View], extent: Extent) -> Lanes:
        per_repeat = REPEAT_BYTES // max([view.dtype.size for view in operands])
        if len(extent) == 1:
            self._reset_mask()
            return self._counted(operands, self._param("count", extent[0], INT32), per_repeat)
        mask, repeat_time, *params = extent
        strides = self._strides(params[0] if params else BinaryRepeatParams(), len(operands))
        return self._masked(operands, mask, repeat_time, strides, per_repeat)

    @staticmethod
    def _counted(operands: Sequence[View], count: int, per_repeat: int) -> Lanes:
        regions = tuple([view.region(count * view.dtype.size) for view in operands])
        return Lanes(regions, ceil_div(count, per_repeat), (1,) * len(operands), None, per_repeat)

    def _strides(self, params: Any, operand_count: int) -> list[tuple[int, int]]:
        """For each operand its block and its repeat stride."""
        block_type = UINT8 if isinstance(params, BinaryRepeatParams) else UINT16
        repeat_type = UINT16 if isinstance(params, CopyRepeatParams) else UINT8
        names, half = params._fields, len(params) // 2
        return [
            (
                self._param(names[n], params[n], block_type),
                self._param(names[half + n], params[half + n], repeat_type, 4095),
            )
            for n in range(operand_count)
        ]

    def _masked(
        self,
        operands: Sequence[View],
        mask: Mask,
        repeat_time: Int,
        strides: Sequence[tuple[int, int]],
        per_repeat: int,
    ) -> Lanes:
        if self._registers.counter_mode:
            return self._counted_with_strides(operands, self._mask_count(mask), strides, per_repeat)
        repeats = self._param("repeatTime", repeat_time, UINT8)
        active = self._active_lanes(mask, per_repeat)
        return self._repeated(operands, active, repeats, strides, per_repeat)

    @staticmethod
    def _repeated(
        operands: Sequence[View],
        active: Sequence[int],
        repeats: int,
        strides: Sequence[tuple[int, int]],
        per_repeat: int,
    ) -> Lanes:
        pairs = list(zip(operands, strides, strict=True))
        block_strides, repeat_strides = zip(*strides, strict=True)
        if not active or (isinstance(active, range) and all(each == 1 for each in block_strides)):
            regions = [
                view.region(len(active) * view.dtype.size, (repeats, BLOCK_BYTES * stride[1]))
                for view, stride in pairs
            ]
        else:
            regions = [_region(view, active, repeats, stride) for view, stride in pairs]
        return Lanes(tuple(regions), repeats, block_strides, active, per_repeat, repeat_strides)

    def _counted_with_strides(
        self,
        operands: Sequence[View],
        count: int,
        strides: Sequence[tuple[int, int]],
        per_repeat: int,
    ) -> Lanes:
        pairs = list(zip(operands, strides, strict=True))
        if not count or all(
            stride == (1, per_repeat * view.dtype.size // BLOCK_BYTES) for view, stride in pairs
        ):
            return self._counted(operands, count, per_repeat)
        repeats = ceil_div(count, per_repeat)
        if not count % per_repeat:
            return self._repeated(operands, range(per_repeat), repeats, strides, per_repeat)
        regions = []
        for view, stride in pairs:
            offsets = _region(view, range(per_repeat), repeats, stride).run_offsets().ravel()
            table = tuple(offsets[:count].tolist())
            regions.append(Region(view.memory, view.start, view.dtype.size, (), table))
        block_strides, repeat_strides = zip(*strides, strict=True)
        return Lanes(tuple(regions), repeats, block_strides, None, per_repeat, repeat_strides)

    def _emit_vector(self, instruction: VectorInstruction) -> None:
        lanes, dst = instruction.lanes, instruction.writes[0]
        # With a block stride of 0, lanes of different blocks have one offset.
        if lanes.block_strides[0] == 0 and len(set(dst.table)) < len(dst.table):
            self._flaw_block_stride()
        instruction.saturates = instruction.can_saturate and self._saturates(instruction.dtype)
        self._emit(instruction)

    def _saturates(self, dtype: DType) -> bool:
        return self._registers.floats_saturate and dtype.is_float and dtype.size == 2

    def _refuse_saturation(self, name: str, dtype: DType) -> None:
        """For a call of several steps, each of which would saturate."""
        if self._saturates(dtype):
            raise Refusal(Code.UNSUPPORTED_CALL, f"{name} of {dtype} in saturation mode")

    def _flaw_block_stride(self) -> None:
        fix = "give the destination a block stride of 1 or more; CopyRepeatParams() has 0"
        self._flaw(Code.PARAM_RANGE, "a destination block stride of 0 is undefined", fix=fix)
