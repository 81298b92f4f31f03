// Rows of N floats, each of which is scaled by a value that is read back.
#include "kernel_operator.h"

using namespace AscendC;

enum Story { OWN_SUM, TWO_READS, RUNNING_SUM, GUARDED, STEERED, STEERED_ONCE, WRAPS, ODD_CORE, DIVIDES };
struct Tiling { uint64_t rows, perCore; int32_t story; };

constexpr int N = 1024;

extern "C" __global__ __aicore__ void large(GM_ADDR x, GM_ADDR shifts, GM_ADDR z, GM_ADDR tiling)
{
    GET_TILING_DATA(t, tiling);
    TPipe pipe;
    TBuf<> buffers[3];
    for (auto& buffer : buffers) pipe.InitBuffer(buffer, N * 4);
    auto row = buffers[0].Get<float>(), work = buffers[1].Get<float>();
    auto shift = buffers[2].Get<int32_t>();
    GlobalTensor<float> xGm, zGm;
    GlobalTensor<int32_t> shiftGm;
    xGm.SetGlobalBuffer((__gm__ float*)x), zGm.SetGlobalBuffer((__gm__ float*)z), shiftGm.SetGlobalBuffer((__gm__ int32_t*)shifts);
    DataCopy(shift, shiftGm, 8), PipeBarrier<PIPE_ALL>();
    int64_t past = t.story == STEERED_ONCE && shift.GetValue(0) == 3;
    float carried = 0;
    uint64_t first = GetBlockIdx() * t.perCore;
    for (uint64_t n = first; n < first + t.perCore && n < t.rows; ++n) {
        DataCopy(row, xGm[n * N], N), PipeBarrier<PIPE_ALL>();
        float scale = 1;
        if (t.story == STEERED) past = shift.GetValue(0) == 3;
        if (t.story != STEERED && t.story != STEERED_ONCE) {
            ReduceSum(work, row, work, N);
            scale = t.story == RUNNING_SUM ? carried + 1 : work.GetValue(0);
            if (t.story == GUARDED && scale < 0) scale = -scale;
        }
        Muls(row, row, scale, N);
        if (t.story == RUNNING_SUM) carried = row.GetValue(0) / 8;
        if (t.story == TWO_READS) Adds(row, row, row.GetValue(1), N);
        PipeBarrier<PIPE_ALL>();
        int64_t at = (n + past) * N;
        if (t.story == WRAPS) at = static_cast<int32_t>(at);
        if (t.story == ODD_CORE && GetBlockIdx() >= 13) at += 8;
        if (t.story == DIVIDES) at /= GetBlockIdx() < GetBlockNum() - 1;  // divides
        DataCopy(zGm[at], row, N), PipeBarrier<PIPE_ALL>();
    }
}
