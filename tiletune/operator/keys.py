"""The first of an operator's four parts: the keys with which a spec describes a case."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

from tiletune.chips import Chip
from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code, Finding, Refusal
from tiletune.text.kinds import Kind

T = TypeVar("T")

REQUIRED: Any = object()


class Key(Generic[T]):
    """A spec key. As an attribute of an operator it gives the case's value.

    `name` is for a key that cannot be called as its attribute is.
    """

    def __init__(self, kind: Kind[T], help: str, default: T = REQUIRED, name: str = "") -> None:
        self.kind, self.help, self.default, self.name = kind, help, default, name

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.name or name

    def of(self, operator: "Keyed") -> T:
        return operator.values.get(self.name, self.default)  # type: ignore[no-any-return]

    @overload
    def __get__(self, operator: None, owner: type) -> Self: ...
    @overload
    def __get__(self, operator: "Keyed", owner: type) -> T: ...
    def __get__(self, operator: "Keyed | None", owner: type) -> Any:
        return self if operator is None else self.of(operator)


class Keyed:
    """A class that declares spec keys. An instance holds one case's values and chip."""

    name: ClassVar[str]
    example: ClassVar[str] = ""  # the keys of a starter spec, as YAML

    def __init__(self, chip: Chip, values: Mapping[str, Any]) -> None:
        self.chip, self.values = chip, values

    @classmethod
    @cache
    def spec_keys(cls) -> dict[str, Key[Any]]:
        members = (each for base in reversed(cls.__mro__) for each in vars(base).values())
        return {each.name: each for each in members if isinstance(each, Key)}

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or cls.name).strip().partition("\n")[0]

    def spec_name(self, folder: Path | None) -> str:
        """The `op` of a spec in `folder`."""
        return self.name

    def label(self) -> str:
        """The name of a case that has none. It does not depend on the case's place."""
        dumped = (
            key.kind.dump(self.values[name])
            for name, key in self.spec_keys().items()
            if key.default is REQUIRED
        )
        words = (
            "x".join(map(str, each)) if isinstance(each, list) else str(each) for each in dumped
        )
        return "-".join([self.name, *words])

    def implied_keys(self) -> Mapping[str, Any]:
        """The values of the optional keys whose defaults depend on other keys."""
        return {}

    def validate(self) -> None:
        """Checks the case's rules, with `require`."""

    def require(self, condition: bool, rule: str, fix: str = "") -> None:
        if not condition:
            raise Refusal(Code.INVALID_CASE, rule, fix=fix)

    def require_dtype(self, dtype: DType, allowed: Sequence[DType], key: str = "dtype") -> None:
        names = ", ".join(map(str, allowed))
        self.require(dtype in allowed, f"{self.name} takes no {key} {dtype}", f"use one of {names}")

    def warnings(self) -> Iterator[Finding]:
        """Findings about the case that hold for every tiling."""
        return iter(())
