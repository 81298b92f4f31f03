"""Where the kernel keeps things: its UB buffers, and each core's part of the workspace."""

from typing import NamedTuple

from tiletune.kernel import (
    BLOCK_BYTES,
    Core,
    DType,
    GlobalTensor,
    Int,
    LocalTensor,
    Tiling,
    align_up,
    float16,
    float32,
)
from tiletune.ops.flash_attention.problem import STATS_COPIES, AttentionProblem

SUB_TILE_BYTES = 32768
MASK_BYTES = 9216


def is_nz_build(p: AttentionProblem, tiling: Tiling) -> bool:
    """Whether the cube hands over ragged tiles, and takes 16-bit ones, in its own format."""
    return p.is_tnd or bool(tiling["bmm1Nz"])


def stats_copies(p: AttentionProblem, height: int) -> int:
    """How often the UB holds each row's maximum, sum and rescale factor."""
    return 1 if p.is_tnd and height > 128 else STATS_COPIES


def buffer_bytes(p: AttentionProblem, height: int, nz_build: bool) -> dict[str, int]:
    """The size of each UB buffer, in the order of allocation.

    The sums and the rescale factors have two halves each.
    """
    stats_bytes = align_up(4 * height * stats_copies(p, height), BLOCK_BYTES)
    sizes = {
        "maskTBufPing": MASK_BYTES * p.has_mask,
        "maskTBufPong": SUB_TILE_BYTES // 2,
        "pseTBuf": SUB_TILE_BYTES // 2,
        "stage1PingBuf": SUB_TILE_BYTES,
        "stage2TBuf": SUB_TILE_BYTES,
        "commonTBuf": SUB_TILE_BYTES,
        "softmaxSumBuf": 2 * stats_bytes,
        "softmaxMaxBuf": stats_bytes,
        "softmaxExpBuf": 2 * stats_bytes,
        "softmaxTempBuf": BLOCK_BYTES * height * (stats_copies(p, height) == 1),
        "stage1PongBuf": 35840 if nz_build else SUB_TILE_BYTES,
    }
    return {name: size for name, size in sizes.items() if size}


class Buffers:
    """The kernel's UB buffers, by the vendor's names."""

    def __init__(self, core: Core, p: AttentionProblem, tiling: Tiling) -> None:
        sizes = buffer_bytes(p, tiling["s1BaseSize"], is_nz_build(p, tiling))
        self._buffers = {name: core.TBuf(name, size) for name, size in sizes.items()}

    def get(self, name: str, dtype: DType = float32) -> LocalTensor:
        return self._buffers[name].Get(dtype)

    def half(self, name: str, which: Int) -> LocalTensor:
        return self.get(name)[which * (self._buffers[name].buffer.size_bytes // 8)]


class Slots(NamedTuple):
    """Two equal places in a core's workspace."""

    start_bytes: int
    pitch_bytes: int
    dtype: DType


class Workspace:
    """A core's slots: for scores, probabilities, their product with V, and its running sum."""

    def __init__(self, p: AttentionProblem, tiling: Tiling) -> None:
        height, width = tiling["s1BaseSize"], tiling["s2BaseSize"] * tiling["nRatio"]
        scores_bytes, rows_bytes = (align_up(4 * height * each, 512) for each in (width, p.d16))
        self.scores = Slots(0, scores_bytes, float32)
        end_bytes = 2 * scores_bytes
        if p.is_16bit and not is_nz_build(p, tiling):
            self.probabilities = Slots(0, scores_bytes, p.dtype)  # over the scores
        else:
            self.probabilities = Slots(end_bytes, scores_bytes * p.dtype.size // 4, p.dtype)
            end_bytes += 2 * self.probabilities.pitch_bytes
        self.products = Slots(end_bytes, rows_bytes, float32)
        self.sums = Slots(end_bytes + 2 * rows_bytes, rows_bytes, float32)
        self.index_table = Slots(end_bytes + 4 * rows_bytes, 0, float16)
        table_bytes = align_up(2 * tiling["pseAlibiBaseS1"] * tiling["pseAlibiBaseS2"], 512)
        self.core_bytes: int = self.index_table.start_bytes + table_bytes

    def view(self, core: Core, owner: Int, slots: Slots, which: Int = 0) -> GlobalTensor:
        start = owner * self.core_bytes + slots.start_bytes + which * slots.pitch_bytes
        return core.GlobalTensor("workspace")[start].ReinterpretCast(slots.dtype)
