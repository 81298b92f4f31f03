"""A tiling that is ready to leave, and users' text made safe for where it goes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tiletune.ground.errors import InputError, Problem
from tiletune.ground.findings import Refusal
from tiletune.jobs.parallel import map_parallel
from tiletune.jobs.result import Result
from tiletune.jobs.tables.gate import GateOptions, as_it_stands
from tiletune.jobs.verify import verify
from tiletune.operator.base import Parameter
from tiletune.operator.space import Tiling
from tiletune.operator.structs import Struct
from tiletune.spec.case import Case


@dataclass(frozen=True)
class Shipped:
    case: Case
    tiling: Tiling
    result: Result

    @property
    def key(self) -> int:
        return int(self.tiling.get("tilingKey", 0))

    @property
    def block_dim(self) -> int:
        return int(self.tiling["blockDim"])

    @property
    def workspace_bytes(self) -> int:
        return self.result.workspace_bytes or 0

    def parameters(self) -> list[Parameter]:
        try:
            return self.case.operator.entry_parameters(self.tiling)
        except Refusal as refusal:  # with --force
            raise self.error(f"its parameters are not known: {refusal.finding.message}") from None

    def content(self) -> bytes:
        """The struct, as the kernel gets it."""
        _struct_of(self.case)
        return self.case.operator.packed(self.tiling)

    def error(self, message: str) -> InputError:
        return _error(self.case, message)


def _error(case: Case, message: str) -> InputError:
    return InputError(Problem(f"case {case.name}: {message}", case.file, case.line))


def _struct_of(case: Case) -> Struct:
    if case.operator.struct is None:
        raise _error(
            case,
            f"{case.op} has no whole tiling struct here, so it has no bytes; "
            "export its named fields with --to csv or --to cpp",
        )
    return case.operator.struct


def require_bytes(cases: Sequence[Case]) -> None:
    for case in cases:
        _struct_of(case)


def verified(cases: Sequence[Case], seed: int, jobs: int) -> Iterator[Result]:
    """A table's entry as it stands, and a spec's case as it is planned."""

    def job(case: Case) -> Result:
        return (
            as_it_stands(case, GateOptions(seed=seed)) if case.stored else verify(case, seed=seed)
        )

    return map_parallel(job, cases, jobs)


def c_string(text: str) -> str:
    """A literal that is safe in a comment too: no line end, trigraph or comment mark is left."""
    escaped = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?*' else f"\\{byte:03o}"
        for byte in text.encode()
    )
    return f'"{"".join(escaped)}"'


def spelled(value: Any) -> str:
    return str(list(value) if isinstance(value, tuple) else value)
