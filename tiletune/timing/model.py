"""The whole launch: the slowest core, held back by the memory that all cores share."""

from dataclasses import dataclass

from tiletune.chips import Chip
from tiletune.program.program import CoreGroup, Program
from tiletune.program.steps import Pipe
from tiletune.timing.costs import Costs
from tiletune.timing.pipeline import Pipeline
from tiletune.timing.schedule import Scheduler
from tiletune.timing.traffic import measure_traffic

MODEL_ERROR = 0.10  # about the median error on published measurements


@dataclass(frozen=True)
class Prediction:
    """`group_us` is how long each group's cores would take with memory to themselves."""

    time_us: float
    launch_us: float
    core_us: float
    hbm_us: float
    l2_us: float
    group_us: tuple[float, ...]


def launch_us(chip: Chip, cores: int, tiling_bytes: int, launcher: str = "ascendc") -> float:
    constants = chip.timing
    later_cores = max(cores - constants["launch_free_cores"], 0)
    if launcher == "triton":
        return constants["triton_launch_us"] + later_cores * constants["triton_launch_per_core_us"]
    for_tiling_us = (
        constants["launch_per_tiling_kib_us"]
        + later_cores * constants["launch_per_core_tiling_kib_us"]
    )
    return (
        constants["launch_us"]
        + later_cores * constants["launch_per_core_us"]
        + tiling_bytes / 1024 * for_tiling_us
    )


def contended_us(chip: Chip, core_us: float, memory_us: float) -> float:
    """A smooth maximum: cores queue for memory well before it is their only limit."""
    low_us, high_us = sorted((core_us, memory_us))
    power = chip.timing["contention_exponent"]
    return float(high_us * (1 + (low_us / high_us) ** power) ** (1 / power)) if high_us else 0.0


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


def predict(
    program: Program, chip: Chip, warm: bool = False, *, extrapolate: bool = True
) -> Prediction:
    """For a Program that has passed the static checks. `warm`: the inputs start in the L2."""
    constants = chip.timing
    traffic = measure_traffic(program, chip, warm)
    costs = Costs(chip, traffic)
    cores = [
        (Scheduler(costs, program.auto_sync), Pipeline(costs, extrapolate=extrapolate))
        for _ in program.groups
    ]
    launch = launch_us(
        chip, min(program.core_count, chip.vector_cores), program.tiling_bytes, program.launcher
    )
    launch += (program.phase_count - 1) * constants["sync_all_us"]
    time_us, core_us, hbm_us, l2_us = launch, 0.0, 0.0, 0.0
    for number, phase in enumerate(traffic.phases):
        block_us, drain_us = [], 0.0
        for group, (scheduler, pipeline) in zip(program.groups, cores, strict=True):
            start_ns = pipeline.end_ns
            pipeline.run(scheduler.events(group.phases[number]))
            block_us.append((pipeline.end_ns - start_ns) / 1000)
            if pipeline.done_ns[Pipe.MTE2] > start_ns:
                drain_us = max(drain_us, (pipeline.end_ns - pipeline.done_ns[Pipe.MTE2]) / 1000)
        core = _busiest_core_us(program.groups, block_us, chip)
        hbm_rate, l2_rate = (1000 * constants[f"{each}_gb_per_s"] for each in ("hbm", "l2"))
        hbm = (phase.hbm_read_bytes + phase.hbm_write_bytes) / hbm_rate
        l2 = (phase.l2_read_bytes + phase.l2_write_bytes) / l2_rate
        loading = max(phase.hbm_read_bytes / hbm_rate, phase.l2_read_bytes / l2_rate)
        # What follows the last load cannot hide the wait for it.
        time_us += max(
            contended_us(chip, core, max(hbm, l2)),
            contended_us(chip, core - drain_us, loading) + drain_us,
        )
        core_us, hbm_us, l2_us = core_us + core, hbm_us + hbm, l2_us + l2
    group_us = tuple(pipeline.end_ns / 1000 for _, pipeline in cores)
    return Prediction(time_us, launch, core_us, hbm_us, l2_us, group_us)
