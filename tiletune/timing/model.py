"""The whole launch: the slowest core, held back by the memory that all cores share.

`run_cores` is the costly half. `combine` adds the launch and the shared memory, at little cost.
"""

from dataclasses import dataclass
from typing import NamedTuple

from tiletune.chips import Chip
from tiletune.program.program import CoreGroup, Program
from tiletune.program.steps import Pipe
from tiletune.timing.costs import Costs
from tiletune.timing.launch import entry_us, launch_us
from tiletune.timing.pipeline import Pipeline
from tiletune.timing.schedule import Scheduler
from tiletune.timing.traffic import Phase, Traffic, measure_traffic

MODEL_ERROR = 0.10  # about the median error on published measurements

_MOVERS = Pipe.MTE2, Pipe.MTE3, Pipe.M  # the cube does its own loads and stores


@dataclass(frozen=True)
class Prediction:
    """`group_us` is how long each group's cores would take with memory to themselves.

    `line_us` is how long the stores to the busiest line of memory take, one after another.
    """

    time_us: float
    launch_us: float
    core_us: float
    hbm_us: float
    l2_us: float
    group_us: tuple[float, ...]
    line_us: float = 0.0


class PhaseRun(NamedTuple):
    """One phase with the memory to each core alone: a block's time for each group.

    `drain_us` follows the last load. By `slack_us` a core computes for longer than it transfers.
    """

    traffic: Phase
    block_us: list[float]
    drain_us: float
    slack_us: float


def _smooth_max(a_us: float, b_us: float, power: float) -> float:
    low_us, high_us = sorted((a_us, b_us))
    return float(high_us * (1 + (low_us / high_us) ** power) ** (1 / power)) if high_us else 0.0


def contended_us(
    chip: Chip, core_us: float, transfers_us: float, shared_us: float, hbm_us: float
) -> float:
    """A core's time, with a shared resource that takes `shared_us` to serve all cores.

    The two meet at a slightly rounded corner. Only for HBM do requests queue well before it is
    the limit, and that slows only the part of the core's time that rests on its transfers.
    """
    time_us = _smooth_max(core_us, shared_us, chip.timing["saturation_exponent"])
    if not hbm_us:
        return time_us
    return max(time_us, _smooth_max(transfers_us, hbm_us, chip.timing["contention_exponent"]))


def _busiest_core_us(groups: list[CoreGroup], block_us: list[float], chip: Chip) -> float:
    """Blocks beyond the core count are dealt out in turn."""
    cores = chip.vector_cores
    if sum(group.index.count for group in groups) <= cores:
        return max(block_us)
    loads_us = [-chip.timing["wave_us"]] * cores
    for group, time_us in zip(groups, block_us, strict=True):
        waves, extra = divmod(group.index.count, cores)
        for n in range(cores if waves else extra):
            blocks = waves + (n < extra)
            loads_us[(group.first_core + n) % cores] += blocks * (time_us + chip.timing["wave_us"])
    return max(loads_us)


def _slacks_us(program: Program, costs: Costs) -> list[float]:
    """For each phase, of the mean core."""
    busy_ns = [[0.0] * len(Pipe) for _ in range(program.phase_count)]
    for instruction, site in program.instructions:
        cost, own = costs.of(instruction), busy_ns[site.phase]
        own[Pipe.S] += site.runs * cost.issue_ns
        own[instruction.pipe] += site.runs * cost.busy_ns
    cores = min(program.core_count, costs.chip.vector_cores)
    return [(max(each) - max([each[pipe] for pipe in _MOVERS])) / 1000 / cores for each in busy_ns]


def run_cores(
    program: Program, chip: Chip, traffic: Traffic, extrapolate: bool = True
) -> list[PhaseRun]:
    costs = Costs(chip, traffic)
    cores = [
        (Scheduler(costs, program.auto_sync), Pipeline(costs, extrapolate=extrapolate))
        for _ in program.groups
    ]
    runs = []
    for number, slack_us in enumerate(_slacks_us(program, costs)):
        block_us, drain_us = [], 0.0
        for group, (scheduler, pipeline) in zip(program.groups, cores, strict=True):
            start_ns = pipeline.end_ns
            pipeline.run(scheduler.events(group.phases[number]))
            block_us.append((pipeline.end_ns - start_ns) / 1000)
            if pipeline.done_ns[Pipe.MTE2] > start_ns:
                drain_us = max(drain_us, (pipeline.end_ns - pipeline.done_ns[Pipe.MTE2]) / 1000)
        runs.append(PhaseRun(traffic.phases[number], block_us, drain_us, slack_us))
    return runs


def combine(program: Program, runs: list[PhaseRun], chip: Chip, direct: bool) -> Prediction:
    constants, tiling_bytes = chip.timing, program.tiling_bytes
    launch = launch_us(chip, min(program.core_count, chip.vector_cores), tiling_bytes, direct)
    # The first cores are at work, and may be queueing for a line, while the others start.
    head_start_us = launch - launch_us(chip, 1, tiling_bytes, direct)
    launch += entry_us(chip, direct) if program.sites else 0
    launch += (len(runs) - 1) * constants["sync_all_us"] if runs[1:] else 0
    hbm_rate, l2_rate = (1000 * constants[f"{each}_gb_per_s"] for each in ("hbm", "l2"))
    time_us, core_us, hbm_us, l2_us, line_us = launch, 0.0, 0.0, 0.0, 0.0
    for traffic, block_us, drain_us, slack_us in runs:
        core = _busiest_core_us(program.groups, block_us, chip)
        hbm = (traffic.hbm_read_bytes + traffic.hbm_write_bytes) / hbm_rate
        l2 = (traffic.l2_read_bytes + traffic.l2_write_bytes) / l2_rate
        line = traffic.stores_to_a_line * constants["line_store_ns"] / 1000
        # Cores keep in step, so they mostly miss together, and then hit together.
        hits = (traffic.l2_read_bytes - traffic.hbm_read_bytes) / l2_rate
        shared = max(hbm + hits, l2, line - head_start_us)
        misses, loading = traffic.hbm_read_bytes / hbm_rate, core - drain_us
        # What follows the last load cannot hide the wait for it.
        time_us += max(
            contended_us(chip, core, max(core - slack_us, 0), shared, hbm),
            contended_us(chip, loading, max(loading - slack_us, 0), misses + hits, misses)
            + drain_us,
        )
        core_us, hbm_us, l2_us, line_us = core_us + core, hbm_us + hbm, l2_us + l2, line_us + line
        head_start_us = 0.0
    group_us = tuple(map(sum, zip(*[each.block_us for each in runs], strict=True)))
    return Prediction(time_us, launch, core_us, hbm_us, l2_us, group_us, line_us)


def predict(
    program: Program,
    chip: Chip,
    warm: bool = False,
    *,
    direct: bool = False,
    extrapolate: bool = True,
) -> Prediction:
    """For a Program that has passed the static checks.

    `warm`: the inputs start in the L2. `direct`: it is launched by `<<<>>>`.
    """
    runs = run_cores(program, chip, measure_traffic(program, chip, warm), extrapolate)
    return combine(program, runs, chip, direct)
