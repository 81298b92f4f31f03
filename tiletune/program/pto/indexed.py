"""MGATHER and MSCATTER: rows or elements of GM, by indices that the scalar unit reads."""

from collections.abc import Iterator
from math import prod
from typing import Literal

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, align_up
from tiletune.ground.dtypes import FLOATS, Array, float32, int8, int16, int32, int64, uint32
from tiletune.ground.findings import Code
from tiletune.program.index import Int
from tiletune.program.isa.copies import Move
from tiletune.program.isa.operations import MOVABLE
from tiletune.program.isa.scalar import Store, Value
from tiletune.program.pto.lowering import WORDS, Lowering, operation
from tiletune.program.pto.tiles import GlobalTile, Tile
from tiletune.program.steps import Data, Machine
from tiletune.program.tensors import GlobalTensor

Outside = Literal["undefined", "clamp", "wrap", "skip"]
"""What becomes of an index that is outside the table. A gather gives 0 for one that it skips."""

_TYPES = (*MOVABLE, int8, WORDS[1])


def _is_met(machine: Machine, condition: Value | None) -> bool:
    if condition is None:
        return True
    values = machine.registers[condition].values
    if values.any() != values.all():  # only a shortcut has several, and this makes it hand over
        machine.fault(Code.BAD_INDEX, "some indices are skipped")
    return bool(values.all())


class _RowMove(Move):
    """Where its condition fails, a load gives zeros and a store does nothing."""

    only_moves = False
    condition: Value | None = None

    def execute(self, machine: Machine) -> None:
        if _is_met(machine, self.condition):
            super().execute(machine)
        elif self.kind == "load":
            count = self.reads[0].run_bytes // self.dtype.size
            machine.write(self.writes[0], self._padded(Data(np.zeros(count, self.dtype.bits))))


class _ElementStore(Store):
    condition: Value | None = None

    def execute(self, machine: Machine) -> None:
        if _is_met(machine, self.condition):
            super().execute(machine)


class IndexedTransfers(Lowering):
    @operation
    def MGATHER(
        self,
        dst: Tile,
        table: GlobalTile,
        indices: Tile,
        *,
        by_rows: bool = True,
        outside: Outside = "undefined",
    ) -> None:
        core, size, bits = self.core, dst.dtype.size, self._checked_bits(dst, table, indices)
        self._flags("V_S", "MTE3_S", *["MTE2_S"] * (not by_rows))
        for row, col, place, is_inside in self._places(dst, table, indices, by_rows, outside):
            if by_rows:
                row_bytes = dst.valid[1] * size
                written = dst.at(row).region(align_up(row_bytes, BLOCK_BYTES))
                load = _RowMove("DataCopyPad", dst.dtype, written, place.region(row_bytes))
                load.condition = is_inside
                core._emit(load)
            else:
                value = core.GetValue(place.ReinterpretCast(bits.dtype))
                core.SetValue(
                    bits.at(row, col), 0, value if is_inside is None else value * is_inside
                )
        self._flags("S_MTE2", *("MTE2_V", "MTE2_MTE3") * by_rows, "S_V", "S_MTE3")

    @operation
    def MSCATTER(
        self,
        table: GlobalTile,
        src: Tile,
        indices: Tile,
        *,
        by_rows: bool = True,
        outside: Outside = "undefined",
        atomic_add: bool = False,
    ) -> None:
        """By elements, `atomic_add` is a read and a write of the scalar unit, so not atomic."""
        self._checked_bits(src, table, indices)
        if atomic_add:
            self._require_type((*FLOATS, int8, int16, int32), src)
        core, wide = self.core, float32 if src.dtype.is_float else int64
        self._flags("V_S", "MTE2_S", "S_MTE3" if by_rows else "MTE3_S")
        for row, col, place, is_inside in self._places(src, table, indices, by_rows, outside):
            if by_rows:
                regions = [x.region(src.valid[1] * src.dtype.size) for x in (place, src.at(row))]
                move = _RowMove("DataCopyPad", src.dtype, *regions)
                move.condition, move.atomic = is_inside, "add" if atomic_add else None
                core._emit(move)
                self._flags(*["MTE3_S"] * (not atomic_add))
            else:
                value = core.GetValue(src.at(row, col))
                if atomic_add:
                    value = core.Compute(np.add, wide, core.GetValue(place), value)
                store = _ElementStore(place, value)
                store.condition = is_inside
                core._emit(store)
        if by_rows:
            self._flags(*("MTE3_S", "S_V", "S_MTE2") * atomic_add, "MTE3_V", "MTE3_MTE2")
        else:
            self._flags("S_V", "S_MTE2", "S_MTE3")

    def _checked_bits(self, tile: Tile, table: GlobalTile, indices: Tile) -> Tile:
        """The tile as unsigned numbers."""
        self._require_type(_TYPES, tile)
        self._require_type((int32, uint32), indices)
        self._require_layout("ND", tile)
        if table.first.dtype is not tile.dtype:
            self._refuse(f"has a table of {table.first.dtype} and a tile of {tile.dtype}")
        return tile.as_type(WORDS[tile.dtype.size])

    def _places(
        self, tile: Tile, table: GlobalTile, indices: Tile, by_rows: bool, outside: Outside
    ) -> Iterator[tuple[Int, Int, GlobalTensor, Value | None]]:
        """Each row or element of the tile, its place in the table, and whether it is taken."""
        core, (rows, cols) = self.core, tile.valid
        count = prod(table.shape[:-1] if by_rows else table.shape)
        stride = table.axes()[-2][1] if by_rows else 1

        def inside(index: Array) -> Array:
            return index % max(count, 1) if outside == "wrap" else np.minimum(index, count - 1)

        for row in core.loop(rows):
            for col in core.loop(1 if by_rows else cols):
                where = indices.data[row] if by_rows else indices.at(row, col)
                given = core.GetValue(where.ReinterpretCast(uint32))
                index = given if outside == "undefined" else core.Compute(inside, int64, given)
                is_inside = None
                if outside == "skip":
                    is_inside = core.Compute(lambda n: (n < count).astype(np.int64), int64, given)
                yield row, col, table.first[index.as_offset() * stride], is_inside
