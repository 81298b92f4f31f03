"""int4, of which a byte holds two: the first in its low half."""

from collections.abc import Sequence

import numpy as np

from tiletune.ground.arith import INT32, REPEAT_BYTES, UINT8
from tiletune.ground.dtypes import Array, int4, uint32
from tiletune.ground.findings import Code
from tiletune.program.isa.lanes import Extent, Lanes, Vectors
from tiletune.program.tensors import LocalTensor

_PAIRS_PER_REPEAT = REPEAT_BYTES // uint32.size


def packed(numbers: Array) -> Array:
    """Bytes, from the low four bits of each two int8 along the last axis."""
    low_bits = numbers.view(np.uint8) & 0xF
    return np.asarray(low_bits[..., ::2] | low_bits[..., 1::2] << 4)


def unpacked(pairs: Array) -> Array:
    """Two int8 for each byte."""
    both = np.stack([pairs << 4, pairs], -1).view(np.int8) >> 4
    return np.asarray(both.reshape(*pairs.shape[:-1], 2 * pairs.shape[-1]))


class NibbleLanes(Vectors):
    def _paired_lanes(self, operands: Sequence[LocalTensor], extent: Extent) -> Lanes:
        """`_lanes` for int4 and half, with two of the call's lanes as one."""
        views = [each if each.dtype is int4 else each.ReinterpretCast(uint32) for each in operands]
        if len(extent) == 1:
            self._reset_mask()
            count = self._param("count", extent[0], INT32)
            return self._counted(views, self._pairs_in(count), _PAIRS_PER_REPEAT)
        mask, repeat_time, params = extent
        strides = self._strides(params, len(views))
        if self._registers.counter_mode:
            pairs = self._pairs_in(self._mask_count(mask))
            return self._counted_with_strides(views, pairs, strides, _PAIRS_PER_REPEAT)
        repeats = self._param("repeatTime", repeat_time, UINT8)
        lanes = self._active_lanes(mask, 2 * _PAIRS_PER_REPEAT)
        active: Sequence[int] = sorted({lane // 2 for lane in lanes})
        if 2 * len(active) != len(lanes):
            self._flaw_split_byte("the mask has one lane of a byte without the other")
        active = range(len(active)) if isinstance(lanes, range) else active
        return self._repeated(views, active, repeats, strides, _PAIRS_PER_REPEAT)

    def _pairs_in(self, count: int) -> int:
        if count % 2:
            self._flaw_split_byte(f"the count {count} is odd")
        return count // 2

    def _flaw_split_byte(self, cause: str) -> None:
        message = f"a Cast of int4 takes whole bytes, but {cause}"
        self._flaw(Code.PARAM_RANGE, message, fix="cast an even number of elements")
