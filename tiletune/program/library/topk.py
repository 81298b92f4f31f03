"""TopK: the highest or the lowest k of each row, with their indices."""

from typing import NamedTuple

import numpy as np

from tiletune.ground.arith import INT32, REPEAT_BYTES, UINT8, ceil_div
from tiletune.ground.dtypes import Array, DType, int32
from tiletune.ground.findings import Code
from tiletune.program.isa.lanes import Lanes, VectorInstruction
from tiletune.program.isa.operations import REAL
from tiletune.program.isa.scalar import ScalarInstruction
from tiletune.program.isa.sort import GROUP_PAIRS, MAX_LISTS, paired, sorted_pairs
from tiletune.program.library.call import GivenScratch, LibraryCall, overlap_shift
from tiletune.program.library.figures import Span
from tiletune.program.library.fills import Fills
from tiletune.program.library.topk_tiling import TopKInfo, TopKOptions, TopkTiling, layout_of
from tiletune.program.library.work import Batch, Work
from tiletune.program.memory import Region
from tiletune.program.steps import Barrier, Data, Event, Machine, Pipe, Setup
from tiletune.program.tensors import LocalTensor

_MOST_COLUMNS = 4096
_WORD = np.dtype(np.uint32)


class TopKTensors(NamedTuple):
    """With no `src_indices`, each row counts from 0. With no `finish`, no row is finished."""

    values: LocalTensor
    indices: LocalTensor
    src: LocalTensor
    src_indices: LocalTensor | None = None
    finish: LocalTensor | None = None


class FinishedRows(ScalarInstruction):
    """Reads a flag for each row, which the ranking that follows picks up."""

    name = "TopK's read of finishLocal"

    def __init__(self, flags: LocalTensor, rows: int) -> None:
        self.reads, self.passes = (flags.region(1, (rows, 1)),), rows

    def execute(self, machine: Machine) -> None:
        machine.registers[self] = machine.read(self.reads[0], np.dtype(np.uint8))


class Ranking(VectorInstruction):
    """Writes the scores and then the indices. The lowest are ranked, and written, negated."""

    may_overlap = True
    finished: FinishedRows | None = None

    def __init__(self, dtype: DType, regions: tuple[Region, ...], n: int, is_largest: bool) -> None:
        super().__init__("TopK", "sort", dtype.size, Lanes(regions, 1, ()))
        self.writes, self.reads = regions[:2], regions[2:]
        self.dtype, self.n, self.is_largest = dtype, n, is_largest

    def execute(self, machine: Machine) -> None:
        scores, bits = machine.read(self.reads[0], self.dtype.bits), self.dtype.bits
        if not self.is_largest:
            scores = Data(scores.values ^ bits.type(1 << 8 * bits.itemsize - 1), scores.undefined)
        indices = Data(np.arange(scores.values.shape[-1], dtype=_WORD))
        if self.reads[1:]:
            indices = machine.read(self.reads[1], _WORD)
        pairs, undefined = sorted_pairs(paired(scores, indices), self.dtype)
        k = self.writes[0].run_bytes // self.dtype.size
        both = pairs[..., :k], np.zeros(k, np.uint64) if undefined is None else undefined[..., :k]
        machine.write(self.writes[0], Data(*[each.astype(bits) for each in both]))
        chosen, unknown = ((each >> np.uint64(32)).astype(_WORD) for each in both)
        if self.finished:
            chosen, unknown = self._with_finished(machine.registers[self.finished], chosen, unknown)
        machine.write(self.writes[1], Data(chosen, unknown))

    def _with_finished(self, flags: Data, chosen: Array, unknown: Array) -> tuple[Array, Array]:
        """Each index of a finished row is n."""
        unknown = np.where(flags.values, 0, unknown)
        if flags.undefined is not None:
            unknown = np.where(flags.undefined, ~_WORD.type(0), unknown)
        return np.where(flags.values, _WORD.type(self.n), chosen), unknown


def _work(info: TopKInfo, k: int, size: int, options: TopKOptions) -> Work:
    """Without the making of indices, and without the last negation."""
    rows, groups = info.outter, info.inner // GROUP_PAIRS
    negations = 0 if options.isLargest else ceil_div(info.inner * size, REPEAT_BYTES)
    if options.is_small:
        batches = Batch("sort", size, 1, rows), Batch("add", size, 2 + negations, 2 * rows)
        return Work(batches, 2 + (size == 2) + negations, False, True)
    rounds = (groups.bit_length() - 1) // 2  # of merging by fours; what is left goes by twos
    leftovers = sum(groups // MAX_LISTS**n % MAX_LISTS for n in range(rounds + 1)) - 1
    merged = sum(groups - groups % MAX_LISTS**n for n in range(1, rounds + 1))
    merged += leftovers * ceil_div(min(2 * k, info.inner), GROUP_PAIRS)
    each_row = (
        Batch("sort", size, 1 + rounds + leftovers, groups + merged),
        Batch("copy", size, 1 + rounds, (1 + rounds) * groups),
        Batch("add", size, 2 + bool(negations), 2 * ceil_div(k, GROUP_PAIRS) + negations),
    )
    batches_of_all = [Batch(unit, size, rows * n, rows * r) for unit, _, n, r in each_row]
    barriers = rows + sum(each.instructions for each in batches_of_all)
    return Work(tuple(batches_of_all), barriers, False, True)


class TopKs(Fills):
    def TopK(
        self,
        tensors: TopKTensors,
        scratch: GivenScratch | LocalTensor | None,
        k: int,
        tiling: TopkTiling,
        info: TopKInfo,
        options: TopKOptions,
    ) -> None:
        """It ranks all `inner` columns, so the kernel has to pad the rows beyond `n`."""
        dtype, workspace, faults = tensors.src.dtype, self._workspace(scratch), len(self._flaws)
        self._require_dtype("TopK", dtype, REAL)
        self._check_topk_shape(k, info, options, has_finish=tensors.finish is not None)
        if len(self._flaws) > faults or not info.outter:
            self._emit(Setup("TopK"))
            return
        makes_indices = tensors.src_indices is None
        layout = layout_of(tiling, info, k, dtype.size, options, makes_indices=makes_indices)
        if layout.fault:
            fix = "make it with TopKTilingFunc, from this call's inner, k, type, mode and options"
            self._flaw(Code.PARAM_RANGE, layout.fault, fix=fix)
        if layout.fault or not self._has_room("TopK", workspace, layout.scratch_bytes):
            self._emit(Setup("TopK"))
            return
        ranking = self._ranking(tensors, k, info, options, layout.pitches)
        if makes_indices:
            if workspace.stack:
                workspace.stack.is_filled = True
            counted = workspace.view[layout.indices_at_bytes]
            self.Arange(LocalTensor(counted.memory, int32, counted.start), 0, 1, info.inner)
            self._emit(Barrier(Pipe.V))
        flags: tuple[Event, ...] = ((Pipe.V, Pipe.S), (Pipe.S, Pipe.V)) if options.is_small else ()
        if tensors.finish:
            ranking.finished, flags = FinishedRows(tensors.finish, info.outter), ((Pipe.S, Pipe.V),)
            self._emit(ranking.finished)
        call = LibraryCall(ranking, _work(info, k, dtype.size, options))
        self._emit_call(call, workspace, [Span(0, layout.scratch_bytes)], flags=flags)
        if not options.isLargest:
            self.Muls(tensors.values, tensors.values, -1, tiling.maskOffset)

    def _check_topk_shape(
        self, k: int, info: TopKInfo, options: TopKOptions, *, has_finish: bool
    ) -> None:
        self._param("outter", info.outter, INT32, UINT8.high if options.is_small else None)
        most = GROUP_PAIRS if options.is_small else _MOST_COLUMNS
        if info.inner % GROUP_PAIRS or not 1 <= k <= info.n <= info.inner <= most:
            self._flaw(
                Code.PARAM_RANGE,
                f"TopK needs 1 <= k <= n <= inner <= {most}, and an inner that 32 divides, but is "
                f"given k = {k}, n = {info.n} and inner = {info.inner}",
                fix="pad each row to a multiple of 32, with scores that are never chosen",
            )
        if options.is_small and has_finish:
            self._flaw(Code.PARAM_RANGE, "TOPK_NSMALL ignores finishLocal", fix="use TOPK_NORMAL")

    def _ranking(
        self,
        tensors: TopKTensors,
        k: int,
        info: TopKInfo,
        options: TopKOptions,
        pitches: tuple[int, int],
    ) -> Ranking:
        def rows(tensor: LocalTensor, columns: int, pitch: int) -> Region:
            size = tensor.dtype.size
            return tensor.region(columns * size, (info.outter, pitch * size))

        results = rows(tensors.values, k, pitches[0]), rows(tensors.indices, k, pitches[1])
        sources = [rows(tensors.src, info.inner, info.inner)]
        if tensors.src_indices:  # the normal mode has one row of them for all
            sources.append(rows(tensors.src_indices, info.inner, info.inner * options.is_small))
        for result in results:
            for source in sources:
                if (shift := overlap_shift(result, source)) is not None:
                    trails = shift <= 0 and result.dims[0][1] <= source.dims[0][1]
                    is_read_first = trails or options.is_small or info.outter == 1
                    harm = "" if is_read_first else "a row's result overwrites a later row's source"
                    self._flaw_overlap("TopK", "source and destination", harm=harm)
        if overlap_shift(*results) is not None:
            self._flaw_overlap("TopK", "two destinations", harm="one overwrites the other")
        return Ranking(tensors.src.dtype, (*results, *sources), info.n, options.isLargest)
