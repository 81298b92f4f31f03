"""Puts an imported tiling together with what the user says of its case."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tiletune.ground.errors import InputError, Problem, spelling_key, suggest
from tiletune.jobs.tables.importers.dumps import Dump
from tiletune.operator.base import BaseOperator
from tiletune.operator.keys import REQUIRED
from tiletune.operator.space import LAUNCH_FIELDS
from tiletune.operator.structs import Struct
from tiletune.ops.registry import find_operator
from tiletune.spec.case import Case
from tiletune.spec.loader import COMMON_KEYS, parse, parse_tiling
from tiletune.text.tree import Node

_OPTIONS = {
    "tilingKey": "--key",
    "blockDim": "--block-dim",
    "dtype": "--dtype",
    "shape": "--shape",
    "perm": "--perm",
}


@dataclass
class Draft:
    """A spec. It cannot be used while it `lacks` something; `missing` fields are derived."""

    spec: dict[str, Any]
    lacks: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def option_for(name: str) -> str:
    return _OPTIONS.get(name, f"--set {name}=VALUE")


def case_from(keys: Mapping[str, Any], folder: Path, user_code: bool = True) -> Case:
    """The case that options describe. They have no file or line to blame."""
    try:
        cases = parse(json.dumps(keys, ensure_ascii=False), "", folder, user_code=user_code)
    except InputError as error:
        unplaced = (each if each.file else Problem(each.message) for each in error.problems)
        raise InputError(*unplaced) from None
    if len(cases) != 1:
        raise InputError(f"the options describe {len(cases)} cases, but a tiling is for one")
    return cases[0]


class Target:
    """The operator and case that a tiling is for, as far as the user has said.

    `settings` holds keys and tiling fields alike. With no `op` there is only a `struct`.
    Its paths start in the current folder, and those of the draft in `folder`.
    """

    def __init__(
        self, settings: Mapping[str, Any], struct: Struct | None, folder: Path, user_code: bool
    ) -> None:
        self.kind: type[BaseOperator] | None = None
        self.case: Case | None = None
        self.folder, self.lacking_keys = folder, []
        if "op" in settings:
            self.kind = find_operator(Node(settings["op"], key="--op"), Path(), user_code)
        known = [*COMMON_KEYS, *(self.kind.spec_keys() if self.kind else ("dtype", "shape"))]
        spellings = {spelling_key(name): name for name in known if name != "tiling"}
        self.keys, self.overrides = {}, {}
        for name, value in settings.items():
            if key := spellings.get(spelling_key(name)):
                self.keys[key] = value
            else:
                self.overrides[name] = value
        if self.kind:
            required = (
                name for name, key in self.kind.spec_keys().items() if key.default is REQUIRED
            )
            self.lacking_keys = [name for name in required if name not in self.keys]
            self.case = None if self.lacking_keys else case_from(self.keys, Path(), user_code)
        own = self.case.operator.struct if self.case else getattr(self.kind, "struct", None)
        self.struct = struct or (own if isinstance(own, Struct) else None)

    def require_struct(self) -> Struct:
        if self.struct is None:
            if self.lacking_keys and self.kind and self.kind.checked_code == "source":
                raise InputError(
                    f"the struct of {self.keys['op']} depends on the case; give --spec"
                )
            raise InputError(
                f"the whole tiling struct of {self.keys['op']} is not modelled, so its bytes "
                "cannot be read; give its header with --struct, or import a --log"
            )
        return self.struct

    def log_fields(self) -> dict[str, Sequence[str]]:
        """What a log may name, each with the words that it takes in place of numbers."""
        in_struct = {each.name: each.words for each in self.struct.fields} if self.struct else {}
        return {**dict.fromkeys([*LAUNCH_FIELDS, *self._own_fields()], ()), **in_struct}

    def _own_fields(self) -> list[str]:
        """The operator's tiling fields. Before the case is known, those that need none."""
        if self.case:
            return list(self.case.operator.fields)
        parts = (getattr(self.kind, name, None) for name in ("fields", "knobs", "derived"))
        names = [name for part in parts if isinstance(part, Mapping) for name in part]
        in_struct = [each.name for each in self.struct.fields] if self.struct else []
        return list(dict.fromkeys(names or [*LAUNCH_FIELDS, *in_struct]))

    def draft(self, dump: Dump) -> Draft:
        names = self._own_fields()
        spellings = {spelling_key(name): name for name in names} | {name: name for name in names}
        draft = Draft(dict(self.keys), list(self.lacking_keys), warnings=list(dump.warnings))
        found: dict[str, Any] = {}
        foreign = []
        for name, value in dump.fields.items():
            guesses = (name, spelling_key(name), spelling_key(name.rpartition(".")[2]))
            own = next((spellings[each] for each in guesses if each in spellings), None)
            if own is None:
                foreign += [name] * (name not in LAUNCH_FIELDS)
            elif found.setdefault(own, value) != value:
                raise InputError(f"{name} is {value}, but another {own} is {found[own]}")
        for name, value in self.overrides.items():
            if spelling_key(name) in spellings:
                found[spellings[spelling_key(name)]] = _typed(value)
            elif name != "tilingKey" or _typed(value) != 0:  # a kernel without keys has 0
                raise InputError(f"unknown key or field {name[:60]!r}; {suggest(name, names)}")
        if foreign:
            draft.warnings.append(f"left out, as not modelled: {', '.join(foreign)}")
        tiling = {name: found[name] for name in names if name in found}
        absent = [name for name in names if name not in found]
        launch = [name for name in absent if name in LAUNCH_FIELDS]
        draft.missing = [name for name in absent if name not in launch or not self.kind]
        draft.lacks += launch if self.kind else []
        if self.case:
            operator = self.case.operator
            tiling = parse_tiling(Node.of(tiling), operator)
            if operator.struct:  # the others are only reported
                needed = {*operator.knobs, *(each.name for each in operator.struct.fields)}
                draft.missing = [name for name in draft.missing if name in needed]
            draft.spec = {"name": self.case.name, **self.case.spelled_out(self.folder)}
        draft.spec["tiling"] = tiling
        return draft


def _typed(value: Any) -> Any:
    return int(value) if re.fullmatch("[0-9]{1,30}", str(value)) else value
