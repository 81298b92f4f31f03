// Habits of shipped normalisation kernels, each beside twins that do harm. z is meant to be 2 x.
#include "kernel_operator.h"
using namespace AscendC;

template <HardEvent kEvent>
__aicore__ void order() {
    SetFlag<kEvent>(EVENT_ID0), WaitFlag<kEvent>(EVENT_ID0);
}

extern "C" __global__ __aicore__ void shipped(GM_ADDR x, GM_ADDR z) {
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer((float*)x), out.SetGlobalBuffer((float*)z);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    TBuf<> results, spare;
    pipe.InitBuffer(queue, TILING_KEY_IS(1) ? 2 : 1, 256);
    pipe.InitBuffer(results, 256), pipe.InitBuffer(spare, 256);
    auto tile = queue.AllocTensor<float>(), result = results.Get<float>();
    DataCopy(tile, in, 64), PipeBarrier<PIPE_ALL>();
    if (TILING_KEY_IS(0) || TILING_KEY_IS(1) || TILING_KEY_IS(2) || TILING_KEY_IS(3)) {
        queue.FreeTensor(tile), tile = queue.AllocTensor<float>();
        if (TILING_KEY_IS(2)) queue.EnQue(tile), tile = queue.DeQue<float>();
        if (TILING_KEY_IS(3)) Adds(tile, tile, 0.f, 64), PipeBarrier<PIPE_V>();
    }
    Muls(result, tile, 2.f, 64), PipeBarrier<PIPE_ALL>();
    if (TILING_KEY_IS(4)) {
        result.SetValue(0, 2 * tile.GetValue(0));
        Duplicate(spare.Get<float>(), 0.f, 64), order<HardEvent::V_MTE3>();
    }
    if (TILING_KEY_IS(9)) {
        Duplicate(spare.Get<float>(), 0.f, 64);
        result.SetValue(0, 2 * tile.GetValue(0)), order<HardEvent::V_MTE3>();
    }
    if (TILING_KEY_IS(10) || TILING_KEY_IS(11)) {
        float first = tile.GetValue(0);
        if (TILING_KEY_IS(10)) Duplicate(spare.Get<float>(), first, 64), order<HardEvent::V_MTE2>();
        DataCopy(tile, in, 64), PipeBarrier<PIPE_ALL>();
    }
    if (TILING_KEY_IS(12)) Duplicate(tile, tile.GetValue(0), 64);
    if (TILING_KEY_IS(13)) tile.SetValue(0, 1.f), Adds(spare.Get<float>(), tile, 1.f, 64);
    if (TILING_KEY_IS(14)) Duplicate(spare.Get<float>(), tile.GetValue(0), 64), DataCopy(tile, in, 64);
    auto offsets = spare.Get<uint32_t>();
    if (TILING_KEY_IS(5) || TILING_KEY_IS(6) || TILING_KEY_IS(7)) {
        Duplicate(offsets, TILING_KEY_IS(5) ? 0u : 4u, 64), PipeBarrier<PIPE_ALL>();
        if (TILING_KEY_IS(7)) offsets.SetValue(1, 0);
        DataCopy(out, result, 64), PipeBarrier<PIPE_ALL>();
        if (!TILING_KEY_IS(7)) DataCopyPad(out, result, {1, 4, 0, 0, 0});
        Gather(result, result, offsets, 0, 64);
    } else {
        DataCopy(out, result, 64);
        if (TILING_KEY_IS(8)) Maxs(result, result, -100.f, 64);
    }
    queue.FreeTensor(tile);
}
