"""The Transpose that takes parameters, and turns NCHW into NHWC or back."""

from tiletune.ground.arith import BLOCK_BYTES, UINT16, ceil_div
from tiletune.ground.findings import Code
from tiletune.program.index import Int
from tiletune.program.isa.copies import Copies
from tiletune.program.isa.lanes import Lanes
from tiletune.program.isa.rearrange import VectorCopy
from tiletune.program.library.call import Calls, GivenScratch, LibraryCall, overlap_shift
from tiletune.program.library.figures import Span
from tiletune.program.library.work import Batch, Work
from tiletune.program.steps import Setup
from tiletune.program.tensors import LocalTensor

_MOST = 4095  # channels, and pixels of an image


class ImageTransposes(Copies, Calls):
    def TransposeImages(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        scratch: GivenScratch | LocalTensor,
        shape: tuple[Int, Int, Int, Int],
        *,
        to_nhwc: bool,
    ) -> None:
        """`shape` is N, C, H and W, whichever way it goes."""
        size, images = dst.dtype.size, self._param("nSize", shape[0], UINT16)
        channels = self._param("cSize", shape[1], UINT16, _MOST)
        height, width = (self._param(f"{'hw'[n]}Size", shape[2 + n], UINT16) for n in (0, 1))
        pixels = self._param("hSize x wSize", height * width, UINT16, _MOST)
        if size > 4 or pixels * size % BLOCK_BYTES:
            message = "Transpose needs whole 32 B blocks of up to 4 B elements in H x W, not "
            fix = "pad H x W, or use TransDataTo5HD"
            self._flaw(Code.PARAM_RANGE, f"{message}{pixels} of {dst.dtype}", fix=fix)
        if channels == 1:
            self.DataCopy(dst, src, images * pixels)
            return
        tile_bytes, workspace = BLOCK_BYTES * (32 if size == 1 else 16), self._workspace(scratch)
        used_bytes = tile_bytes * (channels + 2 if to_nhwc else 2 * channels + 1)
        if not self._has_room("Transpose", workspace, used_bytes):
            self._emit(Setup("Transpose"))
            return
        each_image = images, channels * pixels * size
        planar = each_image, (pixels, size), (channels, pixels * size)
        interleaved = each_image, (pixels, channels * size), (channels, size)
        to, source = (interleaved, planar) if to_nhwc else (planar, interleaved)
        regions = dst.region(size, *to), src.region(size, *source)
        effect = VectorCopy("Transpose", "transpose", dst.dtype, Lanes(regions, 1, (1, 1)))
        effect.may_overlap = True
        if overlap_shift(*regions) is not None:
            harm = "the call overwrites its source as it works"
            self._flaw_overlap("Transpose", "source and destination", harm=harm)
        # An estimate: each block of the source is spread over a tile, and picked from there.
        blocks = ceil_div(regions[1].size_bytes, BLOCK_BYTES)
        steps = ceil_div(blocks, max(channels, 1))
        batches = Batch("transpose", size, steps, blocks), Batch("copy", size, 2 * steps, blocks)
        call = LibraryCall(effect, Work(batches, 3 * steps, False, True))
        self._emit_call(call, workspace, [Span(0, used_bytes)])
