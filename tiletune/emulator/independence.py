"""Decides, from addresses alone, whether the passes of a loop can run as one NumPy operation."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple, assert_never

from tiletune.ground.dtypes import Array
from tiletune.program.index import Affine, Index, depends_on_data, extremes, steps
from tiletune.program.isa.scalar import Load
from tiletune.program.memory import Buffer, Lease, Memory, Region, Tensor
from tiletune.program.steps import (
    Assign,
    Barrier,
    Body,
    CacheFlush,
    Data,
    EventFlag,
    Instruction,
    Loop,
    QueueCall,
    RoutineCall,
    Setup,
    Step,
    steps_in,
)


class Doubt(Exception):
    """A shortcut cannot vouch for its result, so the plain way has to decide."""


def require_defined(data: Data) -> Array:
    if data.undefined is not None and data.undefined.any():
        raise Doubt("undefined data is stored")
    return data.values


class Use(NamedTuple):
    region: Region
    writes: bool
    nested: bool


class Independent(NamedTuple):
    """Each pass needs a copy of its own of the `private` memories, and uses the `queues`.

    Passes meet in the `scattered` buffer, if at all, where their offsets from data do.
    """

    private: list[Memory]
    queues: list[Buffer]
    scattered: Buffer | None = None


def weighted_steps(body: Body, runs: int = 1) -> Iterator[tuple[Step, int]]:
    for node in body:
        if isinstance(node, Loop):
            yield from weighted_steps(node.body, runs * node.index.count)
        else:
            yield node, runs


def independence(loop: Loop) -> Independent | None:
    """None where passes may depend on each other.

    A private copy starts undefined. So if a pass does lean on an earlier one after all, that
    shows as undefined data, never as a wrong value.
    """
    backlog: Counter[Buffer] = Counter()
    own: set[Lease] = set()
    uses: dict[Buffer, list[Use]] = defaultdict(list)
    for step, runs in weighted_steps(loop.body):
        match step:
            case QueueCall():
                backlog[step.queue] += {"EnQue": runs, "DeQue": -runs}.get(step.name, 0)
                if step.name == "AllocTensor" or (step.name == "DeQue" and step.depth):
                    own.add(step.lease)
                elif step.lease not in own:
                    return None
            case Instruction():
                for region in step.reads + step.writes:
                    if not isinstance(region.memory, Tensor) and region.memory not in own:
                        use = Use(region, region in step.writes, step not in loop.body)
                        uses[region.memory.home].append(use)
            case EventFlag() | Barrier() | CacheFlush() | Setup():
                pass
            case RoutineCall() | Assign():
                return None
            case _:
                assert_never(step)
    if any(backlog.values()):
        return None
    private: list[Memory] = []
    scattered: list[Buffer] = []
    for home, shared in uses.items():
        writes = [use.region for use in shared if use.writes]
        moves = any(loop.index in steps(region.start) for region in writes)
        if not writes:
            continue
        if shared[0].writes and not moves and not depends_on_data(writes[0].start):
            private += [region.memory for region in writes]
        elif any(depends_on_data(region.start) for region in writes):
            scattered.append(home)
        elif not (moves and _passes_keep_apart(shared, loop.index)):
            return None
    if scattered and not (len(scattered) == 1 and _knows_offsets(loop, uses)):
        return None
    if rounds_in_order(loop.body) and (scattered or not _keeps_order(loop.body)):
        return None
    return Independent(private, list(backlog), *scattered)


def _knows_offsets(loop: Loop, uses: dict[Buffer, list[Use]]) -> bool:
    """Whether the loop's offsets from data can be read before it runs."""
    written = {home for home, shared in uses.items() if any(use.writes for use in shared)}
    return not any(
        isinstance(step, QueueCall)
        or (isinstance(step, Load) and step.reads[0].memory.home in written)
        for step in steps_in(loop.body)
    ) and all(len({use.region.memory for use in shared}) == 1 for shared in uses.values())


def rounds_in_order(body: Body) -> bool:
    """Whether it adds floats atomically, so that the order of its passes shows in the result."""
    return any(
        isinstance(step, Instruction) and step.atomic == "add" and step.dtype.is_float
        for step in steps_in(body)
    )


def _keeps_order(body: Body) -> bool:
    """A batch adds in program order if one instruction does it for all passes of all loops."""
    first, *others = (node for node in body if rounds_in_order((node,)))
    if others or not isinstance(first, Loop):
        return not others
    return _keeps_order(first.body) if first.index.count == 1 else bool(independence(first))


def _passes_keep_apart(uses: list[Use], index: Index) -> bool:
    if len(uses) == 1 and not uses[0].nested:
        return True  # a lone write: NumPy keeps the order
    outer = [
        {i: step for i, step in steps(use.region.start).items() if i.depth <= index.depth}
        for use in uses
    ]
    if any(each != outer[0] for each in outer) or any(
        depends_on_data(use.region.start) for use in uses
    ):
        return False
    spans = [extremes(use.region.start - Affine(0, outer[0])) for use in uses]
    end = max(high + use.region.reach_bytes for (_, high), use in zip(spans, uses, strict=True))
    return end - min(low for low, _ in spans) <= abs(outer[0][index])


def is_pure_move(loop: Loop) -> bool:
    """Whether every pass loads, rearranges in the same way, and stores."""
    own: set[Lease] = set()
    element_sizes, loaded_bytes = set(), 0
    for step, _ in weighted_steps(loop.body):
        if isinstance(step, QueueCall) and step.name in ("AllocTensor", "DeQue"):
            own.add(step.lease)
        if not isinstance(step, Instruction):
            continue
        if not step.only_moves:
            return False
        element_sizes.add(step.dtype.size)
        for region in step.reads + step.writes:
            if isinstance(region.memory, Tensor):
                if step not in loop.body:
                    return False
                loaded_bytes += region.size_bytes * (region in step.reads)
            elif region.memory not in own or any(
                index.depth <= loop.index.depth for index in steps(region.start)
            ):
                return False
    # The elements themselves have to be wide enough to carry their numbers.
    size = max(element_sizes, default=1)
    return len(element_sizes) == 1 and 0 < loaded_bytes // size <= 1 << 8 * size
