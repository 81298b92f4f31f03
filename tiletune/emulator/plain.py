"""The definition of what a Program does: each core in turn, one instruction at a time."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, assert_never

import numpy as np

from tiletune.emulator import planes
from tiletune.emulator.caches import CACHE_LINE_BYTES, FLUSH
from tiletune.emulator.earlier import EarlierAccess
from tiletune.emulator.locate import stores_to
from tiletune.emulator.owners import READS, WRITES, Access, Clash, Owners
from tiletune.emulator.rewrites import Rewrites
from tiletune.emulator.stores import Computed, Dense, Logged, ValuesAt, Written, bytes_of, large
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Finding, FindingMerger, finding
from tiletune.program.index import Index, depends_on_data, evaluate, tabulated
from tiletune.program.isa.scalar import ScalarInstruction
from tiletune.program.memory import UB, Memory, Region, Tensor
from tiletune.program.program import CORE, CoreGroup, Program, ub_bytes
from tiletune.program.queues import Queues
from tiletune.program.steps import (
    Assign,
    Barrier,
    Body,
    CacheFlush,
    Data,
    EventFlag,
    Instruction,
    Loop,
    QueueCall,
    RoutineCall,
    Setup,
    Step,
    any_undefined,
)

Inputs = Mapping[str, Array | ValuesAt]
Emulated = tuple[dict[Tensor, Written], list[Finding]]
"""A run's outputs, and its faults."""
Emulate = Callable[[Program], Emulated]
"""Runs a Program on given inputs. It raises Doubt for one that has no meaningful values."""

_PART_OF_A_LINE = "by the manual, a flush leaves out what was set before its address in the line"
_FLUSH_EARLIER = "flush at the first element that was set"
_ONTO_NOTHING = "an atomic store lands on bytes that hold no value yet, and leaves them undefined"
_CLEAR_FIRST = "clear them first; or if no atomic store is meant, call SetAtomicNone before it"
_SYNC_ALL = (
    "give each core its own bytes; or if one is to wait for the other, put a SyncAll between"
)


def passes(index: Index, sampled: bool) -> range:
    """All passes of a loop, or its first and its last."""
    return range(0, index.count, max(index.count - 1, 1) if sampled else 1)


def sample_of(program: Program) -> Program:
    return program.excerpt() if program.excerpt else program


def flat_bytes(values: Array) -> Array:
    return np.ascontiguousarray(values).reshape(-1).view(np.uint8)


def given_store(values: Array) -> Dense:
    """The memory for a tensor that starts with values. Those that are masked are undefined."""
    if type(values) is np.ndarray or not np.ma.isMaskedArray(values):
        return Dense(flat_bytes(values), None)
    undefined = planes.undefined_bits(np.ma.getmaskarray(values), values.itemsize)
    return Dense(flat_bytes(np.ma.getdata(values)).copy(), flat_bytes(undefined))


class GlobalMemory:
    """The tensors, and what the cores have done to them."""

    def __init__(self, tensors: list[Tensor], inputs: Inputs, sampled: bool = False) -> None:
        self.stores = {
            each: self._store(each, inputs.get(each.name, each.constant_values), sampled)
            for each in tensors
        }
        self.owners: dict[Tensor, Owners] = {}
        self.rewrites: Rewrites | None = None

    @staticmethod
    def _store(
        tensor: Tensor, given: Array | ValuesAt | None, sampled: bool
    ) -> Dense | Computed | Logged:
        if given is None:
            return (
                Logged(tensor) if sampled and tensor.is_result else Dense.fresh(tensor.size_bytes)
            )
        return large(tensor, given) if callable(given) else given_store(given)

    def written(self, tensor: Tensor) -> Written:
        store = self.stores[tensor]
        assert isinstance(store, Dense)
        bits = tensor.dtype.bits
        unwritten = self.owners[tensor].unwritten() if tensor.role == "output" else None
        undefined = None
        if store.undefined is not None and store.undefined.any():
            undefined = store.undefined.view(bits) != 0
        return Written(store.values.view(bits), None, undefined, unwritten)


class CoreMachine:
    """One core: its UB, its queues and its place in the loops."""

    def __init__(
        self, memory: GlobalMemory, number: int, ub_size_bytes: int, sampled: bool = False
    ) -> None:
        self.env: dict[Index, Any] = {CORE: number}
        self.registers: dict[object, Data] = {}
        self.faults: dict[tuple[Code, str], tuple[Finding, Step, dict[Index, Any]]] = {}
        self.others: dict[tuple[Code, str], EarlierAccess] = {}  # for some of the faults
        self.number = number
        self._memory, self._sampled = memory, sampled
        self._ub = Dense.fresh(ub_size_bytes)
        self._queues: Queues[None] = Queues()
        # For each slot that is allocated and not used yet, what was undefined in it before.
        self._unused_slots: dict[Memory, Array] = {}
        self._step: Step = Setup("the start of the kernel")

    def run(self, body: Body) -> None:
        for node in body:
            match node:
                case Instruction():
                    if all(region.reach_bytes for region in node.writes + node.reads):
                        self._step = node
                        node.execute(self)
                case Loop():
                    for number in passes(node.index, self._sampled and node.independent):
                        self.env[node.index] = number
                        self.run(node.body)
                case QueueCall():
                    self._queue_call(node)
                case EventFlag() | Barrier() | Setup():
                    pass  # program order keeps to them all
                case RoutineCall():
                    self.env |= node.bound(self.env)
                    self.run(node.routine.body)
                case Assign():
                    self.env |= node.bound(self.env)
                case CacheFlush():
                    self._flush(node)
                case _:
                    assert_never(node)

    def _queue_call(self, call: QueueCall) -> None:
        self._queues.apply(call, None)
        if call.name == "AllocTensor":
            undefined = self._undefined_in(call.lease)
            self._unused_slots[call.lease] = undefined.copy()
            undefined[:] = planes.UNDEFINED
        else:
            self._unused_slots.pop(call.lease, None)

    def _undefined_in(self, slot: Memory) -> Array:
        assert self._ub.undefined is not None
        address = self._queues.address(slot)
        return self._ub.undefined[address : address + slot.size_bytes]

    def _first_use(self, slot: Memory) -> None:
        """The chip keeps a slot's bytes, and some kernels allocate it again to get at them."""
        before = self._unused_slots.pop(slot)
        if isinstance(self._step, Instruction) and self._step.computes_from(slot):
            self._undefined_in(slot)[:] &= before

    def _flush(self, flush: CacheFlush) -> None:
        for tensor, owners in self._memory.owners.items():
            if flush.line is None:
                owners.caches.flush(self.number, None)
            elif flush.line.memory is tensor:
                offset = evaluate(flush.line.start, self.env)
                if owners.caches.is_dirty_before(self.number, offset):
                    self._step = flush
                    self.fault(Code.RACE, _PART_OF_A_LINE, fix=_FLUSH_EARLIER, warning=True)
                owners.caches.flush(self.number, offset)

    def fault(
        self, code: Code, message: str, *where: str, fix: str = "", warning: bool = False
    ) -> None:
        found = finding(code, message, *where, fix=fix, warning=warning)
        self.faults.setdefault((code, found.severity), (found, self._step, dict(self.env)))

    def _fault_with(
        self,
        other: EarlierAccess,
        code: Code,
        message: str,
        *,
        fix: str = "",
        warning: bool = False,
    ) -> None:
        self.others.setdefault((code, "warning" if warning else "error"), other)
        self.fault(code, message, fix=fix, warning=warning)

    def read(self, region: Region, dtype: np.dtype[Any]) -> Data:
        store, start = self._place(region, READS)
        memory, offset = region.memory, evaluate(region.start, self.env)
        if (rewrites := self._memory.rewrites) and store is self._ub:
            rewrites.after_ub_read(self._step, region, start, self._ub)
        if store is self._ub and not 0 <= offset <= memory.size_bytes - region.reach_bytes:
            # What lies beside a buffer is not the kernel's to count on.
            return self._ub.part(start - offset, memory.size_bytes).read(region, offset, dtype)
        return store.read(region, start, dtype)

    def pick(self, region: Region, offsets_bytes: Array, dtype: np.dtype[Any]) -> Data:
        table = tuple(offsets_bytes.tolist())
        data = self.read(Region(region.memory, region.start, dtype.itemsize, (), table), dtype)
        return Data(data.values[:, 0], None if data.undefined is None else data.undefined[:, 0])

    def write(self, region: Region, data: Data) -> None:
        store, start = self._place(region, WRITES, data)
        if rewrites := self._memory.rewrites:
            assert isinstance(store, Dense)
            watch = rewrites.before_ub_write if store is self._ub else rewrites.before_store
            watch(self._step, region, start, data, store)
        store.write(region, start, data)

    def combine(self, region: Region, data: Data, operation: str) -> None:
        store, start = self._place(region, f"makes an atomic {data.values.dtype} {operation} on")
        old = store.read(region, start, data.values.dtype)
        is_within = 0 <= start <= region.memory.size_bytes - region.reach_bytes
        if is_within and old.undefined is not None and old.undefined.any():
            self.fault(Code.UNINITIALIZED, _ONTO_NOTHING, fix=_CLEAR_FIRST, warning=True)
        values = planes.COMBINERS[operation](old.values, data.values)
        store.write(region, start, Data(values, any_undefined(old, data)))

    def _place(
        self, region: Region, access: Access, data: Data | None = None
    ) -> tuple[Dense | Computed | Logged, int]:
        """Checks an access, and gives its store and address. `data` is about to be written."""
        memory, start = region.memory, evaluate(region.start, self.env)
        fits = 0 <= start <= memory.size_bytes - region.reach_bytes
        if not fits and depends_on_data(region.start) and not tabulated(region.start):
            self._report_stray(region, start, access)
        if not isinstance(memory, Tensor):
            if memory in self._unused_slots:
                self._first_use(memory)
            return self._ub, start + self._queues.address(memory)
        store = self._memory.stores[memory]
        if isinstance(store, Logged):
            store.core = self.number
        elif owners := self._memory.owners.get(memory):
            if clash := owners.touch(region, start, access, self.number):
                is_same = (
                    data is not None
                    and clash.access == WRITES
                    and self._repeats(region, start, data)
                )
                self._report_clash(memory, access, clash, is_same)
            scalar = isinstance(self._step, ScalarInstruction) and self._step.is_cached
            writes = access != READS
            stale = owners.caches.touch(region, start, self.number, writes=writes, scalar=scalar)
            if stale and not clash:
                code = Code.CORE_OVERLAP if writes else Code.RACE
                other = EarlierAccess(memory, stale.cause_bytes, stale.core)
                self._fault_with(other, code, stale.message, fix=FLUSH)
            if writes and scalar:
                self._dirty_line(memory, owners, start - start % CACHE_LINE_BYTES)
        return store, start

    def _report_stray(self, region: Region, start: int, access: Access) -> None:
        memory = region.memory
        is_padding = (
            isinstance(memory, Tensor) and 0 <= start <= memory.allocated_bytes - region.reach_bytes
        )
        self.fault(
            Code.UB_OVERFLOW if memory.space is UB else Code.GM_OUT_OF_BOUNDS,
            f"an offset from data {access} {region.reach_bytes} B at byte {start} of "
            f"{memory.home.name}, which has {memory.size_bytes} B",
            fix="check the index first",
            warning=is_padding,
        )

    def _repeats(self, region: Region, start: int, data: Data) -> bool:
        """Whether a store leaves all that other cores have stored as it is."""
        tensor = region.memory
        assert isinstance(tensor, Tensor)
        store, owners = self._memory.stores[tensor], self._memory.owners[tensor]
        assert isinstance(store, Dense) and store.undefined is not None
        offsets = planes.byte_offsets(region, start)
        shared = (offsets >= 0) & (offsets < tensor.size_bytes)
        shared[shared] = owners.are_written_by_others(offsets[shared], self.number)
        values, undefined = (each[shared] for each in bytes_of(data, region))
        was_undefined = store.undefined[offsets[shared]]
        differs = (store.values[offsets[shared]] ^ values) & ~undefined | was_undefined ^ undefined
        return not differs.any()

    def _report_clash(self, tensor: Tensor, access: Access, clash: Clash, is_same: bool) -> None:
        element = tensor.element_at(clash.offset_bytes)
        both = f"core {clash.core} {clash.access} {element} and core {self.number} {access} it"
        other = EarlierAccess(tensor, clash.offset_bytes, clash.core, clash.access)
        if READS in (access, clash.access):
            self._fault_with(other, Code.RACE, f"{both}, in no fixed order", fix=_SYNC_ALL)
        elif is_same:
            self._fault_with(
                other, Code.CORE_OVERLAP, f"{both} too, with the same bytes", warning=True
            )
        else:
            fix = "" if access == clash.access else _SYNC_ALL
            self._fault_with(other, Code.CORE_OVERLAP, f"{both} too, in no fixed order", fix=fix)

    def _dirty_line(self, tensor: Tensor, owners: Owners, line_offset: int) -> None:
        if 0 <= line_offset < tensor.size_bytes:
            owners.dirty_lines[line_offset] = self.number


def _stores_into_line(program: Program, tensor: Tensor, line_offset: int) -> list[str]:
    """One store of each of the first two cores that write it."""
    by_core: dict[int, str] = {}
    for offset in range(line_offset, line_offset + CACHE_LINE_BYTES, tensor.dtype.size):
        for each in islice(stores_to(program, tensor, offset), 2):
            by_core.setdefault(each.core, each.where())
    return [*by_core.values()][:2]


def shared_line_findings(program: Program, tensor: Tensor, owners: Owners) -> list[Finding]:
    """A data cache writes back whole lines, and with them stale copies of other cores' bytes."""
    merger = FindingMerger()
    for line_offset, core in owners.dirty_lines.items():
        if (other := owners.other_writer_of_line(line_offset, core)) is not None:
            line = f"the {CACHE_LINE_BYTES} B cache line at {tensor.element_at(line_offset)}"
            message = f"core {core} has SetValue write into {line}, which core {other} writes too"
            fix = "give each core whole 64 B lines, or store through the UB with DataCopyPad"
            where = [] if merger.findings else _stores_into_line(program, tensor, line_offset)
            merger.add(finding(Code.CORE_OVERLAP, message, *where, fix=fix))
    owners.dirty_lines.clear()
    return merger.findings


class PlainRun:
    """All cores of a launch, phase by phase."""

    _only_barriers_order_cores = True

    def __init__(self, program: Program, inputs: Inputs, sampled: bool = False) -> None:
        self.program, self._sampled = program, sampled
        self.memory = GlobalMemory(list(program.tensors), inputs, sampled)
        stored = {region.memory for each, _ in program.instructions for region in each.writes}
        for tensor, store in self.memory.stores.items():
            if isinstance(store, Dense) and (tensor in stored or tensor.is_result):
                granule_bytes = planes.granule_bytes(program, tensor)
                self.memory.owners[tensor] = self._new_owners(tensor, granule_bytes)
        self._merger = FindingMerger()
        self._cores: dict[tuple[CoreGroup, int], CoreMachine] = {}

    def _new_owners(self, tensor: Tensor, granule_bytes: int) -> Owners:
        return Owners(tensor, granule_bytes)

    def _new_core(self, group: CoreGroup, number: int) -> CoreMachine:
        ub_size_bytes = ub_bytes(group.buffers)
        return CoreMachine(self.memory, group.first_core + number, ub_size_bytes, self._sampled)

    def _run_phase(self, phase: int) -> None:
        for group, body, is_last in self.program.turns(phase):
            for number in passes(group.index, self._sampled):
                core = self._cores.pop((group, number), None) or self._new_core(group, number)
                core.env[group.index] = number
                core.run(body)
                if is_last:
                    _collect(self.program, core, self._merger)
                else:
                    self._cores[group, number] = core
        for tensor, owners in self.memory.owners.items():
            for found in shared_line_findings(self.program, tensor, owners):
                self._merger.add(found)
            owners.barrier()
            if self._only_barriers_order_cores:
                owners.caches.barrier()

    @np.errstate(all="ignore")
    def results(self) -> Emulated:
        program, merger = self.program, self._merger
        for phase in range(program.phase_count):
            self._run_phase(phase)
        results = [tensor for tensor in program.tensors if tensor.is_result]
        outputs = {tensor: _result(program, self.memory, tensor, merger) for tensor in results}
        return outputs, merger.findings


def run_plain(program: Program, inputs: Inputs, sampled: bool = False) -> Emulated:
    """Outputs and faults. `sampled` runs only the first and last tile and core of a kind."""
    return PlainRun(sample_of(program) if sampled else program, inputs, sampled).results()


def changing_stores(program: Program, inputs: Inputs) -> set[tuple[Step, Step]]:
    """Each store to GM with each later step that changes a byte that it stores."""
    run = PlainRun(program, inputs, sampled=False)
    run.memory.rewrites = rewrites = Rewrites()
    run.results()
    return rewrites.changes


def _collect(program: Program, core: CoreMachine, merger: FindingMerger) -> None:
    for key, (found, step, env) in core.faults.items():
        places = [program.site_of(step).where(env), *found.where]
        if (other := core.others.get(key)) and not merger.has(found):
            places += other.places(program, step)
        merger.add(replace(found, where=tuple(places)))


def _result(
    program: Program, memory: GlobalMemory, tensor: Tensor, merger: FindingMerger
) -> Written:
    store = memory.stores[tensor]
    if not isinstance(store, Logged):
        return memory.written(tensor)
    written, shared = store.close()
    for positions, is_same in zip(shared, (False, True), strict=True):
        if positions.size:
            offset = int(positions[0]) * tensor.dtype.size
            how = "with the same bytes" if is_same else "in no fixed order"
            message = f"two cores write {tensor.element_at(offset)}, {how}"
            where = [each.where() for each in islice(stores_to(program, tensor, offset), 2)]
            merger.add(finding(Code.CORE_OVERLAP, message, *where, warning=is_same))
    return written
