"""Tiling fields from OP_LOGD lines. Those are printf calls, with no common format."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from tiletune.ground.errors import InputError, Problem, spelling_key, suggest
from tiletune.jobs.tables.importers.dumps import Dump

_ALIASES = {"numblocks": "blockDim", "blocknum": "blockDim"}
_NUMBER = r"[-+]?(?:0x[0-9a-f]{1,16}|\d{1,30}(?:\.\d{1,30})?(?:e[-+]?\d{1,2})?)"
_PAIR = re.compile(
    rf"""(?<![\w.])
    (?P<label> block[ ]dim | tiling[ ]key | [a-z_](?: [\w.] | \[\d{{1,5}}\](?=\.) ){{0,120}}+ )
    (?: \[(?P<index>\d{{1,4}})\] )? (?:\(\))? ["']?
    (?: [ \t]++is\b[ \t]*+[:=]? | [ \t]*+[:=] | [ \t]*+(?=\[) ) [ \t]*+
    (?: [\[{{(] (?P<list> (?:[ ,]*+{_NUMBER}(?![\w.]))++ ) [ ,]*+[\]}})]
      | (?P<number> {_NUMBER} ) (?!\w|\.\d)
      | (?=(?P<word> [a-z]\w*+ ))  # not consumed: it may be the next label
    )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def _value(text: str) -> Any:
    text = {"true": "1", "false": "0"}.get(text.lower(), text)
    if not re.fullmatch(_NUMBER, text, re.IGNORECASE):
        return text
    if "x" in text.lower():
        return int(text, 16)
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def _labels(fields: Collection[str], renames: Mapping[str, str]) -> dict[str, str]:
    """The field for each label. A nested field also goes by its last name, if it alone has it."""
    own = {spelling_key(name): name for name in fields}
    short: dict[str, list[str]] = {}
    for key, name in own.items():
        short.setdefault(key.rpartition(".")[2], []).append(name)
    labels = _ALIASES | {key: names[0] for key, names in short.items() if len(names) == 1} | own
    for label, name in renames.items():
        if spelling_key(name) not in own:
            raise InputError(f"--map: there is no field {name[:60]!r}; {suggest(name, fields)}")
        labels[spelling_key(label).replace(" ", "")] = own[spelling_key(name)]
    return labels


def from_log(
    text: str,
    fields: Mapping[str, Sequence[str]],
    file: str,
    renames: Mapping[str, str] = {},
) -> Dump:
    """`fields` lists the words of those that take words. `renames` maps labels to fields."""
    labels = _labels(fields, renames)
    seen: dict[str, dict[int | None, tuple[Any, int]]] = {}
    for number, line in enumerate(unicodedata.normalize("NFKC", text).split("\n"), 1):
        for pair in _PAIR.finditer(line):
            path = spelling_key(pair["label"]).replace(" ", "").split(".")
            ends = (".".join(path[start:]) for start in range(len(path)))
            name = next((labels[end] for end in ends if end in labels), None)
            written = pair["list"] or pair["number"] or pair["word"]
            values = list(map(_value, written.replace(",", " ").split()))
            if name is None or (isinstance(values[0], str) and not fields[name]):
                continue
            if fields[name]:
                values = [dict(enumerate(fields[name])).get(each, each) for each in values]
            value = values if len(values) > 1 else values[0]
            index = int(pair["index"]) if pair["index"] else None
            first, first_line = seen.setdefault(name, {}).setdefault(index, (value, number))
            if first != value:
                message = (
                    f"{name} is {value} here, but {first} on line {first_line}: the log holds "
                    "several tilings; choose one with --lines FIRST-LAST"
                )
                raise InputError(Problem(message, file, number))
    if not seen:
        message = "names no field of this tiling; if its labels differ, give --map LABEL=FIELD"
        raise InputError(Problem(message, file))
    return Dump({name: _joined(name, parts, file) for name, parts in seen.items()})


def _joined(name: str, parts: Mapping[int | None, tuple[Any, int]], file: str) -> Any:
    if None in parts:
        return parts[None][0]
    for index in range(len(parts)):
        if index not in parts:
            line = next(iter(parts.values()))[1]
            raise InputError(Problem(f"{name}[{index}] is not in the log", file, line))
    return [parts[index][0] for index in range(len(parts))]
