"""Reductions: of each repeat, of each block, and of each pair."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, INT32, REPEAT_BYTES, UINT8
from tiletune.ground.dtypes import Array, DType
from tiletune.program.index import Int
from tiletune.program.isa.elementwise import REAL
from tiletune.program.isa.lanes import BLOCKS_PER_REPEAT, Lanes, VectorInstruction, Vectors
from tiletune.program.isa.masks import Mask
from tiletune.program.isa.results import ResultRegister, set_result
from tiletune.program.memory import Region
from tiletune.program.steps import Data, Machine, any_undefined
from tiletune.program.tensors import LocalTensor

Reducer = Literal["Sum", "Max", "Min"]
ORDERS = ("VALUE_INDEX", "INDEX_VALUE", "ONLY_VALUE", "ONLY_INDEX")

NEUTRAL = {"Sum": 0.0, "Max": -np.inf, "Min": np.inf}


def tree_sum(values: Array) -> Array:
    """Adds neighbours pairwise, as the hardware does."""
    while values.shape[-1] > 1:
        if values.shape[-1] % 2:
            values = np.concatenate([values, np.zeros_like(values[..., :1])], -1)
        values = values[..., ::2] + values[..., 1::2]
    return values


class Reduction(VectorInstruction):
    """Reduces each group of `group_lanes` lanes that has an active one."""

    def __init__(
        self, name: str, reducer: Reducer, dtype: DType, lanes: Lanes, group_lanes: int, order: str
    ) -> None:
        unit = "reduce" if name in ("WholeReduce", "Reduce") else "reduce_block"
        super().__init__(name + reducer, unit, dtype.size, lanes)
        self.reducer, self.dtype, self.group_lanes, self.order = reducer, dtype, group_lanes, order
        self.unaligned = self.writes
        self.may_overlap = not group_lanes

    def _grouped(self, flat: Array, fill: float) -> Array:
        active = self.lanes.active
        if self.reads[0].table:
            flat = flat[..., 0]
        if active is None:
            return flat[..., None, :]
        spread = np.full((*flat.shape[:-1], self.lanes.per_repeat), fill, flat.dtype)
        spread[..., active] = flat
        used = sorted({lane // self.group_lanes for lane in active})
        return spread.reshape(*flat.shape[:-1], -1, self.group_lanes)[..., used, :]

    def execute(self, machine: Machine) -> None:
        data = machine.read(self.reads[0], self.dtype.numpy)
        groups = self._grouped(data.values, NEUTRAL[self.reducer])
        undefined = any_undefined(data)
        if undefined is not None:
            undefined = np.asarray(self._grouped(undefined, False).any(-1, keepdims=True))
        if self.reducer == "Sum":
            result = tree_sum(groups)
        else:
            lane = (np.argmax if self.reducer == "Max" else np.argmin)(groups, -1, keepdims=True)
            value = np.take_along_axis(groups, lane, -1).view(self.dtype.bits)
            index = lane.astype(np.uint32 if self.order == "ONLY_INDEX" else self.dtype.bits)
            parts = {"VALUE": value, "INDEX": index}
            result = np.concatenate([parts[n] for n in self.order.split("_") if n != "ONLY"], -1)
            if self.unit == "reduce":
                self._set_extreme(machine, value[..., 0, 0], lane[..., 0, 0], undefined)
        machine.write(self.writes[0], Data(result, undefined))

    def _set_extreme(
        self, machine: Machine, bits: Array, lanes: Array, undefined: Array | None
    ) -> None:
        """Leaves in the register the best of all repeats, with its place among all their lanes."""
        find = np.argmax if self.reducer == "Max" else np.argmin
        repeat = find(bits.view(self.dtype.numpy), -1, keepdims=True)
        best, lane = (np.take_along_axis(each, repeat, -1) for each in (bits, lanes))
        both = best | ((repeat * self.lanes.per_repeat + lane) << 32)
        is_unknown = None if undefined is None else np.asarray(undefined.any((-3, -2, -1)))
        set_result(machine, ResultRegister.EXTREME, both[..., 0], is_unknown)


def _moved(view: LocalTensor, offset_bytes: Int) -> LocalTensor:
    return LocalTensor(view.memory, view.dtype, view.start + offset_bytes)


class Reductions(Vectors):
    def _source_lanes(
        self, src: LocalTensor, mask: Mask, repeats: Int, block_stride: Int, repeat_stride: Int
    ) -> Lanes:
        self._require_dtype("a reduction", src.dtype, REAL)
        self._refuse_saturation("a reduction", src.dtype)
        strides = [
            (
                self._param("srcBlkStride", block_stride, INT32, 65535),
                self._param("srcRepStride", repeat_stride, INT32, 65535),
            )
        ]
        checked = UINT8.wrap(self._param("repeatTime", repeats, INT32, 255))
        return self._masked((src,), mask, checked, strides, REPEAT_BYTES // src.dtype.size)

    def _counted_calls(
        self, mask: Mask, dst: LocalTensor, dst_pitch_bytes: Int, src: LocalTensor, src_stride: Int
    ) -> Iterator[tuple[LocalTensor, LocalTensor, int, int]]:
        """A counter mask as normal calls: the operands, the lanes and the repeats of each."""
        per_repeat = REPEAT_BYTES // src.dtype.size
        whole, rest = divmod(self._mask_count(mask), per_repeat)
        registers = self._registers
        calls = [(first, per_repeat, min(whole - first, 255)) for first in range(0, whole, 255)]
        self._set_counter_mode(False)
        for first, lanes, repeats in calls + [(whole, rest, 1)] * (rest > 0):
            source = _moved(src, first * BLOCK_BYTES * src_stride)
            yield _moved(dst, first * dst_pitch_bytes), source, lanes, repeats
        self._registers = registers

    def WholeReduce(
        self,
        reducer: Reducer,
        dst: LocalTensor,
        src: LocalTensor,
        mask: Mask,
        repeatTime: Int,
        dstRepStride: Int = 1,
        srcBlkStride: Int = 1,
        srcRepStride: Int = 8,
        order: str = "VALUE_INDEX",
    ) -> None:
        """WholeReduceSum, Max or Min: one result for each repeat, with its lane as `order` says."""
        order = "ONLY_VALUE" if reducer == "Sum" else order.removeprefix("ORDER_")
        size = src.dtype.size
        unit_bytes = {"ONLY_VALUE": size, "ONLY_INDEX": 4}.get(order, 2 * size)
        if self._registers.counter_mode:
            strides = dstRepStride, srcBlkStride, srcRepStride
            calls = self._counted_calls(mask, dst, unit_bytes * dstRepStride, src, srcRepStride)
            for to, source, count, repeats in calls:
                self.WholeReduce(reducer, to, source, count, repeats, *strides, order)
            return
        lanes = self._source_lanes(src, mask, repeatTime, srcBlkStride, srcRepStride)
        pitch = unit_bytes * self._param("dstRepStride", dstRepStride, INT32, 65535)
        self._require_aligned("the destination", dst, unit_bytes)
        results = dst.region(unit_bytes, (lanes.repeats, pitch), (1 if lanes.active else 0, 0))
        lanes = lanes.with_destination(results)
        self._emit(Reduction("WholeReduce", reducer, src.dtype, lanes, lanes.per_repeat, order))

    def BlockReduce(
        self,
        reducer: Reducer,
        dst: LocalTensor,
        src: LocalTensor,
        repeatTime: Int,
        mask: Mask,
        dstRepStride: Int = 1,
        srcBlkStride: Int = 1,
        srcRepStride: Int = 8,
    ) -> None:
        """BlockReduceSum, Max or Min: one result for each block that has an active lane."""
        size = src.dtype.size
        per_block = BLOCK_BYTES // size
        if self._registers.counter_mode:
            strides = dstRepStride, srcBlkStride, srcRepStride
            calls = self._counted_calls(
                mask, dst, BLOCKS_PER_REPEAT * size * dstRepStride, src, srcRepStride
            )
            for to, source, count, repeats in calls:
                self.BlockReduce(reducer, to, source, repeats, count, *strides)
            return
        lanes = self._source_lanes(src, mask, repeatTime, srcBlkStride, srcRepStride)
        pitch = BLOCKS_PER_REPEAT * size * self._param("dstRepStride", dstRepStride, INT32, 65535)
        self._require_aligned("the destination", dst, BLOCKS_PER_REPEAT * size)
        table = tuple(sorted({lane // per_block * size for lane in lanes.active or ()}))
        results = Region(
            dst.memory, dst.start, size if table else 0, ((lanes.repeats, pitch),), table
        )
        lanes = lanes.with_destination(results)
        self._emit(Reduction("BlockReduce", reducer, src.dtype, lanes, per_block, "ONLY_VALUE"))

    def PairReduceSum(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        repeatTime: Int,
        mask: Mask,
        dstRepStride: Int = 1,
        srcBlkStride: Int = 1,
        srcRepStride: Int = 8,
    ) -> None:
        """The sum of each two neighbours. `dstRepStride` counts half repeats."""
        if self._registers.counter_mode:
            strides = dstRepStride, srcBlkStride, srcRepStride
            calls = self._counted_calls(
                mask, dst, REPEAT_BYTES // 2 * dstRepStride, src, srcRepStride
            )
            for to, source, count, repeats in calls:
                self.PairReduceSum(to, source, repeats, count, *strides)
            return
        size = src.dtype.size
        lanes = self._source_lanes(src, mask, repeatTime, srcBlkStride, srcRepStride)
        pitch = REPEAT_BYTES // 2 * self._param("dstRepStride", dstRepStride, INT32, 65535)
        table = tuple(sorted({lane // 2 * size for lane in lanes.active or ()}))
        dims = ((lanes.repeats, pitch),)
        results = Region(dst.memory, dst.start, size if table else 0, dims, table)
        self._require_aligned("the destination", dst, BLOCK_BYTES)
        lanes = lanes.with_destination(results)
        self._emit(Reduction("PairReduce", "Sum", src.dtype, lanes, 2, "ONLY_VALUE"))
