"""The library's calls that only move elements: Pad, UnPad, Transpose and TransData.

Each is told by where every element of its result comes from.
"""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, align_up, ceil_div
from tiletune.ground.dtypes import Array, uint8, uint16, uint32
from tiletune.program.isa.masks import mask_words
from tiletune.program.library.call import Calls, GivenScratch
from tiletune.program.library.computation import dense
from tiletune.program.library.recipes import Pass, in_chunks, in_passes
from tiletune.program.library.shaped import RETILE, ShapedCall
from tiletune.program.tensors import LocalTensor

SIDE = 16  # of a fractal
FILLER, UNDEFINED = -1, -2  # where an element comes from, if not from the source


def bits_of(tensor: LocalTensor) -> LocalTensor:
    return tensor.ReinterpretCast({1: uint8, 2: uint16, 4: uint32}[tensor.dtype.size])


def move(
    made: ShapedCall, dst: LocalTensor, src: LocalTensor, origins: Array, filler: int = 0
) -> None:
    """Emits the call. `origins` has a place in the source for each element of the result."""
    origins = origins.ravel()
    results = dense("dst", bits_of(dst), origins.size)
    source = dense("src", bits_of(src), int(origins.max()) + 1)

    def formula(x: Array) -> tuple[Array]:
        return (np.where(origins == FILLER, x.dtype.type(filler), x[..., np.maximum(origins, 0)]),)

    made.emit(formula, [results._replace(unset=origins == UNDEFINED)], [source])


def _places(*shape: int) -> Array:
    return np.arange(prod(shape)).reshape(shape)


def _grown(places: Array, axis: int, size: int, origin: int) -> Array:
    spare = [(0, 0)] * places.ndim
    spare[axis] = 0, size - places.shape[axis]
    return np.pad(places, spare, constant_values=origin)


class PadParams(NamedTuple):
    leftPad: int
    rightPad: int
    padValue: int


def pad(
    core: Calls,
    dst: LocalTensor,
    src: LocalTensor,
    scratch: GivenScratch | None,
    params: PadParams,
    tiling: Any,
) -> None:
    """Rows of whole blocks are padded where they lie. Others are spread to whole blocks."""
    rows, pitch, per_block = tiling.srcHeight, tiling.srcWidth, BLOCK_BYTES // src.dtype.size
    (left, right, value), is_ragged = params, bool(pitch % per_block)
    made = ShapedCall(core, "Pad", src.dtype, scratch, ragged=is_ragged)
    made.require(rows and pitch, "is given an empty tiling", RETILE)
    made.whole, origins = Pass(rows, pitch, pitch), _places(rows, pitch)
    filler = np.array(value).astype(src.dtype.numpy).view(src.dtype.bits).item()
    if is_ragged:
        width, chunk = align_up(pitch, per_block), tiling.tmpBuffer1RowNum
        made.require(chunk, "has a tiling that was made for no scratch", RETILE)
        grown = f"makes rows of {pitch} into {width}, not {left} + {pitch} + {right}"
        made.require(left + pitch + right == width, grown, "pad each row to the next 32 B")
        made.check_tiling(tiling, _ragged_fields(rows * pitch, pitch, chunk, per_block))
        made.passes = in_chunks(width, chunk, rows)
        made.claim(2 * chunk * BLOCK_BYTES)
        move(
            made, dst, src, np.pad(origins, [(0, 0), (left, right)], constant_values=FILLER), filler
        )
        return
    columns, made.passes = tiling.srcOriWidth, in_passes(made.whole, 255)
    fits = pitch - per_block <= columns <= pitch - right
    message = f"pads within a row's last block, not {right} after {columns} of {pitch}"
    made.require(fits, message, "pad no further than the row's pitch")
    if left:
        made.flaw("ignores leftPad for rows of whole blocks", "pass 0", warning=True)
    expected = {"widthWithoutLastBlock": pitch - per_block, "blocksPerRow": pitch // per_block}
    expected["heightFractalTail"] = rows - tiling.heightFractal * tiling.heightTiling
    expected["tailBlockOffset"] = (rows - tiling.heightFractalTail + 1) * pitch - per_block
    made.check_tiling(tiling, expected)
    origins[:, columns : columns + right] = FILLER
    core._require_normal_mode()
    move(made, dst, src, origins, filler)
    core._set_mask(mask_words((1 << right) - 1 << columns + per_block - pitch))


def _ragged_fields(count: int, pitch: int, chunk: int, per_block: int) -> dict[str, int]:
    return {
        "tmpBuffer1BlockNum": chunk // SIDE,
        "tmpBuffer2Offset": chunk * per_block,
        "widthFractal": pitch // chunk,
        "brcbTiling": chunk,
        "brcbFractal": count // chunk,
        "brcbFractalTail": count % chunk,
        "widthFractalTailAlingned": align_up(pitch % chunk, per_block),
    }


def unpad(
    core: Calls, dst: LocalTensor, src: LocalTensor, shape: tuple[int, int], pads: tuple[int, int]
) -> None:
    made, (rows, pitch), (left, right) = ShapedCall(core, "UnPad", src.dtype, None), shape, pads
    made.require(rows and right < pitch, f"takes {right} from {rows} rows of {pitch}", RETILE)
    if left:
        made.flaw("ignores leftPad", "pass 0, and start the source later", warning=True)
    if rows > 1:
        made.check_blocks("row", pitch, src.dtype)
    made.whole = Pass(rows, pitch, pitch - right)
    made.passes = ((1, made.whole),)
    move(made, dst, src, _places(rows, pitch)[:, : pitch - right])


def _from_fractals(places: Array) -> Array:
    """The last axes, strips of rows of 16, as rows."""
    *leading, strips, rows, _ = places.shape
    return places.swapaxes(-3, -2).reshape(*leading, rows, strips * SIDE)


def _to_fractals(places: Array) -> Array:
    *leading, rows, columns = places.shape
    return places.reshape(*leading, rows, columns // SIDE, SIDE).swapaxes(-3, -2)


def _head_origins(kind: int, batch: int, heads: int, rows: int, depth: int) -> Array:
    """For the TransposeTypes 1 to 6, which take NZ. `rows` and the padding are in 16s."""
    if kind in (3, 4):  # the columns are split among the heads
        whole = _from_fractals(_places(batch, ceil_div(heads * depth, SIDE), rows, SIDE))
        split = whole[..., : heads * depth].reshape(batch, rows, heads, depth).swapaxes(1, 2)
        places = _grown(split, -1, align_up(depth, SIDE), UNDEFINED)
    else:
        by_head = _from_fractals(_places(batch, heads, ceil_div(depth, SIDE), rows, SIDE))
        places = by_head.swapaxes(1, 2)
    if kind in (5, 6):  # the heads are joined
        joined = places[..., :depth].reshape(batch, rows, heads * depth)
        places = _grown(joined, -1, align_up(heads * depth, SIDE), UNDEFINED)
    return _to_fractals(places) if kind in (2, 3, 6) else places


def transpose(
    core: Calls,
    dst: LocalTensor,
    src: LocalTensor,
    scratch: GivenScratch | None,
    kind: int,
    words: Sequence[int],
) -> None:
    """`words` are the tiling's, whose meaning depends on the `kind` of TransposeType."""
    made = ShapedCall(core, "Transpose", src.dtype, scratch, plain=kind == 7, regroups=2 < kind < 7)
    made.require(1 <= kind <= 7, f"does nothing for the TransposeType {kind}", "pass one of 1 to 7")
    shape, expected = _transposed(kind, words, BLOCK_BYTES // src.dtype.size)
    made.require(all(shape), "is given an empty tiling", RETILE)
    made.whole = Pass(prod(shape[:-1]), shape[-1], shape[-1])
    made.check_tiling(words, {f"param{n}": value for n, value in expected.items()})
    if kind == 7:
        sides = "takes a matrix in 16s, not of {} x {}".format(*shape)
        made.require(not shape[0] % SIDE and not shape[1] % SIDE, sides, "pad both sides")
        strip = Pass(SIDE, shape[1], shape[1])
        made.passes, origins = ((shape[0] // SIDE, strip),), _places(*shape).T
    else:
        origins = _head_origins(kind, *shape)
        chunk = min(words[6], words[8]) if kind < 3 else SIDE * SIDE
        made.require(chunk, "has a tiling that was made for no scratch", RETILE)
        made.passes = in_chunks(SIDE * shape[2], chunk, origins.size // (SIDE * shape[2]))
        made.claim(src.dtype.size * (words[6] if kind < 3 else 2 * chunk))
    registers = core._registers
    move(made, dst, src, origins)
    core._registers = registers  # no transposing instruction has a mask


def _transposed(
    kind: int, words: Sequence[int], per_block: int
) -> tuple[tuple[int, ...], dict[int, int]]:
    """The shape that a tiling tells, and what others of its words have to be for that shape."""
    if kind == 7:
        rows, columns = words[1:3]
        return (rows, columns), {0: per_block, 3: rows // SIDE, 4: rows, 5: columns // per_block}
    batch, heads, depth = words[1:4]
    rows = words[4] if kind < 3 else SIDE * words[7 if kind == 3 else 6]
    by_head, joined = heads * rows * align_up(depth, SIDE), rows * align_up(heads * depth, SIDE)
    if kind < 3:
        expected = {5: depth // SIDE, 8: rows * SIDE, 11: rows * depth, 12: by_head}
        expected[10] = rows * SIDE - words[9] * words[6]
    else:
        expected = {15: by_head, 16: joined} if kind < 5 else {12: by_head, 13: joined}
    return (batch, heads, rows, depth), {0: per_block} | expected


NCDHW, NDC1HWC0, FRACTAL_Z_3D = 5, 6, 7


def trans_data(
    core: Calls,
    dst: LocalTensor,
    src: LocalTensor,
    scratch: GivenScratch | None,
    formats: tuple[int, int],
    shape: Sequence[int],
) -> None:
    """To or from NCDHW of this `shape`, whose planes are padded to whole blocks."""
    made = ShapedCall(core, "TransData", src.dtype, scratch, by_sample=NDC1HWC0 in formats)
    other = max(formats)
    made.require(all(shape), f"is given the shape {list(shape)}", "skip the call")
    n, c, d, plane = *shape[:3], shape[3] * shape[4]
    samples, channels, pitch = align_up(n, SIDE), align_up(c, SIDE), align_up(plane, SIDE)
    places = _grown(_places(n, c, d, pitch)[..., :plane], 1, channels, FILLER)
    places = places.reshape(n, channels // SIDE, SIDE, d, plane)
    if other == NDC1HWC0:
        places = places.transpose(0, 3, 1, 4, 2)
        elements = d * pitch * channels + (d * pitch if formats[0] == NCDHW else SIDE * SIDE)
    else:
        places = _grown(places, 0, samples, FILLER).transpose(3, 1, 4, 0, 2)
        whole = samples * channels * d * pitch
        zeros = max(c * d * pitch, d * plane * samples) if formats[0] == NCDHW else 0
        elements = zeros + whole * (1 if zeros or (n, c) == (samples, channels) else 2)
    if formats[0] != NCDHW:
        stored, places = places.ravel(), np.full(n * c * d * pitch, UNDEFINED)
        places[stored[stored >= 0]] = np.flatnonzero(stored >= 0)
    made.whole = Pass(1, places.size, places.size)
    made.passes = in_chunks(places.size, places.size // (n if other == NDC1HWC0 else 1))
    made.claim(src.dtype.size * elements)
    move(made, dst, src, places)
