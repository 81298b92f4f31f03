"""PTO's tile operations, lowered to the instructions that Atlas A2 and A3 run for them.

Kernels in Python call these, and so does each traced call of a kernel in C++.
"""

from tiletune.program.pto.arg_reduce import ArgReductions
from tiletune.program.pto.convert import Conversions
from tiletune.program.pto.fills import Fills
from tiletune.program.pto.gather import Gathers
from tiletune.program.pto.indexed import IndexedTransfers
from tiletune.program.pto.powers import Powers
from tiletune.program.pto.reduce import Reductions
from tiletune.program.pto.remainders import Remainders
from tiletune.program.pto.select import Selections
from tiletune.program.pto.sort import Sorts
from tiletune.program.pto.tiles import GlobalTile, Tile
from tiletune.program.pto.transfers import Transfers
from tiletune.program.pto.transpose import Transposes

__all__ = ["PTO", "GlobalTile", "Tile"]


class PTO(
    Transfers,
    IndexedTransfers,
    Conversions,
    Selections,
    Remainders,
    Powers,
    Reductions,
    ArgReductions,
    Fills,
    Gathers,
    Transposes,
    Sorts,
):
    """The tile operations of one core. As in PTO's manual mode, the kernel sets the flags."""
