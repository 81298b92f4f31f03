"""Runs a kernel function to get its Program."""

import gc
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tiletune.chips.cores import BlockKind
from tiletune.ground.findings import Code, Refusal, code_named
from tiletune.program.index import Affine, Index, Int
from tiletune.program.isa.compare_register import CompareRegister
from tiletune.program.isa.l1 import L1Loads
from tiletune.program.isa.matmul import Matmuls
from tiletune.program.isa.reduce import Reductions
from tiletune.program.isa.scalar import Scalars
from tiletune.program.isa.scalar_loops import ScalarLoops
from tiletune.program.isa.scratch import Scratch
from tiletune.program.isa.softmax import Softmaxes
from tiletune.program.isa.sync import Synchronisation
from tiletune.program.isa.totals import Totals
from tiletune.program.isa.trans5hd import Transposes
from tiletune.program.isa.vec_index import VecIndices
from tiletune.program.library.add_deq_relu import AddDeqRelus
from tiletune.program.library.bilinear import Interpolations
from tiletune.program.library.broadcast import Broadcasts
from tiletune.program.library.functions import Functions
from tiletune.program.library.nz_copies import NzCopies
from tiletune.program.library.reduce import AxisReductions
from tiletune.program.library.sort import FullSorts
from tiletune.program.library.topk import TopKs
from tiletune.program.library.transpose import ImageTransposes
from tiletune.program.memory import Tensor
from tiletune.program.program import CoreGroup, Program, cite
from tiletune.program.registers import FULL_MASK
from tiletune.program.routines import Library, Routines
from tiletune.program.steps import Setup
from tiletune.program.tensors import GlobalTensor

MAX_BLOCK_DIM = 65535

# Registers that outlast a kernel: what each is, what sets it, and what resets it.
_LASTING = {
    "mask": ("a partial mask", "SetVectorMask", "ResetMask()"),
    "counter_mode": ("counter mode", "SetMaskCount", "SetMaskNorm() and ResetMask()"),
    "atomic": ("atomic mode", "the start of atomic stores", "SetAtomicNone()"),
}


class Core(
    Functions,
    TopKs,
    Broadcasts,
    AxisReductions,
    FullSorts,
    ImageTransposes,
    Interpolations,
    Synchronisation,
    NzCopies,
    Transposes,
    AddDeqRelus,
    CompareRegister,
    Reductions,
    Totals,
    VecIndices,
    Scalars,
    ScalarLoops,
    Matmuls,
    Softmaxes,
    L1Loads,
    Scratch,
    Routines,
):
    """A vector core, as a kernel sees it. Its methods have the names of Ascend C."""

    def __init__(
        self,
        tensors: Sequence[Tensor],
        number: Int,
        block_dim: int,
        *,
        unroll: bool = False,
        library: Library | None = None,
    ) -> None:
        super().__init__(unroll=unroll)
        self._library = library or Library()
        self._tensors = {tensor.name: tensor for tensor in tensors}
        self._number, self._block_dim = number, block_dim

    def GetBlockIdx(self) -> Int:
        """This core's number. Like a loop's index, it stands for all cores that do the same."""
        return self._number

    def GetBlockNum(self) -> int:
        return self._block_dim

    def GlobalTensor(self, name: str) -> GlobalTensor:
        """The kernel argument of this name."""
        tensor = self._tensors[name]
        return GlobalTensor(tensor, tensor.dtype)

    def Assert(self, condition: bool, code: str, message: str) -> None:
        """Where `condition` is false, gives a finding of this code here. The kernel goes on."""
        if not condition:
            self._flaw(code_named(code), message)
            self._emit(Setup("an assertion"))

    def finish(self, first_core: int, index: Index) -> CoreGroup:
        self._add_stacks_to_buffers()
        if self._flaws:
            self._emit(Setup("the end of the kernel"))
        self._note_registers_left_set()
        return CoreGroup(first_core, index, self._phases, self._buffers)

    def _note_registers_left_set(self) -> None:
        """The partial mask of an ordinary masked call is none: such calls are meant to leave it."""
        for name, (what, setter, undo) in _LASTING.items():
            value = getattr(self._registers, name)
            if value != FULL_MASK and (source := self._set_by_hand.get((name, value))):
                message = f"{what} is still on at the end, for the next kernel on this core"
                self._flaw(Code.REGISTER_LEFT_SET, message, warning=True, fix=f"end with {undo}")
                self._emit(step := Setup(setter))
                step.source = source


def check_block_dim(block_dim: int) -> None:
    if not 1 <= block_dim <= MAX_BLOCK_DIM:
        message = f"blockDim = {block_dim} is outside 1 to {MAX_BLOCK_DIM}"
        raise Refusal(Code.LAUNCH, message, fix="use a blockDim from 1, even for an empty tensor")


@contextmanager
def _no_collections() -> Iterator[None]:
    """A Program is many small objects that all live on, so collecting meanwhile only costs."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_no_collections()
def build(
    kernel: Callable[[Core], None],
    tensors: Sequence[Tensor],
    block_dim: int = 1,
    *,
    auto_sync: bool = True,
    mixed: bool = False,
    unroll: bool = False,
) -> Program:
    """Calls `kernel` once for each group of like cores. `unroll` records every pass and core."""
    check_block_dim(block_dim)
    block_kind = BlockKind.of(mixed=mixed)
    core_count = block_kind.vector_cores(block_dim)
    groups: list[CoreGroup] = []
    first_core, library = 0, Library()
    while first_core < core_count:
        index = Index(1 if unroll else core_count - first_core, 0)
        number = Affine(first_core, {index: 1}) if index.count > 1 else first_core
        core = Core(tensors, number, block_dim, unroll=unroll, library=library)
        try:
            kernel(core)
        except ZeroDivisionError as error:
            raise _division_by_zero(error, first_core) from None
        groups.append(core.finish(first_core, index))
        first_core += index.count
    return Program(tensors, block_dim, groups, auto_sync, block_kind, routines=library.routines)


def _division_by_zero(error: ZeroDivisionError, core: int) -> Refusal:
    frames = traceback.extract_tb(error.__traceback__)
    frame = next(
        each for each in frames[::-1] if not each.filename.endswith(("index.py", "arith.py"))
    )
    place = f"core {core}, {frame.line}{cite((frame.filename, frame.lineno or 0))}"
    return Refusal(Code.DIV_BY_ZERO, "the kernel divides by zero", place)
