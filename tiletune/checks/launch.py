"""Whether the chip can run this many blocks, and whether they meet at each SyncAll."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from tiletune.chips import Chip
from tiletune.chips.cores import BlockKind
from tiletune.ground.findings import Code, Finding, finding
from tiletune.program.footprint import Footprint, footprint
from tiletune.program.isa.sync import CoreBarrier
from tiletune.program.memory import GM, Region
from tiletune.program.program import CoreGroup, Program, Site
from tiletune.program.steps import Instruction

_Arrivals = dict[CoreGroup, tuple[CoreBarrier, Site]]


def check_launch(program: Program, chip: Chip) -> Iterator[Finding]:
    blocks = f"blockDim = {program.block_dim}"
    if program.block_kind is BlockKind.MIXED:
        limit = chip.blocks_at_once(program.block_kind)
        if program.block_dim > limit:
            message = (
                f"{blocks}, but a mixed kernel cannot run in waves, and {chip.name} fits {limit}"
            )
            yield finding(Code.LAUNCH, message, fix=f"blockDim <= {limit}")
    elif program.phase_count > 1 and program.block_dim > chip.vector_cores:
        message = f"{blocks}, but SyncAll hangs with more blocks than the {chip.vector_cores} cores"
        yield finding(Code.LAUNCH, message, fix=f"blockDim <= {chip.vector_cores}")
    if program.phase_count > 1:
        yield from {each.code: each for each in [*_barrier_faults(program)][::-1]}.values()


def _barrier_faults(program: Program) -> Iterator[Finding]:
    phases: dict[int, _Arrivals] = defaultdict(dict)
    for site in program.sites:
        if isinstance(site.step, CoreBarrier):
            phases[site.phase][site.group] = site.step, site
    for _, arrivals in sorted(phases.items()):
        barrier, site = next(iter(arrivals.values()))
        cores = barrier.cores or program.core_count
        yield from _hangs(program, arrivals, cores)
        if barrier.counters:
            yield from _counters_not_cleared(program, barrier.counters, site, cores)
        if cores < program.core_count:
            yield from _not_waited_for(program, site, cores)


def _hangs(program: Program, arrivals: _Arrivals, cores: int) -> Iterator[Finding]:
    barrier, site = next(iter(arrivals.values()))
    first = site.group.first_core
    for group in program.groups:
        if group.first_core >= cores:
            return
        if group not in arrivals:
            calls = sum(
                isinstance(each.step, CoreBarrier) for each in program.sites if each.group is group
            )
            yield finding(
                Code.SYNC,
                f"core {first} calls {barrier.name} {site.phase + 1} times and core "
                f"{group.first_core} only {calls}, so the kernel hangs",
                site.where(),
                fix=f"let every core reach every {barrier.name}, idle ones too",
            )
        elif arrivals[group][0].meeting_point != barrier.meeting_point:
            yield finding(
                Code.SYNC,
                f"cores {first} and {group.first_core} wait in different kinds of SyncAll, "
                "or on different counters or flags, so the kernel hangs",
                site.where(),
                arrivals[group][1].where(),
                fix=f"give every core's {barrier.name} the same arguments",
            )


def _stores(program: Program, counters: Region, phases: range) -> list[tuple[Region, Site]]:
    return [
        (region, site)
        for instruction, site in program.instructions
        for region in instruction.writes
        if region.memory is counters.memory and site.phase in phases
    ]


def _counters_not_cleared(
    program: Program, counters: Region, site: Site, cores: int
) -> Iterator[Finding]:
    """A core may poll before any other has started, so it has to clear all counters itself.

    The emulator sees whether they end up as zeros.
    """
    needed = footprint(counters, site.group, [0])
    earlier = _stores(program, counters, range(site.phase))
    stores = _stores(program, counters, range(site.phase, site.phase + 1))
    if getattr(counters.memory, "role", None) in ("input", "inout") or any(
        needed.meets(footprint(region, each.group)) for region, each in earlier
    ):
        return
    if not any(needed.meets(footprint(region, each.group)) for region, each in stores):
        return
    for group in program.groups:
        for n in range(min(group.index.count, cores - group.first_core)):
            own = [footprint(region, group, [n]) for region, at in stores if at.group is group]
            if not Footprint.union(own).covers(needed):
                yield finding(
                    Code.RACE,
                    f"core {group.first_core + n} may poll the counters of a software SyncAll "
                    "before another core has cleared them",
                    site.where(),
                    fix="let every core clear all the counters, or clear them on the host",
                )
                return


def _not_waited_for(program: Program, barrier: Site, cores: int) -> Iterator[Finding]:
    """What cores beyond `usedCores` do before a SyncAll is in no order with what follows it."""
    full_barriers = [
        site.phase
        for site in program.sites
        if isinstance(site.step, CoreBarrier) and site.step.cores in (0, program.core_count)
    ]
    first = max([phase + 1 for phase in full_barriers if phase < barrier.phase], default=0)
    last = min(
        [each for each in full_barriers if each > barrier.phase], default=program.phase_count
    )
    accesses = [
        (step, region, site)
        for step, site in program.instructions
        for region in step.reads + step.writes
        if region.memory.space is GM and step.name != "SyncAll" and first <= site.phase <= last
    ]
    before = [each for each in accesses if each[2].phase <= barrier.phase]
    after = [each for each in accesses if each[2].phase > barrier.phase]
    for (early, source, here), (late, target, there) in product(before, after):
        if not _may_clash(early, source, late, target):
            continue
        group = here.group
        for n in range(max(cores - group.first_core, 0), group.index.count):
            others = [m for m in range(there.group.index.count) if (there.group, m) != (group, n)]
            if footprint(source, group, [n]).meets(footprint(target, there.group, others)):
                yield finding(
                    Code.RACE,
                    f"SyncAll waits for only {cores} cores, but core {group.first_core + n} "
                    f"shares bytes of {source.memory.home.name} with another across it",
                    f"first: {here.where({group.index: n})}",
                    f"then: {there.where()}",
                    fix="raise usedCores, or leave it out",
                )
                return


def _may_clash(early: Instruction, source: Region, late: Instruction, target: Region) -> bool:
    writes = source in early.writes or target in late.writes
    return source.memory is target.memory and writes and not early.commutes_with(late)
