"""A spec's cases as domains: each `range` is a size, and each `each` a choice."""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import prod
from pathlib import Path

from tiletune.chips import Chip
from tiletune.ground.errors import InputError, Problem, Problems, spelling_key
from tiletune.jobs.check.domain import Axis, Domain, Point, moved
from tiletune.spec.case import Case
from tiletune.spec.loader import Loader
from tiletune.spec.sweeps import Entries, Expansion, Sweep, label
from tiletune.text.files import display_name
from tiletune.text.tree import Node, Numeral, parse_documents

_EVERYDAY_SIZE = 64
_NAMING_KEYS = ("op", "operator", "source", "entry")  # cases that differ in these differ in kernel


def _axes(sweeps: list[Sweep]) -> Iterator[Axis]:
    totals, seen = Counter(node.key for node, _ in sweeps), Counter[str]()
    for node, values in sweeps:
        seen[node.key] += 1
        name = node.key + (f"#{seen[node.key]}" if totals[node.key] > 1 else "")
        if isinstance(values, range):
            yield Axis(name, values)
        else:
            yield Axis.choice(name, [label(each) for each in values if isinstance(each, Node)])


class Swept(Domain):
    """One entry of a spec's `cases`."""

    def __init__(
        self, loader: Loader, node: Node, expansion: Expansion, defines: Mapping[str, str]
    ) -> None:
        self._loader, self.node, self._expansion, self._defines = loader, node, expansion, defines
        self.axes = list(_axes(expansion.sweeps))
        self.start = self.with_sizes((0,) * len(self.axes), _EVERYDAY_SIZE)

    def _entries(self, point: Point) -> tuple[Entries, str]:
        chosen = []
        for (node, values), value in zip(self._expansion.sweeps, point, strict=True):
            given = None if isinstance(values, range) else values[value]
            chosen.append(node.holding(given.value if isinstance(given, Node) else Numeral(value)))
        return self._expansion.at(chosen)

    def sweep_node(self, axis: int) -> Node:
        return self._expansion.sweeps[axis][0]

    @property
    def setting_count(self) -> int:
        return prod(self.axes[n].count for n in self.choices)

    @property
    def first_entries(self) -> Entries:
        return self._entries(self.start)[0]

    @property
    def operator_name(self) -> str:
        entries = self.first_entries
        own = (entries[key].text() for key in ("operator", "entry") if key in entries)
        return next(own, self._loader.operator(self.node, entries).name).partition("<")[0]

    def is_for(self, operator: str) -> bool:
        return spelling_key(self.operator_name) == spelling_key(operator)

    def case(self, point: Point) -> Case:
        entries, suffix = self._entries(point)
        if self._defines:
            if "defines" not in self._loader.operator(self.node, entries).spec_keys():
                raise entries["op"].error("-D is for C++, and this operator has none")
            own = entries["defines"].mapping() if "defines" in entries else {}
            given = Node.of(dict(self._defines), key="-D")
            entries = entries | {"defines": given.holding(own | given.mapping())}
        return self._loader.case(self.node, entries, suffix)

    def require_cases(self) -> None:
        """Raises InputError for a key or a choice that is wrong whatever the sizes are."""
        starts = [moved(self.start, n, v) for n in self.choices for v in self.axes[n].values]
        for start in dict.fromkeys([self.start, *starts]):
            errors = []
            for size in (_EVERYDAY_SIZE, 0, 1, 1 << 12):
                try:
                    self.case(self.with_sizes(start, size))
                    break
                except InputError as error:
                    errors.append(error)
            else:
                raise errors[0]


def domains_of(
    text: str, path: Path, chip: Chip | None, defines: Mapping[str, str], user_code: bool
) -> list[list[Swept]]:
    """The domains of each operator in a spec. Raises InputError."""
    problems = Problems()
    loader = Loader(path.parent, chip, user_code, problems)
    by_kernel: dict[str, list[Swept]] = {}
    for document in parse_documents(text, display_name(path), problems):
        inherited, expansions = loader.unexpanded(document)
        operators = set()
        for node, own, expansion in expansions:
            with problems.collect():
                domain = Swept(loader, node, expansion, defines)
                entries = domain.first_entries
                operators.add(operator := loader.operator(node, entries))
                loader.check_keys(own, {operator})
                domain.require_cases()
                naming = [entries[key].plain() for key in _NAMING_KEYS if key in entries]
                by_kernel.setdefault(repr(naming), []).append(domain)
        if operators:
            loader.check_keys(inherited, operators)
    problems.raise_any()
    if not by_kernel:
        raise InputError(Problem("cases: the list is empty; add a case", display_name(path)))
    return list(by_kernel.values())
