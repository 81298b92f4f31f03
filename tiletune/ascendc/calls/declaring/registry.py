"""All that has been declared: calls, parameter structs and enums."""

from collections import defaultdict
from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple, TypeVar

from tiletune.ascendc.calls.declaring.forms import Form, forms_of, parameters_of

Handler = TypeVar("Handler", bound=Callable[..., Any])
EnumClass = TypeVar("EnumClass", bound=type[Enum])

ASCENDC, GLOBAL, NOTES = "AscendC", "", "tiletune::note"


class Overload(NamedTuple):
    """One C++ function. Its form decodes to the keyword arguments of `handler`."""

    namespace: str
    name: str
    form: Form
    handler: Callable[..., Any]

    @property
    def key(self) -> str:
        """What a trace knows it by."""
        parameters = ", ".join(self.form.declared + self.form.template)
        return f"{self.namespace}::{self.name}({parameters})"


OVERLOADS: dict[str, Overload] = {}
ENUMS: dict[type[Enum], str] = {}  # the namespace of each
STRUCTS: dict[str, str] = {}  # the C++ of each, by name
WRITTEN_IN_CPP: dict[str, list[str]] = defaultdict(list)  # names, by the module of their family


def call(*names: str, namespace: str = ASCENDC) -> Callable[[Handler], Handler]:
    """Declares C++ functions with the parameters of a handler, which takes the core before them."""

    def declare(handler: Handler) -> Handler:
        for form in forms_of(parameters_of(handler)[1:], dict):
            for name in names:
                overload = Overload(namespace, name, form, handler)
                if OVERLOADS.setdefault(overload.key, overload) is not overload:
                    raise TypeError(f"{overload.key} is declared twice")
        return handler

    return declare


def note(*names: str) -> Callable[[Handler], Handler]:
    """Declares a call that only our own C++ makes, on behalf of a method or a richer function."""
    return call(*names, namespace=NOTES)


def cpp_enum(namespace: str = ASCENDC) -> Callable[[EnumClass], EnumClass]:
    """Declares the enum in C++ too. One of the global namespace is unscoped, as the vendor's is."""

    def declare(kind: EnumClass) -> EnumClass:
        ENUMS[kind] = namespace
        return kind

    return declare


def written_in_cpp(family: str, *names: str) -> None:
    """Lists names that include/ defines by hand, for the manual. `family` is a module's name."""
    WRITTEN_IN_CPP[family] += names
