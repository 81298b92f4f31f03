"""What the tiling rule alone says about a point. That costs far less than to run the kernel."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from tiletune.ground.arith import ceil_div
from tiletune.ground.errors import InputError
from tiletune.ground.findings import Code, Finding, Refusal, finding
from tiletune.jobs.check.domain import Domain, Point
from tiletune.operator.space import Tiling
from tiletune.ops.folder.rule import CORES, UB_BYTES

REFUSALS = (Code.INVALID_CASE, Code.NO_TILING)  # the operator declines, which is no fault
MOST_VALUE_BYTES = 96 << 20  # a case with more in its tensors is checked only statically


@dataclass(eq=False)
class Probe:
    """A point, with its stock tiling as whole numbers by name; or with why it has none."""

    domain: Domain
    point: Point
    refusal: Finding | None = None
    key: int = 0
    fields: dict[str, int] = field(default_factory=dict)
    branches: int = 0
    dtypes: tuple[str, ...] = ()
    elements: int = 0  # of the largest tensor
    element_bytes: int = 1
    size_bytes: int = 0  # of all tensors
    chip_cores: int = 1
    edges: set[Hashable] = field(default_factory=set)  # those that it lies next to

    @property
    def is_refused(self) -> bool:
        return self.refusal is not None and self.refusal.code in REFUSALS

    @property
    def is_large(self) -> bool:
        return self.size_bytes > MOST_VALUE_BYTES

    @property
    def cores(self) -> int:
        return self.fields.get("blockDim", 1)

    @property
    def sizes(self) -> dict[str, int]:
        own = {self.domain.axes[n].name: self.point[n] for n in self.domain.sizes}
        return {"all elements": self.elements, **own}

    @cached_property
    def quantities(self) -> dict[Hashable, int]:
        """The sizes and fields; and the cores' shares, which a kernel may work out for itself."""
        sizes, cores = self.sizes, max(self.cores, 1)
        found: dict[Hashable, int] = {**sizes, **self.fields}  # type: ignore[dict-item]
        for name, size in sizes.items():
            found[name, "a core"] = ceil_div(size, cores)
            shares = (each for each in self.fields.values() if each * cores >= size)
            lasts = (size - (cores - 1) * each for each in shares)
            found[name, "last core"] = next((each for each in lasts if each > 0), 0)
        return found


def _numbers(tiling: Tiling) -> Iterator[tuple[str, int]]:
    for name, value in tiling.items():
        if isinstance(value, list | tuple) and value and isinstance(value[0], int):
            yield f"{name}[0]", value[0]
            yield f"{name}[-1]", next(filter(None, reversed(value)), 0)
        elif isinstance(value, int) and name not in ("tilingKey", CORES, UB_BYTES):
            yield name, int(value)


def _probe(domain: Domain, point: Point) -> Probe | None:
    try:
        tensors, dtypes, cores, tiling, branches = domain.sketch(point)
    except Refusal as refusal:
        return Probe(domain, point, refusal.finding)
    except InputError as error:  # the spec's expressions give no case there
        return Probe(domain, point, finding(Code.INVALID_CASE, error.problems[0].message))
    probe = Probe(domain, point, None, tiling.get("tilingKey", 0), dict(_numbers(tiling)), branches)
    probe.dtypes, probe.chip_cores = dtypes, cores
    probe.size_bytes = sum(dtype.size * elements for dtype, elements in tensors)
    if tensors:
        dtype, probe.elements = max(tensors, key=lambda each: each[1])
        probe.element_bytes = dtype.size
    return probe if probe.size_bytes <= domain.most_bytes else None


class Probes:
    """Every probe so far, in order. None stands for a point that no chip could hold."""

    def __init__(self) -> None:
        self._made: dict[tuple[Domain, Point], Probe | None] = {}

    def at(self, domain: Domain, point: Point) -> Probe | None:
        if (domain, point) not in self._made:
            self._made[domain, point] = _probe(domain, point)
        return self._made[domain, point]

    def __len__(self) -> int:
        return len(self._made)

    def __iter__(self) -> Iterator[Probe]:
        return filter(None, list(self._made.values()))
