"""What a check has found out. It is plain data, since it comes from another process."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from tiletune.ground.findings import Finding
from tiletune.jobs.result import Result

Status = Literal["passed", "failed", "skipped"]


@dataclass
class Witness(Result):
    """The smallest failing case of one fault. docs/check.md explains the fields."""

    operator: str = ""
    case: dict[str, Any] = field(default_factory=dict)
    point: str = ""
    inputs: list[str] = field(default_factory=list)
    fails: str = ""
    neighbour: str | None = None
    command: str = ""


@dataclass
class OperatorCheck:
    """The verdict on one operator, and what it rests on. docs/check.md explains the fields."""

    name: str
    status: Status
    reason: str | None = None
    shapes: int = 0
    refused: int = 0
    tiling_keys: list[int] = field(default_factory=list)
    target: str = ""
    domain: list[str] = field(default_factory=list)
    host_calls: int = 0
    shapes_with_values: int = 0
    most_elements: int = 0
    dtypes: list[str] = field(default_factory=list)
    reference: str | None = None
    refusals: dict[str, int] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # by the names that findings cite
    witnesses: list[Witness] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        entries = {each.name: getattr(self, each.name) for each in fields(self)}
        del entries["witnesses"], entries["files"]
        return entries | {"warnings": [each.to_json() for each in self.warnings]}


@dataclass
class Check:
    """The verdicts on all operators, in the order of their targets."""

    operators: list[OperatorCheck]

    @property
    def cases(self) -> list[Witness]:
        return [witness for each in self.operators for witness in each.witnesses]

    @property
    def ok(self) -> bool:
        """Whether none has failed, and not all were skipped."""
        statuses = {each.status for each in self.operators}
        return "passed" in statuses and "failed" not in statuses
