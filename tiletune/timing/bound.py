"""A time that no tiling can beat, under the model."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

from tiletune.chips import Chip
from tiletune.ground.arith import ceil_div
from tiletune.ground.dtypes import DType
from tiletune.program.isa.matmul import FRACTAL
from tiletune.program.memory import Tensor
from tiletune.timing.model import contended_us, launch_us


class Work(NamedTuple):
    """Counts that the busiest core is sure to reach."""

    queue_calls: int = 0
    load_bursts: int = 0
    store_bursts: int = 0
    trans5hd_repeats: int = 0
    trans5hd_bank_turns: int = 0
    ub_copy_bursts: int = 0
    ub_copy_repeats: int = 0


def _least_core_us(work: Work, chip: Chip) -> float:
    constants = chip.timing
    vector_cycles = work.trans5hd_repeats * constants["trans5hd_cycles"] + work.trans5hd_bank_turns
    vector_cycles += max(
        work.ub_copy_bursts * constants["ub_copy_burst_cycles"],
        work.ub_copy_repeats * constants["copy_cycles"],
    )
    return max(
        vector_cycles / chip.clock_mhz,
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
    tensors: Sequence[Tensor],
    multiply_adds: Mapping[DType, int],
    chip: Chip,
    warm: bool,
    cores: int | None = None,
    work: Work | None = None,
) -> float:
    """Each input has to be read and each output written, once, and the cubes have to do the
    `multiply_adds`, all at the best rates there are.

    With `cores` and `work`, the bound for the tilings that have those.
    """
    constants = chip.timing
    read = sum(each.size_bytes for each in tensors if each.role == "input" and not each.sparse)
    written = sum(each.size_bytes for each in tensors if each.role == "output")
    memory_us = max(
        (read + written) / (1000 * constants["l2_gb_per_s"]),
        0 if warm else read / (1000 * constants["hbm_gb_per_s"]),
    )
    load_bytes_per_us = max(
        1000 * constants["hbm_load_gb_per_s"],
        chip.clock_mhz
        * max(constants["l2_load_bytes_per_cycle"], constants["l1_load_bytes_per_cycle"]),
    )
    store_bytes_per_us = chip.clock_mhz * constants["store_bytes_per_cycle"]
    one_core_us = max(read / load_bytes_per_us, written / store_bytes_per_us)
    work_us, one_cube_us = _least_core_us(work or Work(), chip), _one_cube_us(multiply_adds, chip)
    counts = [min(cores, chip.vector_cores)] if cores else range(1, chip.vector_cores + 1)
    least_us = inf
    for count in counts:
        start_us = launch_us(chip, count, 0)
        if start_us + memory_us >= least_us:  # and more cores take longer still to launch
            break
        core_us = max(one_core_us / count, work_us, one_cube_us / ceil_div(count, 2))
        least_us = min(least_us, start_us + contended_us(chip, core_us, memory_us))
    return least_us
