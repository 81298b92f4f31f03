"""Calls that an operator may take, to offer its host where no test says."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from random import Random
from typing import Any

from tiletune.ascendc.framework.calls import Shape
from tiletune.ascendc.framework.definition import Attribute, Combination, Definition
from tiletune.jobs.check.examples.example import Example

ORIGIN = "trial"

# No two sizes of a shape are alike, or few times one another, so that each can be told.
SHAPES: tuple[Shape, ...] = (
    (44, 256),
    (8192,),
    (3, 44, 256),
    (3, 16, 22, 160),
    (3, 16, 5, 22, 160),
    (64, 64),
)
_GUESSES: dict[str, list[Any]] = {
    "Bool": [False, True],
    "Int": [1, 0, -1, 2, 8],
    "Float": [1.0, 0.5],
    "String": [""],
}
_RANDOM_TRIALS = 120


def _related(shape: Shape) -> list[Shape]:
    """What another tensor may be. The largest is first: a kernel that reads less does no harm."""
    others = [shape[-1:], shape[:1], (1,), shape[:-1], (*shape[:-1], 1), shape[1:2], shape[:2]]
    return list(dict.fromkeys([shape, *filter(None, others), (len(shape),), (2 * len(shape),), ()]))


def _guesses(attribute: Attribute, shape: Shape, words: Sequence[str]) -> list[Any]:
    single = [*words, ""] if attribute.element == "String" else _GUESSES[attribute.element]
    if attribute.depth:
        lengths = dict.fromkeys((1, 2, len(shape), 3, 2 * len(shape)))
        single = [[each] * n for each in single[:3] for n in lengths]
        single += [list(shape)] * (attribute.element == "Int")
    own = single if attribute.depth < 2 else [[each] for each in single]
    return own if attribute.default is None else [attribute.default] * len(own) * 3 + own


def trials(
    definition: Definition, combination: Combination, shape: Shape, words: Sequence[str]
) -> Iterator[Example]:
    """With `shape` for the first input, likeliest first. `words` may be a string attribute's."""
    first, *others = [x.name for x in definition.inputs if not x.is_optional] or [
        definition.inputs[0].name
    ]
    read = {each.name for each in definition.inputs if each.is_read}
    related = _related(shape)
    guesses = {each.name: _guesses(each, shape, words) for each in definition.attributes}
    needed = {x.name: guesses[x.name][0] for x in definition.attributes if x.default is None}

    def example(shapes: Sequence[Shape], **more: Any) -> Example:
        inputs = {name: (each,) for name, each in zip([first, *others], shapes, strict=True)}
        inputs |= {name: ((1,),) for name in read & inputs.keys() if inputs[name] == (shape,)}
        return replace(Example(ORIGIN, combination, inputs, attrs=needed), **more)

    for other in related if others else related[:1]:
        yield example([shape, *[other] * len(others)])
    if lists := {each.name for each in definition.inputs if each.is_list}:  # one may be too few
        single = example([shape] * (1 + len(others)))
        yield replace(single, inputs={k: v * (1 + (k in lists)) for k, v in single.inputs.items()})
    for alike, other in product(range(1, len(others)), related[1:4]):
        yield example([shape, *[shape] * alike, *[other] * (len(others) - alike)])
    rng = Random(0)
    for _ in range(_RANDOM_TRIALS * bool(others or guesses or not definition.infers_shapes)):
        made = example([shape, *(rng.choice(related[:4] + related) for _ in others)])
        attrs = {name: rng.choice(each) for name, each in guesses.items()}
        values = {name: rng.choice([[1], [0], [2], list(shape)]) for name in sorted(read)}
        outputs = {x.name: (rng.choice([shape, rng.choice(related)]),) for x in definition.outputs}
        has_none = definition.infers_shapes
        yield replace(made, attrs=attrs, values=values, outputs={} if has_none else outputs)


def with_other_outputs(definition: Definition, example: Example) -> Iterator[Example]:
    """For a host that does not infer them, or does so wrongly."""
    (shape, *_), *_ = example.inputs.values()
    fresh = [each.name for each in definition.outputs if not (each.in_place or each.is_list)]
    for other in _related(shape)[:6] if fresh else ():
        yield replace(example, outputs=dict.fromkeys(fresh, (other,)))
        if len(fresh) > 1 and other != shape:
            yield replace(
                example, outputs={x: (other if n else shape,) for n, x in enumerate(fresh)}
            )


def with_optional_inputs(definition: Definition, example: Example) -> Iterator[Example]:
    """With one more of them; for each, its likeliest shape comes first."""
    (shape, *_), *_ = example.inputs.values()
    for port in definition.inputs:
        for other in _related(shape) if port.name not in example.inputs else ():
            yield replace(example, inputs={**example.inputs, port.name: (other,)})


def with_longer_lists(definition: Definition, example: Example) -> Iterator[Example]:
    """With three tensors in each list. A tensor of one element may have one for each of those."""
    lists = {each.name for each in definition.inputs + definition.outputs if each.is_list}
    own = {shapes for name, shapes in example.inputs.items() if name in lists}
    if len(own) != 1 or len(first := own.pop()) != 1:
        return

    def longer(name: str, shapes: tuple[Shape, ...], scalars: Shape) -> tuple[Shape, ...]:
        if name in lists:
            return ((100,), (1030,), (10_007,)) if shapes == first else shapes * 3
        return (scalars,) if shapes == ((1,),) else shapes

    for scalars in (3,), (1,):
        sides = (example.inputs, example.outputs)
        inputs, outputs = ({k: longer(k, v, scalars) for k, v in x.items()} for x in sides)
        yield replace(example, inputs=inputs, outputs=outputs)
