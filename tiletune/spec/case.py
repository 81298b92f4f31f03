"""One operator call, with everything that a spec says about it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tiletune.chips import Chip
from tiletune.ground.findings import Code, Finding
from tiletune.operator.base import BaseOperator
from tiletune.operator.space import Tiling


@dataclass(frozen=True, eq=False)
class Case:
    """One operator call. `tiling` has the user's fields, and `stored` a table entry's `result`."""

    name: str
    operator: BaseOperator
    cache: str = "cold"
    tiling: Tiling = field(default_factory=dict)
    stored: Mapping[str, Any] = field(default_factory=dict)
    file: str = ""
    line: int = 0
    family: str = ""  # the name of the sweep that it came from
    allow: tuple[Code, ...] = ()  # errors that are to be warnings
    launch: str = "framework"

    @property
    def op(self) -> str:
        return self.operator.name

    @property
    def chip(self) -> Chip:
        return self.operator.chip

    @property
    def warm(self) -> bool:
        return self.cache == "warm"

    @property
    def direct(self) -> bool:
        return self.launch == "direct"

    def with_allowed(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings, with a warning for each error whose code the case allows."""
        return [
            replace(each, severity="warning") if each.code in self.allow else each
            for each in findings
        ]

    def for_seed(self, seed: int) -> "Case":
        """The case for one seed's inputs, on which a kernel that reads values back depends."""
        return replace(self, operator=self.operator.for_seed(seed))

    def spelled_out(self, folder: Path | None = None) -> dict[str, Any]:
        """Every key but the name and the tiling, as plain data. Paths are relative to `folder`."""
        operator = self.operator
        values = {name: (key.kind, key.of(operator)) for name, key in operator.spec_keys().items()}
        return {
            "op": operator.spec_name(folder),
            "chip": self.chip.dump(),
            "cache": self.cache,
            **({"launch": self.launch} if self.direct else {}),
            **({"allow": [each.value for each in self.allow]} if self.allow else {}),
            **{
                name: kind.dump_in(value, folder)
                for name, (kind, value) in values.items()
                if value is not None
            },
        }
