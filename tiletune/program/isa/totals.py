"""ReduceSum, ReduceMax and ReduceMin: one result for many repeats.

They work in a buffer of the caller's, and mostly hand the result over through the scalar unit.
"""

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, INT32, REPEAT_BYTES, align_up, ceil_div
from tiletune.ground.dtypes import Array, DType
from tiletune.program.index import Int
from tiletune.program.isa.lanes import Lanes, VectorInstruction, Vectors
from tiletune.program.isa.masks import Mask, leading_lanes, mask_words
from tiletune.program.isa.operations import REAL
from tiletune.program.isa.reduce import NEUTRAL, Reducer, tree_sum
from tiletune.program.isa.results import ResultRegister, set_result
from tiletune.program.isa.scratch import Scratch, leave_undefined
from tiletune.program.steps import Barrier, Data, Event, Instruction, Machine, Pipe, any_undefined
from tiletune.program.tensors import LocalTensor

_V_S, _S_V, _S_MTE3 = (Pipe.V, Pipe.S), (Pipe.S, Pipe.V), (Pipe.S, Pipe.MTE3)
_HAND_OVER = (_V_S, _S_V, _S_MTE3)
_ALL_BITS, _INDEX_BITS = ~np.uint64(0), np.uint64(0xFFFF_FFFF << 32)


class Total(VectorInstruction):
    """Reduces all of its source into a register. It writes only each repeat's own result."""

    compacts_in_place = True
    adds_in_turn = False  # the repeats' sums are added one after another, not pairwise

    def __init__(self, reducer: Reducer, dtype: DType, lanes: Lanes, has_index: bool) -> None:
        super().__init__(f"Reduce{reducer}", "reduce", dtype.size, lanes)
        self.reducer, self.dtype, self.has_index = reducer, dtype, has_index
        self.writes = tuple([region for region in self.writes if region.reach_bytes])

    def _by_repeat(self, values: Array, fill: float) -> Array:
        """With an axis of repeats, and one of all their lanes."""
        lanes = self.lanes
        outer = values.shape[: -1 if lanes.active is None else -2 - bool(self.reads[0].table)]
        spread = np.full((*outer, lanes.repeats, lanes.per_repeat), fill, values.dtype)
        if lanes.active is None:
            spread.reshape(*outer, -1)[..., : values.shape[-1]] = values
        else:
            spread[..., lanes.active] = values.reshape(*outer, lanes.repeats, -1)
        return spread

    def _extreme(self, repeats: Array) -> Array:
        """The value's bits, and its position in the source."""
        flat = repeats.reshape(*repeats.shape[:-2], -1)
        best = (np.argmax if self.reducer == "Max" else np.argmin)(flat, -1, keepdims=True)
        value = np.take_along_axis(flat, best, -1).view(self.dtype.bits)
        if not self.has_index:
            return value
        if dims := self.reads[0].dims:
            repeat, lane = np.divmod(best, self.lanes.per_repeat)
            best = repeat * (dims[0][1] // self.dtype.size) + lane
        return np.concatenate([value, best.astype(self.dtype.bits)], -1)

    def execute(self, machine: Machine) -> None:
        data = machine.read(self.reads[0], self.dtype.numpy)
        repeats = self._by_repeat(data.values, NEUTRAL[self.reducer])
        if self.reducer == "Sum":
            sums = tree_sum(repeats)[..., 0]
            result = np.cumsum(sums, -1)[..., -1:].copy() if self.adds_in_turn else tree_sum(sums)
        else:
            result = self._extreme(repeats)
        undefined = any_undefined(data)
        if undefined is not None:
            undefined = np.asarray(self._by_repeat(undefined, False).any((-2, -1)))[..., None]
        machine.registers[self] = Data(result, undefined)
        self._set_register(machine, result[..., 0].view(self.dtype.bits), undefined)
        for partials in self.writes:
            leave_undefined(machine, partials)

    def _set_register(self, machine: Machine, bits: Array, undefined: Array | None) -> None:
        is_unknown = np.asarray(False) if undefined is None else undefined[..., 0]
        if self.reducer == "Sum":
            set_result(machine, ResultRegister.SUM, bits, is_unknown)
        else:  # the index beside the value is that of some later step
            spoilt = np.where(is_unknown, _ALL_BITS, _INDEX_BITS)
            set_result(machine, ResultRegister.EXTREME, bits, spoilt)


class HandOver(Instruction):
    """Writes a total's result, from the scalar unit or as the vector unit's last step."""

    kind = "scratch"

    def __init__(self, total: Total, dst: LocalTensor, pipe: Pipe) -> None:
        self.name, self.dtype, self.total, self.pipe = total.name, total.dtype, total, pipe
        result_bytes = total.dtype.size * (1 + total.has_index)
        self.writes = (dst.region(result_bytes),)
        self.align_bytes = result_bytes if pipe is Pipe.V else total.dtype.size

    def execute(self, machine: Machine) -> None:
        machine.write(self.writes[0], machine.registers.pop(self.total))
        if self.pipe is Pipe.V and self.total.reducer == "Sum":  # it never passes the register
            machine.registers.pop(ResultRegister.SUM)


def _value_lanes(pairs: int) -> tuple[int, int]:
    """The mask that picks the values from so many pairs of a value and an index."""
    return mask_words((4**pairs - 1) // 3)


class Totals(Vectors, Scratch):
    def Reduce(
        self,
        reducer: Reducer,
        dst: LocalTensor,
        src: LocalTensor,
        count: Int | None,
        index: bool = False,
        *,
        work: LocalTensor | None = None,
    ) -> None:
        """ReduceSum, Max or Min of `count` elements, into `dst[0]`; the index follows it.

        Max and Min leave the start of `work` undefined. A Sum with no count obeys the mask.
        """
        self._require_dtype("a reduction", src.dtype, REAL)
        self._refuse_saturation("a reduction", src.dtype)
        per_repeat = REPEAT_BYTES // src.dtype.size
        if count is None:
            self._sum(dst, src, self._masked((src,), None, 1, [(1, 8)], per_repeat))
            return
        count = self._param("count", count, INT32)
        if not count:
            return
        lanes = self._counted((src,), count, per_repeat)
        if reducer == "Sum":
            self._reset_mask()
            self._sum(dst, src, lanes)
            return
        self._require_normal_mode()
        self._set_mask(leading_lanes(min(count, per_repeat)))
        whole, rest = divmod(count, per_repeat)
        self._in_steps(reducer, dst, work, lanes, index, max(whole, 1), bool(whole and rest))

    def ReduceRepeats(
        self,
        reducer: Reducer,
        dst: LocalTensor,
        src: LocalTensor,
        mask: Mask,
        repeatTime: Int,
        srcRepStride: int = 8,
        index: bool = False,
        *,
        work: LocalTensor | None = None,
    ) -> None:
        """`Reduce`, of the active lanes of some repeats. A Sum needs its `work` too."""
        self._require_dtype("a reduction", src.dtype, REAL)
        self._refuse_saturation("a reduction", src.dtype)
        if mask in (0, (0, 0)):
            return
        self._require_normal_mode()
        per_repeat = REPEAT_BYTES // src.dtype.size
        active = self._active_lanes(mask, per_repeat)
        repeats = self._param("repeatTime", repeatTime, INT32)
        strides = [(1, self._param("srcRepStride", srcRepStride, INT32, 65535))]
        if repeats and active:
            lanes = self._repeated((src,), active, repeats, strides, per_repeat)
            self._in_steps(reducer, dst, work, lanes, index and reducer != "Sum", repeats, False)

    def _sum(self, dst: LocalTensor, src: LocalTensor, lanes: Lanes) -> None:
        """One instruction, which adds its repeats up in a register."""
        if lanes.regions[0].reach_bytes:
            total = Total("Sum", src.dtype, lanes.with_destination(dst.region(0)), False)
            total.adds_in_turn = True
            self._emit(total)
            self._hand_over(total, dst, _HAND_OVER)

    def _hand_over(self, total: Total, dst: LocalTensor, events: tuple[Event, ...]) -> None:
        """The scalar unit writes the result before the last two events, which publish it."""
        self._inner_flags(*events[:-2])
        self._emit(HandOver(total, dst, Pipe.S))
        self._inner_flags(*events[-2:])

    def _in_steps(
        self,
        reducer: Reducer,
        dst: LocalTensor,
        work: LocalTensor | None,
        lanes: Lanes,
        index: bool,
        repeats: int,
        has_tail: bool,
    ) -> None:
        """Reduces each of `repeats` into `work`, then their results, and then any tail."""
        per_repeat, size = lanes.per_repeat, dst.dtype.size
        per_result = 1 if reducer == "Sum" else 2  # a value, or a value and its index
        result_bytes, later_repeats = per_result * size, ceil_div(repeats * per_result, per_repeat)
        is_direct = index and repeats == 1  # one instruction gives the value and its index
        partials = dst.region(0)
        if work and (has_tail or not is_direct):
            partials = work.region(result_bytes * repeats)
        total = Total(reducer, dst.dtype, lanes.with_destination(partials), index)
        self._emit(total)
        if is_direct and not has_tail:
            self._emit(HandOver(total, dst, Pipe.V))
            return
        if repeats > 1:
            self._emit(Barrier(Pipe.V))
            if work and index:  # each step keeps its results, to trace the index back
                kept = [repeats, later_repeats, 1][: 2 + (later_repeats > 1)]
                before = sum(align_up(each * result_bytes, BLOCK_BYTES) for each in kept[:-1])
                self._use_scratch(total.name, work, before + kept[-1] * result_bytes)
            self._emit(Barrier(Pipe.V))
            if reducer != "Sum":
                last = repeats if index and later_repeats == 1 else later_repeats
                self._set_mask(_value_lanes(min(last, per_repeat // 2)))
            elif later_repeats == 1:
                self._set_mask((repeats, 0))  # the count of a step in counter mode
            else:
                self._set_mask(leading_lanes(later_repeats))
                self._emit(HandOver(total, dst, Pipe.V))
                return
        events: tuple[Event, ...] = () if is_direct else _HAND_OVER
        if has_tail:
            self._set_mask(leading_lanes(2))  # the body's result and the tail's
            tail = () if index else _HAND_OVER
            events = (*events, _V_S, *tail, _V_S, _S_V, *_HAND_OVER)
        self._hand_over(total, dst, events)
