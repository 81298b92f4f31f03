"""How the norms read their tilings, which are all that tells them the shape."""

from typing import Any, NamedTuple

from tiletune.ground.arith import align_up
from tiletune.ground.dtypes import DType, float32
from tiletune.program.library.computation import Operand, dense, padded
from tiletune.program.library.recipes import BLOCK_FLOATS, LANES, Pass, in_passes
from tiletune.program.library.shaped import FLOAT_BYTES, RETILE, ShapedCall
from tiletune.program.tensors import LocalTensor

PIECES = "firstTmpStartPos", "secondTmpStartPos", "thirdTmpStartPos"
STATISTICS = "meanTmpTensorPos", "varianceTmpTensorPos"
SPENT = "pass each call a fresh copy: the last one left its tail's sizes in the tiling"


class Lengths(NamedTuple):
    """The rows that a tiling was made for, their pitch, and their length without padding."""

    rows: int
    pitch: int
    columns: int


class NormCall(ShapedCall):
    def plan(self, lengths: Lengths, pass_rows: int, passes: int, tail_rows: int) -> None:
        """The call computes the rows of its passes, whatever the tiling says that there are."""
        _, pitch, columns = lengths
        rows = passes * pass_rows + tail_rows
        self.require(pass_rows and rows and pitch, "is given an empty tiling", RETILE)
        self.require(
            0 < columns <= pitch, f"has a tiling with {columns} in rows of {pitch}", RETILE
        )
        self.whole = Pass(rows, pitch, columns)
        self.passes = in_passes(self.whole, pass_rows)
        if lengths.rows not in (rows, 0) or tail_rows > pass_rows:
            made = f"{passes} x {pass_rows} + {tail_rows} rows"
            self.flaw(f"has a tiling for {lengths.rows} rows, whose passes take {made}", RETILE)
        if rows > 1:
            self.check_blocks("row", pitch, self.dtype if self.pass_count > 1 else float32)

    def plan_rounds(self, tiling: Any, lengths: Lengths, sizes: tuple[str, str]) -> None:
        """For a tiling like LayerNorm's. `sizes` are its fields for a pass's elements and rows."""
        pass_rows, pitch = tiling.meanVarRoundSize, lengths.pitch
        tail_rows = tiling.meanVarTailSize * bool(tiling.inputTailSize)
        self.plan(lengths, pass_rows, tiling.loopRound, tail_rows)
        expected = {sizes[0]: pass_rows * pitch, sizes[1]: pass_rows}
        is_spent = bool(tail_rows) and getattr(tiling, sizes[1]) == tail_rows
        expected |= {"inputRoundSize": pass_rows * pitch, "inputTailSize": tail_rows * pitch}
        if tail_rows:
            done = tiling.loopRound * pass_rows
            expected |= {"inputTailPos": done * pitch, "meanVarTailPos": done}
        self.check_tiling(tiling, expected, SPENT if is_spent else RETILE)

    def check_factor(self, field: str, factor: float, length: int, numerator: int = 1) -> None:
        """The call goes by the factor. A kernel may mean that, as for a row in several parts."""
        if not abs(factor * length - numerator) < 1e-3:
            message = f"has a tiling with {field} = {factor:.6g}, not {numerator} / {length}"
            self.flaw(message, RETILE, warning=True)

    def check_basic_block(self) -> None:
        _, pitch, columns, _, _ = self.whole
        if pitch % LANES or pitch >= 2048:
            message = f"takes a basic block's rows in 64s and under 2048, not of {pitch}"
            self.flaw(message, "pass isBasicBlock = false")
        elif columns != pitch:
            message = "counts the padding of a basic block's rows"
            self.flaw(message, "pass isBasicBlock = false", warning=True)
        self.whole = self.whole._replace(columns=pitch, layout="basic")
        self.passes = in_passes(self.whole, self.largest_pass.rows)

    def claim_tiles(self, tiling: Any, statistics: int, *, reuses_source: bool = False) -> None:
        """Three pieces for a pass, less one in the source, and in half so many `statistics`."""
        tile = self.largest_pass.floats(("tile",))
        pieces = dict.fromkeys(PIECES[: 2 if reuses_source else 3], tile)
        if self.dtype != float32:
            pieces |= dict.fromkeys(STATISTICS, statistics)
            self.check_tiling(tiling, {"meanVarSize": statistics})
        self.claim_pieces(tiling, pieces)

    def spent_source(self, src: LocalTensor, is_spent: bool) -> dict[str, Any]:
        """How `emit` is told that every pass works in the first pass's rows of the source."""
        first = dense("src", src, self.largest_pass.floats(("tile",))).region
        return {"spoils" if self.pass_count == 1 else "spoils_last": [first] * is_spent}

    def normalizing_rows(self, floats: int, gamma_dtype: DType) -> tuple[int, int]:
        """The rows in a pass of Normalize, and the floats that it writes of so many."""
        rows, pitch = self.whole[:2]
        kept = 2 * pitch * (gamma_dtype != float32)  # for gamma and beta as floats
        pass_rows = min(max((floats - kept) // (2 * pitch), 1), rows)
        return pass_rows, max(2 * pass_rows * pitch + kept, align_up(rows, BLOCK_FLOATS))

    def claim_floats(self, floats: int) -> None:
        self.claim(FLOAT_BYTES * floats)

    def tile(self, name: str, tensor: LocalTensor) -> Operand:
        return dense(name, tensor, self.whole.rows, self.whole.pitch)

    def unpadded(self, name: str, tensor: LocalTensor) -> Operand:
        return padded(name, tensor, self.whole.rows, self.whole.columns, self.whole.pitch)

    def column(self, name: str, tensor: LocalTensor) -> Operand:
        return dense(name, tensor, self.whole.rows, 1)

    def line(self, name: str, tensor: LocalTensor, *, padded: bool = True) -> Operand:
        return dense(name, tensor, 1, self.whole.pitch if padded else self.whole.columns)
