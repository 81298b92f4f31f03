"""Sort, and Extract, which splits its pairs again."""

from tiletune.ground.arith import INT32, REPEAT_BYTES, UINT8, ceil_div
from tiletune.ground.dtypes import DType, uint32
from tiletune.ground.findings import Code
from tiletune.program.index import Int
from tiletune.program.isa.lanes import Lanes, VectorInstruction
from tiletune.program.isa.operations import REAL
from tiletune.program.isa.packing import Packing
from tiletune.program.isa.sort import GROUP_PAIRS, MAX_LISTS, PAIR, PAIR_BYTES, Sorts, sorted_pairs
from tiletune.program.library.call import Calls, LibraryCall
from tiletune.program.library.work import Batch, Work
from tiletune.program.memory import Region
from tiletune.program.steps import Barrier, Machine, Pipe
from tiletune.program.tensors import LocalTensor

_EVERY_SECOND, _ODD, _EVERY_FOURTH = 1, 2, 3  # patterns of GatherMask


class FullSort(VectorInstruction):
    """Sorts pairs in place."""

    may_overlap = True

    def __init__(self, dtype: DType, pairs: Region) -> None:
        super().__init__("Sort", "sort", dtype.size, Lanes((pairs, pairs), 1, (1, 1)))
        self.dtype = dtype

    def execute(self, machine: Machine) -> None:
        machine.write(self.writes[0], sorted_pairs(machine.read(self.reads[0], PAIR), self.dtype))


def _merging_work(groups: int) -> Work:
    """Each round merges lists by fours, and all pairs are copied before it and after the last."""
    rounds, merges, lists = 0, 0, groups
    while lists > 1:
        merges += 1 + (lists > MAX_LISTS and bool(rounds or lists % MAX_LISTS))  # the last apart
        rounds, lists = rounds + 1, ceil_div(lists, MAX_LISTS)
    merging = Batch("sort", 4, merges, rounds * groups)
    copying = Batch("copy", 4, rounds + 1, (rounds + 1) * groups)
    return Work((merging, copying), 3 * rounds + 2, True, True)


class FullSorts(Sorts, Packing, Calls):
    def Sort(
        self,
        dst: LocalTensor,
        scores: LocalTensor,
        indices: LocalTensor,
        work: LocalTensor | None,
        repeatTime: Int,
    ) -> None:
        """Sorts 32 x `repeatTime` scores into pairs. With no `work`, only each 32 of them.

        `work` is as large as the result. It may be the sources, which are read before it is used.
        """
        self.Sort32(dst, scores, indices, repeatTime)
        groups = UINT8.wrap(max(int(repeatTime), 0))
        if work is None or dst.dtype not in REAL:
            return
        size_bytes = groups * GROUP_PAIRS * PAIR_BYTES
        call = LibraryCall(FullSort(dst.dtype, dst.region(size_bytes)), _merging_work(groups))
        call.writes += (work.region(size_bytes),)
        self._emit(Barrier(Pipe.V))
        self._check_scratch(call, call.writes[1:], spares_source=False)
        self._emit(call)
        self._emit(Barrier(Pipe.V))

    def Extract(
        self, scores: LocalTensor, indices: LocalTensor, pairs: LocalTensor, repeatTime: Int
    ) -> None:
        """Each repeat takes 32 scores. For half it takes 64 indices, as the vendor's code does."""
        self._require_dtype("Extract", pairs.dtype, REAL)
        repeats, size = self._param("repeatTime", repeatTime, INT32), pairs.dtype.size
        if repeats > UINT8.high:
            message = f"repeatTime = {repeats} is above the manual's 255, though the chip takes it"
            self._flaw(Code.PARAM_RANGE, message, warning=True)
        pattern, name = _EVERY_FOURTH if size == 2 else _EVERY_SECOND, "Extract"
        kept, lanes = GROUP_PAIRS * repeats, REPEAT_BYTES // size
        self.GatherMask(scores, pairs, pattern, kept, lanes, repeats, name=name)
        self._emit(Barrier(Pipe.V))
        if size == 2:
            repeats, name = 2 * repeats, "Extract (for half, twice as many indices as scores)"
        words, kept = pairs.ReinterpretCast(uint32), GROUP_PAIRS * repeats
        self.GatherMask(indices, words, _ODD, kept, REPEAT_BYTES // uint32.size, repeats, name=name)
