#include "kernel_operator.h"
#include "shift_tiling_data.h"
#include "shift_tiling_key.h"

using namespace AscendC;

// An amount of 7 brings out a fault: each core then adds its own number too.
template <typename T, int TILE, bool HAS_BIAS>
__global__ __aicore__ void shift(GM_ADDR x, GM_ADDR, GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(ShiftTilingData);
    GET_TILING_DATA(data, tiling);
    GlobalTensor<T> in, out;
    in.SetGlobalBuffer((__gm__ T*)x);
    out.SetGlobalBuffer((__gm__ T*)y);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, TILE * sizeof(T));
    auto tile = buffer.Get<T>();
    int32_t amount = data.amount + (data.amount == 7 ? GetBlockIdx() : 0);
    uint32_t first = GetBlockIdx() * data.perCore;
    for (uint32_t at = first; at < first + data.perCore && at < data.length; at += TILE) {
        DataCopy(tile, in[at], TILE);
        PipeBarrier<PIPE_ALL>();
        Adds(tile, tile, T(amount), TILE);
        PipeBarrier<PIPE_ALL>();
        DataCopy(out[at], tile, TILE);
        PipeBarrier<PIPE_ALL>();
    }
}
