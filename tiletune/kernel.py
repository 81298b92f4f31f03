"""What an operator written in Python needs. docs/tutorial.md builds one from nothing."""

from tiletune.chips import Chip
from tiletune.comparison.tolerance import Tolerance
from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, align_down, align_up, ceil_div
from tiletune.ground.dtypes import (
    Array,
    DType,
    bfloat16,
    bool_,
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
from tiletune.ground.findings import Code, Finding, Refusal, finding
from tiletune.operator.array_values import ArrayValues
from tiletune.operator.inputs import Labels, Numbers
from tiletune.operator.keys import Key
from tiletune.operator.parts import SYSTEM_WORKSPACE_BYTES, Sample
from tiletune.operator.python import Operator
from tiletune.operator.space import Chooser, Illegal, Tiling, tile_sizes
from tiletune.operator.structs import Field, Struct
from tiletune.program.builder import Core, build
from tiletune.program.index import Int
from tiletune.program.isa.buffers import MAX_SLOTS_PER_POSITION
from tiletune.program.isa.copies import (
    MAX_BURSTS,
    DataCopyExtParams,
    DataCopyPadParams,
    DataCopyParams,
)
from tiletune.program.isa.lanes import BinaryRepeatParams, CopyRepeatParams, UnaryRepeatParams
from tiletune.program.isa.matmul import FRACTAL, CubeUse, Matrix
from tiletune.program.isa.scalar_loops import Rounding
from tiletune.program.isa.trans5hd import TransDataTo5HDParams
from tiletune.program.memory import Tensor
from tiletune.program.program import Program
from tiletune.program.pto import PTO, GlobalTile, Tile
from tiletune.program.tensors import GlobalTensor, LocalTensor, Rows
from tiletune.text.kinds import Axes, Choice, ElementType, Flag, Integer, Integers, Number, Shape
from tiletune.timing import predict

__all__ = [
    "BLOCK_BYTES",
    "FRACTAL",
    "MAX_BURSTS",
    "MAX_SLOTS_PER_POSITION",
    "PTO",
    "REPEAT_BYTES",
    "SYSTEM_WORKSPACE_BYTES",
    "Array",
    "ArrayValues",
    "Axes",
    "BinaryRepeatParams",
    "Chip",
    "Choice",
    "Chooser",
    "Code",
    "CopyRepeatParams",
    "Core",
    "CubeUse",
    "DType",
    "DataCopyExtParams",
    "DataCopyPadParams",
    "DataCopyParams",
    "ElementType",
    "Field",
    "Finding",
    "Flag",
    "GlobalTensor",
    "GlobalTile",
    "Illegal",
    "Int",
    "Integer",
    "Integers",
    "Key",
    "Labels",
    "LocalTensor",
    "Matrix",
    "Number",
    "Numbers",
    "Operator",
    "Program",
    "Refusal",
    "Rounding",
    "Rows",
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
    "bool_",
    "build",
    "ceil_div",
    "finding",
    "float16",
    "float32",
    "int8",
    "int16",
    "int32",
    "int64",
    "predict",
    "tile_sizes",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]
