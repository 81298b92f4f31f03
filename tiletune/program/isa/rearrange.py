"""Vector instructions that only rearrange: Copy, Brcb, the gathers and the 16 x 16 Transpose."""

from math import prod
from typing import Any

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, UINT8, UINT16, UINT32
from tiletune.ground.dtypes import Array, DType, float16, int16, uint16
from tiletune.ground.findings import Code
from tiletune.program.index import Int, evaluate, extremes
from tiletune.program.isa.elementwise import MOVABLE
from tiletune.program.isa.lanes import (
    BLOCKS_PER_REPEAT,
    CopyRepeatParams,
    Lanes,
    VectorInstruction,
    Vectors,
)
from tiletune.program.isa.masks import Mask, leading_lanes
from tiletune.program.isa.scalar import collapsed
from tiletune.program.memory import Region
from tiletune.program.steps import Data, Machine
from tiletune.program.tensors import LocalTensor


class VectorCopy(VectorInstruction):
    """Copies lanes. A source run of one element fills the whole destination run."""

    only_moves = True

    def __init__(self, name: str, unit: str, dtype: DType, lanes: Lanes) -> None:
        super().__init__(name, unit, dtype.size, lanes)
        self.dtype = dtype

    def execute(self, machine: Machine) -> None:
        machine.write(self.writes[0], machine.read(self.reads[0], self.dtype.bits))


def take_along_last(table: Array, positions: Array, axes: int = 1) -> Array:
    """`table[..., positions]` over the last `axes` of `positions`; leading axes broadcast."""
    if table.size == table.shape[-1]:
        return table.reshape(-1).take(positions)
    rows, lists, tail = table.shape[:-1], positions.shape[:-axes], positions.shape[-axes:]
    if prod(lists) == 1:
        return table.take(positions.reshape(tail), -1, mode="clip")
    if len(rows) == len(lists) and all(1 in pair for pair in zip(rows, lists, strict=True)):
        # Every row meets every list, so one take serves all. Its axes then go back in pairs.
        pairs = [axis for n in range(len(rows)) for axis in (n, n + len(rows))]
        taken = table.take(positions, -1, mode="clip").reshape(*rows, *lists, -1)
        taken = taken.transpose(*pairs, -1).reshape(*map(max, rows, lists), *tail)
        taken.flags.writeable = False
        return taken
    starts = np.arange(0, table.size, table.shape[-1]).reshape(*rows, *[1] * axes)
    return np.asarray(table.reshape(-1).take(positions + starts))


class VectorGather(VectorInstruction):
    """Its second source is all that an offset can reach."""

    items = 1  # the elements at each offset

    def __init__(self, dtype: DType, lanes: Lanes) -> None:
        super().__init__("Gather", "gather", dtype.size, lanes)
        self.dtype = dtype

    def execute(self, machine: Machine) -> None:
        if result := self.gathered(machine):
            machine.write(self.writes[0], result)

    def gathered(self, machine: Machine) -> Data | None:
        """None after a fault that leaves no result."""
        (offsets_region, source), name = self.reads[:2], self.name
        item_bytes = self.items * self.dtype.size
        offsets, undefined = machine.read(offsets_region, np.dtype(np.uint32))
        if undefined is not None:
            fix = "set every offset that the call reads, or lower its count"
            machine.fault(Code.UNINITIALIZED, f"{name} is given an undefined offset", fix=fix)
            offsets = np.where(undefined, 0, offsets)
        axes = len(offsets_region.dims) + bool(offsets_region.table) + 1
        offsets = collapsed(offsets, offsets.ndim - axes)
        if np.bitwise_or.reduce(offsets, None) % item_bytes:
            item = "an element" if self.items == 1 else "a block"
            message = f"{name} is given a byte offset that splits {item}"
            fix = f"the offsets count bytes, so make each a multiple of {item_bytes}"
            machine.fault(Code.MISALIGNED, message, fix=fix)
        if (highest := int(offsets.max())) + item_bytes > source.run_bytes:
            start, memory = int(np.max(evaluate(source.start, machine.env))), source.memory
            rest = f"only {max(memory.size_bytes - start, 0)} B of {memory.home.name} follow"
            limit = f"{rest} its source, which with srcBaseAddr starts at byte {start}"
            machine.fault(Code.BAD_INDEX, f"{name} is given the byte offset {highest}, but {limit}")
            return None
        if not self.may_overlap and self._reads_own_result(machine, offsets):
            fix = "give the destination its own bytes"
            message = f"{name} reads bytes that it overwrites itself"
            if is_harmless := self._keeps_its_source(machine, offsets):
                message += ", with the same bytes"
            machine.fault(Code.RACE, message, fix=fix, warning=is_harmless)
        reached = Region(source.memory, source.start, highest + item_bytes)
        table = machine.read(reached, self.dtype.bits)
        positions = offsets >> self.dtype.size // 2
        if self.items > 1:
            positions = positions + np.arange(self.items)
        result = [
            None if part is None else take_along_last(part, positions, axes) for part in table
        ]
        return Data(*result)  # type: ignore[arg-type]

    def _keeps_its_source(self, machine: Machine, offsets: Array) -> bool:
        """Whether each element that is both read and written is gathered onto itself."""
        (dst,), source = self.writes, self.reads[1]
        gap = np.asarray(evaluate(dst.start - source.start, machine.env))
        if self.items > 1 or gap.ndim:
            return False
        places = gap + dst.run_offsets()[..., None] + np.arange(0, dst.run_bytes, self.dtype.size)
        return places.shape == offsets.shape and bool(
            np.all((places == offsets) | ~np.isin(places, offsets))
        )

    def _reads_own_result(self, machine: Machine, offsets: Array) -> bool:
        (dst,), source = self.writes, self.reads[1]
        if dst.memory is not source.memory:
            return False
        runs = np.sort(dst.run_offsets(), axis=None)
        gap = np.asarray(evaluate(dst.start - source.start, machine.env))
        within = offsets - gap[(..., *[None] * (len(dst.dims) + bool(dst.table) + 1))]
        run = np.searchsorted(runs, within, "right") - 1
        return bool(np.any((run >= 0) & (within < runs[run] + dst.run_bytes)))


class BlockGather(VectorGather):
    """Each offset is that of a whole block."""

    def __init__(self, dtype: DType, lanes: Lanes) -> None:
        super().__init__(dtype, lanes)
        self.name, self.unit, self.items = "Gatherb", "gather_block", BLOCK_BYTES // dtype.size


def _reachable(source: LocalTensor) -> Region:
    size_bytes = source.memory.size_bytes - extremes(source.start)[1]
    return source.region(max(size_bytes, source.dtype.size))


class Rearrangements(Vectors):
    def Copy(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        mask: Mask,
        repeatTime: Int,
        params: CopyRepeatParams,
    ) -> None:
        self._require_dtype("Copy", dst.dtype, MOVABLE)
        if not self._registers.counter_mode:
            lanes = self._lanes((dst, src), (mask, repeatTime, params))
            self._emit_vector(VectorCopy("Copy", "copy", dst.dtype, lanes))
            return
        # In counter mode the count is that of each repeat.
        (dst_block, dst_repeat), (src_block, src_repeat) = self._strides(params, 2)
        strides = [(each, each * BLOCKS_PER_REPEAT) for each in (dst_block, src_block)]
        per_block = BLOCK_BYTES // dst.dtype.size
        for n in self.loop(self._param("repeatTime", repeatTime, UINT8)):
            operands = dst[n * dst_repeat * per_block], src[n * src_repeat * per_block]
            lanes = self._masked(operands, mask, 1, strides, per_block * BLOCKS_PER_REPEAT)
            self._emit_vector(VectorCopy("Copy", "copy", dst.dtype, lanes))

    def Brcb(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        repeatTime: Int,
        dstBlkStride: Int = 1,
        dstRepStride: Int = 8,
    ) -> None:
        """Each repeat spreads eight values over eight blocks."""
        self._require_dtype("Brcb", dst.dtype, MOVABLE)
        self._expect_normal_mode("Brcb")
        repeats = self._param("repeatTime", repeatTime, UINT8)
        block = self._param("dstBlkStride", dstBlkStride, UINT16)
        repeat = self._param("dstRepStride", dstRepStride, UINT16)
        if repeats and not block:
            self._flaw_block_stride()
        self.ResetMask()
        size, eight = dst.dtype.size, BLOCKS_PER_REPEAT
        regions = (
            dst.region(BLOCK_BYTES, (repeats, BLOCK_BYTES * repeat), (eight, BLOCK_BYTES * block)),
            src.region(size, (repeats, eight * size), (eight, size)),
        )
        self._emit_vector(
            VectorCopy("Brcb", "copy", dst.dtype, Lanes(regions, repeats, (block, 1)))
        )

    def Transpose(self, dst: LocalTensor, src: LocalTensor) -> None:
        """One 16 x 16 matrix of a 16-bit type."""
        self._require_dtype("Transpose", dst.dtype, (float16, int16, uint16))
        self._expect_normal_mode("Transpose")
        rows, columns = (16, BLOCK_BYTES), (16, 2)
        regions = dst.region(2, rows, columns), src.region(2, columns, rows)
        self._emit_vector(
            VectorCopy("Transpose", "transpose", dst.dtype, Lanes(regions, 1, (1, 1)))
        )

    def Gather(
        self, dst: LocalTensor, src: LocalTensor, offsets: LocalTensor, base: Int, *extent: Any
    ) -> None:
        """Offsets and `base` are bytes. Ends in `count`, or `mask, repeatTime, dstRepStride`."""
        self._require_dtype("Gather", dst.dtype, MOVABLE)
        per_repeat = REPEAT_BYTES // dst.dtype.size
        if len(extent) > 1:
            mask, repeats, dst_stride = extent
            strides = [(1, self._param("dstRepStride", dst_stride, UINT16)), (1, per_repeat // 8)]
            self._gather(
                src, base, self._masked((dst, offsets), mask, repeats, strides, per_repeat)
            )
            return
        whole, rest = divmod(self._param("count", extent[0], UINT32), per_repeat)
        done = per_repeat * self._param(f"Gather's repeats, count / {per_repeat},", whole, UINT8)
        if done or rest:
            self._require_normal_mode()
            self._set_mask(leading_lanes(rest or per_repeat))
        for first, count in ((0, done), (whole * per_repeat, rest)):
            if count or self._flaws:
                operands = dst[first], offsets[first]
                self._gather(src, base, self._counted(operands, count, per_repeat))

    def _gather(self, src: LocalTensor, base: Int, lanes: Lanes) -> None:
        source = LocalTensor(src.memory, src.dtype, src.start + base)
        self._require_aligned("Gather's source", src, BLOCK_BYTES, warning=True)
        self._require_aligned("Gather's source with its base offset", source, src.dtype.size)
        gather = VectorGather(src.dtype, lanes)
        gather.reads += (_reachable(source),)
        gather.unaligned = gather.reads[1:]
        self._emit_vector(gather)

    def Gatherb(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        offsets: LocalTensor,
        repeatTime: Int,
        dstBlkStride: Int = 1,
        dstRepStride: Int = 8,
    ) -> None:
        """Each repeat takes eight blocks, by their offsets in bytes. A block stride of 0 is 1."""
        self._require_dtype("Gatherb", dst.dtype, MOVABLE)
        self._expect_normal_mode("Gatherb")
        repeats = self._param("repeatTime", repeatTime, UINT8)
        block = self._param("dstBlkStride", dstBlkStride, UINT8) or 1
        pitch = BLOCK_BYTES * self._param("dstRepStride", dstRepStride, UINT16)
        self.ResetMask()
        target = dst.region(BLOCK_BYTES, (repeats, pitch), (BLOCKS_PER_REPEAT, BLOCK_BYTES * block))
        gather = BlockGather(dst.dtype, Lanes((target,), repeats, (block,)))
        gather.reads = self._block_sources(src, offsets, repeats)
        self._emit_vector(gather)

    @staticmethod
    def _block_sources(src: LocalTensor, offsets: LocalTensor, repeats: int) -> tuple[Region, ...]:
        return offsets.region(4, (repeats, BLOCK_BYTES), (BLOCKS_PER_REPEAT, 4)), _reachable(src)
