"""The tasks in a profiler's op_summary, kernel_details or OpBasicInfo file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tiletune.ground.dtypes import DType, dtype_named
from tiletune.ground.errors import InputError, Problem, Problems
from tiletune.text.kinds import Shape
from tiletune.text.sheets import Row, read_rows
from tiletune.text.tree import Node

_NAME = ("Op Name", "Name")
_TYPE = ("OP Type", "Type")
_CORE = ("Task Type", "Accelerator Core")
_DURATION = ("Task Duration(us)", "Duration(us)")
_BLOCK_DIM = ("Block Dim", "Block Num")
_NONE = 4294967295
TITLES = (*_NAME, *_TYPE, *_DURATION, *_BLOCK_DIM, "Input Shapes")

Dims = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Task:
    """One launch. What the file lacks is None or empty; OpBasicInfo has no shapes or dtypes.

    A shape that cannot be read is None, and that of a scalar or an absent input is ().
    """

    name: str
    type: str
    core: str
    duration_us: float | None
    block_dim: int | None
    shapes: tuple[Dims | None, ...]
    dtypes: tuple[DType | None, ...]
    output_shapes: tuple[Dims | None, ...]
    formats: tuple[str, ...]
    line: int


def _shape(text: str) -> Dims | None:
    try:
        return Shape().parse(Node(text))
    except InputError:
        return None


def _each_tensor(text: str) -> list[str]:
    return [each.strip() for each in text.split(";")] if text else []


@lru_cache(maxsize=4096)
def _shapes(text: str) -> tuple[Dims | None, ...]:
    return tuple(map(_shape, _each_tensor(text)))


@lru_cache(maxsize=4096)
def _dtypes(text: str) -> tuple[DType | None, ...]:
    return tuple(map(dtype_named, _each_tensor(text)))


def _task(row: Row) -> Task:
    duration_us, block_dim = row.number(*_DURATION), row.number(*_BLOCK_DIM)
    if duration_us is not None and duration_us < 0:
        raise row.error(f"the duration {duration_us:g} is negative")
    if block_dim is not None and (block_dim < 0 or not block_dim.is_integer()):
        raise row.error(f"Block Dim: expected a count, found {block_dim:g}")
    return Task(
        row.text(*_NAME),
        row.text(*_TYPE),
        row.text(*_CORE),
        duration_us,
        None if block_dim is None or block_dim == _NONE else int(block_dim),
        _shapes(row.text("Input Shapes")),
        _dtypes(row.text("Input Data Types")),
        _shapes(row.text("Output Shapes")),
        tuple(_each_tensor(row.text("Input Formats").upper())),
        row.line,
    )


def is_profile(rows: Sequence[Row]) -> bool:
    return rows[0].has(*_DURATION) and rows[0].has(*_NAME, *_TYPE)


def tasks_of(rows: Sequence[Row]) -> list[Task]:
    if not is_profile(rows):
        message = (
            "not a profiler's op_summary, kernel_details or OpBasicInfo file: it needs the "
            f"columns '{_NAME[0]}' and '{_DURATION[0]}', or '{_NAME[1]}' and '{_DURATION[1]}'"
        )
        raise InputError(Problem(message, rows[0].file, rows[0].sheet.header_line))
    problems, tasks = Problems(), []
    for row in rows:
        with problems.collect():
            tasks.append(_task(row))
    problems.raise_any()
    return tasks


def read_tasks(path: Path) -> list[Task]:
    return tasks_of(read_rows(path, TITLES))
