"""What the cores together ask of the L2 cache and of HBM."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import gcd

from tiletune.chips import Chip
from tiletune.ground.arith import BLOCK_BYTES, ceil_div
from tiletune.program.index import Affine, depends_on_data, extremes, first_value, steps
from tiletune.program.isa.scalar import ScalarInstruction
from tiletune.program.memory import GM, Region, Tensor
from tiletune.program.program import Program, Site
from tiletune.program.steps import Instruction, Loop
from tiletune.timing.scalar_cache import Access, miss_shares

LINE_BYTES = 512  # memory is served in lines of this size


def unaligned_share(region: Region, boundary_bytes: int = BLOCK_BYTES) -> float:
    """The share of bursts that start off the boundary."""
    moves = [pitch for count, pitch in region.dims if count > 1]
    if isinstance(region.start, Affine):
        moves += [
            step for index, step in region.start.terms.items() if index.count > 1 or index.depth < 0
        ]
    stride = gcd(boundary_bytes, *moves)
    return 1.0 if first_value(region.start) % stride else 1 - stride / boundary_bytes


def realigned_lines(region: Region) -> float:
    """For each burst: an unaligned one has up to a line to realign."""
    return unaligned_share(region) * min(region.run_bytes / LINE_BYTES, 1)


def _line_bytes(region: Region, chip: Chip) -> float:
    if lines := realigned_lines(region):
        return region.size_bytes + region.runs * lines * chip.timing["unaligned_burst_bytes"]
    return region.size_bytes


@dataclass
class Phase:
    l2_read_bytes: float = 0.0
    l2_write_bytes: float = 0.0
    hbm_read_bytes: float = 0.0
    hbm_write_bytes: float = 0.0
    stores_to_a_line: float = 0.0  # the busiest


@dataclass
class Traffic:
    """`miss_share` is, for each load, the share of its bytes that come from HBM.

    `scalar_miss_share` is, for each operand of the scalar unit, the share of its accesses that its
    core's own cache cannot serve.
    """

    phases: list[Phase]
    miss_share: dict[Instruction, float] = field(default_factory=dict)
    in_lockstep: set[Instruction] = field(default_factory=set)
    scalar_miss_share: dict[Region, float] = field(default_factory=dict)


_Transfer = tuple[Instruction, Region, Site]


def _transfers(program: Program) -> tuple[list[_Transfer], list[_Transfer]]:
    loads, stores = [], []
    for instruction, site in program.instructions:
        for region in instruction.reads:
            if region.memory.space is GM:
                loads.append((instruction, region, site))
        for region in instruction.writes:
            if region.memory.space is GM:
                stores.append((instruction, region, site))
    return loads, stores


def _bytes_by_tensor(transfers: list[_Transfer]) -> dict[object, int]:
    totals: dict[object, int] = defaultdict(int)
    for _, region, site in transfers:
        totals[region.memory] += region.size_bytes * site.runs
    return totals


def _pass_bytes(loop: Loop, loads: list[_Transfer], cores: int) -> float:
    """How many different bytes the running cores load during one pass of the loop."""
    total = 0.0
    for _, region, site in loads:
        if loop in site.loops:
            moving = steps(region.start)
            distinct = region.size_bytes * (
                min(site.group.index.count, cores) if site.group.index in moving else 1
            )
            for inner in site.loops[site.loops.index(loop) + 1 :]:
                distinct *= inner.index.count if inner.index in moving else 1
            total += distinct
    return total


def _evicted_share(region: Region, site: Site, loads: list[_Transfer], chip: Chip) -> float:
    """The share of a load's runs that read again what the L2 has since lost."""
    if depends_on_data(region.start):
        return 0.0
    moving, fresh_share = steps(region.start), 1.0
    for loop in site.loops:
        repeats = loop.index.count > 1 and loop.index not in moving
        if repeats and _pass_bytes(loop, loads, chip.vector_cores) > chip.l2_bytes:
            fresh_share /= loop.index.count
    return 1 - fresh_share


def _count_line_stores(stores: list[_Transfer], phases: list[Phase]) -> None:
    """Stores to one line are served in turn. They count as spread evenly over their reach."""
    spans: dict[tuple[int, object], tuple[int, int, int]] = {}
    for instruction, region, site in stores:
        if isinstance(instruction, ScalarInstruction) or not region.size_bytes:
            continue  # the core's own cache gathers those
        low, high = extremes(region.start)
        high += region.reach_bytes
        if depends_on_data(region.start):
            low, high = 0, region.memory.size_bytes
        requests = site.runs * region.runs * ceil_div(region.run_bytes, LINE_BYTES)
        before, lowest, highest = spans.get(key := (site.phase, region.memory), (0, low, high))
        spans[key] = before + requests, min(low, lowest), max(high, highest)
    for (number, _), (requests, low, high) in spans.items():
        phase, lines = phases[number], max((high - low) / LINE_BYTES, 1)
        phase.stores_to_a_line = max(phase.stores_to_a_line, requests / lines)


def _scalar_miss_shares(transfers: list[_Transfer]) -> dict[Region, float]:
    cached, bypassing = [], {}
    for each, region, site in transfers:
        if isinstance(each, ScalarInstruction) and each.is_cached:
            cached.append(Access(region, site, each.passes))
        elif isinstance(each, ScalarInstruction):
            bypassing[region] = 1.0
    return miss_shares(cached) | bypassing


def measure_traffic(program: Program, chip: Chip, warm: bool) -> Traffic:
    loads, stores = _transfers(program)
    loaded, stored = _bytes_by_tensor(loads), _bytes_by_tensor(stores)
    bypassing = {region.memory for each, region, _ in loads if each.bypasses_l2}
    cached_bytes = sum(
        min(loaded[tensor] + stored[tensor], tensor.size_bytes)
        for tensor in program.tensors
        if tensor not in bypassing
    )
    overflows = cached_bytes > chip.l2_bytes
    traffic = Traffic([Phase() for _ in range(program.phase_count)])
    traffic.scalar_miss_share = _scalar_miss_shares(loads + stores)
    _count_line_stores(stores, traffic.phases)
    for instruction, region, site in loads:
        tensor = region.memory
        assert isinstance(tensor, Tensor)
        first_reads = min(tensor.size_bytes / max(loaded[tensor], 1), 1.0)
        starts_in_l2 = tensor.role in ("workspace", "output") or (warm and not overflows)
        miss = 0.0 if starts_in_l2 else first_reads
        if instruction.bypasses_l2:
            miss = 1.0
        elif overflows and first_reads < 1:
            miss = min(miss + _evicted_share(region, site, loads, chip), 1.0)
        traffic.miss_share[instruction] = miss
        if site.group.index.count > 1 and site.group.index not in steps(region.start):
            traffic.in_lockstep.add(instruction)
        shares = instruction.read_shares
        share = shares[instruction.reads.index(region)] if shares else 1
        moved_bytes = share * site.runs * _line_bytes(region, chip)
        traffic.phases[site.phase].l2_read_bytes += moved_bytes
        traffic.phases[site.phase].hbm_read_bytes += min(miss / (share or 1), 1) * moved_bytes
    # Stores stay in the L2 until something pushes them out.
    written = sum(
        min(stored[tensor], tensor.size_bytes) for tensor in program.tensors if tensor.is_result
    )
    spilled = min(max(cached_bytes - chip.l2_bytes, 0), written)
    for instruction, region, site in stores:
        size_bytes = site.runs * region.size_bytes
        phase = traffic.phases[site.phase]
        phase.l2_write_bytes += site.runs * _line_bytes(region, chip)
        if instruction.bypasses_l2:
            phase.hbm_write_bytes += size_bytes
        elif spilled:
            phase.hbm_write_bytes += spilled * size_bytes / sum(stored.values())
    return traffic
