"""A Program as plain data: all that its readers see, and nothing of where its code lives."""

from tiletune.program.index import Affine
from tiletune.program.memory import Tensor
from tiletune.program.steps import Instruction, Loop, QueueCall, RoutineCall

# What tells two steps of one name apart, for the steps that have it.
_FACTS = (
    *("kind", "pipe", "event", "depth", "unit", "dtype", "mode", "order", "scale", "padding"),
    *("atomic", "bypasses_l2", "read_shares", "passes", "element_bytes", "align_bytes"),
    *("may_overlap", "only_moves"),
)


def _address(value):
    if not isinstance(value, Affine):
        return value
    return value.first, sorted((index.count, step) for index, step in value.terms.items())


def _region(region):
    home = region.memory.home
    place = home.name if isinstance(home, Tensor) else home.address
    return place, _address(region.start), region.pattern


def _step(step):
    if isinstance(step, Loop):
        return step.index.count, step.independent, [*map(_step, step.body)]
    if isinstance(step, RoutineCall):
        return [*map(_address, step.arguments)]
    known = (getattr(step, name, None) for name in _FACTS)
    facts = [step.describe(), [str(each.code) for each in step.flaws]]
    facts += [[*each] if isinstance(each, tuple) else each for each in known if each is not None]
    if isinstance(step, QueueCall):
        facts.append(step.queue.address)
    if isinstance(step, Instruction):
        facts += [[*map(_region, regions)] for regions in (step.reads, step.writes)]
        facts += [getattr(step, "lanes", ())[1:3]]
        facts += [float(each) for each in [getattr(step, "scalar", None)] if hasattr(each, "real")]
    return facts


def described(program):
    groups = [
        (
            group.index.count,
            [(each.address, each.slots, each.size_bytes) for each in group.buffers],
            [[*map(_step, phase)] for phase in group.phases],
        )
        for group in program.groups
    ]
    routines = [[*map(_step, routine.body)] for routine in program.routines]
    return program.block_dim, program.auto_sync, program.tiling_bytes, groups, routines
