"""A routine's recorded body, and the range that each of its addresses has over all calls."""

from math import gcd
from typing import TYPE_CHECKING, NamedTuple

from tiletune.program.index import Affine, Form, Index, Int, Parameter, extremes, form_of

if TYPE_CHECKING:
    from tiletune.program.program import Site
    from tiletune.program.steps import RoutineCall, Statement


class Reach(Index):
    """An index n such that, in every call, a sum of a routine's arguments is `low` + n * `stride`.

    In addresses it takes the parameters' place, so that readers see just one more loop index.
    """

    __slots__ = ("low", "stride")

    def __init__(self, low: int, high: int, stride: int) -> None:
        super().__init__((high - low) // (stride or 1) + 1, 0)
        self.low, self.stride = low, stride


class Caller(NamedTuple):
    call: "RoutineCall"
    site: "Site"

    def value(self, form: Form) -> tuple[int, dict[Index, int]]:
        """The first value and the steps of a form of the arguments, over all runs of this call."""
        first, terms, outer = 0, dict[Index, int](), dict[int, int]()
        for position, factor in form:
            argument = self.call.arguments[position]
            if type(argument) is not Affine:
                first += factor * argument  # type: ignore[assignment]
                continue
            first += factor * argument.first
            for index, step in argument.terms.items():
                if type(index) is Parameter:
                    outer[index.position] = outer.get(index.position, 0) + factor * step
                elif index.count > 1:
                    terms[index] = terms.get(index, 0) + factor * step
        if outer and (routine := self.site.routine):
            first += routine.rebase(tuple(sorted(outer.items())), terms)
        return first, terms


class Routine:
    """A body with many callers. `conditions` has the least value of each form that it holds for."""

    __slots__ = ("body", "callers", "conditions", "example", "name", "parameters", "reaches")

    def __init__(self, name: str, parameters: list[Parameter], example: list[int]) -> None:
        self.name, self.parameters, self.example = name, parameters, example
        self.body: list[Statement] = []
        self.conditions: dict[Form, int] = {}
        self.callers: list[Caller] = []
        self.reaches: dict[Form, Reach] = {}

    def _reach(self, form: Form) -> Reach:
        lows, highs, strides = [], [], []
        for caller in self.callers:
            low, terms = caller.value(form)
            high = low
            for index, step in terms.items():
                if step < 0:
                    low += step * (index.count - 1)
                else:
                    high += step * (index.count - 1)
                strides.append(step)
            lows.append(low)
            highs.append(high)
        least = min(lows)
        return Reach(least, max(highs), gcd(*strides, *[low - least for low in lows]))

    def rebase(self, form: Form, terms: dict[Index, int]) -> int:
        """Adds the form's Reach to `terms`. Returns how far that starts from the first call."""
        reach = self.reaches.get(form)
        if reach is None:
            reach = self.reaches[form] = self._reach(form)
        if reach.stride:
            terms[reach] = reach.stride
        shift = reach.low
        for position, factor in form:
            shift -= factor * self.example[position]
        return shift

    def over_all_calls(self, value: Int) -> Int:
        """The same value, with a Reach in the place of its parameters."""
        if not isinstance(value, Affine) or not (form := form_of(value)):
            return value
        terms = {i: step for i, step in value.terms.items() if type(i) is not Parameter}
        return Affine(value.first + self.rebase(form, terms), terms)

    def caller_at(self, env: dict[Index, int]) -> tuple[Caller, dict[Index, int]]:
        """The call, and its own indices, that takes a Reach in `env` to that end. Or the first."""
        for form, reach in self.reaches.items():
            if reach in env:
                sign = 1 if env[reach] else -1
                values = [Affine(*caller.value(form)) * sign for caller in self.callers]
                highest = [extremes(value)[1] for value in values]
                n = highest.index(max(highest))
                ends = {i: (i.count - 1) * (step > 0) for i, step in values[n].terms.items()}
                return self.callers[n], ends
        return min(self.callers, key=lambda caller: caller.call.number), {}
