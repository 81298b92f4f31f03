"""Whether cores may wait for one another by polling GM."""

from collections import defaultdict

from tiletune.program.footprint import Footprint, footprint
from tiletune.program.isa.scalar import Load
from tiletune.program.memory import GM, Region
from tiletune.program.program import Program, Site

_MOST_FLAG_BYTES = 4096  # a cache line for each core, and more
_MOST_RUNS = 1 << 20

_Access = tuple[Region, Site]


def _by_core(accesses: list[_Access]) -> dict[int, Footprint]:
    parts: dict[int, list[Footprint]] = defaultdict(list)
    for region, site in accesses:
        for n in range(site.group.index.count):
            parts[site.group.first_core + n].append(footprint(region, site.group, [n]))
    return {core: Footprint.union(each) for core, each in parts.items()}


def _cores_meet(loads: list[_Access], stores: list[_Access]) -> bool:
    if sum(region.runs * site.runs for region, site in loads + stores) > _MOST_RUNS:
        return True
    loaded, stored = _by_core(loads), _by_core(stores)
    return any(
        own.meets(Footprint.union([each for other, each in stored.items() if other != core]))
        for core, own in loaded.items()
    )


def may_poll(program: Program) -> bool:
    """True if the kernel reads values, and one core loads a little of what another stores."""
    if program.block_dim == 1 or not any(
        isinstance(each, Load) for each, _ in program.instructions
    ):
        return False
    accesses: dict[object, tuple[list[_Access], list[_Access]]] = defaultdict(lambda: ([], []))
    for instruction, site in program.instructions:
        for writes, regions in enumerate((instruction.reads, instruction.writes)):
            for region in regions:
                is_flag = writes or region.size_bytes <= _MOST_FLAG_BYTES
                if region.memory.space is GM and is_flag and instruction.name != "SyncAll":
                    accesses[region.memory, site.phase][writes].append((region, site))
    return any(all(each) and _cores_meet(*each) for each in accesses.values())
