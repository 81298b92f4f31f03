"""What the lookup of an exported header is asked: the things that a host function knows."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tiletune.jobs.tables.export.shipped import c_string
from tiletune.jobs.tables.identity import call_keys
from tiletune.operator.keys import REQUIRED
from tiletune.operator.pointers import Pointer
from tiletune.spec.case import Case
from tiletune.text.kinds import Flag, Integer, Integers, Number

INT, FLOAT, LIST, TEXT = "int64_t", "float", "std::vector<int64_t>", "std::string"
_UNSET = {INT: -(1 << 63), FLOAT: -np.inf, LIST: [], TEXT: ""}
_KIND_TYPES = ((Integers, LIST), (Integer, INT), (Flag, INT), (Number, FLOAT))
_UNSEEN_BY_HOST = ("index_values",)
_RESERVED = """alignas alignof and asm auto bitand bitor bool break case catch char class compl
    concept const consteval constexpr constinit continue decltype default delete do double else
    enum explicit export extern false float for friend goto if inline int linux long mutable
    namespace new noexcept not nullptr operator or private protected public register requires
    return short signed sizeof static std struct switch template this throw true try typedef typeid
    typename union unix unsigned using virtual void volatile while xor"""


def identifier(name: str) -> str:
    word = re.sub(r"\W+", "_", name, flags=re.ASCII)
    return f"_{word}" if not word or word[0].isdigit() else word + "_" * (word in _RESERVED.split())


def literal(value: Any) -> str:
    if isinstance(value, str):
        return c_string(value)
    if isinstance(value, list | tuple):
        return f"{{{', '.join(map(literal, value))}}}"
    if isinstance(value, float):
        single = float(np.float32(value))
        return f"{single!r}f" if np.isfinite(single) else f"{'-' * (single < 0)}HUGE_VALF"
    return "INT64_MIN" if value == _UNSET[INT] else str(int(value))


def c_type_of(values: Sequence[Any]) -> str:
    kinds = {type(value) for value in values if value is not None}
    if kinds & {list, tuple} and kinds <= {list, tuple, int}:
        return LIST
    return TEXT if not kinds or kinds - {int, bool, float} else FLOAT if float in kinds else INT


def converted(value: Any, c_type: str) -> Any:
    if value is None:
        return _UNSET[c_type]
    if c_type == LIST:
        return [value] if isinstance(value, int) else list(value)
    if c_type == TEXT:
        return value if isinstance(value, str) else json.dumps(value)
    return float(value) if c_type == FLOAT else int(value)


class Parameter(NamedTuple):
    name: str
    c_type: str
    default: Any

    def encoded(self, value: Any) -> str:
        """As the header's Append does it."""
        value = converted(value, self.c_type)
        if self.c_type == FLOAT:
            value = np.float32(value).view(np.uint32)
        return ("".join(f"{each}," for each in value) if self.c_type == LIST else str(value)) + ";"


def _seen_of(pointer: Pointer) -> dict[str, Any]:
    """A list's `shapes` has each tensor's rank and then its sizes. An absent input has no dtype."""
    dtype = "" if pointer.is_absent else str(pointer.dtype)
    if pointer.is_list:
        sizes = [size for each in pointer.tensors for size in (len(each.shape), *each.shape)]
        return {"shapes": sizes, "dtype": dtype}
    return {"shape": [size for each in pointer.tensors for size in each.shape], "dtype": dtype}


def _askable(value: Any) -> Any:
    """A list of anything but whole numbers is asked as text."""
    is_text = isinstance(value, list) and not all(isinstance(each, int) for each in value)
    return json.dumps(value) if is_text else value


def asked(case: Case) -> dict[str, Any]:
    """The case's keys or, where those describe source code, its inputs and vars or attrs."""
    keys = {name: value for name, value in call_keys(case).items() if name not in _UNSEEN_BY_HOST}
    if case.operator.checked_code == "source":
        pointers = case.operator.pointers
        inputs = [each for each in pointers if each.role != "output"] or pointers
        keys = {k: _askable(v) for k, v in keys.get("attrs", keys.get("vars", {})).items()}
        for position, pointer in enumerate(inputs):
            prefix = f"{pointer.name}_" * bool(position)
            keys |= {prefix + name: value for name, value in _seen_of(pointer).items()}
    return keys | {"cores": case.chip.vector_cores}


def parameters(cases: Sequence[Case], queries: Sequence[dict[str, Any]]) -> list[Parameter]:
    """Of one operator. A key that no case sets is asked too: a call that sets it must not match."""
    operator = cases[0].operator
    keys = {} if operator.checked_code == "source" else operator.spec_keys()
    names = dict.fromkeys([*keys, *(name for query in queries for name in query)])
    first = [name for name in ("shape", "dtype", "cores") if name in names]
    found = []
    for name in dict.fromkeys([*first, *names]):
        if name in _UNSEEN_BY_HOST:
            continue
        key = keys.get(name)
        declared = (c_type for kind, c_type in _KIND_TYPES if key and isinstance(key.kind, kind))
        c_type = next(declared, None) or c_type_of([query.get(name) for query in queries])
        has_default = key and key.default is not REQUIRED and key.default is not None
        default = key.kind.dump(key.default) if key and has_default else None
        found.append(Parameter(name, c_type, converted(default, c_type)))
    return found
