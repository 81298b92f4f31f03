"""What the vendor's dispatcher and host function decide."""

from tiletune.kernel import BLOCK_BYTES, Chip, Code, Refusal, Tiling, align_down, align_up, ceil_div
from tiletune.ops.transpose.fold import Folded
from tiletune.ops.transpose.tiling import (
    FIELDS,
    KEY_021,
    KEY_0213,
    KEY_102_COPY,
    KEY_102_TRANS,
    ROWS,
)

MAX_MATRIX_SIDE = 128


def why_not_dispatched(folded: Folded, element_bytes: int) -> str | None:
    """The rule by which the vendor sends this shape to its general Transpose instead."""
    block = BLOCK_BYTES // element_bytes
    *_, first, second, row = folded.shape
    if min(folded.shape) <= 1:
        return "no dimension may be 0 or 1"
    if folded.form == "021":
        return None if max(second, row) <= MAX_MATRIX_SIDE else "H and W may be 128 at most"
    narrow = min(first, second) <= 64
    if folded.form == "102":
        if row < 4 * block or (row <= 256 and narrow):
            return None
        return f"the last axis must be under {4 * block}, or at most 256 with another of at most 64"
    if 1024 <= folded.shape[0] <= 2048 and row <= 64 and row % block == 0 and narrow:
        return None
    return (
        f"axis 0 must be from 1024 to 2048, axis 3 a multiple of {block} up to 64, "
        "and axis 1 or 2 at most 64"
    )


def stock_tiling(folded: Folded, element_bytes: int, chip: Chip) -> Tiling:
    rule = _matrices if folded.form == "021" else _swapped_axes
    room_elements = chip.ub_reported_bytes // 4 // element_bytes
    return dict.fromkeys(FIELDS, 0) | rule(folded, element_bytes, room_elements, chip.vector_cores)


def _swapped_axes(folded: Folded, element_bytes: int, room_elements: int, cores: int) -> Tiling:
    slices, dim1, dim2, dim3 = (1, *folded.shape)[-4:]
    block = BLOCK_BYTES // element_bytes
    padded = align_up(dim3, block)
    rows = room_elements // padded
    sub_mode = int(dim1 < dim2)
    tasks = max(dim1, dim2) if slices == 1 else slices
    if folded.form == "102" and dim3 < 4 * block:
        key = KEY_102_TRANS
        run = align_up(ceil_div(dim2, cores) if sub_mode else dim2, ROWS)
        dim1_once = max(ROWS, align_down(rows // run, ROWS))
        dim2_once = align_down(rows // dim1_once, ROWS)
    else:
        key = KEY_102_COPY if folded.form == "102" else KEY_0213
        outer = max(1, rows // min(dim1, dim2)) if padded == dim3 else 1
        dim1_once, dim2_once = (rows // outer, outer) if sub_mode else (outer, rows // outer)
    return {
        "tilingKey": key + 10 * element_bytes,
        "blockDim": min(tasks, cores),
        "dim1Len": dim1,
        "dim2Len": dim2,
        "dim3Len": dim3,
        "dim3LenAlign": padded,
        "tasksPerCore": tasks // cores,
        "tailCore": tasks % cores,
        "subMode": sub_mode,
        "dim1OnceMax": dim1_once,
        "dim2OnceMax": dim2_once,
        "doubleBuffer": 2,
    }


def _matrices(folded: Folded, element_bytes: int, room_elements: int, cores: int) -> Tiling:
    tasks, height, width = folded.shape
    block = BLOCK_BYTES // element_bytes
    is_vector = 1 in (height, width)
    tall, wide = (height, width) if is_vector else (align_up(height, ROWS), align_up(width, block))
    if max(tall, wide) > MAX_MATRIX_SIDE:
        message = f"the stock rule refuses matrices of {height} x {width}: its limit is 128 a side"
        raise Refusal(
            Code.NO_TILING, message, fix="run plan without --stock: the kernel may do more"
        )
    h_once = tall if wide == width else ROWS * block
    rows = align_down(room_elements // wide, h_once)
    tasks_once = (rows or h_once) // tall
    return {
        "tilingKey": KEY_021 + 10 * element_bytes,
        "blockDim": min(tasks, cores),
        "tasksPerCore": tasks // cores,
        "doubleBuffer": 2 if rows else 1,
        "tasksTail": tasks % cores,
        "inputH": height,
        "inputW": width,
        "inputH16Align": tall,
        "inputWAlign": wide,
        "hOnce": h_once,
        "tasksOnceMax": tasks_once,
        "transLoop": ceil_div(tasks_once * height, h_once),
        "repeatH": 0 if is_vector else tall // ROWS,
    }
