"""A time that no tiling can beat, under the model."""

from collections.abc import Sequence

from tiletune.chips import Chip
from tiletune.program.memory import Tensor
from tiletune.timing.model import contended_us, launch_us


def bound_us(tensors: Sequence[Tensor], chip: Chip, warm: bool, cores: int | None = None) -> float:
    """Each input has to be read and each output written, once, at the best rates there are.

    With `cores`, the bound for launches on that many.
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
    counts = [min(cores, chip.vector_cores)] if cores else range(1, chip.vector_cores + 1)
    return min(
        launch_us(chip, count, 0) + contended_us(chip, one_core_us / count, memory_us)
        for count in counts
    )
