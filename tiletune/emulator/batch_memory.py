"""The memories of the fast emulator: those of many cores and loop passes at once."""

from collections.abc import Iterable, Mapping
from copy import copy
from math import prod
from typing import Any, NamedTuple, Self

import numpy as np

from tiletune.emulator import planes, scatter
from tiletune.emulator.copies import BufferCopies
from tiletune.emulator.independence import Doubt, require_defined
from tiletune.emulator.plain import flat_bytes
from tiletune.emulator.replay import Probe
from tiletune.emulator.sharing import sharing
from tiletune.emulator.stores import Written
from tiletune.ground.arith import BLOCK_BYTES, align_up
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code
from tiletune.program.index import Affine, Index, depends_on_data, evaluate, extremes
from tiletune.program.memory import GM, UB, Buffer, Memory, Region, Tensor
from tiletune.program.program import Program
from tiletune.program.steps import Data

_ONE = np.ones(1, np.uint8)


class _Place(NamedTuple):
    """Where all members' runs lie. `moving` is the batch's shape, with 1 where they coincide.

    Evenly spaced members are further `dims` of the region, which NumPy can view with no copy.
    """

    region: Region
    start: Any
    moving: tuple[int, ...]


def _ends(regions: Iterable[Region]) -> dict[Buffer | Tensor, int]:
    """How far into each buffer the regions reach."""
    ends: dict[Buffer | Tensor, int] = {}
    for region in regions:
        if (home := region.memory.home).space is UB:
            end = extremes(region.start)[1] + region.reach_bytes
            end = home.size_bytes if depends_on_data(region.start) else end
            ends[home] = max(ends.get(home, 0), align_up(end, BLOCK_BYTES))
    return ends


class Tensors:
    """Global memory, and what else all batches of a run have in common."""

    def __init__(self, program: Program, inputs: Mapping[str, Array]) -> None:
        self.stored_bytes, self.loads = sharing(program)
        instructions = [each for each, _ in program.instructions]
        self.used_bytes = _ends(r for each in instructions for r in each.reads + each.writes)
        self.filled_bytes = _ends(region for each in instructions for region in each.writes)
        self.values: dict[Memory, Array] = {}
        self.undefined: dict[Memory, Array] = {}  # of a workspace; any other tensor must have none
        self.written: dict[Memory, tuple[Array, int]] = {}
        for tensor in self.stored_bytes:
            granule = planes.granule_bytes(program, tensor)
            self.written[tensor] = np.zeros(tensor.size_bytes // granule, np.uint8), granule
        for tensor in program.tensors:
            if tensor.role == "output":
                self.values[tensor] = np.empty(tensor.size_bytes, np.uint8)
            elif tensor.role == "workspace":
                if tensor in self.stored_bytes:
                    self.values[tensor] = np.zeros(tensor.size_bytes, np.uint8)
                    self.undefined[tensor] = np.full(tensor.size_bytes, planes.UNDEFINED, np.uint8)
            else:
                fixed = tensor.constant_values
                given = flat_bytes(inputs[tensor.name] if fixed is None else fixed)
                given.flags.writeable = False
                self.values[tensor] = given.copy() if tensor.is_result else given

    def require_stored_once(self) -> None:
        for tensor, stored_bytes in self.stored_bytes.items():
            written, granule = self.written[tensor]
            if np.count_nonzero(written) * granule != stored_bytes:
                raise Doubt("some bytes are stored twice")

    def result(self, tensor: Tensor) -> Written:
        return Written(self.values[tensor].view(tensor.dtype.bits))


class BatchMemory:
    """Some cores, at some passes of their open loops. `shape` has an axis for each batched one."""

    def __init__(self, tensors: Tensors) -> None:
        self.env: dict[Index, Any] = {}
        self.registers: dict[object, Data] = {}
        self.shape: tuple[int, ...] = ()
        self._tensors = tensors
        self._copies: dict[Memory, BufferCopies] = {}
        self._consecutive: dict[Index, tuple[int, int]] = {}  # each one's axis and first pass
        self._probe: Probe | None = None

    def fault(self, code: Code, message: str, *, fix: str = "", warning: bool = False) -> None:
        raise Doubt(message)

    def _with_passes(self, index: Index, numbers: Array) -> Self:
        """A batch with one more axis, for these ascending passes of a loop."""
        batch, first = copy(self), int(numbers[0])
        batch.shape, batch._copies = (*self.shape, numbers.size), dict(self._copies)
        batch.env = {key: _with_axis(value) for key, value in self.env.items()}
        batch.env[index] = numbers.reshape(*[1] * len(self.shape), -1)
        batch.registers = {
            key: Data(*map(_with_axis, data)) for key, data in self.registers.items()
        }
        if numbers[-1] - first == numbers.size - 1:
            batch._consecutive = {**self._consecutive, index: (len(self.shape), first)}
        return batch

    def _fresh(self, home: Buffer | Tensor) -> BufferCopies:
        return BufferCopies(self.shape, self._tensors.used_bytes.get(home, 0))

    def _copies_of(self, region: Region) -> BufferCopies:
        if region.memory not in self._copies:
            raise Doubt("a queue tensor outlives its loop")
        return self._copies[region.memory]

    def _starts(self, region: Region) -> Array:
        starts = np.asarray(evaluate(region.start, self.env))
        highest = region.memory.size_bytes - region.reach_bytes
        if depends_on_data(region.start) and not 0 <= starts.min() <= starts.max() <= highest:
            raise Doubt("an offset from data is out of range")
        return starts

    def _lattice(self, region: Region, pitches: tuple[int, ...]) -> tuple[int, list[int]] | None:
        """The first start and the step along each axis, if the starts are evenly spaced."""
        steps = [*pitches, *[0] * (len(self.shape) - len(pitches))]
        if not isinstance(region.start, Affine):
            return region.start, steps
        first = region.start.first
        for index, step in region.start.terms.items():
            if index in self._consecutive:
                axis, number = self._consecutive[index]
                steps[axis] += step
            elif index.depth < 0 or not isinstance(number := self.env.get(index, 0), int):
                return None
            first += step * number
        return first, steps

    def _place(
        self, region: Region, pitches: tuple[int, ...] = (), *, writes: bool = False
    ) -> _Place:
        if lattice := self._lattice(region, pitches):
            first, steps = lattice
            moving = tuple([n if step else 1 for n, step in zip(self.shape, steps, strict=True)])
            if prod(moving) == 1:
                return _Place(region, first, ())
            dims = (*zip(moving, steps, strict=True), *region.dims)
            # A view that overlaps itself would be written in no fixed order.
            if not region.table and (not writes or planes.lie_apart(dims, region.run_bytes)):
                return _Place(Region(region.memory, 0, region.run_bytes, dims), first, moving)
        starts = self._starts(region)
        for axis, pitch in enumerate(pitches):
            bases = np.arange(self.shape[axis]) * pitch
            starts = starts + bases.reshape(-1, *[1] * (len(self.shape) - axis - 1))
        return _Place(region, *((starts, starts.shape) if starts.size > 1 else (starts.item(), ())))

    def read(self, region: Region, dtype: np.dtype[Any]) -> Data:
        if region.memory.space is GM:
            if self._probe:
                return self._probe.load(region, dtype)
            place = self._place(region)[:2]
            values = planes.read(self._tensors.values[region.memory], *place, dtype)
            if (bits := self._tensors.undefined.get(region.memory)) is None:
                return Data(values)
            return Data(values, planes.read_undefined(bits, *place, dtype))
        copies = self._copies_of(region)
        noted = copies.noted(region, dtype) if len(copies.pitches) == len(self.shape) else None
        if noted is None:
            noted = planes.read(copies.values, *self._place(region, copies.pitches)[:2], dtype)
        return Data(noted, planes.read_undefined(copies.undefined, *self._place(region)[:2], dtype))

    def pick(self, region: Region, offsets_bytes: Array, dtype: np.dtype[Any]) -> Data:
        starts, plane = self._starts(region), self._tensors.values[region.memory]
        if plane.size % dtype.itemsize or np.any(starts % dtype.itemsize):
            raise Doubt("a scalar read splits elements")
        firsts, offsets = starts[..., None] // dtype.itemsize, offsets_bytes // dtype.itemsize
        return Data(plane.view(dtype).take(firsts + offsets))

    def write(self, region: Region, data: Data) -> None:
        if region.memory.space is GM:
            self._store(region, data)
            return
        copies = self._copies_of(region)
        if not (len(copies.pitches) == len(self.shape) and copies.note(region, data.values)):
            place = self._place(region, copies.pitches, writes=True)
            _put(copies.values, region, place, data.values)
        undefined = planes.undefined_bits(data.undefined, data.values.itemsize)
        own = None if depends_on_data(region.start) else self._place(region, writes=True)
        # The copies share their undefined bits, so only what all of them write becomes defined.
        if own and prod(own.moving[: len(copies.pitches)]) == 1:
            _put(copies.undefined, region, own, undefined)
        elif undefined.any():
            scatter.taint(copies.undefined, region, self._starts(region), undefined)

    def _store(self, region: Region, data: Data) -> None:
        bits = self._tensors.undefined.get(region.memory)
        if bits is None or self._probe:
            require_defined(data)
        if self._probe:
            self._probe.store(region, data.values)
            return
        place = self._place(region, writes=True)
        if bits is not None:
            _put(bits, region, place, planes.undefined_bits(data.undefined, data.values.itemsize))
        _put(self._tensors.values[region.memory], region, place, data.values)
        written, granule = self._tensors.written[region.memory]
        planes.write(
            written, planes.in_granules(place.region, granule), place.start // granule, _ONE
        )

    def combine(self, region: Region, data: Data, operation: str) -> None:
        require_defined(data)
        starts = np.broadcast_to(self._starts(region), self.shape)
        starts = starts[(..., *[None] * len(region.dims))] + region.run_offsets()
        length, skew = divmod(region.run_bytes, data.values.itemsize)
        if skew or np.any(starts % data.values.itemsize):
            raise Doubt("an atomic store splits elements")
        values = np.broadcast_to(data.values, (*starts.shape, length))
        run = Region(region.memory, 0, region.run_bytes)
        scatter.combine(self._tensors.values[region.memory], run, starts, values, operation)


def _with_axis(value: Any) -> Any:
    return value[..., None] if isinstance(value, np.ndarray) and value.ndim else value


def _put(plane: Array, region: Region, place: _Place, values: Array) -> None:
    """Joins, by or, the members that share a place, and writes."""
    batch_axes = values.ndim - len(region.dims) - bool(region.table) - 1
    if batch_axes > 0:
        moving = place.moving or (1,) * batch_axes
        if surplus := tuple(n for n in range(batch_axes) if moving[n] == 1 < values.shape[n]):
            bits = values.view(planes.run_type(values.itemsize))
            values = np.bitwise_or.reduce(bits, surplus, keepdims=True)
        if not place.moving:
            values = values[(0,) * batch_axes]
    planes.write(plane, place.region, place.start, values)
