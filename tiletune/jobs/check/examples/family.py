"""An example with its sizes set free, over every type of the OpDef."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain
from math import prod
from typing import Any

from tiletune.ascendc.framework.calls import Answer, Shape
from tiletune.ascendc.framework.definition import Definition, Port
from tiletune.ground.dtypes import int4
from tiletune.ground.errors import InputError
from tiletune.jobs.check.domain import Axis, Guess, Point, Sketch, moved
from tiletune.jobs.check.examples.example import Example, plain_combinations
from tiletune.jobs.check.examples.sizes import MOST_FACTOR, Term, sized
from tiletune.ops.custom.values import limits_of
from tiletune.ops.folder.opened import Opened
from tiletune.ops.folder.rule import raised
from tiletune.spec.case import Case

Entries = dict[str, Any]

_DETERMINISTIC = "deterministic_mode"
_SIZES = range(1, (1 << 33) + 1)
_DEVICE_BYTES = 64 << 30  # the largest of these chips has no more memory
_LEAST_TIED = 5  # a smaller number that equals a size may well be an axis, or a mode
_START_ELEMENTS = 1 << 16
_STEERING = re.compile(
    r"ind(ex|ices)|idx|ids?(_|$)|offsets?$|len(gth)?s?(_|$)|count|group|label|target|table|slot|"
    r"pos|seq|repeat|num|size|shape|axis|axes|dim|top_?k|^k$|loc|ptr|arg(max|min)|step|perm|"
    r"mode",
    re.IGNORECASE,
)
# No value is legal for every index, count and length. A fault has to show with each of these.
_FILLINGS = ({"min": 0, "max": 0}, {"min": 1, "max": 1}, {"min": 0, "max": 1})


def _steering_inputs(definition: Definition) -> Iterator[str]:
    """Those that may hold indices or counts, if they hold integers: by name, or by their types."""
    columns = list(
        zip(*(each.inputs + each.outputs for each in definition.combinations), strict=True)
    )
    has_floats = any(slot.dtype.is_float for column in columns for slot in column)
    for port, column in zip(definition.inputs, columns, strict=False):
        is_wide = all(not slot.dtype.is_float and slot.dtype.size >= 4 for slot in column)
        if _STEERING.search(port.name) or (is_wide and has_floats):
            yield port.name


def _whole_numbers(value: Any) -> Iterator[int]:
    if isinstance(value, list):
        for each in value:
            yield from _whole_numbers(each)
    elif isinstance(value, int) and not isinstance(value, bool):
        yield value


class Family(Guess):
    """`load` makes a case from a spec's entries. `words` may be a string attribute's values."""

    most_bytes = _DEVICE_BYTES

    def __init__(
        self,
        opened: Opened,
        example: Example,
        load: Callable[[Entries], Case],
        words: Sequence[str],
    ) -> None:
        host, self._kernels = opened
        self._host, self._load, self._filling = host, load, _FILLINGS[0]
        self._definition = definition = host.definition
        self._steering = set(_steering_inputs(definition))
        self.answer = self._ask(example)
        read = {x: [*example.values.get(x, [1])] for x in example.inputs if x in host.read_inputs}
        self.example = example = replace(example, values=read)
        self._name_sizes()
        self.combinations = plain_combinations(definition)
        self._choices = dict(self._other_choices(words))
        types = [
            "/".join(dict.fromkeys(x.dtype.name for x in c.inputs + c.outputs))
            for c in self.combinations
        ]
        self.axes = [
            *(Axis(name, _SIZES) for name in self._sizes),
            Axis.choice("dtypes", types),
            *(Axis.choice(name, [*map(str, values)]) for name, values in self._choices.items()),
        ]
        first_types = self.combinations.index(example.combination)
        self.start = (*self._sizes.values(), first_types, *[0] * len(self._choices))
        self.axes = [self._narrowed(n) for n in range(len(self.axes))]
        self._lighten()
        lists = {each.name for each in definition.inputs if each.is_list}
        holders = [[t] for x, own in self._inputs.items() for t in own] + [
            self._inputs[x] for x in lists & self._inputs.keys()
        ]
        self.is_plain = any(
            {name for shape in own for term in shape for name in term.names} == self._sizes.keys()
            for own in holders
        )
        self.rigid_outputs = [
            name for name, own in self._outputs.items() if not any(x.names for x in chain(*own))
        ]
        if (self._steering - read.keys()) & example.inputs.keys():
            self.refilled = [self._refilled(each) for each in _FILLINGS[1:]]

    def _ask(self, example: Example) -> Answer:
        return self._host.call(example.call(self._definition))

    def _refilled(self, filling: dict[str, int]) -> "Family":
        other = copy(self)
        other._filling = filling
        return other

    def _name_sizes(self) -> None:
        """An attribute or a value that equals a size follows it, or else fixes it."""
        example = self.example
        free = {x: own for x, own in example.inputs.items() if x not in example.values}
        given = [each for own in free.values() for each in own]
        results = [each for own in self.answer.output_shapes for each in own]
        sizes = {size for shape in given + results for size in shape}
        lists = [[*_whole_numbers(x)] for x in (*example.attrs.values(), *example.values.values())]
        shapes = [tuple(each) for each in lists if len(each) > 1 and tuple(each) in given + results]
        numbers = {x for each in lists if tuple(each) not in shapes for x in each} & sizes
        tied = [(each,) for each in sorted(numbers) if each >= _LEAST_TIED]
        fixed = {each for each in numbers if each < _LEAST_TIED}
        fixed |= {len(own) for own in free.values()}
        fixed |= {prod(x) for name in example.values for x in example.inputs[name]}
        outputs = zip(self._definition.outputs, self.answer.output_shapes, strict=True)
        stated = {port.name: own for port, own in outputs if not self._is_inferred(port)}
        found = sized(given + shapes + tied, [*chain(*stated.values())], fixed)
        self._sizes, terms = found.sizes, iter(found.shapes)
        self._inputs = {name: [next(terms) for _ in own] for name, own in free.items()}
        self._numbers = {each: next(terms) for each in shapes + tied}
        every = {name: [next(terms) for _ in own] for name, own in stated.items()}
        self._outputs = {name: own for name, own in every.items() if name in example.outputs}

    def _is_inferred(self, port: Port) -> bool:
        return self._definition.infers_shapes and port.name not in self.example.outputs

    def _other_choices(self, words: Sequence[str]) -> Iterator[tuple[str, list[Any]]]:
        """Optional inputs, flags, modes and axes, where the host heeds another value."""
        example = self.example

        def outcome(other: Example) -> object:
            answer = self._ask(other)
            is_fit = other.outputs == {} or answer.output_shapes == self.answer.output_shapes
            return answer.launch if is_fit and not answer.refusal else self.answer.launch

        # It may show only on large tensors, so that the host calls it has to do.
        if any("GetDeterministic" in text for text in self._host.built.sources.values()):
            yield _DETERMINISTIC, [False, True]
        for port in self._definition.inputs:
            if port.is_optional and port.name in example.inputs:
                rest = {x: own for x, own in example.inputs.items() if x != port.name}
                if rest and not self._ask(replace(example, inputs=rest)).refusal:
                    yield port.name, ["given", "absent"]
        for attribute in self._definition.attributes:
            name, first = attribute.name, example.attrs.get(attribute.name, attribute.default)
            others: Sequence[Any] = {"Bool": [not first], "String": words}.get(attribute.type, [])
            if attribute.type == "Int" and name in ("axis", "dim"):
                others = range(len(next(iter(example.inputs.values()))[0]))
            values: dict[object, Any] = {self.answer.launch: first}
            if attribute.type == "String":  # a host that takes any word has only a default for it
                values.setdefault(
                    outcome(replace(example, attrs={**example.attrs, name: "?"})), first
                )
            for value in others:
                values.setdefault(
                    outcome(replace(example, attrs={**example.attrs, name: value})), value
                )
            if len(distinct := list(dict.fromkeys(map(repr, values.values())))) > 1:
                yield (
                    name,
                    [next(x for x in values.values() if repr(x) == each) for each in distinct],
                )

    def _step(self, n: int) -> int:
        """A size is even where an output has half of it, say, and InferShape drops the rest."""
        first = self.start[n]
        more, double = (self._ask(self.at(moved(self.start, n, x))) for x in (first + 1, 2 * first))
        if double.refusal or not (more.refusal or more.output_shapes == self.answer.output_shapes):
            return 1
        ours, theirs = (chain(*chain(*x.output_shapes)) for x in (self.answer, double))
        parts = [one for one, other in zip(ours, theirs, strict=False) if other == 2 * one > 0]
        return max(
            (first // x for x in parts if first % x == 0 and first <= MOST_FACTOR * x), default=1
        )

    def _narrowed(self, n: int) -> Axis:
        """A size that the host pays no heed is one that its kernel takes for granted."""
        axis, first = self.axes[n], self.start[n]
        if axis.labels:
            return axis
        answers = (self._ask(self.at(moved(self.start, n, first * k))) for k in (2, 3, 64))
        is_ignored = all(not x.refusal and x.launch == self.answer.launch for x in answers)
        if is_ignored:
            return Axis(axis.name, range(first, first + 1))
        step = self._step(n)
        return Axis(axis.name, range(step, _SIZES.stop, step))

    def _lighten(self) -> None:
        """A test's shapes may be huge. The start is halved for as long as the host takes it."""
        for n in self.sizes * 32:
            shapes = [each for own in self.at(self.start).inputs.values() for each in own]
            if max(map(prod, shapes)) <= _START_ELEMENTS:
                return
            if self.start[n] >= 128:
                smaller = moved(self.start, n, self.axes[n].snapped(self.start[n] // 128 * 64))
                self.start = self.start if self._ask(self.at(smaller)).refusal else smaller

    @property
    def identity(self) -> str:
        """Equal for two that differ only in their starts."""
        example = self.at(self.with_sizes(self.start, 1), Term.spelled)
        attrs = {x: y for x, y in example.attrs.items() if not isinstance(y, float | bool)}
        return repr([example.inputs, example.outputs, attrs, example.values])

    @property
    def defaults(self) -> dict[str, Any]:
        """Of the attributes that have one."""
        return {x.name: x.default for x in self._definition.attributes if x.default is not None}

    @property
    def outline(self) -> str:
        """As in `x[a, b] gamma[b]`."""
        shapes = (
            name + "".join(str([each.spelled() for each in shape]) for shape in own)
            for name, own in self._inputs.items()
        )
        return " ".join(shapes).replace("'", "")

    def at(self, point: Point, value: Callable[[Term], Any] | None = None) -> Example:
        """`value` gives what stands for a term, if not its value at this point."""
        sizes = dict(zip(self._sizes, point, strict=False))
        types, *picks = point[len(sizes) :]
        chosen = {name: own[n] for (name, own), n in zip(self._choices.items(), picks, strict=True)}

        def shape(terms: Sequence[Term]) -> Shape:
            return tuple(value(each) if value else each.at(sizes) for each in terms)

        def numbers(given: Any) -> Any:
            if isinstance(given, list):
                whole = self._numbers.get(tuple(_whole_numbers(given))) if len(given) > 1 else None
                return list(shape(whole)) if whole else [*map(numbers, given)]
            is_tied = type(given) is int and (given,) in self._numbers
            return shape(self._numbers[given,])[0] if is_tied else given

        example = self.example
        inputs = {**example.inputs, **{x: tuple(map(shape, y)) for x, y in self._inputs.items()}}
        attrs = {name: numbers(each) for name, each in example.attrs.items()}
        return replace(
            example,
            deterministic=chosen.pop(_DETERMINISTIC, False),
            combination=self.combinations[types],
            inputs={name: own for name, own in inputs.items() if chosen.get(name) != "absent"},
            outputs={name: tuple(map(shape, own)) for name, own in self._outputs.items()},
            attrs=attrs | {name: each for name, each in chosen.items() if name not in inputs},
            values={name: numbers(own) for name, own in example.values.items()},
        )

    def entries(self, example: Example) -> Entries:
        """The keys of a spec for one of its examples."""
        definition, combination = self._definition, example.combination

        def tensor(port: Any, slot: Any, shapes: Mapping[str, Sequence[Shape]]) -> Entries:
            made: Entries = {"dtype": slot.dtype.name}
            if own := shapes.get(port.name):
                made |= {"shapes": [*map(list, own)]} if port.is_list else {"shape": list(own[0])}
            return made | ({"format": slot.format} if slot.format != "ND" else {})

        inputs = {}
        for port, slot in zip(definition.inputs, combination.inputs, strict=True):
            if port.name not in example.inputs:
                continue
            inputs[port.name] = made = tensor(port, slot, example.inputs)
            if given := example.values.get(port.name):
                count = sum(map(prod, self.example.inputs[port.name]))
                own = (list(given) * count)[: count if len(given) > 1 else 1]
                made["values"] = [
                    x if slot.dtype.is_float or isinstance(x, str) else int(x) for x in own
                ]
            elif port.name in self._steering and not slot.dtype.is_float:
                made["values"] = self._filling
        results = zip(definition.outputs, combination.outputs, strict=True)
        outputs = {port.name: tensor(port, slot, example.outputs) for port, slot in results}
        mode = {"deterministic": True} if example.deterministic else {}
        return {"inputs": inputs, "outputs": outputs, "attrs": dict(example.attrs), **mode}

    def case(self, point: Point) -> Case:
        return self._load(self.entries(self.at(point)))

    def sketch(self, point: Point) -> Sketch:
        """Straight from the host: to make a case takes several times as long."""
        example, cores = self.at(point), self._host.chip.vector_cores
        inputs, outputs = example.combination.inputs, example.combination.outputs
        slots = zip(self._definition.inputs, inputs, strict=True)
        given = [(x.dtype, each) for port, x in slots for each in example.inputs.get(port.name, ())]
        if any(min(shape, default=1) < 1 for _, shape in given):
            raise InputError("an input would be empty")
        for port, slot in zip(self._definition.inputs, inputs, strict=True):
            largest = max(example.values.get(port.name) or [0])
            if not slot.dtype.is_float and largest > limits_of(slot.dtype)[1]:
                raise InputError(f"{port.name} would not fit its type")
        tensors = [(dtype, prod(shape)) for dtype, shape in given]
        if sum(dtype.size * count for dtype, count in tensors) > self.most_bytes:
            return Sketch(tensors, (), cores, {}, 0)
        answer = raised(self._ask(example))
        results = zip(self._definition.outputs, outputs, answer.output_shapes, strict=True)
        made = [(port, x.dtype, shape) for port, x, own in results for shape in own]
        if made and not any(prod(shape) for _, _, shape in made):
            raise InputError("every output would be empty")
        every = [*given, *(each[1:] for each in made)]
        if any(dtype is int4 and shape[-1:] and shape[-1] % 2 for dtype, shape in every):
            raise InputError("a byte holds two int4, so a row of them is even")
        tensors += [(dtype, prod(shape)) for port, dtype, shape in made if not port.in_place]
        struct = self._kernels.struct(answer)
        fields = struct.unpack(answer.data.ljust(struct.size_bytes, b"\0"))
        tiling = fields | {"tilingKey": answer.key, "blockDim": answer.block_dim}
        dtypes = tuple(each.dtype.name for each in inputs + outputs)
        return Sketch(tensors, dtypes, cores, tiling, answer.branches)
