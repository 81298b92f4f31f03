"""From what is named on the command line to operators and their domains."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tiletune.chips import Chip
from tiletune.ground.errors import Problems
from tiletune.jobs.check.domain import Domain
from tiletune.jobs.check.swept import domains_of
from tiletune.text.files import display_name, read_text


class Plan(NamedTuple):
    """An operator's domains, and in words where they come from."""

    domains: Sequence[Domain]
    origin: str


class Target(NamedTuple):
    """One operator. `plan` may take a build, and raises InputError or Refusal to skip it."""

    name: str
    path: str
    plan: Callable[[], Plan]


@dataclass(frozen=True)
class Finder:
    """Turns paths into targets, under the options that all of them share."""

    chip: Chip | None
    defines: Mapping[str, str]
    user_code: bool

    def _of_spec(self, path: Path) -> Iterator[Target]:
        shown = display_name(path)
        for domains in domains_of(read_text(path), path, self.chip, self.defines, self.user_code):
            plan = Plan(domains, shown)
            yield Target(domains[0].operator_name, shown, lambda plan=plan: plan)  # type: ignore[misc]

    def targets(self, paths: Sequence[Path]) -> list[Target]:
        """Raises InputError, with the problems of all paths."""
        problems, found = Problems(), list[Target]()
        for path in dict.fromkeys(paths):
            with problems.collect():
                found += self._of_spec(path)
        problems.raise_any()
        return found
