"""AscendQuant, AscendDequant and AscendAntiQuant."""

from functools import partial
from typing import NamedTuple

from tiletune.ground.arith import BLOCK_BYTES, align_up
from tiletune.ground.dtypes import DType, bfloat16, float16, float32, int4, int8, uint64
from tiletune.program.isa.scalar import Scalar
from tiletune.program.library import quant_values as values
from tiletune.program.library.call import Calls, GivenScratch
from tiletune.program.library.computation import Operand, dense, padded
from tiletune.program.library.recipes import BLOCK_FLOATS, LANES, Pass, in_chunks, in_passes
from tiletune.program.library.shaped import FLOAT_BYTES, ShapedCall
from tiletune.program.tensors import LocalTensor

_GRANULE = 32  # elements, of a pass of AscendQuant
_MOST_ROWS = 255


class AscendQuantConfig(NamedTuple):
    """Counts that are known when the kernel is built, and stand for the run-time ones."""

    calcCount: int
    scaleCount: int
    workLocalSize: int


def quantize(
    core: Calls,
    dst: LocalTensor,
    src: LocalTensor,
    scratch: GivenScratch | None,
    factors: tuple[LocalTensor | Scalar, LocalTensor | Scalar],
    counts: tuple[int, int],
    config: AscendQuantConfig,
) -> None:
    """`factors` are the scale and the offset, and `counts` the elements and the channels."""
    given = dict(zip(("scale", "offset"), factors, strict=True))
    tensors = {name: each for name, each in given.items() if isinstance(each, LocalTensor)}
    made = ShapedCall(core, "AscendQuant", src.dtype, scratch, channels=bool(tensors))
    (count, pitch), own = counts, config.scaleCount if tensors else config.workLocalSize
    if config.calcCount and own:
        count, pitch = config[:2]
    room_bytes = made.room_bytes
    if config.workLocalSize and (config.scaleCount if tensors else config.calcCount):
        room_bytes = config.workLocalSize
    rows, pitch = (count // max(pitch, 1), pitch) if tensors else (1, count)
    made.require(pitch or not tensors, "is given no scale", "pass a scaleCount from 1")
    if rows * pitch != count:
        left = f"the last {count - rows * pitch} of {count} elements, short of a row of {pitch}"
        made.flaw(f"leaves out {left}", "pass a multiple of scaleCount", warning=True)
    if rows > 1:
        made.check_blocks("row", pitch, dst.dtype)
    chunk = max(room_bytes // (2 * _GRANULE), 1) * _GRANULE
    made.whole, made.passes = Pass(rows, pitch, pitch), in_chunks(pitch, chunk, rows)
    made.claim(2 * max(min(chunk, pitch), _GRANULE))
    lines = [dense(name, each, 1, pitch) for name, each in tensors.items()]
    # Scales and offsets in float are converted to half where they lie.
    halves = [each.region(2 * pitch) for each in tensors.values() if each.dtype == float32]
    made.emit(
        values.quantize,
        [dense("dst", dst, rows, pitch)],
        [dense("src", src, rows, pitch), *lines],
        [(each, float32) for each in factors if not isinstance(each, LocalTensor)],
        spoils=halves,
    )


class DequantParams(NamedTuple):
    """The rows, their pitch, and how many columns have a scale."""

    m: int
    n: int
    calCount: int


def _scales(scale: LocalTensor, count: int) -> Operand:
    """One of 64 bits has a float in its low half."""
    if scale.dtype != uint64:
        return dense("deqScale", scale, 1, count)
    return padded("deqScale", scale.ReinterpretCast(float32), count, 1, 2)._replace(
        shape=(1, count)
    )


def dequantize(
    core: Calls,
    dst: LocalTensor,
    src: LocalTensor,
    scale: LocalTensor | tuple[Scalar, DType],
    scratch: GivenScratch | None,
    params: DequantParams,
    *,
    folds_row: bool = False,
    count: int | None = None,
) -> None:
    """With `folds_row`, one long row is taken as several. Each row of dst starts a block."""
    made = ShapedCall(core, "AscendDequant", dst.dtype, scratch)
    scale_dtype = scale.dtype if isinstance(scale, LocalTensor) else scale[1]
    allowed = [uint64] if dst.dtype == float16 else [float32, bfloat16]
    made.require_dtype(f"the scale of AscendDequant to {dst.dtype}", scale_dtype, allowed)
    (rows, pitch, scaled), per_block = params, BLOCK_BYTES // dst.dtype.size
    shape = f"{rows} rows of {pitch}, with {scaled} scales"
    made.require(rows and 0 < scaled <= pitch, f"is given {shape}", "give each row 1 to n scales")
    if folds_row and rows == 1 and not scaled % per_block and not pitch % scaled:
        rows, pitch = pitch // scaled, scaled
    kept = align_up(scaled, BLOCK_FLOATS)
    pass_rows = min(max((made.room_floats - kept) // pitch, 1), rows)
    rows, rest = (rows, 0) if count is None else divmod(count, pitch)
    if rows + bool(rest) > 1:
        made.check_blocks("row", pitch, src.dtype)
    made.whole = Pass(rows + bool(rest), pitch, scaled)
    made.passes, dst_pitch = in_passes(made.whole, pass_rows), align_up(pitch, per_block)
    made.claim(FLOAT_BYTES * (kept + made.largest_pass.floats(("tile",))))
    whole_rows = padded("dst", dst, rows, pitch, dst_pitch), dense("src", src, rows, pitch)
    last = dense("dst", dst[rows * dst_pitch], 1, rest), dense("src", src[rows * pitch], 1, rest)
    results = [whole_rows[0] if rows else None, last[0] if rest else None]
    sources = [whole_rows[1] if rows else None, last[1] if rest else None]
    if isinstance(scale, LocalTensor):
        made.emit(values.dequantize, results, [*sources, _scales(scale, scaled)])
    else:
        made.emit(partial(values.dequantize_evenly, scaled), results, sources, [scale])


class ScaleShape(NamedTuple):
    """The scale's rows and columns, or 0 where they are not given, and its tensor's size."""

    height: int
    width: int
    size: int


class AntiQuant(ShapedCall):
    """It takes the whole of its source: `count` is that tensor's size."""

    def __init__(
        self,
        core: Calls,
        dst: LocalTensor,
        src: LocalTensor,
        scratch: GivenScratch | None,
        count: int,
    ) -> None:
        super().__init__(core, "AscendAntiQuant", dst.dtype, scratch)
        self.require_dtype("AscendAntiQuant's source", src.dtype, [int8, int4])
        self.dst, self.src, self.count, self.in_half = dst, src, count, dst.dtype == float16
        self._per_byte = 2 if src.dtype == int4 else 1
        self._formula = partial(values.antiquantize, self.in_half, self._per_byte == 2)

    def as_a_whole(self, scale: Scalar, offset: Scalar | None) -> None:
        self._line_by_line(1, self.count)
        self.emit(
            self._formula,
            [dense("dst", self.dst, self.count)],
            [self._source(self.count)],
            [(scale, self.dtype), (0 if offset is None else offset, self.dtype)],
        )

    def by_column(
        self, scale: LocalTensor, offset: LocalTensor | None, k: int, shape: ScaleShape
    ) -> None:
        """`k` rows. Without an offset, they may be in groups that each have a row of scales."""
        self.require(
            k and self.count >= k, f"is given k = {k} for {self.count} elements", "pass the rows"
        )
        groups, pitch = (1, self.count // k) if offset else shape[:2]
        fast_bytes = 0 if self.in_half else FLOAT_BYTES * (2 * shape.size + LANES * k)
        if offset and self.room_bytes >= fast_bytes:
            self.choose(columns=True)
            self.whole = Pass(k, pitch, pitch)
            self.passes = in_passes(self.whole, _MOST_ROWS)
            self.claim(fast_bytes and fast_bytes - FLOAT_BYTES * LANES * max(k - _MOST_ROWS, 0))
            if not self.in_half and shape.size != pitch:
                sizes = f"{pitch} columns, but a tensor of {shape.size} scales"
                self.flaw(f"mixes up its scales: it has {sizes}", "give that tensor the row's size")
        else:
            self._require_sides(shape.height, pitch)
            self.require(
                not offset or shape.height == 1, "takes no groups with an offset", "omit it"
            )
            self._line_by_line(k // groups * groups, pitch)
            if self.pass_count > self.whole.rows:
                self.flaw(
                    f"has scratch for less than a row of {pitch}", "give it 8 B for each column"
                )
        if k > 1:
            self.check_blocks("row", pitch // self._per_byte, int8)
        self._emit_shaped((groups, k // groups, pitch), (groups, 1, pitch), scale, offset)

    def by_row(
        self, scale: LocalTensor, offset: LocalTensor | None, k: int, shape: ScaleShape
    ) -> None:
        """Rows of `k`. Only the slow way, by the scalar unit, knows several scales for a row."""
        self.require(
            k and self.count >= k,
            f"is given k = {k} for {self.count} elements",
            "pass a row's length",
        )
        rows = self.count // k
        if self.in_half:
            self._require_sides(shape.height)
            fast_bytes = BLOCK_BYTES * shape.height * (2 if offset else 1)
            is_fast = self.room_bytes >= fast_bytes and k < 4096
            if is_fast and shape.height - shape.height % 8 < rows:
                self.flaw(
                    f"spreads scales in 8s, and so misses some of {rows} rows", "pad the rows"
                )
        else:
            fast_bytes, is_fast = (
                FLOAT_BYTES * (LANES + 16) * shape.size,
                k < 2048 and not k % LANES,
            )
        groups = 1 if is_fast else shape.width
        self._require_sides(groups)
        if is_fast:
            self.choose(rows=True)
            self.whole = Pass(rows, k, k)
            self.passes = ((1, self.whole),)
            self.claim(fast_bytes)
        else:
            self.choose(one_by_one=True)
            self._line_by_line(rows * groups, k // groups)
        if rows * groups > 1:
            self.check_blocks("row", k // groups // self._per_byte, int8)
        self._emit_shaped((rows, groups, k // groups), (rows, groups, 1), scale, offset)

    def _source(self, *shape: int) -> Operand:
        return dense("src", self.src, *shape[:-1], shape[-1] // self._per_byte)

    def _require_sides(self, *sides: int) -> None:
        self.require(all(sides), "needs the scale's shape here", "pass an AntiQuantShapeInfo")

    def _line_by_line(self, lines: int, length: int) -> None:
        chunk = length if self.in_half else self.room_bytes // 8
        self.whole = Pass(lines, length, length)
        self.passes = in_chunks(length, chunk or max(length, 1), lines)
        if not self.in_half and self.has_room(8 * min(length, BLOCK_BYTES)):
            self.claim(8 * min(chunk, length))
            if chunk < length:
                self.check_blocks("pass", chunk // self._per_byte, int8)

    def _emit_shaped(
        self,
        shape: tuple[int, ...],
        scale_shape: tuple[int, ...],
        scale: LocalTensor,
        offset: LocalTensor | None,
    ) -> None:
        shift = None if offset is None else dense("offset", offset, *scale_shape)
        sources = [self._source(*shape), dense("scale", scale, *scale_shape), shift]
        self.emit(self._formula, [dense("dst", self.dst, *shape)], sources)
