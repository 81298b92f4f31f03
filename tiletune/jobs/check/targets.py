"""From what is named on the command line to operators and their domains."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tiletune.ascendc.framework.folders import (
    Found,
    find_operators,
    is_operator_folder,
    operators_in,
)
from tiletune.chips import Chip
from tiletune.ground.errors import InputError, Problem, Problems
from tiletune.jobs.check.domain import Domain
from tiletune.jobs.check.examples import families_of
from tiletune.jobs.check.swept import Swept, domains_of
from tiletune.text.files import display_name, read_text

OWN_SPEC = "tiletune.yaml"


class Plan(NamedTuple):
    """An operator's domains, and in words where they come from."""

    domains: Sequence[Domain]
    origins: list[str]


class Target(NamedTuple):
    """One operator. `plan` may take a build, and raises InputError or Refusal to skip it."""

    name: str
    path: str
    plan: Callable[[], Plan]


def _owners(files: Sequence[Path]) -> Iterator[Path]:
    """The operators' folders that hold these files, which may have been deleted."""
    for file in files:
        around = (Path(os.path.normpath(file)), *Path(os.path.normpath(file)).parents)
        yield from list(filter(is_operator_folder, around))[:1]


@dataclass(frozen=True)
class Targets:
    """Turns paths into targets, under the options that all of them share."""

    chip: Chip | None
    defines: Mapping[str, str]
    user_code: bool
    shapes: int  # more guessed domains than runs would only cost builds

    def _swept(self, text: str, path: Path) -> list[list[Swept]]:
        return domains_of(text, path, self.chip, self.defines, self.user_code)

    def _of_spec(self, path: Path) -> Iterator[Target]:
        text, shown = read_text(path), display_name(path)

        def plan(number: int) -> Plan:  # anew, since processes cannot share a running host
            return Plan(self._swept(text, path)[number], [shown])

        for number, domains in enumerate(self._swept(text, path)):
            yield Target(domains[0].operator_name, shown, partial(plan, number))

    def _plan(self, found: Found) -> Plan:
        if found.reason:
            raise InputError(found.reason)
        if (spec := Path(os.path.relpath(found.folder / OWN_SPEC))).exists():
            every = [each for own in self._swept(read_text(spec), spec) for each in own]
            if own := [x for x in every if not found.in_project or x.is_for(found.name)]:
                return Plan(own, [str(spec)])
        families = list(islice(families_of(found, self.chip, self.defines), self.shapes))
        return Plan(families, [f"{x.outline}, from {x.example.origin}" for x in families])

    def _of_folder(self, path: Path) -> Iterator[Target]:
        if not self.user_code:
            message = "checking a folder would run its code, and --no-user-code is on"
            raise InputError(Problem(message, str(path)))
        top = path.resolve()
        operators = list(find_operators(top)) or operators_in(top) * is_operator_folder(top)
        if not operators:
            message = "there is no operator here: no folder has an op_host"
            raise InputError(Problem(message, str(path)))
        for found in operators:
            name = found.name if found.in_project else found.folder.name
            shown = path / found.folder.relative_to(top)
            yield Target(name, str(shown), partial(self._plan, found))

    def of(self, paths: Sequence[Path], *, changed: bool = False) -> list[Target]:
        """Raises InputError, with the problems of all paths."""
        problems, found = Problems(), dict[object, Target]()
        for path in dict.fromkeys(_owners(paths) if changed else paths):
            with problems.collect():
                is_folder = os.path.isdir(path)  # noqa: PTH112 (a name may be too long)
                for n, each in enumerate(
                    self._of_folder(path) if is_folder else self._of_spec(path)
                ):
                    found.setdefault(
                        (Path(each.path).resolve(), each.name if is_folder else n), each
                    )
        problems.raise_any()
        return list(found.values())
