"""Finds the examples that a host takes."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from math import prod

from tiletune.ascendc.framework.repository import text_of
from tiletune.ground.findings import Code, Finding, Refusal
from tiletune.jobs.check.examples import trials
from tiletune.jobs.check.examples.example import Example, from_test, plain_combinations
from tiletune.jobs.check.examples.family import Entries, Family
from tiletune.jobs.check.examples.unit_tests import calls_in
from tiletune.ops.folder.opened import Opened
from tiletune.spec.case import Case

_MOST_TESTS, _MOST_WORDS, _MOST_TRIAL_TYPES, _MOST_VARIANTS = 300, 40, 3, 2
_WORD = re.compile(r'(?:==|!=|compare\(|strn?cmp\([^";]*|=|\{)\s*"([A-Za-z][A-Za-z_]{1,15})"')


class Finder:
    """`load` makes a case from a spec's entries."""

    def __init__(self, opened: Opened, load: Callable[[Entries], Case]) -> None:
        self._opened, host = opened, opened.host
        self._host, self._load, self._definition = host, load, host.definition
        self.refusal: Finding | None = None  # the most telling so far
        code = "".join(map(text_of, host.built.sources))
        self._words = list(dict.fromkeys(_WORD.findall(code)))[:_MOST_WORDS]

    def _takes(self, example: Example) -> bool:
        refusal = self._host.call(example.call(self._definition)).refusal
        if refusal and (self.refusal is None or refusal.code.traits.for_every_tiling):
            self.refusal = refusal
        return refusal is None

    def _first(self, examples: Iterable[Example]) -> list[Example]:
        return list(islice(filter(self._takes, examples), 1))

    def _distinct(self, examples: Iterable[Example]) -> Iterator[Example]:
        """The first that it takes, and those soon after to which it gives other tilings."""
        launches, rest = set[object](), iter(examples)
        for example in chain(self._first(rest), filter(self._takes, islice(rest, _MOST_VARIANTS))):
            if (launch := self._host.call(example.call(self._definition)).launch) not in launches:
                launches.add(launch)
                yield example

    def _flat(self, example: Example) -> Example:
        """With one axis, if all tensors have one shape and the host only counts their elements."""
        answer = self._host.call(example.call(self._definition))
        sides = (*example.inputs.values(), *answer.output_shapes)
        shapes = {each for own in sides for each in own if prod(each) > 1}
        if len(shapes) != 1 or any(x.element == "Int" for x in self._definition.attributes):
            return example
        inputs, outputs = (
            {k: tuple((prod(x),) if x in shapes else x for x in own) for k, own in side.items()}
            for side in (example.inputs, example.outputs)
        )
        flat = replace(example, inputs=inputs, outputs=outputs)
        return (
            flat
            if self._host.call(flat.call(self._definition)).launch == answer.launch
            else example
        )

    def family(self, example: Example) -> Family:
        return Family(self._opened, self._flat(example), self._load, self._words)

    def readings(self, example: Example) -> Iterator[Example]:
        """With InferShape's outputs, then with the example's, and then with others."""
        options = [replace(example, outputs={})] * self._definition.infers_shapes + [example]
        if example.origin == trials.ORIGIN or not self._definition.infers_shapes:
            options += trials.with_other_outputs(self._definition, example)
        seen = set()
        for each in filter(self._takes, options):
            shapes = self._host.call(each.call(self._definition)).output_shapes
            if shapes not in seen:
                seen.add(shapes)
                yield each

    def _traits(self, example: Example) -> set[Hashable]:
        """What makes an example worth having beside others."""
        answer = self._host.call(example.call(self._definition))
        ranks = tuple(len(own[0]) for own in self._flat(example).inputs.values())
        settings = {**example.attrs, **{x: example.values.get(x) for x in self._host.read_inputs}}
        return {
            answer.key,
            frozenset(example.inputs),
            ranks,
            *((name, repr(x)) for name, x in settings.items() if not isinstance(x, float | bool)),
        }

    def of_tests(self) -> Iterator[Example]:
        """Each adds the most that is new. A tie goes to the one with the most distinct sizes."""
        folder, found = self._host.found.folder, {}
        for path, call in islice(calls_in(folder), _MOST_TESTS):
            example = from_test(self._definition, call, path.relative_to(folder).as_posix())
            if example and (taken := next(self.readings(example), None)):
                found[repr(replace(example, origin=""))] = example, self._traits(taken)
        rest, covered = list(found.values()), set[Hashable]()

        def worth(entry: tuple[Example, set[Hashable]]) -> tuple[int, int]:
            sizes = {size for own in entry[0].inputs.values() for shape in own for size in shape}
            return len(entry[1] - covered), min(len(sizes - {1}), 3)

        while rest and worth(best := max(rest, key=worth))[0]:
            rest.remove(best)
            covered |= best[1]
            yield best[0]

    def by_trial(self) -> Iterator[Example]:
        """The first two that the host takes, for each of a few shapes."""
        for combination in plain_combinations(self._definition)[:_MOST_TRIAL_TYPES]:
            is_taken = False
            for shape in trials.SHAPES if self._definition.inputs else ():
                if self.refusal and self.refusal.code is Code.BUILD_FAILED:
                    return
                tried = trials.trials(self._definition, combination, shape, self._words)
                for example in islice(self._distinct(tried), 2):
                    is_taken = True
                    yield example
            if is_taken:
                return

    def extensions(self, example: Example, covered: set[str]) -> Iterator[Example]:
        """With longer lists, and with the optional inputs that are not among those `covered`."""
        yield from self._first(trials.with_longer_lists(self._definition, example))
        fuller = example
        while more := self._first(trials.with_optional_inputs(self._definition, fuller)):
            (fuller,) = more
        if fuller.inputs.keys() - covered:
            yield fuller

    def nothing_found(self) -> Refusal:
        if self.refusal and self.refusal.code is not Code.INVALID_CASE:
            return Refusal(self.refusal.code, self.refusal.message, *self.refusal.where)
        said = f" ({self.refusal.message})" if self.refusal else ""
        message = f"the host takes no shapes from its tests or by trial{said}; give it a spec"
        return Refusal(Code.INVALID_CASE, message)
