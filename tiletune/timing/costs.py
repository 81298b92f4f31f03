"""What one instruction costs its pipe, with nothing else running."""

from collections import Counter
from functools import lru_cache
from math import gcd

from tiletune.chips import Chip
from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, ceil_div
from tiletune.program.index import first_value
from tiletune.program.isa.copies import Move
from tiletune.program.isa.lanes import VectorInstruction
from tiletune.program.isa.scalar import ScalarInstruction
from tiletune.program.isa.trans5hd import Trans5HD
from tiletune.program.library.call import LibraryCall
from tiletune.program.library.work import Work
from tiletune.program.memory import UB, Buffer, Region
from tiletune.program.steps import Instruction
from tiletune.timing.cost import Cost
from tiletune.timing.cube_costs import cube_cost
from tiletune.timing.scalar_costs import scalar_cost
from tiletune.timing.traffic import Traffic, realigned_lines

BANK_GROUPS = 16
_BANK_ROW_BYTES = BANK_GROUPS * BLOCK_BYTES


@lru_cache(maxsize=4096)
def fullest_group(offsets_bytes: tuple[int, ...]) -> int:
    """A bank group moves one block a cycle."""
    return max(Counter(offset // BLOCK_BYTES % BANK_GROUPS for offset in offsets_bytes).values())


def _address(region: Region) -> int:
    home = region.memory.home
    return first_value(region.start) + (home.address if isinstance(home, Buffer) else 0)


class Costs:
    def __init__(self, chip: Chip, traffic: Traffic) -> None:
        self.chip, self.constants, self._traffic = chip, chip.timing, traffic
        self.cycle_ns = 1000 / chip.clock_mhz
        self.issue_ns = self.cycle_ns * chip.timing["issue_cycles"]
        self.queue_call_ns = self.cycle_ns * chip.timing["queue_call_cycles"]
        self._startup_ns = self.cycle_ns * chip.timing["vector_startup_cycles"]

    def of(self, instruction: Instruction) -> Cost:
        if isinstance(instruction, Move):
            if instruction.kind == "ub_copy":
                return self._ub_copy(instruction.reads[0])
            return (
                self._load(instruction) if instruction.kind == "load" else self._store(instruction)
            )
        if instruction.kind == "scratch":
            return Cost(0.0)
        if instruction.kind == "l1_load":
            return self._load(instruction)
        if isinstance(instruction, Trans5HD):
            return self._trans5hd(instruction)
        if isinstance(instruction, LibraryCall):
            return self._library_call(instruction.work)
        if isinstance(instruction, VectorInstruction):
            return self._vector(instruction)
        if isinstance(instruction, ScalarInstruction):
            return scalar_cost(instruction, self.chip)
        return cube_cost(instruction, self.chip)

    def _transfer(self, region: Region, burst_ns: float, byte_ns: float, latency_ns: float) -> Cost:
        least_ns = self.cycle_ns * self.constants["transfer_cycles"]
        busy_ns = max(least_ns, region.runs * max(burst_ns, region.run_bytes * byte_ns))
        return Cost(self.issue_ns, busy_ns, latency_ns)

    def _burst_ns(self, region: Region, direction: str) -> float:
        """The least time of a burst. Under a block it grows, toward that of a single byte."""
        constants = self.constants
        burst_ns = constants[f"{direction}_burst_ns"]
        if region.run_bytes < BLOCK_BYTES:
            shortness = 1 - (max(region.run_bytes - 1, 0) / (BLOCK_BYTES - 1)) ** 0.5
            burst_ns += shortness * max(constants[f"short_{direction}_burst_ns"] - burst_ns, 0)
        return burst_ns + realigned_lines(region) * constants[f"unaligned_{direction}_line_ns"]

    def _load(self, load: Instruction) -> Cost:
        constants, (region,) = self.constants, load.reads
        miss = self._traffic.miss_share[load]
        if load.kind == "l1_load":
            byte_ns = self.cycle_ns / constants["l1_load_bytes_per_cycle"]
            burst_ns = constants["l1_load_row_ns"]
        else:
            hit_byte_ns = self.cycle_ns / constants["l2_load_bytes_per_cycle"]
            byte_ns = miss / constants["hbm_load_gb_per_s"] + (1 - miss) * hit_byte_ns
            burst_ns = self._burst_ns(region, "load")
            burst_ns = max(burst_ns, load.bypasses_l2 * constants["bypass_burst_ns"])
        if load.bypasses_l2 and load in self._traffic.in_lockstep:
            burst_ns *= constants["lockstep_factor"]
        latency_ns = (
            miss * constants["hbm_load_latency_ns"] + (1 - miss) * constants["l2_load_latency_ns"]
        )
        return self._transfer(region, burst_ns, byte_ns, latency_ns)

    def _store(self, store: Move) -> Cost:
        constants, (region,) = self.constants, store.writes
        latency_ns = (
            constants["store_latency_ns"] + bool(store.atomic) * constants["atomic_latency_ns"]
        )
        byte_ns = self.cycle_ns / constants["store_bytes_per_cycle"]
        return self._transfer(region, self._burst_ns(region, "store"), byte_ns, latency_ns)

    def _on_vector_pipe(self, cycles: float, issue_ns: float = 0.0) -> Cost:
        busy_ns = self.cycle_ns * max(cycles, self.constants["vector_least_cycles"])
        return Cost(self.issue_ns + issue_ns, busy_ns, self._startup_ns)

    def _ub_copy(self, region: Region) -> Cost:
        repeats = ceil_div(region.run_bytes, REPEAT_BYTES)
        burst_cycles = max(
            repeats * self.constants["copy_cycles"], self.constants["ub_copy_burst_cycles"]
        )
        return self._on_vector_pipe(region.runs * burst_cycles)

    def _trans5hd(self, instruction: Trans5HD) -> Cost:
        conflicts = max(
            fullest_group(each[0].table) for each in (instruction.reads, instruction.writes)
        )
        cycles = instruction.repeats * (self.constants["trans5hd_cycles"] + conflicts)
        return self._on_vector_pipe(cycles, self.cycle_ns * self.constants["address_list_cycles"])

    def _repeat_cycles(self, unit: str, element_bytes: int) -> float:
        width = "16bit" if element_bytes <= 2 else "32bit"
        by_width = self.constants.get(f"{unit}_{width}_cycles")
        return self.constants[f"{unit}_cycles"] if by_width is None else by_width

    def _library_call(self, work: Work) -> Cost:
        """The pipe starts up anew after each barrier inside the call."""
        least_cycles = max(self.constants["vector_least_cycles"], self.constants["issue_cycles"])
        cycles = work.inner_barriers * self.constants["vector_startup_cycles"]
        cycles += work.scalar_reads * self.constants["ub_access_cycles"]
        for unit, element_bytes, instructions, repeats in work.batches:
            busy_cycles = repeats * self._repeat_cycles(unit, element_bytes)
            cycles += max(busy_cycles, instructions * least_cycles)
        return self._on_vector_pipe(cycles)

    def _vector(self, instruction: VectorInstruction) -> Cost:
        lanes = instruction.lanes
        cycles = self._repeat_cycles(instruction.unit, instruction.element_bytes)
        conflicts = max(
            [gcd(stride, BANK_GROUPS) // 2 for stride in lanes.block_strides if stride] or [0]
        )
        sources = lanes.regions[1:]
        if len(sources) == 2 and sources[0].memory.space is UB:
            apart = (_address(sources[0]) - _address(sources[1])) % _BANK_ROW_BYTES
            cycles *= 1 if apart else 2
        return self._on_vector_pipe(lanes.repeats * max(cycles, conflicts))
