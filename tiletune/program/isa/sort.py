"""Sort32 and MrgSort. They work on pairs: 8 B, with a score in the low half and an index above it.

Both put the highest score first, and NaN before that. Equal scores keep their order.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tiletune.ground.arith import INT32, UINT8, UINT16, ceil_div
from tiletune.ground.dtypes import Array, DType
from tiletune.ground.findings import Code
from tiletune.program.index import Int
from tiletune.program.isa.lanes import Lanes, VectorInstruction, Vectors
from tiletune.program.isa.operations import REAL
from tiletune.program.isa.results import ResultRegister, set_result
from tiletune.program.memory import Region
from tiletune.program.steps import Data, Machine, Setup
from tiletune.program.tensors import LocalTensor

PAIR = np.dtype(np.uint64)
PAIR_BYTES = PAIR.itemsize
GROUP_PAIRS = 32  # what a repeat of Sort32 takes, and the unit of the chips' `sort_cycles`
MAX_LISTS, MAX_LIST_PAIRS = 4, 4095

_INDEX_SHIFT, _ALL_BITS = np.uint64(32), ~np.uint64(0)
_FIRST_RANK = np.iinfo(np.int32).min


def ranks_of(pairs: Array, dtype: DType) -> Array:
    """Integers that rise as the scores fall. `pairs` may be the bits of bare scores too."""
    bits = pairs.astype(dtype.bits).view(f"i{dtype.size}")
    infinity = int(np.array(np.inf, dtype.numpy).view(dtype.bits))
    sizes = (bits & np.iinfo(bits.dtype).max).astype(np.int32)
    return np.where(sizes > infinity, -infinity - 1, np.where(bits < 0, sizes, -sizes))


def paired(scores: Data, indices: Data) -> Data:
    """Pairs, from the bits of scores and of indices. The 2 B above a half are undefined."""

    def joined(low: Array | None, high: Array | None) -> Array:
        low, high = (np.asarray(0 if each is None else each).astype(PAIR) for each in (low, high))
        return np.asarray(low | high << _INDEX_SHIFT)

    values, spare_bits = joined(scores.values, indices.values), 0
    if scores.values.itemsize == 2:
        spare_bits = 0xFFFF_0000
    elif scores.undefined is None and indices.undefined is None:
        return Data(values)
    spare = np.full(values.shape[-1], spare_bits, PAIR)
    return Data(values, joined(scores.undefined, indices.undefined) | spare)


def _aligned(parts: Sequence[Array]) -> list[Array]:
    """Broadcasts all axes but the last."""
    outer = np.broadcast_shapes(*[each.shape[:-1] for each in parts])
    return [np.broadcast_to(each, (*outer, each.shape[-1])) for each in parts]


def _taken(values: Array, order: Array) -> Array:
    values, order = _aligned([values, order])
    return np.take_along_axis(values, order, -1)


def sorted_pairs(pairs: Data, dtype: DType) -> Data:
    """Sorts the last axis. One undefined score could go anywhere, so it leaves all undefined."""
    order = np.argsort(ranks_of(pairs.values, dtype), -1, kind="stable")
    if pairs.undefined is None:
        return Data(_taken(pairs.values, order))
    is_spoilt = pairs.undefined.astype(dtype.bits).any(-1, keepdims=True)
    undefined = np.where(is_spoilt, _ALL_BITS, _taken(pairs.undefined, order))
    return Data(_taken(pairs.values, order), undefined)


class GroupSort(VectorInstruction):
    """Pairs each score with its index, and sorts each 32 of them."""

    def __init__(self, dtype: DType, dst: Region, scores: Region, indices: Region) -> None:
        super().__init__("Sort32", "sort", dtype.size, Lanes((dst, scores), dst.runs, (1, 1)))
        self.dtype, self.reads = dtype, (scores, indices)

    def execute(self, machine: Machine) -> None:
        scores = machine.read(self.reads[0], self.dtype.bits)
        indices = machine.read(self.reads[1], np.dtype(np.uint32))
        machine.write(self.writes[0], sorted_pairs(paired(scores, indices), self.dtype))


class Merge(VectorInstruction):
    """Merges its sources, which are the lists of these `numbers`, from 0.

    A list is good as far as its scores are defined and in order. The result is undefined from where
    it has to go on beyond that. If the merge `suspends`, it ends with the first list that does.
    """

    align_bytes = PAIR_BYTES

    def __init__(
        self, dtype: DType, dst: Region, lists: dict[int, Region], *, suspends: bool
    ) -> None:
        repeats = ceil_div(dst.size_bytes, GROUP_PAIRS * PAIR_BYTES)
        super().__init__("MrgSort", "sort", dtype.size, Lanes((dst,), repeats, (1,)))
        self.dtype, self.suspends = dtype, suspends
        self.reads, self.numbers = tuple(lists.values()), list(lists)

    def describe(self) -> str:
        return f"MrgSort of {len(self.reads)} lists"

    def _list(self, machine: Machine, region: Region) -> tuple[Array, ...]:
        """Its pairs, their undefined bits, their ranks, and which are unknown or out of order."""
        pairs, undefined = machine.read(region, PAIR)
        undefined = np.zeros(pairs.shape[-1], PAIR) if undefined is None else undefined
        is_unknown = undefined.astype(self.dtype.bits) != 0
        ranks = np.where(is_unknown, _FIRST_RANK, ranks_of(pairs, self.dtype))
        # Only a list's head competes, so a pair that is out of place follows the one before it.
        in_turn = np.maximum.accumulate(ranks, -1)
        return pairs, undefined, in_turn, is_unknown, (in_turn != ranks) & ~is_unknown

    def execute(self, machine: Machine) -> None:
        (dst,), lists = self.writes, [self._list(machine, each) for each in self.reads]
        pairs, undefined, ranks, is_unknown, is_astray = [
            np.concatenate(_aligned(each), -1) for each in zip(*lists, strict=True)
        ]
        length = dst.run_bytes // PAIR_BYTES
        order = np.argsort(ranks, -1, kind="stable")[..., :length]
        pairs, undefined = _taken(pairs, order), _taken(undefined, order)
        is_written = self._before_the_end(order) if self.suspends else np.ones(length, bool)
        is_spoilt = np.zeros((1, length), bool)
        if is_unknown.any() or is_astray.any():
            is_bad = _taken(is_unknown | is_astray, order) & is_written
            is_spoilt = np.logical_or.accumulate(is_bad, -1)
            self._report_disorder(machine, order, _taken(is_astray, order), is_spoilt)
        if self.suspends:
            self._count(machine, order, is_written, is_spoilt[..., 0, -1])
            old, was_undefined = machine.read(dst, PAIR)
            pairs = np.where(is_written, pairs, old)
            undefined = np.where(
                is_written, undefined, 0 if was_undefined is None else was_undefined
            )
        else:
            machine.registers.pop(ResultRegister.MERGED, None)
        undefined = np.where(is_spoilt, _ALL_BITS, undefined)
        machine.write(dst, Data(pairs, undefined if undefined.any() else None))

    @property
    def _ends(self) -> Array:
        return np.cumsum([each.run_bytes // PAIR_BYTES for each in self.reads])

    def _before_the_end(self, order: Array) -> Array:
        """True up to the first pair that is the last of its list."""
        is_last = np.isin(order, self._ends - 1)
        return np.asarray(np.cumsum(is_last, -1) == is_last)

    def _count(self, machine: Machine, order: Array, is_written: Array, is_spoilt: Array) -> None:
        ones = np.array([1 << 16 * number for number in self.numbers], PAIR)
        taken = ones[np.searchsorted(self._ends, order, "right")] * is_written
        set_result(machine, ResultRegister.MERGED, taken.sum((-2, -1)), np.asarray(is_spoilt))

    def _report_disorder(
        self, machine: Machine, order: Array, is_astray: Array, is_spoilt: Array
    ) -> None:
        is_cause = is_astray & (np.cumsum(is_spoilt, -1) == 1)
        if is_cause.any():
            position = int(np.broadcast_to(order, is_cause.shape)[is_cause][0])
            place = int(np.searchsorted(self._ends, position, "right"))
            pair = position - int(np.r_[0, self._ends][place])
            machine.fault(
                Code.PARAM_RANGE,
                f"MrgSort's src{self.numbers[place] + 1} is not in descending order at pair "
                f"{pair}, so the result is undefined from there on",
                fix="sort each list first, and give its length in pairs of 8 B",
                warning=True,
            )


class MrgSort4Info(NamedTuple):
    """`elementLengths` are in pairs. `validBit` has a bit for each list in use."""

    elementLengths: Sequence[int]
    ifExhaustedSuspension: bool = False
    validBit: int = 0
    repeatTimes: Int = 1


class Sorts(Vectors):
    """No mask bears on these."""

    def Sort32(
        self, dst: LocalTensor, scores: LocalTensor, indices: LocalTensor, repeatTime: Int
    ) -> None:
        self._expect_normal_mode("Sort32")
        self._require_dtype("Sort32", scores.dtype, REAL)
        repeats = UINT8.wrap(self._param("repeatTime", repeatTime, INT32, UINT8.high))
        regions = [
            view.region(GROUP_PAIRS * size, (repeats, GROUP_PAIRS * size))
            for view, size in ((dst, PAIR_BYTES), (scores, scores.dtype.size), (indices, 4))
        ]
        is_real = scores.dtype in REAL
        self._emit(GroupSort(scores.dtype, *regions) if is_real else Setup("Sort32"))

    def MrgSort(self, dst: LocalTensor, lists: Sequence[LocalTensor], info: MrgSort4Info) -> None:
        """`dst` has to hold the most that a merge which suspends could write."""
        self._require_dtype("MrgSort", dst.dtype, REAL)
        self._require_aligned("MrgSort's destination", dst, 32)
        valid_bits = self._param("validBit", info.validBit, UINT16)
        if valid_bits not in (0b11, 0b111, 0b1111):
            message = f"validBit = {valid_bits} is not 3, 7 or 15, for two, three or four lists"
            self._flaw(Code.PARAM_RANGE, message, fix="copy a single list with DataCopy")
        lengths = {
            n: self._param(f"elementLengths[{n}]", info.elementLengths[n], UINT16, MAX_LIST_PAIRS)
            for n in range(MAX_LISTS)
            if valid_bits >> n & 1
        }
        suspends, total = info.ifExhaustedSuspension, sum(lengths.values())
        if suspends and 0 in lengths.values():
            message = "a list is empty, and it is not known whether that suspends MrgSort at once"
            self._flaw(Code.PARAM_RANGE, message, warning=True, fix="leave it out of validBit")
        repeats = self._merge_repeats(lists, lengths, info), total * PAIR_BYTES
        sources = {n: lists[n].region(PAIR_BYTES * each, repeats) for n, each in lengths.items()}
        sources = {n: region for n, region in sources.items() if region.run_bytes}
        most = total - (len(sources) - 1 if suspends and sources else 0)
        merge = Merge(dst.dtype, dst.region(most * PAIR_BYTES, repeats), sources, suspends=suspends)
        self._emit(merge if dst.dtype in REAL else Setup("MrgSort"))

    def _merge_repeats(
        self, lists: Sequence[LocalTensor], lengths: dict[int, int], info: MrgSort4Info
    ) -> int:
        repeats, first = self._param("repeatTimes", info.repeatTimes, UINT8), lists[0]
        if repeats <= 1:
            return repeats
        in_a_row = list(lengths.values()) == [lengths.get(0)] * MAX_LISTS and all(
            each.memory is first.memory and each.start - first.start == n * lengths[0] * PAIR_BYTES
            for n, each in enumerate(lists)
        )
        if in_a_row and not info.ifExhaustedSuspension:
            return repeats
        self._flaw(
            Code.PARAM_RANGE,
            f"repeatTimes = {repeats} counts only for four lists of one length, one right after "
            "another, with no suspension; one repeat is assumed",
            warning=True,
            fix="call MrgSort in a loop",
        )
        return 1
