"""A tiling function over ranges of shapes. docs/rules.md has the method."""

from collections.abc import Callable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from tiletune.chips import Chip
from tiletune.ground.errors import InputError, Problem, Problems, suggest
from tiletune.jobs.check.swept import domains_of
from tiletune.jobs.result import rounded_us
from tiletune.jobs.rule.checking import Checker, Depth
from tiletune.jobs.rule.domain import Shapes, entries_of
from tiletune.jobs.rule.file import Rule, dump_piece, kept_entries, write_rules
from tiletune.jobs.rule.pieces import Formulas
from tiletune.jobs.rule.verdict import RuleVerdict, verdict_on
from tiletune.jobs.tables.table import fingerprints
from tiletune.spec.loader import Loader, chip_option, respelled
from tiletune.text.files import check_writable, display_name, read_text
from tiletune.text.tree import Node

MAX_DOMAINS = 1000
MAX_SIZES = 4  # that are swept in one case


def _entries(
    spec: Path, chip: Chip | None, user_code: bool, folder: Path
) -> Iterator[tuple[dict[str, Any], Node]]:
    """Each domain's keys, with paths from `folder`, at the line of its case in the spec."""
    kinds = domains_of(read_text(spec), spec, chip, {}, user_code)
    sweeps = sorted((x for each in kinds for x in each), key=lambda each: each.node.line)
    if (count := sum(each.setting_count for each in sweeps)) > MAX_DOMAINS:
        message = f"its 'each' values make {count:,} domains, past the limit of {MAX_DOMAINS:,}"
        raise InputError(Problem(message, display_name(spec)))
    taken: set[str] = set()
    for swept in sweeps:
        if len(swept.sizes) > MAX_SIZES:
            raise swept.node.error(f"a rule is over {MAX_SIZES} ranges at most; fix some sizes")
        for entry in entries_of(swept, folder):
            name, number = entry["name"], 1
            while entry["name"] in taken:
                entry["name"] = f"{name}-{(number := number + 1)}"
            taken.add(entry["name"])
            yield entry, swept.node


def blank_rules(
    spec: Path, folder: Path, chip: Chip | None, user_code: bool, seed: int
) -> dict[Rule, dict[str, Any]]:
    """A rule with no pieces for each domain of a spec, and the keys that its file will have."""
    loader, rules = Loader(folder, chip, user_code, Problems()), {}
    for entry, place in _entries(spec, chip, user_code, folder):
        sweep = entry.pop("sweep") or entry["name"]
        node = place.holding(Node.of(entry, place.file).value)
        shapes = Shapes(loader, node, respelled(node, loader.problems), seed)
        named = {"name": entry["name"]} | ({"sweep": sweep} if sweep != entry["name"] else {})
        rules[Rule(entry["name"], sweep, shapes)] = named | entry
    return rules


def chosen(rules: Sequence[Rule], names: Sequence[str], file: Path) -> list[Rule]:
    """The rules that `--case` names, by their own names or by their sweep's."""
    known = dict.fromkeys(name for each in rules for name in (each.name, each.family))
    for name in names:
        if name not in known:
            message = f"--case: no case is named {name!r}; {suggest(name, known)[:400]}"
            raise InputError(Problem(message, display_name(file)))
    return [each for each in rules if not names or {each.name, each.family} & {*names}]


def rule(
    spec: str | PathLike[str],
    output: str | PathLike[str] | None = None,
    *,
    trials: int = 200,
    nominal: bool = False,
    seed: int = 0,
    jobs: int = 1,
    chip: str | PathLike[str] | None = None,
    cases: Sequence[str] = (),
    user_code: bool = True,
    on_progress: Callable[[str, float], None] = lambda doing, share: None,
) -> list[RuleVerdict]:
    """Makes and checks a rule for each domain of a spec, and writes them to `output`.

    The arguments are the options of `tiletune rule`. Bad input raises InputError.
    """
    from tiletune.jobs.rule.making import Maker  # which imports optuna
    from tiletune.jobs.search.result import Settings

    if min(trials, jobs) < 1:
        raise InputError("trials and jobs must be at least 1")
    path = None if output is None else Path(output)
    if path:
        check_writable(path)
        kept_entries(path)
    folder = path.parent if path else Path()
    entries = blank_rules(Path(spec), folder, chip_option(chip), user_code, seed)
    settings = Settings(trials=trials, seed=seed, nominal=nominal)
    made, verdicts, borrowed = [], [], dict[str, list[Formulas]]()
    for blank in chosen(list(entries), cases, Path(spec)):
        checker = Checker(Depth(seed=seed, jobs=jobs, on_progress=on_progress))
        maker, case = Maker(blank, settings, checker), blank.shapes.some_case
        each = maker.make(borrowed.get(kind := f"{case.line} {list(case.operator.knobs)}", ()))
        borrowed[kind] = [piece.formulas for piece in each.pieces]
        verdicts.append(verdict := verdict_on(each, checker))
        result = {
            **{key: getattr(verdict, key) for key in ("ok", "gain", "gain_range")},
            "checked": verdict.how_checked,
            "searched_us": [[*k, rounded_us(v)] for k, v in maker.tuned_us.items()],
            "fingerprints": fingerprints(case),
        }
        pieces = [dump_piece(piece, case) for piece in each.pieces]
        made.append(entries[blank] | {"pieces": pieces, "result": result})
    if path:
        write_rules(path, made, keeps_others=bool(cases))
    return verdicts
