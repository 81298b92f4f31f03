"""Reductions: of each repeat, of each block, and of a whole count."""

from typing import Literal

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, INT32, REPEAT_BYTES, UINT8
from tiletune.ground.dtypes import Array, DType
from tiletune.program.index import Int
from tiletune.program.isa.elementwise import REAL
from tiletune.program.isa.lanes import BLOCKS_PER_REPEAT, Lanes, Mask, VectorInstruction, Vectors
from tiletune.program.memory import Region
from tiletune.program.nodes import Data, Machine, any_undefined
from tiletune.program.tensors import LocalTensor

Reducer = Literal["Sum", "Max", "Min"]
ORDERS = ("VALUE_INDEX", "INDEX_VALUE", "ONLY_VALUE", "ONLY_INDEX")

_NEUTRAL = {"Sum": 0.0, "Max": -np.inf, "Min": np.inf}


def _tree_sum(values: Array) -> Array:
    """Adds neighbours pairwise, as the hardware does."""
    while values.shape[-1] > 1:
        if values.shape[-1] % 2:
            values = np.concatenate([values, np.zeros_like(values[..., :1])], -1)
        values = values[..., ::2] + values[..., 1::2]
    return values


class Reduction(VectorInstruction):
    """Reduces each group of `group_lanes` lanes that has an active one."""

    may_overlap = True

    def __init__(
        self, name: str, reducer: Reducer, dtype: DType, lanes: Lanes, group_lanes: int, order: str
    ) -> None:
        unit = "reduce_block" if name == "BlockReduce" else "reduce"
        super().__init__(name + reducer, unit, dtype.size, lanes)
        self.reducer, self.dtype, self.group_lanes, self.order = reducer, dtype, group_lanes, order
        self.unaligned = self.writes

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
        groups = self._grouped(data.values, _NEUTRAL[self.reducer])
        if self.reducer == "Sum":
            result = _tree_sum(groups)
        else:
            lane = (np.argmax if self.reducer == "Max" else np.argmin)(groups, -1, keepdims=True)
            value = np.take_along_axis(groups, lane, -1).view(self.dtype.bits)
            index = lane.astype(np.uint32 if self.order == "ONLY_INDEX" else self.dtype.bits)
            parts = {"VALUE": value, "INDEX": index}
            result = np.concatenate([parts[n] for n in self.order.split("_") if n != "ONLY"], -1)
        undefined = any_undefined(data)
        if undefined is not None:
            undefined = np.asarray(self._grouped(undefined, False).any(-1, keepdims=True))
        machine.write(self.writes[0], Data(result, undefined))


class Reductions(Vectors):
    def _source_lanes(
        self, src: LocalTensor, mask: Mask, repeats: Int, block_stride: Int, repeat_stride: Int
    ) -> Lanes:
        self._require_dtype("a reduction", src.dtype, REAL)
        if self._mask_counts:
            self._flaw("unsupported-call", "a reduction in counter mask mode is not modelled")
        strides = [
            (
                self._param("srcBlkStride", block_stride, INT32, 65535),
                self._param("srcRepStride", repeat_stride, INT32, 65535),
            )
        ]
        checked = UINT8.wrap(self._param("repeatTime", repeats, INT32, 255))
        return self._masked((src,), mask, checked, strides, REPEAT_BYTES // src.dtype.size)

    @staticmethod
    def _into(dst: Region, lanes: Lanes) -> Lanes:
        regions, strides = (dst, *lanes.regions), (1, *lanes.block_strides)
        return lanes._replace(regions=regions, block_strides=strides)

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
        lanes = self._source_lanes(src, mask, repeatTime, srcBlkStride, srcRepStride)
        pitch = unit_bytes * self._param("dstRepStride", dstRepStride, INT32, 65535)
        results = dst.region(unit_bytes, (lanes.repeats, pitch), (1 if lanes.active else 0, 0))
        lanes = self._into(results, lanes)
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
        lanes = self._source_lanes(src, mask, repeatTime, srcBlkStride, srcRepStride)
        pitch = BLOCKS_PER_REPEAT * size * self._param("dstRepStride", dstRepStride, INT32, 65535)
        table = tuple(sorted({lane // per_block * size for lane in lanes.active or ()}))
        results = Region(
            dst.memory, dst.start, size if table else 0, ((lanes.repeats, pitch),), table
        )
        lanes = self._into(results, lanes)
        self._emit(Reduction("BlockReduce", reducer, src.dtype, lanes, per_block, "ONLY_VALUE"))

    def Reduce(
        self, reducer: Reducer, dst: LocalTensor, src: LocalTensor, count: Int, index: bool = False
    ) -> None:
        """ReduceSum, Max or Min of `count` elements, into `dst[0]`; the index follows it."""
        self._require_dtype("a reduction", src.dtype, REAL)
        lanes = self._lanes((src,), (count,))
        result = dst.region(src.dtype.size * (1 + index), (1 if lanes.repeats else 0, 0))
        order = "VALUE_INDEX" if index else "ONLY_VALUE"
        self._emit(Reduction("Reduce", reducer, src.dtype, self._into(result, lanes), 0, order))
