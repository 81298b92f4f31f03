"""The library's reductions of a matrix: ReduceSum and its like of one axis, and Sum and Mean."""

from typing import Literal

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, align_up, ceil_div
from tiletune.ground.dtypes import DType, float16, float32, uint8
from tiletune.ground.findings import Code
from tiletune.program.isa.lanes import Lanes, VectorInstruction
from tiletune.program.isa.operations import REAL
from tiletune.program.isa.reduce import Reducer, tree_sum
from tiletune.program.library import reduce_work
from tiletune.program.library.call import Calls, GivenScratch, LibraryCall, overlap_shift
from tiletune.program.library.figures import Span
from tiletune.program.library.reduce_limits import broken_limit
from tiletune.program.memory import Region
from tiletune.program.steps import Data, Machine, Setup, any_undefined
from tiletune.program.tensors import LocalTensor, Rows

AxisReducer = Reducer | Literal["Mean", "Prod", "Any", "All"]

_NUMPY: dict[str, np.ufunc] = {"Max": np.maximum, "Min": np.minimum, "Prod": np.multiply}
_NUMPY |= {"Any": np.maximum, "All": np.minimum}
_BITWISE: dict[str, np.ufunc] = {"Any": np.bitwise_or, "All": np.bitwise_and}
_DTYPES = {"Max": REAL, "Min": REAL, "Any": (float32, uint8), "All": (float32, uint8)}


class AxisReduction(VectorInstruction):
    """Reduces one axis of a matrix. A sum is taken in `sum_dtype`, and then divided."""

    may_overlap = True

    def __init__(
        self, name: str, reducer: AxisReducer, dst: LocalTensor, src: Rows, axis: int
    ) -> None:
        dtype, source = src.start.dtype, src.region()
        result = dst.region(dtype.size * (src.rows if axis else src.columns))
        lanes = Lanes((result, source), ceil_div(source.size_bytes, REPEAT_BYTES), (1, 1))
        super().__init__(name, "reduce", dtype.size, lanes)
        self.reducer, self.dtype, self.axis = reducer, dtype, axis - 2
        self.sum_dtype = dtype
        self.divisor = (src.columns if axis else src.rows) if reducer == "Mean" else 1

    def execute(self, machine: Machine) -> None:
        data = machine.read(self.reads[0], self.dtype.numpy)
        if self.reducer in ("Sum", "Mean"):
            addends = np.moveaxis(data.values, self.axis, -1).astype(self.sum_dtype.numpy)
            values = (tree_sum(addends)[..., 0] * (1 / self.divisor)).astype(self.dtype.numpy)
        elif self.dtype == uint8 and self.axis == -2 and self.reducer in _BITWISE:
            values = _BITWISE[self.reducer].reduce(data.values, self.axis)
        else:
            values = _NUMPY[self.reducer].reduce(data.values, self.axis)
        undefined = any_undefined(data)
        if undefined is not None:
            undefined = np.asarray(np.broadcast_to(undefined, data.values.shape).any(self.axis))
        machine.write(self.writes[0], Data(values, undefined))


class AxisReductions(Calls):
    def ReduceAxis(
        self,
        reducer: AxisReducer,
        dst: LocalTensor,
        src: LocalTensor,
        axis: int,
        shape: tuple[int, int],
        pitch: int | None = None,
        *,
        scratch: GivenScratch | LocalTensor | None = None,
        srcInnerPad: bool = True,
        isReuseSource: bool = False,
    ) -> None:
        """ReduceSum, Max and the like of one axis of a matrix, whose rows are padded to blocks.

        With a `pitch`, the rows are that many elements apart, and summing each of them is `Sum`.
        """
        (rows, columns), size, name = shape, src.dtype.size, f"Reduce{reducer}"
        if pitch is not None and (reducer, axis) == ("Sum", 1):
            self.Sum(dst, Rows(src, rows, columns, pitch), scratch=scratch)
            return
        matrix = Rows(src, rows, columns, pitch or align_up(columns, BLOCK_BYTES // size))
        if not srcInnerPad and matrix.pitch != columns:
            message = f"{name} ignores srcInnerPad = false, and reads rows {matrix.pitch} apart"
            self._flaw(Code.PARAM_RANGE, message, warning=True, fix="pad each row, and pass true")
        if not self._takes_matrix(name, matrix, _DTYPES.get(reducer, (float32,))):
            return
        if axis and (limit := broken_limit(reducer, (rows, columns, size), isReuseSource)):
            message = f"the library's {name} of {rows} x {columns} is wrong on the chip"
            self._flaw(Code.PARAM_RANGE, f"{message}: {limit.harm}", fix=limit.fix)
        reducing = reduce_work.of_axis(reducer, axis, (rows, columns, size), isReuseSource)
        if size == 1 and not axis:  # bytes are taken in pairs
            matrix = matrix._replace(columns=align_up(columns, 2))
        call = LibraryCall(AxisReduction(name, reducer, dst, matrix, axis), reducing.work)
        if reducing.needs_normal_mode:
            self._require_normal_mode()
        if isReuseSource and reducing.scratch_bytes > reducing.own_scratch_bytes:
            call.writes += _all_but_the_result(call)
        scratch_bytes = reducing.own_scratch_bytes if isReuseSource else reducing.scratch_bytes
        self._emit_reduction(call, scratch, scratch_bytes)

    def Sum(
        self, dst: LocalTensor, src: Rows, *, scratch: GivenScratch | LocalTensor | None = None
    ) -> None:
        """The sum of each row."""
        if self._takes_matrix("Sum", src, REAL):
            size = src.start.dtype.size
            work, scratch_bytes, *_ = reduce_work.row_by_row(
                src.rows, src.columns, size, averages=False
            )
            call = LibraryCall(AxisReduction("Sum", "Sum", dst, src, 1), work)
            self._emit_reduction(call, scratch, scratch_bytes)
            if scratch_bytes:  # its last count stays in the mask, where it now acts as bits
                self._set_mask((reduce_work.partial_sums(src.columns, size)[-1], 0))

    def Mean(
        self,
        dst: LocalTensor,
        src: Rows,
        *,
        accType: DType | None = None,
        scratch: GivenScratch | LocalTensor | None = None,
    ) -> None:
        """The mean of each row. Halves may be added with an `accType` of float32."""
        dtype = src.start.dtype
        self._require_dtype(
            "Mean's accType", accType or dtype, REAL if dtype == float16 else (dtype,)
        )
        if not self._takes_matrix("Mean", src, REAL):
            return
        mean = AxisReduction("Mean", "Mean", dst, src, 1)
        mean.sum_dtype = accType or dtype
        widens = (dtype, accType) == (float16, float32)
        work, scratch_bytes, *_ = (
            reduce_work.widened_means(src.rows, src.columns, src.pitch)
            if widens
            else reduce_work.row_by_row(src.rows, src.columns, dtype.size, averages=True)
        )
        self._emit_reduction(LibraryCall(mean, work), scratch, scratch_bytes)
        if scratch_bytes and not widens:
            self._set_mask((src.rows, 0))

    def _takes_matrix(self, name: str, matrix: Rows, dtypes: tuple[DType, ...]) -> bool:
        start, rows, columns, pitch = matrix
        self._require_dtype(f"the library's {name}", start.dtype, dtypes)
        if not rows or not columns:
            message = f"{name} is given an empty matrix, of {rows} x {columns}"
            self._flaw(Code.PARAM_RANGE, message, warning=bool(columns), fix="skip the call")
        elif columns > pitch:
            message = f"{name}'s rows have {columns} elements, but are only {pitch} apart"
            self._flaw(Code.PARAM_RANGE, message, warning=rows == 1, fix="pass the padded length")
        elif rows > 1 and pitch * start.dtype.size % BLOCK_BYTES:
            message = f"{name}'s rows are {pitch} elements apart, off the 32 B boundary"
            self._flaw(Code.MISALIGNED, message, fix="pad each row to a multiple of 32 B")
        if start.dtype in (*REAL, *dtypes) and rows and columns:
            return True
        self._emit(Setup(name))
        return False

    def _emit_reduction(
        self, call: LibraryCall, scratch: GivenScratch | LocalTensor | None, scratch_bytes: int
    ) -> None:
        if (shift := overlap_shift(call.writes[0], call.reads[0])) is not None:
            stores_as_it_goes = call.name in ("Sum", "Mean") or not call.work.inner_barriers
            is_wrong = shift > 0 and stores_as_it_goes
            harm = "results overwrite rows that are yet to be read" if is_wrong else ""
            self._flaw_overlap(call.name, "source and destination", harm=harm)
        workspace = self._workspace(scratch)
        fits = self._has_room(call.name, workspace, scratch_bytes)
        self._emit_call(call, workspace, [Span(0, scratch_bytes)] * fits)


def _all_but_the_result(call: LibraryCall) -> tuple[Region, ...]:
    """The source that a call has used as scratch, from where any result in it ends."""
    result, source = call.writes[0], call.reads[0]
    shift = overlap_shift(result, source)
    skipped_bytes = 0 if shift is None else align_up(shift + result.run_bytes, BLOCK_BYTES)
    left_bytes = source.reach_bytes - skipped_bytes
    if call.name == "ReduceProd" and source.run_bytes < BLOCK_BYTES:  # a block for each product
        left_bytes = align_up(left_bytes, BLOCK_BYTES)
    return (Region(source.memory, source.start + skipped_bytes, left_bytes),) * (left_bytes > 0)
