"""What a host has to ask of the framework, given what its kernel does."""

from tiletune.ascendc.framework.calls import Answer
from tiletune.ground.findings import Code, finding
from tiletune.operator.parts import SYSTEM_WORKSPACE_BYTES
from tiletune.program.isa.sync import CoreBarrier
from tiletune.program.memory import Tensor
from tiletune.program.program import Program

_BATCH_MODE = 1


def _uses_workspace(program: Program) -> bool:
    regions = (x for each, _ in program.instructions for x in each.reads + each.writes)
    return any(isinstance(x.memory, Tensor) and x.memory.role == "workspace" for x in regions)


def remark_on(program: Program, answer: Answer, block_dim: int) -> None:
    """Adds to the Program's flaws and notes."""
    barrier = next((x for x in program.sites if isinstance(x.step, CoreBarrier)), None)
    if block_dim > 1 and answer.schedule_mode != _BATCH_MODE and barrier:
        message = (
            f"the kernel calls {barrier.step.name} on several cores, but the host does not set the "
            "schedule mode, so it can deadlock beside a kernel of another stream"
        )
        fix = "call context->SetScheduleMode(1) in the tiling function"
        program.flaws.append(finding(Code.SYNC, message, barrier.where(), fix=fix, warning=True))
    for name in answer.misread:
        message = f"the host reads the attribute {name} as another type than the OpDef gives it"
        fix = "read a Float as float, an Int as int64_t and a Bool as bool"
        program.flaws.append(finding(Code.NARROWING, message, fix=fix, warning=True))
    if answer.workspace_bytes <= SYSTEM_WORKSPACE_BYTES and _uses_workspace(program):
        program.notes.append(
            f"the host asks for a workspace of {answer.workspace_bytes} B, and the kernel's "
            "pointer lies 16 MiB into that; add its own bytes to GetLibApiWorkSpaceSize()"
        )
