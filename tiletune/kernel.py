"""What an operator written in Python needs. docs/tutorial.md builds one from nothing."""

from tiletune.emulator.compare import Tolerance
from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, align_down, align_up, ceil_div
from tiletune.ground.dtypes import (
    bfloat16,
    float16,
    float32,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)
from tiletune.operator.keys import Key
from tiletune.operator.parts import Sample
from tiletune.operator.python import Operator
from tiletune.operator.space import Chooser, Tiling, tile_sizes
from tiletune.operator.structs import Struct
from tiletune.program.builder import Core, build
from tiletune.program.isa.copies import DataCopyExtParams, DataCopyPadParams, DataCopyParams
from tiletune.program.isa.lanes import BinaryRepeatParams, CopyRepeatParams, UnaryRepeatParams
from tiletune.program.isa.trans5hd import TransDataTo5HDParams
from tiletune.program.memory import Tensor
from tiletune.program.pto import PTO, GlobalTile, Tile
from tiletune.text.kinds import Choice, ElementType, Flag, Integer, Number, Shape

__all__ = [
    "BLOCK_BYTES",
    "PTO",
    "REPEAT_BYTES",
    "BinaryRepeatParams",
    "Choice",
    "Chooser",
    "CopyRepeatParams",
    "Core",
    "DataCopyExtParams",
    "DataCopyPadParams",
    "DataCopyParams",
    "ElementType",
    "Flag",
    "GlobalTile",
    "Integer",
    "Key",
    "Number",
    "Operator",
    "Sample",
    "Shape",
    "Struct",
    "Tensor",
    "Tile",
    "Tiling",
    "Tolerance",
    "TransDataTo5HDParams",
    "UnaryRepeatParams",
    "align_down",
    "align_up",
    "bfloat16",
    "build",
    "ceil_div",
    "float16",
    "float32",
    "int8",
    "int16",
    "int32",
    "int64",
    "tile_sizes",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]
