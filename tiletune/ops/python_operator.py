"""Operators that a user has written in Python: in a file, or in an installed package."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tiletune.fingerprints import code_fingerprint
from tiletune.ground.dtypes import Array
from tiletune.ground.errors import InputError, Problem, suggest
from tiletune.ground.findings import Code, Refusal
from tiletune.operator.python import Operator
from tiletune.operator.space import Chooser, Tiling
from tiletune.operator.user_code import UserPath, as_tensor, guarded, load_module
from tiletune.text.kinds import Kind
from tiletune.text.tree import Node

_DESCRIBING = (
    *("validate", "tensors", "stock", "restock", "derive", "label"),
    *("workspace_bytes", "tolerance", "sample", "notes", "warnings"),
)


def _is_operator(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Operator) and value is not Operator


def from_file(node: Node, folder: Path) -> type[Operator]:
    """The operator that a spec names as `my_op.py`, or among several as `my_op.py:Softmax`."""
    file, _, wanted = node.text().rpartition(".py")
    place = UserPath.parse(node, f"{file}.py", folder)
    code = load_module(place.path)
    module = code.module
    found = {
        name: value
        for name, value in vars(module).items()
        if _is_operator(value) and value.__module__ == module.__name__
    }
    if not found:
        raise node.error(f"{place.spelled} defines no subclass of tiletune.kernel.Operator")
    if wanted and wanted[1:] not in found:
        raise node.error(f"{place.spelled} has no such operator; {suggest(wanted[1:], found)}")
    leaves = [each for each in found.values() if not set(each.__subclasses__()) & {*found.values()}]
    if not wanted and len(leaves) > 1:
        raise node.error(f"name one of its operators, as in {place.spelled}:{leaves[0].__name__}")
    chosen = found[wanted[1:]] if wanted else leaves[0]
    return _fenced(
        chosen,
        list(code.contents),
        code.fingerprint,
        lambda folder: place.seen_from(folder) + wanted,
    )


def from_entry_point(node: Node, entry_point: Any) -> type[Operator]:
    try:
        operator = entry_point.load()
    except Exception as error:
        raise node.error(f"{entry_point.value} does not load: {error!r}") from None
    if not _is_operator(operator):
        raise node.error(f"{entry_point.value} is not a subclass of tiletune.kernel.Operator")
    files = [Path(inspect.getfile(operator))]
    return _fenced(operator, files, code_fingerprint(files), lambda _: str(entry_point.name))


def _check_class(operator: type[Operator], file: Path) -> None:
    knobs = getattr(operator, "knobs", None)
    fields = {**knobs, **operator.derived} if isinstance(knobs, Mapping) else {}
    problem = None
    if missing := sorted(operator.__abstractmethods__):
        problem = f"lacks {', '.join(missing)}"
    elif "blockDim" not in fields or not all(isinstance(each, Kind) for each in fields.values()):
        problem = 'needs knobs, with blockDim among them: knobs = {"blockDim": Integer()}'
    if problem:
        raise InputError(Problem(f"{operator.__name__} {problem}", str(file)))


def _fenced(
    base: Any, files: Sequence[Path], digest: str, spelled: Callable[[Path | None], str]
) -> type[Operator]:
    """A subclass that turns the user's exceptions and bad return values into clear errors."""
    file = files[0]
    _check_class(base, file)

    def describing(name: str) -> Callable[..., Any]:
        def method(self: Operator, *arguments: Any) -> Any:
            with guarded(file):
                result = getattr(base, name)(self, *arguments)
                return iter(list(result)) if isinstance(result, Iterator) else result

        return method

    def arrays(self: Operator, method: str, argument: Any, role: str) -> dict[str, Array]:
        with guarded(file, method):
            given = getattr(base, method)(self, argument)
            tensors = [each for each in self.arguments if each.role in (role, "inout")]
            if not isinstance(given, Mapping) or any(each.name not in given for each in tensors):
                names = ", ".join(each.name for each in tensors)
                message = f"{method} must return a dict of arrays by name: {names}"
                raise Refusal(Code.INVALID_CASE, message, file.name, fix="return every one of them")
            return {each.name: as_tensor(given[each.name], each, method) for each in tensors}

    class Fenced(base):  # type: ignore[misc]
        __doc__ = base.__doc__
        name = getattr(base, "name", file.stem)

        def spec_name(self, folder: Path | None) -> str:
            return spelled(folder)

        def kernel_files(self) -> Sequence[Path]:
            return files

        def fingerprint(self) -> str:
            return digest

        def space(self, choose: Chooser) -> None:
            with guarded(file):
                super().space(choose)
            if odd := ", ".join(sorted(choose.knobs.keys() ^ self.knobs.keys())):
                message = f"space must choose every knob, and nothing else; look at {odd}"
                raise InputError(Problem(message, str(file)))

        def program(self, tiling: Tiling, *, unroll: bool = False) -> Any:
            with guarded(file, "the kernel"):
                return super().program(tiling, unroll=unroll)

        def inputs(self, seed: int) -> dict[str, Array]:
            return arrays(self, "inputs", seed, "input")

        def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
            return arrays(self, "reference", inputs, "output")

    for name in _DESCRIBING:
        setattr(Fenced, name, describing(name))
    return Fenced
