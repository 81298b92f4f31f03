"""The spec keys of a profiled task. A profile shows shapes and dtypes, but no attributes."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from math import prod
from typing import Any, NamedTuple

from tiletune.ground.dtypes import DType
from tiletune.ground.errors import spelling_key
from tiletune.jobs.tables.profile import Dims, Task
from tiletune.text.kinds import SIGNED, Axes
from tiletune.text.tree import Node

Keys = dict[str, Any]

_ROW_MAJOR_FORMATS = {"", "NULL", "ND", "NCHW", "NHWC", "NCL", "NCDHW", "NDHWC", "HWCN"}
_USUAL_PERMS = ((1, 0, 2), (0, 2, 1), (0, 2, 1, 3))
_COMPRESSED_MASK = (2048, 2048)


class Skip(Exception):
    """The task is left out. The text says why."""


class _Call(NamedTuple):
    """`given` holds the user's options, which say what the profile does not."""

    task: Task
    given: Mapping[str, str]

    def shape(self, position: int) -> Dims:
        return _present(self.task.shapes, position, "input shapes")

    def dtype(self, position: int) -> DType:
        dtype = self.task.dtypes[position] if position < len(self.task.dtypes) else None
        if dtype is None:
            raise Skip("the dtype is missing or not modelled")
        return dtype

    @property
    def output(self) -> Dims:
        return _present(self.task.output_shapes, 0, "output shapes")

    def has(self, position: int) -> bool:
        return any(self.task.shapes[position : position + 1])

    def needs(self, key: str) -> str:
        if key not in self.given:
            raise Skip(f"the profile does not show {key}; give --set {key}=VALUE")
        return self.given[key]

    def axis(self, possible: list[int], rank: int) -> int:
        if len(possible) > 1:
            axis = SIGNED.parse(Node(self.needs("axis"), key="axis"))
            possible = [each for each in possible if axis in (each, each - rank)]
        if not possible:
            raise Skip("its shapes fit no axis")
        return possible[0]


def _present(shapes: tuple[Dims | None, ...], position: int, noun: str) -> Dims:
    shape = shapes[position] if position < len(shapes) else None
    if shape is None:
        raise Skip(f"the {noun} are missing or unreadable")
    return shape


def _perms(shape: Dims, output: Dims, chosen: Dims = ()) -> Iterator[Dims]:
    """Those that turn `shape` into `output`. Axes of 1 keep their order, which changes nothing."""
    if len(chosen) == len(shape):
        yield chosen
        return
    size = output[len(chosen)]
    axes = [axis for axis in range(len(shape)) if shape[axis] == size and axis not in chosen]
    for axis in axes[:1] if size == 1 else axes:
        yield from _perms(shape, output, (*chosen, axis))


def _transpose(call: _Call) -> Keys:
    shape, output = call.shape(0), call.output
    if sorted(shape) != sorted(output):
        raise Skip("its output is no permutation of its input")

    def moves(perm: Dims) -> Dims:
        return tuple(axis for axis in perm if shape[axis] != 1)

    def fits(perm: Dims) -> bool:
        is_perm = sorted(perm) == list(range(len(shape)))
        return is_perm and tuple(shape[axis] for axis in perm) == output

    found = list(islice(_perms(shape, output), 3))
    found = [perm for perm in found if perm != tuple(sorted(perm))] or found  # nobody launches that
    if len(found) == 1:
        usual = (perm for perm in _USUAL_PERMS if fits(perm) and moves(perm) == moves(found[0]))
        perm = next(usual, found[0])
    else:
        perm = Axes().parse(Node(call.given.get("perm", ""), key="--perm"))
        if not fits(perm):
            raise Skip("several permutations fit its shapes; give --perm")
    return {"op": "transpose", "shape": shape, "perm": perm}


def _elementwise(function: str, operands: int, call: _Call) -> Keys:
    if any(call.shape(each) != call.shape(0) for each in range(operands)):
        raise Skip("it broadcasts")
    if any(call.dtype(each) is not call.dtype(0) for each in range(operands)):
        raise Skip("its inputs differ in dtype")
    return {"op": "elementwise", "shape": call.shape(0) or (1,), "function": function}


def _gather(call: _Call) -> Keys:
    shape, indices = call.shape(0), call.shape(1)
    axes = [at for at in range(len(shape)) if shape[:at] + indices + shape[at + 1 :] == call.output]
    if call.axis(axes, len(shape)) != len(shape) - 1:
        raise Skip("only a gather on the last axis is modelled")
    keys = {"shape": shape, "indices": indices or (1,), "index_dtype": call.dtype(1).name}
    return {"op": "gather", **keys}


def _index_add(call: _Call) -> Keys:
    shape, count, source = call.shape(0), prod(call.shape(1)), call.shape(2)
    axes = [at for at in range(len(shape)) if (*shape[:at], count, *shape[at + 1 :]) == source]
    keys = {"shape": shape, "axis": call.axis(axes, len(shape)), "indices": count}
    return {"op": "index_add", **keys, "index_dtype": call.dtype(1).name}


def _row_expand(call: _Call) -> Keys:
    shape, output = call.shape(0), call.output
    if shape[-1:] != (1,) or not output or prod(shape) != prod(output[:-1]):
        raise Skip("only a broadcast along the last axis is modelled")
    return {"op": "row_expand", "shape": (prod(shape), output[-1])}


def _attention_sizes(call: _Call) -> Iterator[Keys]:
    """A reading for each layout that fits. The first output, softmaxMax, is [b, n1, s1, 8]."""
    query, key = call.shape(0), call.shape(1)
    if len(call.output) != 4 or len(query) != len(key) or 0 in (*query, *key, *call.output):
        raise Skip("the profile does not show the lengths of packed sequences")
    b, n1, s1, _ = call.output
    d = max(prod(query) // (b * n1 * s1), 1)
    for layout, expected in (("BNSD", (b, n1, s1, d)), ("BSND", (b, s1, n1, d))):
        if query == expected:
            n2, s2 = key[layout.index("N")], key[layout.index("S")]
            yield {"layout": layout, "b": b, "n1": n1, "n2": n2, "s1": s1, "s2": s2, "d": d}
    for layout, expected_3d in (("BSH", (b, s1, n1 * d)), ("SBH", (s1, b, n1 * d))):
        if query == expected_3d:
            n2, s2 = key[2] // d, key[layout.index("S")]
            yield {"layout": layout, "b": b, "n1": n1, "n2": n2, "s1": s1, "s2": s2, "d": d}


def _attention(call: _Call) -> Keys:
    bias, dropout, mask = 3, 4, 6  # positions among the inputs
    readings = list(_attention_sizes(call))
    if len(readings) > 1:
        readings = [each for each in readings if each["layout"] == call.needs("layout").upper()]
    if not readings:
        raise Skip("its shapes fit no layout")
    if call.has(dropout):
        raise Skip("dropout is not modelled")
    keys = {"op": "flash_attention", **readings[0]}
    keys["pse_shape"] = call.needs("pse_shape") if call.has(bias) else "none"
    keys |= {"mask": "none", "sparse_mode": 0}
    if call.has(mask):
        mode, shape = SIGNED.parse(Node(call.needs("sparse_mode"))), call.shape(mask)
        leading = {(): "", (1, 1): "11", (keys["b"], 1): "b1"}
        form = {(keys["b"], keys["n1"]): "bn", **leading}.get(shape[:-2], "?") + "ss"
        is_compressed = shape == _COMPRESSED_MASK and mode > 1
        keys |= {"mask": "compressed" if is_compressed else form, "sparse_mode": mode}
    return keys


_UNARY = {"abs": "abs", "exp": "exp", "sqrt": "sqrt", "tensormove": "copy"}
_BINARY = {name: name for name in ("add", "sub", "mul", "div")}
_BINARY |= {"addv2": "add", "realdiv": "div", "maximum": "max", "minimum": "min"}
_READERS: dict[str, Callable[[_Call], Keys]] = {
    **dict.fromkeys(("transpose", "transposev2", "transposed"), _transpose),
    **{name: partial(_elementwise, function, 1) for name, function in _UNARY.items()},
    **{name: partial(_elementwise, function, 2) for name, function in _BINARY.items()},
    **dict.fromkeys(("gather", "gatherv2", "gatherv3"), _gather),
    **dict.fromkeys(("indexadd", "inplaceindexadd"), _index_add),
    **dict.fromkeys(("broadcastto", "expand"), _row_expand),
    "flashattentionscore": _attention,
}


def keys_of(task: Task, given: Mapping[str, str]) -> Keys:
    """Raises Skip for a task that no operator models, or that the profile leaves open."""
    reader = _READERS.get(spelling_key(task.type))
    if reader is None:
        raise Skip("no operator models it")
    if "CPU" in task.core.upper():
        raise Skip("it ran on the AI CPU")
    if blocked := sorted(set(task.formats) - _ROW_MAJOR_FORMATS):
        raise Skip(f"the format {blocked[0][:20]} is not modelled")
    call = _Call(task, given)
    keys = reader(call)
    return {"op": keys["op"], "dtype": call.dtype(0).name, **keys}
