"""What it costs to start a kernel's cores, and to see them end."""

from tiletune.chips import Chip


def launch_us(chip: Chip, cores: int, tiling_bytes: int, direct: bool) -> float:
    """For a kernel that does nothing. A `direct` one is started by `<<<>>>`, with no framework."""
    constants = chip.timing
    kind, tiling_kib = "direct_launch" if direct else "launch", tiling_bytes / 1024
    first_us, each_us = constants[f"{kind}_us"], constants[f"{kind}_per_core_us"]
    if tiling_kib:
        first_us += tiling_kib * constants["launch_per_tiling_kib_us"]
        each_us += tiling_kib * constants["launch_per_core_tiling_kib_us"]
    return first_us + max(cores - constants["launch_free_cores"], 0) * each_us


def entry_us(chip: Chip, direct: bool) -> float:
    """To fetch the code and the arguments, and set up. A framework's `launch_us` includes it."""
    return chip.timing["direct_entry_us"] if direct else 0.0
