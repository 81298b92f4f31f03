"""What a command has found out about one case."""

from dataclasses import dataclass, field, fields
from math import floor
from typing import Any, Literal

from tiletune.ground.findings import Code, Finding, errors
from tiletune.jobs.evaluate import Evaluation
from tiletune.operator.parts import TilingRule
from tiletune.operator.space import Tiling
from tiletune.program.index import extremes
from tiletune.program.memory import GM, UB
from tiletune.program.program import Program, ub_bytes
from tiletune.program.steps import Instruction, Step
from tiletune.spec.case import Case
from tiletune.timing import bound_us
from tiletune.timing.demand import demand_of, demand_shown

Checked = Literal["static", "sampled", "full"]


@dataclass
class Result:
    """The fields of the JSON report, which docs/commands.md explains. Times are predicted."""

    name: str
    op: str
    chip: str
    checked: Checked = "static"
    kernel: str = "model"
    tiling: Tiling | None = None
    ub_bytes: int | None = None
    workspace_bytes: int | None = None
    time_us: float | None = None
    bound_us: float | None = None
    stock_time_us: float | None = None
    stock_tiling: Tiling | None = None
    counts: dict[str, int] | None = None
    ub_map: list[dict[str, Any]] = field(default_factory=list)
    core_split: list[dict[str, int]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    printed: str = ""  # by the kernel; it is left out of the JSON

    @property
    def ok(self) -> bool:
        return not errors(self.findings)

    @property
    def stock_not_dispatched(self) -> bool:
        """Whether the vendor would run another kernel, so that stock is not the one to beat."""
        return any(each.code is Code.NOT_DISPATCHED for each in self.findings)

    def to_json(self) -> dict[str, Any]:
        entries = {each.name: getattr(self, each.name) for each in fields(self)}
        del entries["findings"], entries["printed"]
        head = {"name": self.name, "op": self.op, "chip": self.chip, "ok": self.ok}
        return head | entries | {"findings": [each.to_json() for each in self.findings]}


def rounded_us(time_us: float | None) -> float | None:
    return None if time_us is None else round(time_us, 4)


def bare_result(case: Case, *findings: Finding) -> Result:
    return Result(
        case.name,
        case.op,
        case.chip.name,
        kernel=case.operator.checked_code,
        findings=case.with_allowed(findings),
    )


def result_of(case: Case, evaluation: Evaluation, stock: Evaluation | None) -> Result:
    operator, tiling = case.operator, evaluation.tiling
    result = bare_result(case, *evaluation.findings, *operator.warnings())
    result.tiling = tiling
    result.time_us = rounded_us(evaluation.time_us)
    demand = demand_of(operator.arguments)
    if evaluation.program and evaluation.prediction and operator.kernel_files():
        demand = demand_shown(evaluation.program)
    least_us = bound_us(demand, operator.multiply_adds, case.chip, case.warm, direct=case.direct)
    result.bound_us = floor(1e4 * least_us) / 1e4
    result.notes = list(operator.notes(tiling))
    if stock:
        result.stock_tiling, result.stock_time_us = stock.tiling, rounded_us(stock.time_us)
    if program := evaluation.program:
        describe(result, program)
        least_bytes = TilingRule.workspace_bytes(operator, tiling)  # an override may be too low
        result.workspace_bytes = max(operator.workspace_bytes(tiling), least_bytes)
    return result


def describe(result: Result, program: Program) -> None:
    """Fills in what the Program alone tells."""
    result.ub_bytes = ub_bytes(program.buffers)
    result.notes += program.notes
    result.counts = counts(program)
    result.ub_map = ub_map(program)
    result.core_split = _core_split(program)


def counts(program: Program) -> dict[str, int]:
    """How many calls of each kind all cores make, no-ops included."""
    totals = dict.fromkeys(
        ("load", "store", "ub_copy", "trans5hd", "gm_bytes_read", "gm_bytes_written"), 0
    )
    for instruction, site in program.instructions:
        totals[instruction.kind] = totals.get(instruction.kind, 0) + site.runs
        for key, regions in (
            ("gm_bytes_read", instruction.reads),
            ("gm_bytes_written", instruction.writes),
        ):
            for region in regions:
                if region.memory.space is GM:
                    totals[key] += site.runs * region.size_bytes
    return totals


def ub_map(program: Program) -> list[dict[str, Any]]:
    used_bytes: dict[str, int] = {}
    for instruction, _ in program.instructions:
        for region in instruction.writes:
            if region.memory.space is UB:
                name, end = region.memory.home.name, extremes(region.start)[1] + region.reach_bytes
                used_bytes[name] = max(used_bytes.get(name, 0), end)
    return [
        {
            "name": buffer.name,
            "address": buffer.address,
            "buffers": buffer.slots,
            "buffer_bytes": buffer.size_bytes,
            "used_bytes": used_bytes.get(buffer.name, 0),
        }
        for buffer in program.buffers
    ]


def _core_split(program: Program) -> list[dict[str, int]]:
    """Runs of cores that store equally often and equally much."""

    def stored(step: Step) -> list[int]:
        writes = step.writes if isinstance(step, Instruction) else ()
        return [region.size_bytes for region in writes if region.memory.space is GM]

    stores = program.per_core(lambda step: len(stored(step)))
    stored_bytes = program.per_core(lambda step: sum(stored(step)))
    split: list[dict[str, int]] = []
    for group, count, size_bytes in zip(program.groups, stores, stored_bytes, strict=True):
        work = {"stores": count, "stored_bytes": size_bytes}
        if split and work.items() <= split[-1].items():
            split[-1]["cores"] += group.index.count
        else:
            split.append({"first_core": group.first_core, "cores": group.index.count, **work})
    return split
