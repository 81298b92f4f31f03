"""The types of the parameters of tile operations. The C++ type of a tile `src` is `src_t`."""

from dataclasses import replace
from enum import Enum, IntEnum
from typing import Annotated, Any

import numpy as np

from tiletune.ascendc.calls.declaring.forms import Arguments, Form, forms_of_type, literal
from tiletune.ascendc.calls.declaring.parameters import LEFT_OUT, Use, from_bits, scalar
from tiletune.ascendc.calls.declaring.registry import PTO, cpp_enum
from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code, Refusal
from tiletune.program.isa.scalar import Scalar
from tiletune.program.pto import GlobalTile, Tile
from tiletune.program.pto.tiles import Layout as LayoutName


@cpp_enum(PTO)
class AtomicType(IntEnum):
    AtomicNone, AtomicAdd = range(2)


@cpp_enum(PTO)
class CmpMode(IntEnum):
    EQ, NE, LT, LE, GT, GE = range(6)


@cpp_enum(PTO)
class Coalesce(IntEnum):
    Row, Elem = range(2)


@cpp_enum(PTO)
class GatherAxis(IntEnum):
    GATHER_ROW, GATHER_COL = range(2)


@cpp_enum(PTO)
class GatherOOB(IntEnum):
    Undefined, Clamp, Wrap, Zero = range(4)


@cpp_enum(PTO)
class MaskPattern(IntEnum):
    P0101, P1010, P0001, P0010, P0100, P1000, P1111 = range(1, 8)


@cpp_enum(PTO)
class QuantType(IntEnum):
    MXFP8, MXFP4_E2M1, INT8_SYM, INT8_ASYM = range(4)


@cpp_enum(PTO)
class RoundMode(IntEnum):
    CAST_NONE, CAST_RINT, CAST_ROUND, CAST_FLOOR, CAST_CEIL, CAST_TRUNC, CAST_ODD = range(7)


@cpp_enum(PTO)
class SaturationMode(IntEnum):
    ON, OFF = range(2)


ScatterAtomicOp = IntEnum("ScatterAtomicOp", "None Add Max Min", start=0)  # None is no name here
cpp_enum(PTO)(ScatterAtomicOp)


@cpp_enum(PTO)
class ScatterAxis(IntEnum):
    SCATTER_ROW, SCATTER_COL = range(2)


@cpp_enum(PTO)
class ScatterOOB(IntEnum):
    Undefined, Skip, Clamp, Wrap = range(4)


@cpp_enum(PTO)
class TFillPadMode(IntEnum):
    Normal, InPlace, Expand = range(3)


@cpp_enum(PTO)
class TileLayoutCustom(IntEnum):
    ND, DN, NZ, ZN, ZZ, NONE = range(6)


@cpp_enum(PTO)
class Layout(IntEnum):
    ND, DN, NZ, SCALE, MX_A_ND, MX_A_DN, MX_A_ZZ = range(7)
    MX_B_ND, MX_B_DN, MX_B_NN, HIF4_A_ZZ, HIF4_B_NN, NC1HWC0, GNC1HWC0 = range(7, 14)
    NCHW, GNCHW, NHWC, NDC1HWC0, NCDHW, FRACTAL_Z, FRACTAL_Z_S16S8 = range(14, 21)
    FRACTAL_Z_3D, MAX = range(21, 23)


_NO_PAD, _ZERO, _HIGHEST, _LOWEST = range(4)  # PadValue. Any other has an element's bits.
_AXES = range(5)


class TracedTile(Tile):
    """`number` is that of the TASSIGN that placed it, which gives it its name."""

    __slots__ = ("number",)
    number: int


def _layout(kind: type[Enum], number: int) -> LayoutName:
    name: Any = kind(number).name
    if name not in ("ND", "DN", "NZ"):
        raise Refusal(Code.UNSUPPORTED_CALL, f"the layout {name} on a vector core")
    layout: LayoutName = name
    return layout


def _pad(code: int, dtype: DType) -> Any:
    if code == _NO_PAD:
        return None
    if code == _ZERO or dtype.size == 8:
        return 0
    if code not in (_HIGHEST, _LOWEST):
        return from_bits(code, dtype)
    if dtype.is_float:
        return np.inf if code == _HIGHEST else -np.inf
    return np.iinfo(dtype.numpy).max if code == _HIGHEST else np.iinfo(dtype.numpy).min


def _decode_tile(arguments: Arguments) -> TracedTile:
    data = arguments.operand()
    number, rows, cols, *valid, is_static, layout, pad = (arguments.number() for _ in range(8))
    options = {"layout": _layout(TileLayoutCustom, layout), "pad": _pad(pad, data.dtype)}
    tile = TracedTile("", data.dtype, rows, cols, (valid[0], valid[1]), **options)
    tile.data, tile.number, tile.is_static = data, number, bool(is_static)
    return tile


def _tile(use: Use, value: str = "$", kind: str = "$_t") -> Form:
    return Form(
        _decode_tile,
        (f"const {kind}& $",),
        (f"typename {kind}",),
        operands=(f"{{tiletune::view_of({value}), tiletune::Use::{use.name}}}",),
        numbers=(
            *(f"({value}).placement", f"{kind}::Rows", f"{kind}::Cols"),
            *(f"int32_t(({value}).GetValidRow())", f"int32_t(({value}).GetValidCol())"),
            f"{kind}::ValidRow > 0 && {kind}::ValidCol > 0",
            *(f"int64_t(GetTileLayoutCustom<{kind}>())", f"int64_t({kind}::PadVal)"),
        ),
        conditions=(f"is_tile_data_v<{kind}>",),
    )


def _decode_global(arguments: Arguments) -> GlobalTile:
    first = arguments.operand()
    shape, strides = (tuple([arguments.number() for _ in _AXES]) for _ in range(2))
    return GlobalTile(first, shape, strides, _layout(Layout, arguments.number()))


def _global(use: Use, *template: str) -> Form:
    return Form(
        _decode_global,
        ("const $_t& $",),
        (*template, "typename $_t"),
        operands=(f"{{tiletune::view_in_gm($.data()), tiletune::Use::{use.name}}}",),
        numbers=(
            *(f"$.Get{what}({axis})" for what in ("Shape", "Stride") for axis in _AXES),
            "int64_t($_t::layout)",
        ),
        conditions=("is_global_data_v<$_t>",),
    )


def leading(default: Enum | bool) -> Form:
    """A template parameter that comes before the types of the tiles."""
    (form,) = forms_of_type(type(default))
    return replace(form, declared=(), template=(f"{form.declared[0]} = {literal(default)}",))


_WRITTEN, _READ = _tile(Use.WRITTEN), _tile(Use.READ)
_POINTED_AT = replace(_tile(Use.READ, "*$", "scale_t"), declared=("const scale_t* $",))

Out = Annotated[Tile, _WRITTEN]
In = Annotated[Tile, _READ]
MaybeOut = Annotated[Tile | None, LEFT_OUT, _WRITTEN]
MaybeIn = Annotated[Tile | None, LEFT_OUT, _READ]
MaybePointer = Annotated[
    Tile | None, LEFT_OUT, replace(LEFT_OUT, declared=("std::nullptr_t $",)), _POINTED_AT
]
GlobalIn = Annotated[GlobalTile, _global(Use.READ)]
GlobalOut = Annotated[GlobalTile, _global(Use.WRITTEN)]
StoreTarget = Annotated[GlobalTile, _global(Use.WRITTEN, "typename src_t")]

SrcScalar = Annotated[Scalar, scalar("typename src_t::DType")]
DstScalar = Annotated[Scalar, scalar("typename dst_t::DType")]
TileOrScalar = Annotated[Tile | Scalar, _READ, scalar("typename src_t::DType")]

Precision = Annotated[None, replace(LEFT_OUT, template=("auto $ = 0",))]
"""The choice of an algorithm. This chip has only one."""

MergeCounts = Annotated[
    None,
    replace(
        LEFT_OUT,
        declared=("MrgSortExecutedNumList& $",),
        afterwards=("if (exhausted) tiletune::read_merge_counts($);",),
    ),
]
