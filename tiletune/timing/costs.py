"""What one instruction costs its pipe, with nothing else running."""

from tiletune.chips import Chip
from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, ceil_div
from tiletune.program.isa.copies import Move
from tiletune.program.isa.lanes import VectorInstruction
from tiletune.program.isa.scalar import ScalarInstruction
from tiletune.program.isa.totals import Total
from tiletune.program.isa.trans5hd import Trans5HD
from tiletune.program.library.call import LibraryCall
from tiletune.program.library.work import Work
from tiletune.program.memory import Region
from tiletune.program.steps import Instruction
from tiletune.timing import banks
from tiletune.timing.cost import Cost
from tiletune.timing.cube_costs import cube_cost
from tiletune.timing.scalar_costs import scalar_cost
from tiletune.timing.traffic import LINE_BYTES, Traffic, realigned_lines, unaligned_share


def _with_conflicts(unit_cycles: float, share: float) -> float:
    """Sources that meet in a bank group are read in turn. A slow unit has the time for that."""
    return max(unit_cycles, min(unit_cycles, 2) * (1 + share))


def _sums_floats(instruction: VectorInstruction) -> bool:
    return instruction.element_bytes == 4 and getattr(instruction, "reducer", "") == "Sum"


class Costs:
    def __init__(self, chip: Chip, traffic: Traffic) -> None:
        self.chip, self.constants, self._traffic = chip, chip.timing, traffic
        self.cycle_ns = 1000 / chip.clock_mhz
        self.issue_ns = self.cycle_ns * chip.timing["issue_cycles"]
        self.queue_call_ns = self.cycle_ns * chip.timing["queue_call_cycles"]
        self._known: dict[Instruction, Cost] = {}

    def of(self, instruction: Instruction) -> Cost:
        if (cost := self._known.get(instruction)) is None:
            cost = self._known[instruction] = self._price(instruction)
        return cost

    def after_its_like(self, access: ScalarInstruction) -> Cost:
        """Of a scalar load that follows a load, or a store that follows a store."""
        return scalar_cost(access, self.chip, self._traffic, follows_its_like=True)

    def _price(self, instruction: Instruction) -> Cost:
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
            return scalar_cost(instruction, self.chip, self._traffic, follows_its_like=False)
        return cube_cost(instruction, self.chip)

    def _transfer(self, region: Region, burst_ns: float, byte_ns: float, latency_ns: float) -> Cost:
        least_ns = self.cycle_ns * self.constants["transfer_cycles"]
        if region.run_bytes >= LINE_BYTES and (share := unaligned_share(region, LINE_BYTES)):
            byte_ns *= 1 + share * self.constants["off_line_slowdown"]
        busy_ns = max(least_ns, region.runs * max(burst_ns, region.run_bytes * byte_ns))
        return Cost(self.issue_ns, busy_ns, latency_ns)

    def _burst_ns(self, region: Region, direction: str) -> float:
        """The least time of a burst. Under a block it grows, toward that of a single byte."""
        constants = self.constants
        burst_ns = constants[f"{direction}_burst_ns"]
        if region.run_bytes < BLOCK_BYTES:
            shortness = 1 - (max(region.run_bytes - 1, 0) / (BLOCK_BYTES - 1)) ** 0.5
            burst_ns += shortness * max(constants[f"short_{direction}_burst_ns"] - burst_ns, 0)
        if lines := realigned_lines(region):
            burst_ns += lines * constants[f"unaligned_{direction}_line_ns"]
        return burst_ns

    def _load(self, load: Instruction) -> Cost:
        constants, (region,) = self.constants, load.reads
        miss = self._traffic.miss_share[load]
        byte_ns = miss / constants["hbm_load_gb_per_s"]
        latency_ns = miss * constants["hbm_load_latency_ns"]
        if miss < 1:
            byte_ns += (1 - miss) * self.cycle_ns / constants["l2_load_bytes_per_cycle"]
            latency_ns += (1 - miss) * constants["l2_load_latency_ns"]
        if load.kind == "l1_load":
            byte_ns = self.cycle_ns / constants["l1_load_bytes_per_cycle"]
            burst_ns = constants["l1_load_row_ns"]
        else:
            burst_ns = self._burst_ns(region, "load")
            if load.bypasses_l2:
                burst_ns = max(burst_ns, constants["bypass_burst_ns"])
        if load.bypasses_l2 and load in self._traffic.in_lockstep:
            burst_ns *= constants["lockstep_factor"]
        return self._transfer(region, burst_ns, byte_ns, latency_ns)

    def _store(self, store: Move) -> Cost:
        constants, (region,) = self.constants, store.writes
        latency_ns = constants["store_latency_ns"]
        if store.atomic:
            latency_ns += constants["atomic_latency_ns"]
        byte_ns = self.cycle_ns / constants["store_bytes_per_cycle"]
        return self._transfer(region, self._burst_ns(region, "store"), byte_ns, latency_ns)

    def _startup_cycles(self, unit: str) -> float:
        """From an instruction's last repeat to its result. A reduction has a tree to climb."""
        kind = "reduce" if unit.startswith("reduce") else "vector"
        return self.constants[f"{kind}_startup_cycles"]

    def _on_vector_pipe(self, cycles: float, issue_ns: float = 0.0, unit: str = "") -> Cost:
        busy_ns = self.cycle_ns * max(cycles, self.constants["vector_least_cycles"])
        return Cost(self.issue_ns + issue_ns, busy_ns, self.cycle_ns * self._startup_cycles(unit))

    def _ub_copy(self, region: Region) -> Cost:
        repeats = ceil_div(region.run_bytes, REPEAT_BYTES)
        burst_cycles = max(
            repeats * self.constants["copy_cycles"], self.constants["ub_copy_burst_cycles"]
        )
        return self._on_vector_pipe(region.runs * burst_cycles)

    def _trans5hd(self, instruction: Trans5HD) -> Cost:
        conflicts = max(
            banks.fullest_group(each[0].table) for each in (instruction.reads, instruction.writes)
        )
        cycles = instruction.repeats * (
            self.constants["trans5hd_cycles"]
            + conflicts * self.constants["trans5hd_conflict_cycles"]
        )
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
            repeat_cycles = self._repeat_cycles(unit, element_bytes)
            if unit in ("add", "div"):  # its scratch is cut at multiples of 512 B, as a rule
                share = self.constants["library_conflict_share"] if unit == "add" else 1
                repeat_cycles = _with_conflicts(repeat_cycles, share)
            cycles += max(repeats * repeat_cycles, instructions * least_cycles)
        return self._on_vector_pipe(cycles)

    def _vector(self, instruction: VectorInstruction) -> Cost:
        lanes, unit = instruction.lanes, instruction.unit
        unit_cycles = self._repeat_cycles(unit, instruction.element_bytes)
        if unit == "reduce" and _sums_floats(instruction):
            unit_cycles = self.constants["sum_32bit_cycles"]
        repeat_cycles = max(
            _with_conflicts(unit_cycles, banks.read_conflict_share(lanes)),
            banks.strided_cycles(lanes),
        )
        if share := banks.write_conflict_share(lanes):
            repeat_cycles = max(repeat_cycles, 1 + share * self.constants["write_conflict_cycles"])
        cycles = lanes.repeats * repeat_cycles
        if type(instruction) is Total and instruction.writes and lanes.repeats > 1:
            # A second step reduces the repeats' results.
            later_repeats = ceil_div(instruction.writes[0].size_bytes, REPEAT_BYTES)
            cycles += self._startup_cycles(unit) + later_repeats * unit_cycles
        return self._on_vector_pipe(cycles, unit=unit)
