"""The cases that a check may try, as points on axes of sizes and choices."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import inf, prod
from typing import NamedTuple

from tiletune.ground.dtypes import DType
from tiletune.jobs.evaluate import complete
from tiletune.operator.space import Tiling
from tiletune.ops.folder.operator import FolderOperator
from tiletune.spec.case import Case

Point = tuple[int, ...]


class Axis(NamedTuple):
    """A size, whose `values` are ordered; or a choice, whose values number its `labels`."""

    name: str
    values: range
    labels: tuple[str, ...] = ()

    @classmethod
    def choice(cls, name: str, labels: Sequence[str]) -> "Axis":
        return cls(name, range(len(labels)), tuple(labels))

    @property
    def count(self) -> int:  # type: ignore[override]
        return (self.values[-1] - self.values[0]) // self.values.step + 1

    def snapped(self, value: int) -> int:
        """The largest of the values that is no larger, or else the least."""
        first, last = self.values[0], self.values[-1]
        value = min(max(value, first), last)
        return value - (value - first) % self.values.step

    def middle(self, one: int, other: int) -> int | None:
        """A value between two, if there is any. Far apart, it halves their ratio."""
        low, high = sorted((one, other))
        is_far = low > 0 and high > 4 * low
        value = self.snapped(round((low * high) ** 0.5) if is_far else (low + high) // 2)
        value = max(value, low + self.values.step)
        return value if value < high else None

    def spelled(self, value: int) -> str:
        return self.labels[value] if self.labels else str(value)


def moved(point: Point, axis: int, value: int) -> Point:
    return (*point[:axis], value, *point[axis + 1 :])


class Sketch(NamedTuple):
    """A case before its kernel runs. `tensors` have a type and a count of elements."""

    tensors: list[tuple[DType, int]]
    dtypes: tuple[str, ...]  # equal for cases that can share a build
    chip_cores: int
    tiling: Tiling  # the stock one, if there is a rule
    branches: int  # a digest of the way that the host takes through its code


class Domain(ABC):
    """A set of cases that may be too large to list. The hunt sets out from `start`."""

    axes: Sequence[Axis]
    start: Point
    most_bytes: float = inf  # of all tensors together

    @abstractmethod
    def case(self, point: Point) -> Case:
        """Raises InputError where the point makes no case."""

    def sketch(self, point: Point) -> Sketch:
        """Raises InputError or Refusal."""
        case = self.case(point)
        operator = case.operator
        operator.validate()
        stock = operator.stock()
        return Sketch(
            [(each.dtype, prod(each.shape)) for each in operator.arguments],
            tuple(each.dtype.name for each in operator.pointers if each.dtype),
            case.chip.vector_cores,
            {} if stock is None else complete(operator, stock, case.tiling),
            operator.answer.branches if isinstance(operator, FolderOperator) else 0,
        )

    @property
    def sizes(self) -> list[int]:
        """Which axes are sizes."""
        return [n for n, axis in enumerate(self.axes) if not axis.labels]

    @property
    def choices(self) -> list[int]:
        return [n for n, axis in enumerate(self.axes) if axis.labels]

    @property
    def count(self) -> int:
        return prod(axis.count for axis in self.axes)

    def setting(self, point: Point) -> Point:
        """The point's choices."""
        return tuple(point[n] for n in self.choices)

    def with_sizes(self, point: Point, size: int) -> Point:
        """The point with every size as near to this one as its axis allows."""
        pairs = zip(self.axes, point, strict=True)
        return tuple(value if axis.labels else axis.snapped(size) for axis, value in pairs)

    def spelled(self, point: Point) -> str:
        pairs = zip(self.axes, point, strict=True)
        return " ".join(f"{axis.name}={axis.spelled(value)}" for axis, value in pairs)


class Guess(Domain):
    """A domain that no user has vouched for: the operator may never be given some of its cases.

    `refilled` are the same cases with other values in the inputs that may be indices or counts.
    It `is_plain` if one tensor has all its sizes, so that none can be bound to another unseen.
    `rigid_outputs` have a guessed shape that no size changes.
    """

    rigid_outputs: Sequence[str] = ()
    refilled: Sequence[Domain] = ()
    is_plain: bool = False
