// The cores take tiles of rows in turn, each through the two halves of its buffer.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void copy_rows(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR tiling) {
    GET_TILING_DATA(t, tiling);
    GlobalTensor<int8_t> in, out;
    in.SetGlobalBuffer((__gm__ int8_t*)x);
    out.SetGlobalBuffer((__gm__ int8_t*)y);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 2 * 8192);
    uint32_t turn = 0, step = GetBlockNum() * t.tileRows;
    for (uint32_t row = GetBlockIdx() * t.tileRows; row < t.rows; row += step, ++turn) {
        uint16_t rows = t.rows - row < t.tileRows ? t.rows - row : t.tileRows;
        DataCopyExtParams burst{rows, t.rowBytes, 0, 0, 0};
        LocalTensor<int8_t> half = buffer.Get<int8_t>()[turn % 2 * 8192];
        DataCopyPad(half, in[row * t.rowBytes], burst, DataCopyPadExtParams<int8_t>());
        SetFlag<HardEvent::MTE2_MTE3>(0);
        WaitFlag<HardEvent::MTE2_MTE3>(0);
        DataCopyPad(out[row * t.rowBytes], half, burst);
#ifdef SOUND
        SetFlag<HardEvent::MTE3_MTE2>(0);
        WaitFlag<HardEvent::MTE3_MTE2>(0);
#endif
        // fault: without that wait, a core's third load overtakes its first store
    }
}
