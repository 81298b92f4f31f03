"""AddDeqRelu, which the manual lists as a basic call, and which is eight instructions."""

from typing import Any

import numpy as np

from tiletune.ground.arith import REPEAT_BYTES, ceil_div
from tiletune.ground.dtypes import Array, float16, int32
from tiletune.program.isa.elementwise import Map
from tiletune.program.isa.fused_casts import FusedCasts
from tiletune.program.isa.operations import Operation
from tiletune.program.isa.select import Selections
from tiletune.program.library.call import LibraryCall, Opening, overlap_shift
from tiletune.program.library.work import Batch, Work
from tiletune.program.steps import Barrier, Pipe
from tiletune.program.tensors import LocalTensor

_RESERVED_BYTES, _STEPS = 8192, 8


class AddDeqRelus(FusedCasts, Selections):
    def AddDeqRelu(
        self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *extent: Any
    ) -> None:
        """It works in the UB's top 8 KiB and in both its sources, and leaves those undefined."""
        if not self._converts("AddDeqRelu", src0.dtype, dst.dtype, ((int32, float16),)):
            return
        scale, lanes = np.float32(self._deq_scale()), self._lanes((dst, src0, src1), extent)

        def result(first: Array, second: Array) -> Array:
            scaled = (first + second).astype(np.float32) * scale
            return np.maximum(scaled.astype(np.float16), 0)

        effect = Map("AddDeqRelu", Operation(result, (float16,), "add"), float16, lanes, None)
        effect.source_dtypes = [int32, int32]
        effect.saturates = self._saturates(float16)
        passes = ceil_div(lanes.repeats * REPEAT_BYTES, _RESERVED_BYTES)
        steps = Batch("add", int32.size, _STEPS * passes, _STEPS * lanes.repeats)
        call = LibraryCall(effect, Work((steps,), _STEPS * passes, False, True))
        call.compacts_in_place = True
        # A source that is also the destination ends up with the result.
        call.writes += tuple([r for r in call.reads if overlap_shift(r, call.writes[0]) is None])
        self._emit(Opening(call, ()))
        self._use_reserved(call, min(call.reads[0].size_bytes, _RESERVED_BYTES))
        self._emit_vector(call)
        self._emit(Barrier(Pipe.V))
