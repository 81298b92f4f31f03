"""Lower bounds on the predicted time, which need no Program of the whole kernel."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

from tiletune.chips import Chip
from tiletune.ground.arith import ceil_div
from tiletune.ground.dtypes import DType
from tiletune.program.builder import build
from tiletune.program.isa.matmul import FRACTAL
from tiletune.program.steps import Pipe
from tiletune.timing.costs import Costs
from tiletune.timing.demand import Demand
from tiletune.timing.launch import entry_us, launch_us
from tiletune.timing.model import contended_us
from tiletune.timing.traffic import Traffic


class Excerpt(NamedTuple):
    """A part of a kernel, such as one tile's arithmetic, made by `issue(core, *arguments)`."""

    runs: int
    issue: Callable[..., None]
    arguments: tuple[Hashable, ...]


class LeastWork(NamedTuple):
    """What the busiest core is sure to do."""

    queue_calls: int = 0
    load_bursts: int = 0
    store_bursts: int = 0
    excerpts: Sequence[Excerpt] = ()


@lru_cache(maxsize=1 << 16)
def _vector_ns(issue: Callable[..., None], arguments: tuple[Hashable, ...], chip: Chip) -> float:
    """How long one run of an excerpt keeps the vector pipe busy, priced as in any Program."""
    program = build(lambda core: issue(core, *arguments), ())
    costs = Costs(chip, Traffic([]))
    on_vector_pipe = (each for each in program.instructions if each[0].pipe is Pipe.V)
    return sum(site.runs * costs.of(step).busy_ns for step, site in on_vector_pipe)


def _least_core_us(work: LeastWork, chip: Chip) -> float:
    """The time of the core's busiest pipe."""
    constants = chip.timing
    return max(
        sum(runs * _vector_ns(issue, given, chip) for runs, issue, given in work.excerpts) / 1000,
        work.queue_calls * constants["queue_call_cycles"] / chip.clock_mhz,
        work.load_bursts * constants["load_burst_ns"] / 1000,
        work.store_bursts * constants["store_burst_ns"] / 1000,
    )


def _one_cube_us(multiply_adds: Mapping[DType, int], chip: Chip) -> float:
    cycles = sum(
        count / FRACTAL**3 * chip.timing[f"mmad_{8 * dtype.size}bit_cycles"]
        for dtype, count in multiply_adds.items()
    )
    return cycles / chip.clock_mhz


def bound_us(
    demand: Demand,
    multiply_adds: Mapping[DType, int],
    chip: Chip,
    warm: bool,
    cores: int | None = None,
    work: LeastWork | None = None,
    *,
    direct: bool = False,
) -> float:
    """A time that no tiling can beat; with `cores` and `work`, none of those that have them.

    The `demand` has to be moved, and the cubes have to do the `multiply_adds`, all at the best
    rates there are.
    """
    constants = chip.timing
    read, written, cached = demand
    overflow = max(read - chip.l2_bytes, 0) if warm else read
    spilled = written * max(1 - chip.l2_bytes / (cached or 1), 0)  # the L2 keeps its share of them
    hbm_us = (overflow + spilled) / (1000 * constants["hbm_gb_per_s"])
    memory_us = max((read + written) / (1000 * constants["l2_gb_per_s"]), hbm_us)
    load_bytes_per_us = max(
        1000 * constants["hbm_load_gb_per_s"],
        chip.clock_mhz
        * max(constants["l2_load_bytes_per_cycle"], constants["l1_load_bytes_per_cycle"]),
    )
    store_bytes_per_us = chip.clock_mhz * constants["store_bytes_per_cycle"]
    one_core_us = max(read / load_bytes_per_us, written / store_bytes_per_us)
    work_us, one_cube_us = (
        _least_core_us(work or LeastWork(), chip),
        _one_cube_us(multiply_adds, chip),
    )
    counts = [min(cores, chip.vector_cores)] if cores else range(1, chip.vector_cores + 1)
    least_us = inf
    for count in counts:
        start_us = launch_us(chip, count, 0, direct) + entry_us(chip, direct) * (written > 0)
        if start_us + memory_us >= least_us:  # and more cores take longer still to launch
            break
        core_us = max(one_core_us / count, work_us, one_cube_us / ceil_div(count, 2))
        least_us = min(
            least_us, start_us + contended_us(chip, core_us, one_core_us / count, memory_us, hbm_us)
        )
    return least_us
