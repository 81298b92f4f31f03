"""The framework's element types and formats, by their numbers."""

import re
from functools import cache

from tiletune.ascendc.toolchain.includes import HOST_INCLUDE
from tiletune.ground.dtypes import DType, dtype_named, int4


@cache
def _names(table: str) -> dict[int, str]:
    text = (HOST_INCLUDE / "graph" / "types.h").read_text().replace("\\\n", "")
    (line,) = re.findall(rf"#define {table}\(X\)(.*)", text)
    return {int(number): name for name, number in re.findall(r"X\((\w+), (\d+)\)", line)}


def type_name(number: int) -> str:
    """As after DT_, such as BF16."""
    return _names("TILETUNE_DATA_TYPES").get(number, "UNDEFINED")


def format_name(number: int) -> str:
    """As after FORMAT_, such as ND."""
    return _names("TILETUNE_FORMATS").get(number, "ND")


@cache
def dtype_numbered(number: int) -> DType | None:
    """None for a type that is not modelled."""
    return int4 if type_name(number) == "INT4" else dtype_named(type_name(number))


@cache
def type_number(dtype: DType) -> int:
    return next(n for n in _names("TILETUNE_DATA_TYPES") if dtype_numbered(n) is dtype)


@cache
def format_numbers() -> dict[str, int]:
    return {name: number for number, name in _names("TILETUNE_FORMATS").items()}
