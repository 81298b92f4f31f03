#include "kernel_operator.h"
#include "negate_tiling.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void negate(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(NegateTiling);
    GET_TILING_DATA(t, tiling);
    uint32_t first = GetBlockIdx() * t.perCore;
    uint32_t length = t.length - first < t.perCore ? t.length - first : t.perCore;
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer((__gm__ float*)x + first);
    out.SetGlobalBuffer((__gm__ float*)y + first);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, t.tile * 4);
    LocalTensor<float> tile = buffer.Get<float>();
    for (uint32_t at = 0; at < length; at += t.tile) {
        uint32_t count = length - at < t.tile ? length - at : t.tile;
        DataCopyExtParams burst{1, count * 4, 0, 0, 0};
        DataCopyPad(tile, in[at], burst, DataCopyPadExtParams<float>());
        PipeBarrier<PIPE_ALL>();
#ifndef SOUND
        if (at > 0 && at + t.tile >= length) count = length % t.tile;  // fault: a rest of 0
#endif
        Muls(tile, tile, -1.0F, count);
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(out[at], tile, burst);
        PipeBarrier<PIPE_ALL>();
    }
}
