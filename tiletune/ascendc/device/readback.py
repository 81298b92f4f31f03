"""Values for a kernel that reads memory: the calls so far are run on the emulator, on demand."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from tiletune.ascendc.device.replay import Replay
from tiletune.ascendc.device.trace import Piece, Place
from tiletune.emulator.capacity import free_memory_bytes
from tiletune.emulator.plain import CoreMachine, GlobalMemory, given_store
from tiletune.emulator.stores import Dense
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Refusal, errors
from tiletune.program.isa.results import ResultRegister, result_bytes
from tiletune.program.isa.scalar import ScalarInstruction
from tiletune.program.memory import Region, Tensor
from tiletune.program.steps import Body, Instruction, Loop, Statement

_BYTE = np.dtype(np.uint8)
_FAR_BYTES = 1 << 20


class _Stores(dict[Tensor, Dense]):
    """A tensor takes memory only once it is touched."""

    def __init__(self, values_of: Callable[[Tensor], Array]) -> None:
        self._values_of = values_of

    def __missing__(self, tensor: Tensor) -> Dense:
        free_bytes = free_memory_bytes()
        if free_bytes is not None and 4 * tensor.size_bytes > free_bytes:
            message = f"the kernel reads values back, and {tensor.name} is too large to hold"
            raise Refusal(Code.TIMEOUT, message, fix="use a smaller shape")
        given = tensor.role in ("input", "inout")
        store = given_store(self._values_of(tensor)) if given else None
        self[tensor] = store or Dense.fresh(tensor.size_bytes)
        return self[tensor]


def _runnable(body: Body) -> list[Statement]:
    """The body without what the static checks will reject."""
    kept: list[Statement] = []
    for node in body:
        if isinstance(node, Loop):
            node.body = _runnable(node.body)
            kept += [node] if node.body else []
        elif (
            not isinstance(node, Instruction)
            or isinstance(node, ScalarInstruction)
            or not (
                errors(node.flaws)
                or any(
                    each.reach_bytes > each.memory.size_bytes + _FAR_BYTES
                    for each in node.reads + node.writes
                )
            )
        ):
            kept.append(node)
    return kept


class Readback:
    """An emulator that trails the child process, and catches up when the kernel reads memory."""

    def __init__(
        self,
        tensors: Sequence[Tensor],
        values_of: Callable[[Tensor], Array],
        new_builder: Callable[[int], Replay],
        ub_bytes: int,
    ) -> None:
        self._tensors, self._new_builder, self._ub_bytes = tensors, new_builder, ub_bytes
        self._memory = GlobalMemory([], {})
        self._memory.stores = self._stores = _Stores(values_of)  # type: ignore[assignment]
        self._backlog: deque[tuple[int, Piece]] = deque()
        self._cores: dict[int, tuple[Replay, CoreMachine]] = {}

    def advance(self, core: int, piece: Piece) -> None:
        self._backlog.append((core, piece))

    def _catch_up(self) -> None:
        while self._backlog:
            core, piece = self._backlog.popleft()
            if core not in self._cores:
                self._cores = {n: each for n, each in self._cores.items() if each[0].at_barrier}
                machine = CoreMachine(self._memory, core, self._ub_bytes)
                self._cores[core] = self._new_builder(core), machine
            builder, machine = self._cores[core]
            builder.skips_reads = True
            builder.play(*piece)
            with np.errstate(all="ignore"):
                machine.run(_runnable(builder.take_steps()))

    def read(self, core: int, written: bool, place: Place, start: int, size_bytes: int) -> bytes:
        if written:
            self._catch_up()
        if place.memory < 0:
            tensor = self._tensors[-place.memory - 1]
            data = self._stores[tensor].read(Region(tensor, start, size_bytes), start, _BYTE)
        else:
            builder, machine = self._cores[core]
            data = machine.read(Region(builder.memory(*place), start, size_bytes), _BYTE)
        undefined = bytes(size_bytes) if data.undefined is None else data.undefined.tobytes()
        return data.values.tobytes() + undefined

    def read_result(self, core: int, register: int) -> bytes:
        self._catch_up()
        return result_bytes(self._cores[core][1], ResultRegister(register))
