// y = x * x, plus the addend if there is one.
#include "kernel_operator.h"
#include "square_tiling_data.h"
#include "square_tiling_key.h"

using namespace AscendC;

__aicore__ inline void Load(const LocalTensor<float>& to, GM_ADDR from, uint32_t at, uint32_t count) {
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer((__gm__ float*)from + at);
    DataCopyPad(to, tensor, DataCopyExtParams{1, count * 4, 0, 0, 0}, DataCopyPadExtParams<float>());
    PipeBarrier<PIPE_ALL>();
}

template <bool HAS_ADDEND>
__global__ __aicore__ void square(GM_ADDR x, GM_ADDR addend, GM_ADDR y, GM_ADDR, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(SquareTilingData);
    GET_TILING_DATA(t, tiling);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, t.tile * (HAS_ADDEND ? 8 : 4));
    LocalTensor<float> tile = buffer.Get<float>();
    GlobalTensor<float> out;
    out.SetGlobalBuffer((__gm__ float*)y);
    uint32_t first = GetBlockIdx() * t.perCore;
    uint32_t end = first + t.perCore < t.length ? first + t.perCore : t.length;
    for (uint32_t at = first; at < end; at += t.tile) {
        uint32_t count = end - at < t.tile ? end - at : t.tile;
        Load(tile, x, at, count);
#ifdef SOUND
        Mul(tile, tile, tile, count);
#else
        // fault: the repeats do not fit 8 bits
        Mul(tile, tile, tile, 64, uint8_t((count + 63) / 64), {1, 1, 1, 8, 8, 8});
#endif
        if constexpr (HAS_ADDEND) {
            Load(tile[t.tile], addend, at, count);
            Add(tile, tile, tile[t.tile], count);
        }
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(out[at], tile, DataCopyExtParams{1, count * 4, 0, 0, 0});
        PipeBarrier<PIPE_ALL>();
    }
}
