"""How an argument crosses from C++ to Python."""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import product
from typing import Any, Protocol, get_args

from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code, Refusal


class Arguments(Protocol):
    """The arguments of one traced call. Each method takes the next one of its sort."""

    name: str

    def operand(self) -> Any: ...

    def number(self) -> int: ...

    def scalar(self, dtype: DType) -> Any: ...

    def position(self) -> Any:
        """Where the next scalar is among the trace's values."""


@dataclass(frozen=True)
class Form:
    """One way to pass some parameters. Until it is `named`, `$` stands for the parameter's name.

    `declared` and `template` are the C++ parameters. `operands`, `numbers` and `scalars` are the
    C++ expressions that go into the trace, and `decode` takes them out again in the same order.
    Like passes of a loop have the same numbers, while operands may move and scalars may vary.
    A tile operation takes the form only under its `conditions`, and ends with its `afterwards`.
    """

    decode: Callable[[Arguments], Any]
    declared: tuple[str, ...] = ()
    template: tuple[str, ...] = ()
    operands: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    scalars: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    afterwards: tuple[str, ...] = ()

    def named(self, name: str) -> "Form":
        return Form(
            self.decode,
            *[tuple([each.replace("$", name) for each in part]) for part in self._parts],
        )

    @property
    def _parts(self) -> tuple[tuple[str, ...], ...]:
        traced = self.operands, self.numbers, self.scalars
        return self.declared, self.template, *traced, self.conditions, self.afterwards

    @property
    def template_parameters(self) -> list[str]:
        """The element types T and U come first where the form uses them, unless it places them."""
        text = " ".join([*self.declared, *self.operands, *self.numbers])
        implied = [f"typename {name}" for name in "TU" if re.search(rf"\b{name}\b", text)]
        placed = all(each in self.template for each in implied)
        return list(dict.fromkeys(self.template if placed else [*implied, *self.template]))


def joined(parts: dict[str, Form], make: Callable[..., Any]) -> Form:
    """A form of several parameters, whose value is `make` of theirs, by name."""
    decoders = [(name, form.decode) for name, form in parts.items()]
    columns = zip(*[form._parts for form in parts.values()], strict=True)
    return Form(
        lambda arguments: make(**{name: decode(arguments) for name, decode in decoders}),
        *[sum(column, ()) for column in columns],
    )


def literal(value: object) -> str:
    """A default value, in C++."""
    if isinstance(value, Enum):
        return f"{type(value).__name__}::{value.name}"
    return str(value).lower()


def _enum_form(kind: type[Enum]) -> Form:
    def decode(arguments: Arguments) -> Enum:
        number = arguments.number()
        try:
            return kind(number)
        except ValueError:
            message = f"{arguments.name} is given {number}, which is no {kind.__name__}"
            raise Refusal(Code.PARAM_RANGE, message, fix="pass one of its named values") from None

    return Form(decode, (f"{kind.__name__} $",), numbers=("static_cast<int64_t>($)",))


# An integer crosses as it was given, so that the builder can tell when its C type would cut it.
_PLAIN = {
    int: Form(lambda each: each.number(), ("int64_t $",), numbers=("$",)),
    bool: Form(lambda each: bool(each.number()), ("bool $",), numbers=("bool($)",)),
}


def forms_of_type(annotation: Any) -> Iterator[Form]:
    """`Annotated` lists a type's forms. A function among them stands for its own parameters."""
    if annotation in _PLAIN:
        yield _PLAIN[annotation]
    elif isinstance(annotation, type) and issubclass(annotation, Enum):
        yield _enum_form(annotation)
    elif choices := get_args(annotation)[1:]:
        for each in choices:
            yield from [each] if isinstance(each, Form) else forms_of(parameters_of(each), each)
    else:
        raise TypeError(f"{annotation} cannot be passed from C++")


def _forms_of_parameter(parameter: inspect.Parameter) -> Iterator[Form]:
    for form in forms_of_type(parameter.annotation):
        if parameter.default is not parameter.empty:
            form = replace(form, declared=(f"{form.declared[0]} = {literal(parameter.default)}",))
        if parameter.kind is parameter.KEYWORD_ONLY:
            form = replace(form, declared=(), template=form.template + form.declared)
        yield form.named(parameter.name)


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())


def forms_of(parameters: Sequence[inspect.Parameter], make: Callable[..., Any]) -> list[Form]:
    """Each combination of the parameters' forms. Keyword-only ones are template parameters."""
    names = [each.name for each in parameters]
    combinations = product(*map(_forms_of_parameter, parameters))
    return [joined(dict(zip(names, forms, strict=True)), make) for forms in combinations]
