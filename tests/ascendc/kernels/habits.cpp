// z = 2 x on 100 floats. Each tilingKey adds a habit of shipped kernels, or the fault that is near it.
#include "kernel_operator.h"

using namespace AscendC;

struct HabitsTiling {
    uint8_t spare, factor;
    uint32_t shift;
};

constexpr int N = 100, ROOM = 104;

extern "C" __global__ __aicore__ void habits(GM_ADDR x, GM_ADDR z, GM_ADDR tilingBytes)
{
    GET_TILING_DATA(tiling, tilingBytes);
    TPipe pipe;
    GlobalTensor<float> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ float*)x), zGm.SetGlobalBuffer((__gm__ float*)z);
    TBuf<> inBuf, outBuf, farBuf;
    pipe.InitBuffer(inBuf, ROOM * 4), pipe.InitBuffer(outBuf, 2048);
    LocalTensor<float> in = inBuf.Get<float>(), out = outBuf.Get<float>();
    if (TILING_KEY_IS(1) || TILING_KEY_IS(2)) pipe.InitBuffer(farBuf, 200 << 10);
    if (TILING_KEY_IS(2)) Duplicate(farBuf.Get<float>(), 0, 8);

    DataCopyPad(in, xGm, DataCopyExtParams{1, N * 4, 0, 0, 0}, {false, 0, 0, 0});
    PipeBarrier<PIPE_ALL>();
    float factor;
    if (!TILING_KEY_IS(3)) factor = tiling.factor;
    if (TILING_KEY_IS(4)) factor += GetBlockIdx();
    int count = TILING_KEY_IS(5) ? 128 : TILING_KEY_IS(6) ? 256 : N;
    Muls(out, in[tiling.shift], factor, count);  // multiply
    if (!TILING_KEY_IS(7)) PipeBarrier<PIPE_ALL>();

    if (TILING_KEY_IS(8)) DataCopy(zGm, out, ROOM);
    else if (TILING_KEY_IS(9)) DataCopy(zGm, out, ROOM + 8);
    else DataCopyPad(zGm, out, DataCopyExtParams{1, (TILING_KEY_IS(10) ? 64 : N) * 4, 0, 0, 0});
    PipeBarrier<PIPE_ALL>();
    if (TILING_KEY_IS(11)) DataCopy(xGm, out, 8);
    if (TILING_KEY_IS(12)) Abs(out, out, 65, 1, {});
}
