"""The findings on undefined bytes that a program's host copies from the device."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from tiletune.ascendc.host.memory import State
from tiletune.comparison.origin import origin_of
from tiletune.emulator.locate import stores_to
from tiletune.ground.arith import BLOCK_BYTES
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Finding, finding
from tiletune.program.memory import Tensor
from tiletune.program.program import Program

# As any type these are large and finite, so that a host's check fails on them. NaN often passes.
_POISON_BYTES = range(0x74, 0x7C)


def poisoned(values: Array, states: Array, rng: np.random.Generator) -> Array:
    poison = rng.choice(_POISON_BYTES, 256).astype(np.uint8)
    return np.where(states == State.STALE, np.resize(poison, values.size), values)


def _is_padding(spoilt: Array, states: Array, start: int) -> bool:
    """Whether each 32 B block with a spoilt byte has defined ones, and starts unspoilt."""
    firsts = np.unique(np.append(np.arange(-start % BLOCK_BYTES, states.size, BLOCK_BYTES), 0))
    has_defined = np.logical_or.reduceat(states == State.DEFINED, firsts)
    return bool((has_defined & ~spoilt[firsts])[np.logical_or.reduceat(spoilt, firsts)].all())


def undefined_bytes(
    tensor: Tensor, start: int, states: Array, writer: Program | None, place: str
) -> Iterator[Finding]:
    """A host may copy more than it looks at. So some cases are warnings, and its own check decides.

    `states` are those from `start` on, and `writer` is the last launch that stored into `tensor`.
    """

    def told(flags: Array, what: str) -> str:
        share = f"{flags.sum()} of the {flags.size} B that the host copies from {tensor.name}"
        return f"{share} {what}; the first is byte {start + flags.argmax()}"

    if (unwritten := states == State.UNWRITTEN).any():
        message = told(unwritten, "were never written")
        fix = "write them, or clear them with aclrtMemset; here they read as 0, as they often do"
        yield finding(Code.UNWRITTEN_OUTPUT, message, place, fix=fix, warning=not unwritten.all())
    if (spoilt := states > State.UNWRITTEN).any():
        first, where = start + int(spoilt.argmax()), []
        if stores := list(islice(stores_to(writer, tensor, first), 2)) if writer else []:
            where = [stores[-1].where(), *origin_of(stores[-1], first)]
        is_stale = states[first - start] == State.STALE
        yield finding(
            Code.UNINITIALIZED,
            told(spoilt, "hold undefined data"),
            *where,
            place,
            fix="" if is_stale else "fill or clear all that the kernel reads or adds to",
            warning=_is_padding(spoilt, states, start),
        )
