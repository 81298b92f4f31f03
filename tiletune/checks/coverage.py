"""Whether the stores go where they should: enough into each output, and none into an input."""

from collections.abc import Callable, Iterator

from tiletune.ground.findings import Code, Finding, FindingMerger, finding
from tiletune.program.memory import Tensor
from tiletune.program.program import Program


def check_coverage(program: Program, masked_bytes: Callable[[Tensor], int]) -> Iterator[Finding]:
    """Fewer bytes stored than an output needs: no need to run anything."""
    stored = {tensor: 0 for tensor in program.tensors if tensor.role == "output"}
    for instruction, site in program.instructions:
        for region in instruction.writes:
            if isinstance(region.memory, Tensor) and region.memory in stored:
                stored[region.memory] += region.size_bytes * site.runs
    for tensor, stored_bytes in stored.items():
        if (lack_bytes := tensor.size_bytes - stored_bytes) > 0 and lack_bytes > masked_bytes(
            tensor
        ):
            counts = f"{stored_bytes} B of {tensor.name}, which has {tensor.size_bytes} B"
            yield finding(Code.UNWRITTEN_OUTPUT, f"the cores together store only {counts}")


def check_inputs(program: Program) -> list[Finding]:
    merger = FindingMerger()
    for instruction, site in program.instructions:
        for region in instruction.writes:
            tensor = region.memory
            if isinstance(tensor, Tensor) and tensor.role == "input" and region.reach_bytes:
                message = f"the kernel stores into {tensor.name}, which is an input"
                merger.add(
                    finding(Code.INPUT_WRITTEN, message, site.where(), count=site.runs), tensor
                )
    return merger.findings
