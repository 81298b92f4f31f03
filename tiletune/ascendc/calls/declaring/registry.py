"""All that has been declared: calls, parameter structs and enums."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from functools import cache
from typing import Any, NamedTuple, TypeVar

from tiletune.ascendc.calls.declaring.forms import Form, forms_of, parameters_of

Handler = TypeVar("Handler", bound=Callable[..., Any])
EnumClass = TypeVar("EnumClass", bound=type[Enum])

ASCENDC, GLOBAL, NOTES, PTO = "AscendC", "", "tiletune::note", "pto"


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


class _Overloads(Mapping[str, Overload]):
    """Each overload, by its key. A name's are worked out when asked for, as a kernel needs few."""

    def __init__(self) -> None:
        self.declared: list[tuple[str, tuple[str, ...], Callable[..., Any]]] = []
        self._known: dict[str, Overload] = {}

    def _of(self, only: str = "") -> dict[str, Overload]:
        found: dict[str, Overload] = {}
        for namespace, names, handler in self.declared:
            wanted = [name for name in names if only in ("", name)]
            for form in _forms(handler) if wanted else ():
                for overload in (Overload(namespace, name, form, handler) for name in wanted):
                    if found.setdefault(overload.key, overload) is not overload:
                        raise TypeError(f"{overload.key} is declared twice")
        self._known |= found
        return found

    def __getitem__(self, key: str) -> Overload:
        name = key.partition("(")[0].rpartition(":")[2]
        return self._known.get(key) or self._of(name)[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._of())

    def __len__(self) -> int:
        return len(self._of())


@cache
def _forms(handler: Callable[..., Any]) -> list[Form]:
    return forms_of(parameters_of(handler)[1:], dict)


OVERLOADS = _Overloads()
ENUMS: dict[type[Enum], str] = {}  # the namespace of each
STRUCTS: dict[str, str] = {}  # the C++ of each, by name
WRITTEN_IN_CPP: dict[str, list[str]] = defaultdict(list)  # names, by the module of their family


def call(*names: str, namespace: str = ASCENDC) -> Callable[[Handler], Handler]:
    """Declares C++ functions with the parameters of a handler, which takes the core before them."""

    def declare(handler: Handler) -> Handler:
        OVERLOADS.declared.append((namespace, names, handler))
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
