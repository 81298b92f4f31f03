#include "op_kernel/order.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void column_sum(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    uint32_t columns = data.extent.columns, first = GetBlockIdx() * data.perCore;
    GlobalTensor<DTYPE_X> in, out;
    in.SetGlobalBuffer((__gm__ DTYPE_X*)x);
    out.SetGlobalBuffer((__gm__ DTYPE_Y*)y);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, columns * sizeof(DTYPE_X));
    auto row = buffer.Get<DTYPE_X>();
    SetAtomicAdd<DTYPE_X>();
    for (uint32_t n = first; n < first + data.perCore && n < data.extent.rows; ++n) {
        DataCopy(row, in[n * columns], columns);
        Order();
        Muls(row, row, data.scale, columns);
        Order();
        DataCopy(out, row, columns);
        Order();
    }
    SetAtomicNone();
}
