"""PTO's tile operations."""

from typing import Annotated, Any

from tiletune.ascendc.calls.declaring.parameters import LEFT_OUT, CallName, ElementType, ScalarOfT
from tiletune.ascendc.calls.declaring.registry import written_in_cpp
from tiletune.ascendc.calls.pto.parameters import (
    AtomicType,
    CmpMode,
    Coalesce,
    DstScalar,
    GatherAxis,
    GatherOOB,
    GlobalIn,
    GlobalOut,
    In,
    MaskPattern,
    MaybeIn,
    MaybeOut,
    MaybePointer,
    MergeCounts,
    Out,
    Precision,
    QuantType,
    RoundMode,
    SaturationMode,
    ScatterAtomicOp,
    ScatterAxis,
    ScatterOOB,
    SrcScalar,
    StoreTarget,
    TFillPadMode,
    TileOrScalar,
    leading,
)
from tiletune.ascendc.calls.pto.placements import tile_call
from tiletune.ascendc.calls.scratch import Float
from tiletune.ground.findings import Code, Refusal
from tiletune.program.pto import PTO, GlobalTile

written_in_cpp(
    __name__,
    *("Tile", "GlobalTensor", "Shape", "Stride", "TileShape2D", "BaseShape2D", "Event"),
    *("TASSIGN", "TRESHAPE", "TSUBVIEW", "TSYNC", "SYNCALL", "PtoSetWaitFlag"),
)

_EXPANDING = ("ADD", "SUB", "MUL", "MAX", "MIN", "EXPDIF")


@tile_call("TLOAD", "TPREFETCH")
def load(pto: PTO, name: CallName, dst: Out, src: GlobalIn) -> None:
    getattr(pto, name)(dst, src)


@tile_call("TSTORE")
def store(
    pto: PTO, dst: StoreTarget, src: In, *, atomic: AtomicType = AtomicType.AtomicNone
) -> None:
    pto.TSTORE(dst, src, atomic_add=atomic is AtomicType.AtomicAdd)


def _indexing(
    table: GlobalTile, coalesce: Coalesce, outside: GatherOOB | ScatterOOB
) -> dict[str, Any]:
    if table.layout == "NZ":
        raise Refusal(Code.UNSUPPORTED_CALL, "MGATHER or MSCATTER with an NZ table")
    return {
        "by_rows": coalesce is Coalesce.Row,
        "outside": outside.name.lower().replace("zero", "skip"),
    }


@tile_call("MGATHER")
def gather_from_gm(
    pto: PTO,
    coalesce: Annotated[Coalesce, leading(Coalesce.Row)],
    outside: Annotated[GatherOOB, leading(GatherOOB.Undefined)],
    dst: Out,
    src: GlobalIn,
    indexes: In,
) -> None:
    pto.MGATHER(dst, src, indexes, **_indexing(src, coalesce, outside))


@tile_call("MSCATTER")
def scatter_to_gm(
    pto: PTO,
    coalesce: Annotated[Coalesce, leading(Coalesce.Row)],
    atomic: Annotated[ScatterAtomicOp, leading(ScatterAtomicOp["None"])],
    outside: Annotated[ScatterOOB, leading(ScatterOOB.Undefined)],
    dst: GlobalOut,
    src: In,
    indexes: In,
) -> None:
    if atomic > ScatterAtomicOp.Add:
        raise Refusal(Code.PARAM_RANGE, f"MSCATTER has no atomic {atomic.name} on this chip")
    pto.MSCATTER(dst, src, indexes, atomic_add=bool(atomic), **_indexing(dst, coalesce, outside))


@tile_call(
    *("TABS", "TNEG", "TNOT", "TRELU", "TMOV", "TROWEXPAND", "TCOLEXPAND", "TPAIRREDUCESUM"),
    *("TCOLSUM", "TCOLMAX", "TCOLMIN", "TCOLPROD", "TFILLPAD_INPLACE", "TFILLPAD_EXPAND"),
)
def unary(pto: PTO, name: CallName, dst: Out, src: In) -> None:
    getattr(pto, name)(dst, src)


@tile_call("TEXP", "TLOG", "TSQRT", "TRECIP")
def unary_function(pto: PTO, name: CallName, precision: Precision, dst: Out, src: In) -> None:
    getattr(pto, name)(dst, src)


@tile_call("TRSQRT")
def reciprocal_root(pto: PTO, precision: Precision, dst: Out, src: In, tmp: MaybeOut) -> None:
    pto.TRSQRT(dst, src, tmp)


@tile_call(
    *("TADD", "TSUB", "TMUL", "TMAX", "TMIN", "TAND", "TOR", "TSHL", "TSHR", "TSUBRELU"),
    *("TMULADDDST", "TFUSEDMULADD", "TFUSEDMULADDRELU", "TADDRELUCONV", "TSUBRELUCONV"),
    *("TPARTADD", "TPARTMUL", "TPARTMAX", "TPARTMIN", "TCONCAT", "TGATHERB", "TSCATTER"),
    *(f"TCOLEXPAND{each}" for each in _EXPANDING),
)
def binary(pto: PTO, name: CallName, dst: Out, src0: In, src1: In) -> None:
    getattr(pto, name)(dst, src0, src1)


@tile_call("TDIV", "TFMOD", "TCOLEXPANDDIV")
def division(pto: PTO, name: CallName, precision: Precision, dst: Out, src0: In, src1: In) -> None:
    getattr(pto, name)(dst, src0, src1)


@tile_call("TXOR", "TPRELU", "TGATHER")
def binary_with_tmp(pto: PTO, name: CallName, dst: Out, src0: In, src1: In, tmp: Out) -> None:
    getattr(pto, name)(dst, src0, src1, tmp)


@tile_call("TPOW", "TREM")
def power_or_remainder(
    pto: PTO, name: CallName, precision: Precision, dst: Out, src0: In, src1: Out, tmp: Out
) -> None:
    getattr(pto, name)(dst, src0, src1, tmp)


@tile_call("TSORT32", *(f"TROWEXPAND{each}" for each in _EXPANDING))
def binary_with_optional_tmp(
    pto: PTO, name: CallName, dst: Out, src0: In, src1: In, tmp: MaybeOut
) -> None:
    getattr(pto, name)(dst, src0, src1, tmp)


@tile_call("TROWEXPANDDIV")
def division_of_rows(
    pto: PTO, precision: Precision, dst: Out, src0: In, src1: In, tmp: MaybeOut
) -> None:
    pto.TROWEXPANDDIV(dst, src0, src1, tmp)


@tile_call(
    *("TADDS", "TSUBS", "TMULS", "TMAXS", "TMINS", "TLRELU", "TAXPY"),
    *("TANDS", "TORS", "TSHLS", "TSHRS"),
)
def with_scalar(pto: PTO, name: CallName, dst: Out, src: In, scalar: SrcScalar) -> None:
    getattr(pto, name)(dst, src, scalar)


@tile_call("TDIVS", "TFMODS")
def division_by_scalar(
    pto: PTO, name: CallName, precision: Precision, dst: Out, src: In, scalar: SrcScalar
) -> None:
    getattr(pto, name)(dst, src, scalar)


@tile_call("TDIVS")
def division_of_scalar(
    pto: PTO, precision: Precision, dst: Out, scalar: DstScalar, src: In
) -> None:
    pto.TDIVS(dst, scalar, src)


@tile_call("TPOWS", "TREMS")
def power_or_remainder_with_scalar(
    pto: PTO, name: CallName, precision: Precision, dst: Out, src: In, scalar: SrcScalar, tmp: Out
) -> None:
    getattr(pto, name)(dst, src, scalar, tmp)


@tile_call("TXORS")
def xor_with_scalar(pto: PTO, dst: Out, src: In, scalar: SrcScalar, tmp: Out) -> None:
    pto.TXORS(dst, src, scalar, tmp)


@tile_call("TEXPANDS")
def fill(pto: PTO, dst: Out, scalar: DstScalar) -> None:
    pto.TEXPANDS(dst, scalar)


@tile_call("TCMP")
def compare(pto: PTO, dst: Out, src0: In, src1: In, mode: CmpMode) -> None:
    pto.TCMP(dst, src0, src1, mode.name)


@tile_call("TCMPS")
def compare_with_scalar(pto: PTO, dst: Out, src: In, scalar: TileOrScalar, mode: CmpMode) -> None:
    pto.TCMPS(dst, src, scalar, mode.name)


@tile_call("TSEL")
def select(pto: PTO, dst: Out, mask: In, src0: In, src1: In, tmp: Out) -> None:
    pto.TSEL(dst, mask, src0, src1, tmp)


@tile_call("TSELS")
def select_with_scalar(pto: PTO, dst: Out, mask: In, src: In, tmp: Out, scalar: SrcScalar) -> None:
    pto.TSELS(dst, mask, src, tmp, scalar)


def _saturates(satMode: SaturationMode) -> bool:
    return satMode is SaturationMode.ON


@tile_call("TCVT")
def convert(
    pto: PTO,
    sets_saturation: Annotated[bool, leading(default=True)],
    dst: Out,
    src: In,
    tmp: MaybeOut,
    mode: RoundMode,
    saturate: Annotated[bool | None, LEFT_OUT, _saturates],
) -> None:
    saturate = saturate if sets_saturation else not pto.core._registers.casts_wrap
    pto.TCVT(dst, src, mode.name, saturate=saturate, tmp=tmp)


@tile_call("TADDDEQRELU")
def add_and_scale(pto: PTO, dst: Out, src0: Out, src1: Out, deqScale: Float, tmp: Out) -> None:
    pto.TADDDEQRELU(dst, src0, src1, deqScale, tmp)


@tile_call("TQUANT")
def quantise(
    pto: PTO,
    kind: Annotated[QuantType, leading(QuantType.INT8_SYM)],
    dst: Out,
    src: Out,
    scale: In,
    tmp: Out,
    offset: MaybePointer,
) -> None:
    if kind is not QuantType.INT8_SYM and (kind is not QuantType.INT8_ASYM or offset is None):
        message = "on this chip, TQUANT takes INT8_SYM, or INT8_ASYM with an offset"
        raise Refusal(Code.PARAM_RANGE, message)
    pto.TQUANT(dst, src, scale, tmp, offset if kind is QuantType.INT8_ASYM else None)


@tile_call("TDEQUANT")
def dequantise(pto: PTO, dst: Out, src: In, scale: In, offset: In) -> None:
    pto.TDEQUANT(dst, src, scale, offset)


@tile_call(
    *("TROWSUM", "TROWMAX", "TROWMIN", "TROWPROD", "TTRANS"),
    *("TROWARGMAX", "TROWARGMIN", "TCOLARGMAX", "TCOLARGMIN"),
)
def unary_with_tmp(pto: PTO, name: CallName, dst: Out, src: In, tmp: Out) -> None:
    getattr(pto, name)(dst, src, tmp)


@tile_call("TCOLSUM")
def sum_of_columns(pto: PTO, dst: Out, src: In, tmp: Out, isBinary: bool) -> None:
    pto.TCOLSUM(dst, src, tmp, isBinary)


@tile_call("TROWARGMAX", "TROWARGMIN", "TCOLARGMAX", "TCOLARGMIN")
def best_with_value(pto: PTO, name: CallName, dstVal: Out, dstIdx: Out, src: In, tmp: Out) -> None:
    getattr(pto, name)(dstIdx, src, tmp, dstVal)


@tile_call("TPARTARGMAX", "TPARTARGMIN")
def better_of_two(
    pto: PTO, name: CallName, dst: Out, src0: In, src1: In, dstIdx: Out, src0Idx: In, src1Idx: In
) -> None:
    getattr(pto, name)(dst, src0, src1, dstIdx, src0Idx, src1Idx)


@tile_call("TFILLPAD")
def pad(
    pto: PTO, mode: Annotated[TFillPadMode, leading(TFillPadMode.Normal)], dst: Out, src: In
) -> None:
    (pto.TFILLPAD, pto.TFILLPAD_INPLACE, pto.TFILLPAD_EXPAND)[mode](dst, src)


@tile_call("TCI")
def count(
    pto: PTO, dst: Out, start: ScalarOfT, tmp: MaybeOut, *, T: ElementType, descending: int
) -> None:
    pto.TCI(dst, start, tmp, descending=bool(descending))


@tile_call("TTRI")
def triangle(pto: PTO, dst: Out, diagonal: int, *, isUpperOrLower: int) -> None:
    pto.TTRI(dst, diagonal, upper=bool(isUpperOrLower))


@tile_call("TEXTRACT", "TINSERT")
def copy_window(pto: PTO, name: CallName, dst: Out, src: In, row: int = 0, col: int = 0) -> None:
    getattr(pto, name)(dst, src, row, col)


@tile_call("TEXTRACT")
def extract_two(
    pto: PTO,
    dst0: Out,
    dst1: Out,
    src: In,
    row0: int = 0,
    col0: int = 0,
    row1: int = 0,
    col1: int = 0,
) -> None:
    pto.TEXTRACT(dst0, src, row0, col0)
    pto.TEXTRACT(dst1, src, row1, col1)


@tile_call("TCONCAT")
def join_by_lengths(
    pto: PTO, dst: Out, src0: In, src1: In, dstIdx: MaybeOut, src0Idx: In, src1Idx: In
) -> None:
    pto.TCONCAT_BY_LENGTHS(dst, src0, src1, src0Idx, src1Idx, dstIdx)


@tile_call("TGATHER")
def gather_by_pattern(
    pto: PTO,
    dst: Out,
    src: In,
    *,
    pattern: MaskPattern = MaskPattern.P1111,
    axis: GatherAxis = GatherAxis.GATHER_ROW,
) -> None:
    pto.TGATHER_BY_PATTERN(dst, src, int(pattern), of_rows=axis is GatherAxis.GATHER_COL)


@tile_call("TGATHER")
def gather_by_comparison(
    pto: PTO, dst: Out, src: In, k_value: In, cdst: Out, tmp: Out, offset: int, *, mode: CmpMode
) -> None:
    pto.TGATHER_BY_COMPARISON(dst, src, k_value, cdst, tmp, offset, mode.name)


@tile_call("TSCATTER")
def scatter_by_pattern(
    pto: PTO,
    pattern: Annotated[MaskPattern, leading(MaskPattern.P1111)],
    axis: Annotated[ScatterAxis, leading(ScatterAxis.SCATTER_ROW)],
    dst: Out,
    src: In,
) -> None:
    pto.TSCATTER_BY_PATTERN(dst, src, int(pattern), of_rows=axis is ScatterAxis.SCATTER_COL)


@tile_call("TMRGSORT")
def merge_two(
    pto: PTO, dst: Out, counts: MergeCounts, tmp: Out, src0: In, src1: In, *, exhausted: bool
) -> None:
    pto.TMRGSORT(dst, tmp, [src0, src1], exhausted=exhausted)


@tile_call("TMRGSORT")
def merge_more(
    pto: PTO,
    dst: Out,
    counts: MergeCounts,
    tmp: Out,
    src0: In,
    src1: In,
    src2: In,
    src3: MaybeIn,
    *,
    exhausted: bool,
) -> None:
    pto.TMRGSORT(dst, tmp, [*filter(None, (src0, src1, src2, src3))], exhausted=exhausted)


@tile_call("TMRGSORT")
def merge_blocks(pto: PTO, dst: Out, src: In, blockLen: int) -> None:
    pto.TMRGSORT_BLOCKS(dst, src, blockLen)
