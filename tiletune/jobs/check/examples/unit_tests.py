"""The operator calls that a folder's own tests and samples make."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tiletune.ground.errors import InputError
from tiletune.jobs.check.examples.cpp_calls import Call, Symbol, calls_by_test
from tiletune.text.files import read_text

Shape = tuple[int, ...]

_OTHER_CHIPS = re.compile(r"arch35|regbase|_apt|310p|950|op_api|op_kernel", re.IGNORECASE)
_MOST_FILE_BYTES = 4 << 20


class Seen(NamedTuple):
    """One tensor of a test. `dtype` is the vendor's name less its prefix, such as `FLOAT16`."""

    shape: Shape
    dtype: str = ""
    values: list[float] | None = None


@dataclass
class TestCall:
    """`inputs` are those that are passed, with None for a null one.

    `instances` says how many of them belong to each declared input, if the test says so.
    Attributes go by position. In a sample, the outputs are the last of the `inputs`, and are
    counted in `instances` too.
    """

    __test__ = False

    inputs: list[Any] = field(default_factory=list)
    outputs: list[Any] = field(default_factory=list)
    instances: list[int] | None = None
    attrs: list[Any] = field(default_factory=list)
    is_sample: bool = False


def _is_numbers(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, int | float) for each in value)


def _shape(value: Any) -> Shape | None:
    """Of a StorageShape, which holds it twice, or of a plain Shape."""
    while isinstance(value, list) and value and isinstance(value[-1], list):
        value = value[-1]
    is_shape = _is_numbers(value) and all(isinstance(n, int) and n >= 0 for n in value)
    return tuple(value) if is_shape else None


def _dtype(values: Sequence[Any]) -> str:
    names = (each for each in values if isinstance(each, Symbol))
    return next((x.partition("_")[2] for x in names if x.startswith(("DT_", "ACL_"))), "")


def _values(value: Any) -> list[float] | None:
    value = [value] if isinstance(value, int | float) else value
    return value if value and _is_numbers(value) else None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _attrs(pairs: Any) -> list[Any]:
    return [pair[1] if len(_listed(pair)) == 2 else None for pair in _listed(pairs)]


def _described(description: Any) -> Seen | None:
    shape, *rest = _listed(description) or [None]
    if (sizes := _shape(shape)) is None:
        return None
    return Seen(sizes, _dtype(rest), _values(rest[3]) if len(rest) > 3 else None)


def _from_parameters(call: Call) -> TestCall:
    """`TilingContextPara(name, inputs, outputs, [attributes], [instances of each], ...)`."""
    inputs, outputs = ([*map(_described, _listed(each))] for each in call.arguments[1:3])
    made = TestCall(inputs, outputs)
    rest = call.arguments[3:]
    if rest and isinstance(rest[0], list) and not (rest[0] and _is_numbers(rest[0])):
        made.attrs = _attrs(rest.pop(0))
    if len(rest) > 1 and _is_numbers(rest[0]) and _is_numbers(rest[1]):
        made.instances = rest[0]
    return made


def _from_faker(calls: Sequence[Call]) -> TestCall:
    """A chain of calls to a context's faker."""
    made = TestCall()
    for name, arguments, _ in calls:
        first = arguments[0] if arguments else None
        if name in ("InputShapes", "OutputShapes"):
            shapes = map(_shape, _listed(first))
            tensors = [None if each is None else Seen(each) for each in shapes]
            setattr(made, "inputs" if name == "InputShapes" else "outputs", tensors)
        elif name == "IrInstanceNum" and _is_numbers(first):
            made.instances = first
        elif name == "NodeAttrs":
            made.attrs = _attrs(first)
    for name, arguments, _ in calls:
        n = arguments[0] if arguments and isinstance(arguments[0], int) else -1
        if 0 <= n < len(made.inputs) and made.inputs[n]:
            if name == "NodeInputTd":
                made.inputs[n] = made.inputs[n]._replace(dtype=_dtype(arguments))
            elif "ConstInput" in name and len(arguments) > 2:
                made.inputs[n] = made.inputs[n]._replace(values=_values(arguments[2]))
    return made


def _from_sample(calls: Sequence[Call]) -> Iterator[TestCall]:
    """A program that makes tensors, and passes them to `aclnnNameGetWorkspaceSize`."""
    tensors: dict[Any, Seen] = {}
    for name, arguments, _ in calls:
        if re.fullmatch(r"Create\w*Tensor\w*", name) and len(arguments) > 3:
            if (shape := _shape(arguments[1])) is not None and isinstance(arguments[-1], Symbol):
                tensors[arguments[-1]] = Seen(shape, _dtype(arguments), _values(arguments[0]))
        elif re.fullmatch(r"aclnn\w+GetWorkspaceSize", name):
            made = TestCall(instances=[], is_sample=True)
            for each in arguments[:-2]:
                # A scalar, an array or a list of tensors is made from its content and one more.
                each = each[0] if len(_listed(each)) == 2 else each
                names = _listed(each) or [each]
                if all(isinstance(one, Symbol) for one in names):
                    made.inputs += [tensors[one] for one in names if one in tensors]
                    made.instances = [*(made.instances or ()), sum(x in tensors for x in names)]
                else:
                    made.attrs.append(each)
            yield made


def _test_calls(calls: list[Call]) -> Iterator[TestCall]:
    words = {str(x) for call in calls for x in call.arguments if isinstance(x, Symbol)}
    if "GRAPH_FAILED" in words:
        return
    start = 0
    for n, call in enumerate(calls):
        if call.name in ("TilingContextPara", "InfershapeContextPara") and call.arguments[2:]:
            yield _from_parameters(call)
        elif call.name == "Build" and any(x.name == "InputShapes" for x in calls[start:n]):
            yield _from_faker(calls[start:n])
            start = n
    yield from _from_sample(calls)


def _files(folder: Path) -> list[Path]:
    """Those of the tiling first, and then the samples: tests of InferShape say little of limits."""
    tests = sorted(folder.glob("tests/**/*.cpp"))
    files = [
        *(each for each in tests if "tiling" in each.name.lower()),
        *sorted(folder.glob("examples/**/*.cpp")),
        *(each for each in tests if "infer" in each.name.lower()),
    ]
    return [each for each in files if not _OTHER_CHIPS.search(str(each.relative_to(folder)))]


def calls_in(folder: Path) -> Iterator[tuple[Path, TestCall]]:
    """Each call that is not expected to fail, with its file."""
    for path in _files(folder):
        try:
            text = read_text(path, _MOST_FILE_BYTES)
        except InputError:
            continue
        for calls in calls_by_test(text):
            yield from ((path, each) for each in _test_calls(calls) if any(each.inputs))
