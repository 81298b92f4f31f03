"""Checks on the Program alone. Their cost does not grow with the tensors."""

from tiletune.checks.launch import check_launch
from tiletune.checks.layout import check_layout
from tiletune.checks.operands import check_coverage, check_operands
from tiletune.checks.overlap import check_overlap
from tiletune.checks.sync import check_sync
from tiletune.chips import Chip
from tiletune.ground.findings import Finding, errors
from tiletune.program.program import Program


def check(program: Program, chip: Chip) -> list[Finding]:
    """Every static finding, causes before their consequences."""
    findings = [
        *program.flaws,
        *check_launch(program, chip),
        *check_layout(program, chip),
        *check_operands(program),
        *check_overlap(program),
        *check_sync(program),
    ]
    return findings if errors(findings) else [*findings, *check_coverage(program)]
