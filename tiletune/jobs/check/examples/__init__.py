"""Works out what an operator may be given: from its own tests and samples, or else by trial."""

import os
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from tiletune.ascendc.framework.folders import Found
from tiletune.chips import DEFAULT_CHIP, Chip, parse_chip
from tiletune.ground.errors import Problems
from tiletune.jobs.check.doubts import Doubts
from tiletune.jobs.check.examples.example import Example
from tiletune.jobs.check.examples.family import Entries, Family
from tiletune.jobs.check.examples.finder import Finder
from tiletune.jobs.check.probe import Probes
from tiletune.jobs.check.runs import Runs
from tiletune.ops.folder.operator import FolderOperator
from tiletune.spec.case import Case
from tiletune.spec.loader import Loader
from tiletune.text.tree import Node

_MOST_OF_TESTS, _MOST_TRIED, _MOST_BY_TRIAL, _MOST_READINGS = 5, 10, 3, 6


def head_of(found: Found, folder: Path = Path()) -> Entries:
    """The keys that name an operator, in a spec in `folder`."""
    path = Path(os.path.relpath(found.folder, folder.resolve())).as_posix()
    named = {"operator": found.name} if found.in_project else {}
    return {"op": path if path.startswith(".") else f"./{path}", **named}


def _finder(found: Found, chip: Chip | None, defines: Mapping[str, str]) -> Finder:
    head = head_of(found) | ({"defines": dict(defines)} if defines else {})
    loader = Loader(Path(), chip, True, Problems())

    def load(entries: Entries) -> Case:
        node = Node.of(head | entries)
        return loader.case(node, node.mapping())

    operator = loader.operator(Node.of(head), Node.of(head).mapping())
    assert issubclass(operator, FolderOperator)
    chip = chip or parse_chip(Node(DEFAULT_CHIP), Path())
    return Finder(operator.folder.open(chip, found.name, [], dict(defines)), load)


class _Selection:
    """Keeps the families on which the kernel runs in good order. `rejected` are the others."""

    def __init__(self, finder: Finder, *, runs_kernel: bool) -> None:
        self._finder, self._runs_kernel = finder, runs_kernel
        self._doubts = Doubts(Runs(Probes(), 0, static=True))
        self._seen: set[str] = set()
        self.rejected: list[Family] = []

    def sound(self, examples: Iterator[Example]) -> Iterator[Family]:
        for example in islice(examples, _MOST_TRIED):
            for reading in islice(self._finder.readings(example), _MOST_READINGS):
                family = self._finder.family(reading)
                if family.identity in self._seen:
                    break
                if not self._runs_kernel or self._doubts.anchor(family, family.start):
                    self._seen.add(family.identity)
                    yield family
                    break
                self.rejected.append(family)


def families_of(
    found: Found,
    chip: Chip | None = None,
    defines: Mapping[str, str] = {},
    *,
    runs_kernel: bool = True,
) -> Iterator[Family]:
    """The most trustworthy first; at least one. Raises InputError or Refusal.

    Hosts take much that their kernels cannot, so with `runs_kernel` each is tried on the kernel.
    """
    finder = _finder(found, chip, defines)
    selection, kept = _Selection(finder, runs_kernel=runs_kernel), list[Family]()
    for family in islice(selection.sound(finder.of_tests()), _MOST_OF_TESTS):
        kept.append(family)
        yield family
    if not any(len(each.sizes) for each in kept):
        for family in islice(selection.sound(finder.by_trial()), _MOST_BY_TRIAL):
            kept.append(family)
            yield family
    if kept:
        covered = {name for each in kept for name in each.example.inputs}
        yield from selection.sound(finder.extensions(kept[0].example, covered))
    elif selection.rejected:  # the hunt will tell what is wrong with it
        yield selection.rejected[0]
    else:
        raise finder.nothing_found()
