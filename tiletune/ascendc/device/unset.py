"""Finds where a kernel uses a variable of its own that it has not set.

The compiler fills each such variable with a pattern, which makes its use go visibly wrong. A second
build fills them with zeros. If the two runs differ, that is the cause.
"""

from collections.abc import Iterator, Sequence

from tiletune.ascendc.device.trace import Trace, TracedLoop


def _calls(trace: Trace, shapes: Sequence[int], addresses: Sequence[int]) -> Iterator[object]:
    """Each call's site, and then its arguments. A loop's body comes once, and then its count."""
    start = 0
    for number in shapes:
        shape = trace.shapes[number]
        own = addresses[start : (start := start + shape.width)]
        if isinstance(shape, TracedLoop):
            yield from _calls(trace, shape.body, own)
            yield shape.passes, shape.moves
            continue
        offsets, positions = own[: len(shape.operands)], own[len(shape.operands) :]
        yield shape.site
        yield shape.overload.key, shape.operands, shape.numbers, offsets
        yield trace.values[list(positions)].tolist()


def _course(trace: Trace) -> Iterator[tuple[int, object]]:
    for core, pieces in sorted(trace.cores.items()):
        for piece in pieces:
            yield from ((core, each) for each in _calls(trace, *piece))


def first_difference(ours: Trace, other: Trace) -> tuple[int, int] | None:
    """The core, and the site in `ours`, from which two runs differ. Their sites always do."""
    core = site = 0
    theirs = _course(other)
    for core, item in _course(ours):
        _, their_item = next(theirs, (0, None))
        if isinstance(item, int) and isinstance(their_item, int):
            site = item
        elif item != their_item:
            return core, item if isinstance(item, int) else site
    same = next(theirs, None) is None and ours.values.tobytes() == other.values.tobytes()
    return None if same else (core, site)
