// y = floor(x / 2), of int4. With tilingKey 1 it rounds to the nearest, and with 2 it stops short.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void halve(GM_ADDR x, GM_ADDR y)
{
    constexpr int kCount = 128;
    TPipe pipe;
    TBuf<> packed, wide;
    pipe.InitBuffer(packed, kCount / 2), pipe.InitBuffer(wide, kCount * sizeof(half));
    GlobalTensor<DTYPE_X> from;
    GlobalTensor<DTYPE_Y> to;
    from.SetGlobalBuffer((__gm__ DTYPE_X*)x), to.SetGlobalBuffer((__gm__ DTYPE_Y*)y);
    LocalTensor<int4b_t> nibbles = packed.Get<int4b_t>();
    LocalTensor<half> halves = wide.Get<half>();
    bool is_sound = TILING_KEY_IS(0), is_nearest = TILING_KEY_IS(1), is_short = TILING_KEY_IS(2);

    DataCopyPad(nibbles, from[GetBlockIdx() * kCount], DataCopyParams(1, kCount / 2, 0, 0), {});
    PipeBarrier<PIPE_ALL>();
    Cast(halves, nibbles, RoundMode::CAST_NONE, kCount);
    Muls(halves, halves, 0.5, kCount);
    Cast(nibbles, halves, is_sound || !is_nearest ? RoundMode::CAST_FLOOR : RoundMode::CAST_RINT, kCount);
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(to[GetBlockIdx() * kCount], nibbles, DataCopyParams(1, kCount / 2 - is_short, 0, 0));
}
