"""Sorts, on pairs of a score and an index, with the highest score first."""

from collections.abc import Sequence

import numpy as np

from tiletune.ground.arith import UINT8, ceil_div
from tiletune.ground.dtypes import uint32
from tiletune.program.isa.operations import REAL
from tiletune.program.isa.sort import GROUP_PAIRS, MAX_LISTS, PAIR_BYTES, MrgSort4Info
from tiletune.program.pto.formulas import VectorFormula, cells, same
from tiletune.program.pto.lowering import Lowering, operation
from tiletune.program.pto.tiles import Tile

_MOST_AT_ONCE = UINT8.high * GROUP_PAIRS


class Sorts(Lowering):
    @operation
    def TSORT32(self, dst: Tile, src: Tile, indices: Tile, tmp: Tile | None = None) -> None:
        """Each 32 scores of each row. With `tmp`, a last group may be shorter.

        `indices` with one valid row serves all rows.
        """
        self._require_type(REAL, dst, src)
        self._require_type((uint32,), indices)
        self._require_layout("ND", dst, src, indices)
        core, cols, per_pair = self.core, src.valid[1], PAIR_BYTES // src.dtype.size
        rest = cols % GROUP_PAIRS
        message = f"TSORT32 without a tmp leaves out the last {rest} of {cols} columns"
        self._expect(bool(tmp) or not rest, message, "pass a tmp, or pad the rows")
        # A row that one instruction can sort goes through tmp whole, and of others the last group.
        direct = 0 if tmp and rest and cols <= _MOST_AT_ONCE else cols - rest
        for row in core.loop(dst.valid[0]):
            numbers = indices.at(0 if indices.valid[0] == 1 else row)
            for col in range(0, direct, _MOST_AT_ONCE):
                groups = min(direct - col, _MOST_AT_ONCE) // GROUP_PAIRS
                core.Sort32(dst.at(row, col * per_pair), src.at(row, col), numbers[col], groups)
                self._barrier()
            if tmp and rest:
                scores, count = tmp.data.ReinterpretCast(src.dtype), cols - direct
                self._copy_blocks(scores, src.at(row, direct), count)
                self._barrier()
                filler = cells(scores[count], (1, GROUP_PAIRS - rest), 0)
                self._emit_unaligned(VectorFormula("Duplicate", filler, same, [], [-np.inf]))
                self._barrier()
                core._reset_mask()
                groups = ceil_div(count, GROUP_PAIRS)
                core.Sort32(dst.at(row, direct * per_pair), scores, numbers[direct], groups)
                self._barrier()

    def _check_lists(self, *tiles: Tile) -> None:
        self._require_type(REAL, *tiles)
        self._require_layout("ND", *tiles)
        if tall := next((each for each in tiles if each.rows > 1), None):
            self._refuse(f"needs tiles of one row, but {tall.name} has {tall.rows}")

    @operation
    def TMRGSORT(
        self, dst: Tile, tmp: Tile, lists: Sequence[Tile], *, exhausted: bool = False
    ) -> None:
        """Merges two to four lists in `tmp`, and copies as much as `dst` has valid.

        If `exhausted`, the merge ends with the first list that does.
        """
        self._check_lists(dst, tmp, *lists)
        lengths = [each.valid[1] * each.dtype.size // PAIR_BYTES for each in lists]
        info = MrgSort4Info(lengths, exhausted, (1 << len(lists)) - 1)
        self.core.MrgSort(tmp.data, [each.data for each in lists], info)
        self._flags(*["V_S"] * exhausted)
        self._barrier()
        self._copy_blocks(dst.data, tmp.data, dst.valid[1])

    @operation
    def TMRGSORT_BLOCKS(self, dst: Tile, src: Tile, length: int) -> None:
        """Merges each four adjacent lists of `src`, which are `length` elements long."""
        self._check_lists(dst, src)
        if length <= 0:
            self._refuse(f"is given lists of {length} elements", "pass a multiple of 64")
        repeats, rest = divmod(src.valid[1], MAX_LISTS * length)
        message = f"TMRGSORT takes lists in fours, so it leaves out the last {rest} elements"
        self._expect(not rest, message, "merge those with the form that takes each list")
        lengths = [length * src.dtype.size // PAIR_BYTES] * MAX_LISTS
        lists = [src.data[n * length] for n in range(MAX_LISTS)]
        self.core.MrgSort(dst.data, lists, MrgSort4Info(lengths, False, 0b1111, repeats))
