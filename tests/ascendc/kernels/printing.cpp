// Kernels that print. Each doubles the 64 floats of x, on as many cores as it is given.
#include <cassert>

#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void printing(GM_ADDR x, GM_ADDR z) {
    int count = 64 / GetBlockNum();
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer((float*)x + count * GetBlockIdx());
    out.SetGlobalBuffer((float*)z + count * GetBlockIdx());
    LocalTensor<float> tile(TPosition::VECIN, 64, 128);
    DataCopy(tile, in, count);
    if (TILING_KEY_IS(5)) {
        DumpTensor(tile, 0, 1), printf("\n");
    } else {
        PipeBarrier<PIPE_ALL>();
    }
    Muls(tile, tile, 2.f, count);
    PipeBarrier<PIPE_ALL>();
    if (TILING_KEY_IS(0)) {
        printf("plain\n");
        AscendC::printf("%d %u %x %5.1f %s %c %ld%% %d\n", int64_t{-1} << 40, -1, 255, half(1.5),
                        "text", 'c', 7);
        PRINTF("%f\n", tile.GetValue(3));
    }
    if (TILING_KEY_IS(1)) {
        uint32_t shape[] = {2, 2};
        DumpTensor(in, 7, 2), DumpAccChkPoint(tile, 8, 63, 2);
        DumpTensor(tile.ReinterpretCast<int16_t>(), 9, 99, ShapeInfo(2, shape));
    }
    for (int n = 0; TILING_KEY_IS(2) && n < 100000; ++n) printf("line %d\n", n);
    if (TILING_KEY_IS(3)) {
        printf("so far");
        assert(tile.GetValue(3) < 0, "it is %f on core %d\n", tile.GetValue(3), block_idx);  // fails
    }
    if (TILING_KEY_IS(4)) {  // more reads than are worked out for a check, and an undefined one
        float sum = 0;
        for (int n = 0; n < count; ++n) Adds(tile, tile, 0.f, count), sum += tile.GetValue(n);
        tile.GetValue(100), PRINTF("sum %.0f\n", sum);
        PipeBarrier<PIPE_ALL>();
    }
    ascendc_assert(count > 0);
    DataCopy(out, tile, count);
}
