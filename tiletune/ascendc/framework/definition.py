"""What an operator's OpDef declares for one chip: its tensors, their types, and its attributes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from tiletune.ascendc.framework.enums import dtype_numbered, format_name, type_name
from tiletune.ground.dtypes import DType

MAX_COMBINATIONS = 4096

_OPTIONAL, _DYNAMIC = 1, 3
_ND = 2
_ZEROS = {"Bool": False, "Int": 0, "Float": 0.0, "String": ""}

Notes = Mapping[str, Any]  # what runtime/definitions.h has noted


class Port(NamedTuple):
    """An input or an output.

    The host `is_read`s the values of some inputs. An output may be `in_place` of the input with its
    name, start with `first_values` (one, or one for each column of types), have a shape that
    `is_computed` by the kernel, or have the shape of the input that it is `shape_like`.
    """

    name: str
    is_optional: bool = False
    is_list: bool = False
    is_read: bool = False
    in_place: bool = False
    first_values: tuple[float, ...] = ()
    is_computed: bool = False
    shape_like: str = ""


class Attribute(NamedTuple):
    """`type` is Bool, Int, Float or String, after List or ListList. `default` may be None."""

    name: str
    type: str
    default: Any

    @property
    def depth(self) -> int:
        return self.type.count("List")

    @property
    def element(self) -> str:
        return self.type.replace("List", "")


class Slot(NamedTuple):
    """The type and the format of one input or output, such as ND."""

    dtype: DType
    format: str


class Combination(NamedTuple):
    """One legal choice of types and formats, in the order of the inputs and the outputs."""

    inputs: tuple[Slot, ...]
    outputs: tuple[Slot, ...]
    column: int


@dataclass(frozen=True)
class Definition:
    """`unmodelled_types` are those of the combinations that are left out, such as COMPLEX64."""

    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    attributes: tuple[Attribute, ...]
    combinations: tuple[Combination, ...]
    unmodelled_types: tuple[str, ...]
    infers_shapes: bool
    kernel_file: str  # without its suffix; empty unless the OpDef names one
    entry: str


def _value(noted: Any, element: str) -> Any:
    if isinstance(noted, list):
        return [_value(each, element) for each in noted]
    if element == "Float":
        return float(str(np.float32(noted)))  # as it was written
    return bool(noted) if element == "Bool" else noted


def _attribute(name: str, notes: Notes) -> Attribute:
    bare = Attribute(name, notes.get("type", "Int"), None)
    if "default" in notes:
        return bare._replace(default=_value(notes["default"], bare.element))
    is_optional = notes.get("kind") == _OPTIONAL
    return bare._replace(default=_ZEROS.get(bare.type, []) if is_optional else None)


def _merged(general: Notes, for_chip: Notes) -> dict[str, Notes]:
    """A chip's config may declare a parameter anew. Its types then replace those of either form."""
    merged = {}
    for name in {**general, **for_chip}:
        own = for_chip.get(name, {})
        replaced = {key.partition("_")[0] for key in own} & {"dtype", "format"}
        kept = {
            k: v for k, v in general.get(name, {}).items() if k.partition("_")[0] not in replaced
        }
        merged[name] = kept | own
    return merged


def _picks(ports: list[tuple[str, Notes]], what: str, column: int) -> Iterator[list[int]]:
    """Each choice of a dtype, or of a format, for all ports. Free lists multiply."""
    names = [name for name, _ in ports]
    leaders = [
        names.index(like) if (like := notes.get(f"{what}_like")) in names else n
        for n, (_, notes) in enumerate(ports)
    ]
    choices = []
    for n, (_, notes) in enumerate(ports):
        listed = notes.get(f"{what}_column", [])
        own = notes.get(f"{what}_choices") or listed[column : column + 1] or listed[-1:]
        choices.append(own if own and leaders[n] == n else [_ND if what == "format" else -1])
    for chosen in product(*choices):
        yield [chosen[leaders[each]] for each in leaders]


def _combinations(ports: list[tuple[str, Notes]]) -> Iterator[tuple[list[int], list[int], int]]:
    columns = max((len(notes.get("dtype_column", ())) for _, notes in ports), default=0)
    for column in range(columns or 1):
        for types in _picks(ports, "dtype", column):
            for formats in _picks(ports, "format", column):
                yield types, formats, column


def _port(name: str, notes: Notes, **more: bool) -> Port:
    return Port(
        name,
        is_optional=notes.get("kind") == _OPTIONAL,
        is_list=notes.get("kind") == _DYNAMIC,
        first_values=tuple(notes.get("first_values", ())),
        shape_like=notes.get("shape_like", ""),
    )._replace(**more)  # type: ignore[arg-type]


def definition_of(noted: Notes, config: Notes) -> Definition:
    inputs, outputs = (_merged(noted[side], config[side]) for side in ("inputs", "outputs"))
    combinations, unmodelled = {}, []
    all_ports = [*inputs.items(), *outputs.items()]
    for types, formats, column in islice(_combinations(all_ports), MAX_COMBINATIONS):
        slots = tuple(
            Slot(dtype, format_name(format_))
            for number, format_ in zip(types, formats, strict=True)
            if (dtype := dtype_numbered(number))
        )
        unmodelled += [type_name(each) for each in types if not dtype_numbered(each)]
        if len(slots) == len(types):
            combinations[slots] = Combination(slots[: len(inputs)], slots[len(inputs) :], column)
    attributes = {**noted["attributes"], **noted["private_attributes"]}
    return Definition(
        name=noted["name"],
        inputs=tuple(
            _port(name, notes, is_read="is_read" in notes or n in noted["read_inputs"])
            for n, (name, notes) in enumerate(inputs.items())
        ),
        outputs=tuple(
            _port(name, notes, in_place=name in inputs, is_computed="is_computed" in notes)
            for name, notes in outputs.items()
        ),
        attributes=tuple(_attribute(name, notes) for name, notes in attributes.items()),
        combinations=tuple(combinations.values()),
        unmodelled_types=tuple(dict.fromkeys(unmodelled)),
        infers_shapes=bool(noted["infers_shapes"]),
        kernel_file=config.get("opFile.value", ""),
        entry=config.get("opInterface.value", ""),
    )
