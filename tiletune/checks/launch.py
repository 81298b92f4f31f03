"""Whether the chip can run this many blocks."""

from collections.abc import Iterator

from tiletune.chips import Chip
from tiletune.chips.cores import BlockKind
from tiletune.ground.findings import Code, Finding, finding
from tiletune.program.program import Program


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
    fewest = min(program.groups, key=lambda group: len(group.phases))
    most = max(program.groups, key=lambda group: len(group.phases))
    if len(fewest.phases) < len(most.phases):
        yield finding(
            Code.SYNC,
            f"core {most.first_core} calls SyncAll {len(most.phases) - 1} times and core "
            f"{fewest.first_core} only {len(fewest.phases) - 1}, so the kernel hangs",
            fix="let every core reach every SyncAll, idle ones too",
        )
