"""Decides, from addresses alone, that cores and loop passes cannot disturb each other in GM."""

from collections import defaultdict
from typing import NamedTuple

from tiletune.emulator.independence import Doubt
from tiletune.program.index import depends_on_data, first_value, steps
from tiletune.program.isa.copies import Move
from tiletune.program.memory import Region, Tensor
from tiletune.program.program import Program, Site
from tiletune.program.steps import Instruction

_Access = tuple[Instruction, Site]


class StorePlan(NamedTuple):
    """`stored_bytes` must turn out to be all different. `loads` has the load before each update."""

    stored_bytes: dict[Tensor, int]
    loads: dict[Instruction, Instruction]


def _course(region: Region, site: Site, other: Site) -> object:
    """Equal for regions that start at the same places, in each pass of the loops they share."""
    moves = dict(steps(region.start))
    own_loops = [loop.index for loop in site.loops if loop not in other.loops]
    own = [(index.count, moves.pop(index, 0)) for index in own_loops if index.count > 1]
    return first_value(region.start), moves, own


def _puts_back(load: _Access, store: _Access) -> bool:
    """Whether the store returns a tile from where it was loaded to, to where it came from."""
    (get, here), (put, there) = load, store
    pairs = (get.reads[0], put.writes[0]), (get.writes[0], put.reads[0])
    return (
        (here.group, here.phase) == (there.group, there.phase)
        and get.reads[0].pattern == put.writes[0].pattern
        and all(
            first.memory.home is second.memory.home
            and not (depends_on_data(first.start) or depends_on_data(second.start))
            and _course(first, here, there) == _course(second, there, here)
            for first, second in pairs
        )
    )


def _updates(accesses: list[_Access]) -> dict[Instruction, Instruction]:
    """A tensor may be updated in place if its loads and stores take turns, tile by tile."""
    loads, stores = accesses[::2], accesses[1::2]
    kinds = [each.kind for each, _ in accesses]
    if kinds != ["load", "store"] * len(stores) or not all(map(_puts_back, loads, stores)):
        raise Doubt("the kernel reads what it may have written")
    return {store: load for (load, _), (store, _) in zip(loads, stores, strict=True)}


def sharing(program: Program) -> StorePlan:
    """Inputs may only be read, and outputs have to be stored exactly once.

    Atomic stores may follow after a barrier. An `inout` tensor takes those, stores, or updates.
    A workspace is stored at most once, and loaded only in other phases.
    """
    copies: dict[Tensor, list[_Access]] = defaultdict(list)
    first_atomic: dict[Tensor, int] = {}
    atomic_kinds: dict[tuple[Tensor, int], object] = {}
    for instruction, site in program.instructions:
        for region in instruction.reads + instruction.writes:
            tensor, writes = region.memory, region in instruction.writes
            if not isinstance(tensor, Tensor) or (tensor.role == "input" and not writes):
                continue
            is_handed_over = tensor.role == "workspace" and not instruction.atomic
            if not ((tensor.is_result or is_handed_over) and isinstance(instruction, Move)):
                raise Doubt("an access that needs watching")
            if instruction.atomic:
                kind = instruction.atomic, instruction.dtype
                if atomic_kinds.setdefault((tensor, site.phase), kind) != kind:
                    raise Doubt("atomic stores of two kinds need not commute")
                first_atomic[tensor] = min(first_atomic.get(tensor, site.phase), site.phase)
            else:
                copies[tensor].append((instruction, site))
    found = StorePlan({}, {})
    for tensor in program.tensors:
        if tensor.role != "output" and tensor not in copies:
            continue
        stores = [(each, site) for each, site in copies[tensor] if each.kind == "store"]
        stored_bytes = sum(each.writes[0].size_bytes * site.runs for each, site in stores)
        is_read = len(stores) < len(copies[tensor])
        if tensor.role == "inout":
            found.loads.update(_updates(copies[tensor]) if is_read else {})
        elif tensor.role == "workspace":
            loads = {site.phase for each, site in copies[tensor] if each.kind != "store"}
            if any(site.phase in loads for _, site in stores):
                raise Doubt("no barrier parts a workspace's loads from its stores")
        elif is_read or stored_bytes != tensor.size_bytes:
            raise Doubt("an output is read, or is not stored exactly once")
        if any(site.phase >= first_atomic.get(tensor, site.phase + 1) for _, site in stores):
            raise Doubt("plain and atomic stores meet")
        found.stored_bytes[tensor] = stored_bytes
    return found
