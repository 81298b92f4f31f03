"""Reads a spec or a table into cases, reporting every problem at once."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from tiletune.chips import DEFAULT_CHIP, Chip, parse_chip
from tiletune.ground.errors import InputError, Problem, Problems, some_of, spelling_key, suggest
from tiletune.ground.findings import Code, Refusal, code_named
from tiletune.operator.base import BaseOperator
from tiletune.operator.keys import REQUIRED
from tiletune.ops.registry import find_operator
from tiletune.spec.case import Case
from tiletune.spec.sweeps import Entries, Expansion
from tiletune.text.files import display_name, read_text
from tiletune.text.formats import check_format
from tiletune.text.kinds import Choice, listed
from tiletune.text.tree import Node, parse_documents

TABLE_FORMAT = 1
MAX_CASES = 100_000
RULES_KEY = "rules"  # what a rule has in place of cases

COMMON_KEYS = ("name", "op", "chip", "cache", "launch", "allow", "tiling", "result")
CACHE = Choice("cold", "warm")
LAUNCH = Choice("framework", "direct")

CODE = Choice(*(code.value for code in Code))
_DOCUMENT_KEYS = ("format", "cases")


def respelled(mapping: Node, problems: Problems) -> Entries:
    """The entries by `spelling_key`, so that a case overrides a key however either is typed."""
    entries: Entries = {}
    for key, node in mapping.mapping().items():
        if earlier := entries.get(spelling_key(key)):
            problems.add(node.error(f"repeats '{earlier.key}' of line {earlier.line}; keep one"))
        entries[spelling_key(key)] = node
    return entries


def allowed_codes(node: Node | None) -> tuple[Code, ...]:
    if node is None or node.value is None:
        return ()
    return tuple(dict.fromkeys(code_named(CODE.parse(each)) for each in listed(node)))


class Loader:
    """Turns a spec's entries into cases, and loads each operator and chip once."""

    def __init__(
        self, folder: Path, chip: Chip | None, user_code: bool, problems: Problems
    ) -> None:
        self.problems = problems
        self._folder, self._forced_chip, self._user_code = folder, chip, user_code
        self._chips: dict[str, Chip] = {}
        self._operators: dict[str, type[BaseOperator]] = {}
        self._case_count = 0

    def unexpanded(self, document: Node) -> tuple[Entries, list[tuple[Node, Entries, Expansion]]]:
        """The keys that all cases inherit; and each case's node, own keys and sweeps."""
        if RULES_KEY in document.mapping():
            raise document.error("this is a rule; give a spec here, and the rule with --rule")
        check_format(document, TABLE_FORMAT, "table")
        top = respelled(document, self.problems)
        inherited = {key: node for key, node in top.items() if key not in _DOCUMENT_KEYS}
        nodes = top["cases"].items("a list of cases") if "cases" in top else [document.holding({})]
        expansions = []
        for node in nodes:
            with self.problems.collect():
                own = respelled(node, self.problems)
                expansions.append((node, own, Expansion(inherited | own)))
        return inherited, expansions

    def case(self, node: Node, entries: Entries, suffix: str = "") -> Case:
        """The case of entries that have no sweep left. Raises InputError."""
        return self._case(node, entries, self.operator(node, entries), suffix)

    def cases(self, document: Node) -> Iterator[tuple[Case, Node | None]]:
        """Each case, and the node of its name if it has one of its own."""
        inherited, expansions = self.unexpanded(document)
        self._case_count += sum(expansion.count for _, _, expansion in expansions)
        if self._case_count > MAX_CASES:
            raise InputError(
                Problem(
                    f"expands to {self._case_count:,} cases, past the limit of {MAX_CASES:,}; "
                    "give the ranges a step, or split the file",
                    document.file,
                    document.line,
                )
            )
        used: set[type[BaseOperator]] = set()
        for node, own, expansion in expansions:
            for entries, suffix in expansion:
                with self.problems.collect():
                    operator = self.operator(node, entries)
                    used.add(operator)
                    self.check_keys(own, {operator})
                    case = self._case(node, entries, operator, suffix)
                    yield case, None if suffix else own.get("name")
        if used:
            self.check_keys(inherited, used, *_DOCUMENT_KEYS)

    def check_keys(self, entries: Entries, operators: set[type[BaseOperator]], *more: str) -> None:
        valid = [
            *COMMON_KEYS,
            *more,
            *sorted(key for each in operators for key in each.spec_keys()),
        ]
        known = set(map(spelling_key, valid))
        for key, node in entries.items():
            if key not in known:
                self.problems.add(node.error(f"unknown key; {suggest(node.key, valid)}"))

    def operator(self, case: Node, entries: Entries) -> type[BaseOperator]:
        if "op" not in entries:
            near = [node.key for key, node in entries.items() if key.startswith("op")]
            hint = f"rename '{near[0]}' to 'op'" if near else "add one, such as 'op: transpose'"
            raise case.error(f"'op' is missing; {hint}")
        name = entries["op"].text("an operator's name")
        if name not in self._operators:
            self._operators[name] = find_operator(entries["op"], self._folder, self._user_code)
        return self._operators[name]

    def _chip(self, entries: Entries) -> Chip:
        node = entries.get("chip", Node(DEFAULT_CHIP))
        written = repr(node.plain())
        if written not in self._chips:
            self._chips[written] = self._forced_chip or parse_chip(node, self._folder)
        return self._chips[written]

    def _values(self, case: Node, entries: Entries, operator: type[BaseOperator]) -> dict[str, Any]:
        problems = Problems()
        values = {}
        for name, key in operator.spec_keys().items():
            node = entries.get(spelling_key(name))
            with problems.collect():
                if node is not None and (node.value is not None or key.default is REQUIRED):
                    values[name] = key.kind.parse_in(node, self._folder)
                elif key.default is REQUIRED:
                    raise case.error(f"'{name}' is missing; add it: {key.help}")
        problems.raise_any()
        return values

    def _case(self, node: Node, entries: Entries, kind: type[BaseOperator], suffix: str) -> Case:
        problems = Problems()
        chip, cache, values, tiling, name = self._chip({}), "cold", None, {}, None
        with problems.collect():
            chip = self._chip(entries)
        with problems.collect():
            cache = CACHE.parse(entries["cache"]) if "cache" in entries else cache
        launch = "framework"
        with problems.collect():
            launch = LAUNCH.parse(entries["launch"]) if "launch" in entries else launch
        allow: tuple[Code, ...] = ()
        with problems.collect():
            allow = allowed_codes(entries.get("allow"))
        with problems.collect():
            name = entries["name"].text("a name") + suffix if "name" in entries else None
        with problems.collect():
            values = self._values(node, entries, kind)
        operator = kind(chip, values or {})
        # Some operators' fields follow from their keys.
        knows_fields = isinstance(kind.knobs, Mapping) if values is None else operator.knows_fields
        stored = entries["result"].plain() if "result" in entries else None
        stored = stored if isinstance(stored, dict) else {}
        if "tiling" in entries and knows_fields:
            with problems.collect():
                given = entries["tiling"]
                if operator.remakes_fields:
                    given, former = _remade(given, operator, stored)
                    stored |= {"tiling": former} if stored else {}
                tiling = parse_tiling(given, operator)
        problems.raise_any()
        if unset := [each for each in operator.needed_fields if each not in tiling]:
            what = f"{operator.entry_name} takes {some_of(unset)} by value, but nothing gives one"
            raise node.error(f"{what}; add a var, a knob or a derive entry of that name")
        family = name.removesuffix(suffix) if name else ""
        if stored and not suffix:  # a table of release 0.1 has only the sizes after the name
            family = str(stored.get("sweep") or re.sub(r"(-\d+)+$", "", family))
        name = name or operator.label()
        return Case(
            name, operator, cache, tiling, stored, node.file, node.line, family, allow, launch
        )


def _remade(
    node: Node, operator: BaseOperator, stored: Mapping[str, Any]
) -> tuple[Node, dict[str, Any]]:
    """The fields to take literally, and all that can be read, for an operator that remakes them.

    A table's entry may be older than the host, so it gives only its knobs and its held fields.
    """
    given = {} if node.value is None else node.mapping()
    knobs = node.holding({name: each for name, each in given.items() if name in operator.knobs})
    with suppress(Refusal):  # other knobs may mean another struct, with other fields
        operator.derive(parse_tiling(knobs, operator))
    former = {}
    for name in given.keys() & operator.fields.keys():
        with suppress(InputError):
            former[name] = operator.fields[name].parse(given[name])
    kept = {*operator.knobs, *former.keys() & set(map(str, stored.get("held") or ()))}
    taken = {name: each for name, each in given.items() if name in kept or not stored}
    return node.holding(taken), {name: former[name] for name in given if name in former}


def parse_tiling(node: Node, operator: BaseOperator) -> dict[str, Any]:
    if node.value is None:
        return {}
    problems = Problems()
    tiling = {}
    for name, each in node.fields(operator.fields, noun="tiling field", problems=problems).items():
        try:
            tiling[name] = operator.fields[name].parse(each)
        except InputError as error:
            problems.add(error)
    problems.raise_any()
    return tiling


def parse(
    text: str,
    file: str,
    folder: Path,
    *,
    chip: Chip | None = None,
    user_code: bool = True,
    keep_duplicates: bool = False,
) -> list[Case]:
    """The cases of a spec's text. `keep_duplicates` leaves equal names for the caller to report."""
    problems = Problems()
    documents = parse_documents(text, file, problems)
    return cases_from(documents, folder, problems, chip, user_code, keep_duplicates)


def cases_from(
    documents: list[Node],
    folder: Path,
    problems: Problems,
    chip: Chip | None = None,
    user_code: bool = True,
    keep_duplicates: bool = False,
) -> list[Case]:
    loader = Loader(folder, chip, user_code, problems)
    found: list[tuple[Case, Node | None]] = []
    for document in documents:
        with loader.problems.collect():
            found += loader.cases(document)
    taken: dict[str, int] = {}
    for case, name in found:
        if name and case.name in taken and not keep_duplicates:
            loader.problems.add(
                name.error(f"line {taken[case.name]} has this name too; rename one")
            )
        elif name:
            taken[case.name] = name.line
    loader.problems.raise_any()
    taken = dict.fromkeys(taken, 1)
    return [case if name else _named_apart(case, taken) for case, name in found]


def _named_apart(case: Case, taken: dict[str, int]) -> Case:
    """Makes a name unique. `taken` has the last number that was put after each name."""
    name = case.name
    while name in taken:
        taken[case.name] += 1
        name = f"{case.name}-{taken[case.name]}"
    taken[name] = 1
    return case if name == case.name else replace(case, name=name)


def chip_option(chip: str | PathLike[str] | None) -> Chip | None:
    return None if chip is None else parse_chip(Node(str(chip), key="--chip"), Path())


def load(
    path: str | PathLike[str] = "op.yaml",
    *,
    chip: str | PathLike[str] | None = None,
    user_code: bool = True,
    keep_duplicates: bool = False,
) -> list[Case]:
    """The cases of a spec or a table. `-` is standard input.

    `chip`, a name or a file, replaces the spec's. Without `user_code`, a spec that names Python
    or C++ is refused. Bad input raises InputError.
    """
    path = Path(path)
    forced = chip_option(chip)
    text, file = read_text(path), display_name(path)
    return parse(
        text, file, path.parent, chip=forced, user_code=user_code, keep_duplicates=keep_duplicates
    )
