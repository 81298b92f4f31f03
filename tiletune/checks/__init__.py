"""Checks on the Program alone. Their cost does not grow with the tensors."""

from collections.abc import Callable

from tiletune.checks.coverage import check_coverage, check_inputs
from tiletune.checks.launch import check_launch
from tiletune.checks.layout import check_layout
from tiletune.checks.operands import check_operands
from tiletune.checks.overlap import check_overlap
from tiletune.checks.sync import check_sync
from tiletune.checks.tiles import check_tiles
from tiletune.chips import Chip
from tiletune.ground.findings import Finding, errors
from tiletune.program.memory import Tensor
from tiletune.program.program import Program


def check(
    program: Program, chip: Chip, masked_bytes: Callable[[Tensor], int] = lambda _: 0
) -> list[Finding]:
    """Every static finding, causes before their consequences.

    `masked_bytes` says how much of an output need not be written.
    """
    findings = [
        *program.flaws,
        *check_launch(program, chip),
        *check_layout(program, chip),
        *check_tiles(program),
        *check_operands(program, chip),
        *check_overlap(program),
        *check_sync(program),
        *check_inputs(program),
    ]
    return findings if errors(findings) else [*findings, *check_coverage(program, masked_bytes)]
