"""The key `args`: what each of a kernel's pointers points to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tiletune.comparison.tolerance import Tolerance
from tiletune.fingerprints import digest
from tiletune.ground.dtypes import DType
from tiletune.ground.errors import InputError, suggest
from tiletune.operator.array_values import ArrayValues, GivenArray
from tiletune.operator.expressions import Expression
from tiletune.ops.custom.keys import InFolder, Tolerances, dump_formula, one_or_more, parse_each
from tiletune.program.memory import Role
from tiletune.text.kinds import ElementType, Flag
from tiletune.text.tree import Node

MAX_ARGUMENTS = 40
MAX_LIST_LENGTH = 1024

_KEYS = ("name", "dtype", "shape", "shapes", "absent", "output", "inout", "same_as")

Shape = list[Expression]


class Bounds(NamedTuple):
    """The range of an input's random values."""

    min: Expression
    max: Expression


Values = Bounds | GivenArray | list[Expression] | str


def _shape(node: Node) -> Shape:
    return parse_each(one_or_more(node), Expression)


def _shapes(parts: Mapping[str, Node]) -> list[Shape] | None:
    if "shapes" not in parts:
        return [_shape(parts["shape"])] if "shape" in parts else None
    if "shape" in parts:
        raise parts["shapes"].error("give shape for one tensor, or shapes for a list; not both")
    items = parts["shapes"].items("a list of shapes, as in [[64], [3, 5]]")
    if len(items) > MAX_LIST_LENGTH:
        raise parts["shapes"].error(f"more than the limit of {MAX_LIST_LENGTH} tensors")
    return [parse_each(each.items("a shape, as in [[64], [3, 5]]"), Expression) for each in items]


def _values(node: Node, folder: Path) -> Values:
    if not isinstance(node.value, dict):
        try:
            return ArrayValues().parse_in(node, folder)
        except InputError:
            if not (
                isinstance(node.value, list) and all(isinstance(x.value, str) for x in node.value)
            ):
                raise
        return parse_each(node.items(), Expression)
    bounds = node.fields(Bounds._fields, Bounds._fields)
    return Bounds(Expression(bounds["min"]), Expression(bounds["max"]))


@dataclass(frozen=True)
class Argument:
    """One pointer of the kernel, as the spec describes it. Only a list has other than one shape.

    The type and the shapes may be left out where it is absent, or the `same_as` another.
    """

    node: Node
    name: str
    dtype: DType | None
    shapes: list[Shape] | None
    role: Role
    is_list: bool
    is_absent: bool
    same_as: str | None
    values: Values | None
    tolerance: Tolerance | None

    @classmethod
    def parse(cls, node: Node, folder: Path, *, is_partial: bool = False) -> "Argument":
        """With `is_partial`, something else may supply the type and the shapes."""
        keys = (*_KEYS, "values", "tolerance")
        parts = node.fields(keys, ["name"])
        flags = [n in parts and Flag().parse(parts[n]) for n in ("absent", "inout", "output")]
        is_absent, is_inout, is_output = flags
        role: Role = "inout" if is_inout else "output" if is_output else "input"
        if not (is_partial or is_absent or "same_as" in parts):
            node.fields(keys, ["dtype", "shapes" if "shapes" in parts else "shape"])
        if "same_as" in parts and role != "output":
            raise parts["same_as"].error("is for an argument with 'output: true'")
        if "values" in parts and role == "output":
            raise parts["values"].error(
                "an output starts undefined; make it inout to give it values"
            )
        if "tolerance" in parts and role == "input":
            raise parts["tolerance"].error("an input is compared with nothing")
        return cls(
            node,
            parts["name"].text("a name"),
            ElementType().parse(parts["dtype"]) if "dtype" in parts else None,
            _shapes(parts),
            role,
            "shapes" in parts,
            is_absent,
            parts["same_as"].text("an input's name") if "same_as" in parts else None,
            _values(parts["values"], folder) if "values" in parts else None,
            Tolerances().parse(parts["tolerance"]) if "tolerance" in parts else None,
        )

    def dump(self, folder: Path | None) -> dict[str, Any]:
        entries: dict[str, Any] = {"name": self.name}
        if self.dtype:
            entries["dtype"] = self.dtype.name
        if self.shapes is not None:
            shapes = [dump_formula(each) for each in self.shapes]
            entries |= {"shapes": shapes} if self.is_list else {"shape": shapes[0]}
        if self.role != "input":
            entries[self.role] = True
        if self.is_absent:
            entries["absent"] = True
        if self.same_as:
            entries["same_as"] = self.same_as
        if isinstance(self.values, Bounds):
            entries["values"] = {name: each.dump() for name, each in self.values._asdict().items()}
        elif isinstance(self.values, list):
            entries["values"] = dump_formula(self.values)
        elif self.values is not None:
            entries["values"] = ArrayValues().dump_in(self.values, folder)
        if self.tolerance:
            entries["tolerance"] = Tolerances().dump(self.tolerance)
        return entries


def check_sharing(arguments: Sequence[Argument]) -> None:
    free = [each.name for each in arguments if each.role == "input" and not each.is_absent]
    inputs = list(free)
    for each in arguments:
        if each.same_as is None or each.is_absent:
            continue
        if each.same_as not in inputs:
            hint = suggest(each.same_as, inputs) if inputs else "there is none"
            raise each.node.error(f"same_as names no input that is present; {hint}")
        if each.same_as not in free:
            raise each.node.error(f"two outputs are the same_as {each.same_as}; keep one")
        free.remove(each.same_as)


class ArgumentList(InFolder[Sequence[Argument]]):
    """The kernel's pointers to data, in the entry's order."""

    json_types = ("array",)

    def parse_in(self, node: Node, folder: Path) -> Sequence[Argument]:
        items = node.items("a list of arguments")
        if len(items) > MAX_ARGUMENTS:
            raise node.error(f"more than the limit of {MAX_ARGUMENTS} arguments")
        arguments = parse_each(items, lambda each: Argument.parse(each, folder))
        names = ["workspace", "tiling"]
        for each in arguments:
            if each.name in names[:2]:
                raise each.node.error(f"leave {each.name} out: it follows the arguments by itself")
            if each.name in names:
                raise each.node.error(f"two arguments are named {each.name[:60]!r}; rename one")
            if each.name.partition("[")[0] in (
                x.name for x in arguments if x is not each and x.is_list
            ):
                raise each.node.error(
                    f"{each.name[:60]!r} is the name of a list's tensor; rename it"
                )
            names.append(each.name)
        if all(each.role == "input" or each.is_absent for each in arguments):
            raise node.error("nothing would be checked; mark the results with 'output: true'")
        check_sharing(arguments)
        return arguments

    def dump_in(self, value: Sequence[Argument], folder: Path | None) -> Any:
        return [each.dump(folder) for each in value]

    def fingerprint(self, value: Sequence[Argument]) -> str:
        given = (each.values for each in value if isinstance(each.values, GivenArray))
        digests = [each.file_digest for each in given if each.file]
        return digest(digests) if digests else ""
