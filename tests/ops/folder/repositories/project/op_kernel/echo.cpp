#include "kernel_operator.h"

extern "C" __global__ __aicore__ void echo(GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    for (int64_t n = 0; n < data.told[0]; ++n) y[n] = data.softmax.srcK + ECHO_EXTRA;
    AscendC::GlobalTensor<uint8_t> out;
    out.SetGlobalBuffer(y);
    AscendC::DataCacheCleanAndInvalid<uint8_t, AscendC::CacheLine::ENTIRE_DATA_CACHE>(out);
}
