// z = x + y in Ascend C, with two buffers for each. add_pto.cpp does the same.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int kTile = 4096;

__global__ __aicore__ void add(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t tilesPerCore)
{
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQue, yQue;
    TQue<TPosition::VECOUT, 1> zQue;
    pipe.InitBuffer(xQue, 2, 4 * kTile), pipe.InitBuffer(yQue, 2, 4 * kTile), pipe.InitBuffer(zQue, 2, 4 * kTile);
    GlobalTensor<float> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x), yGm.SetGlobalBuffer(y), zGm.SetGlobalBuffer(z);
    for (uint32_t n = 0; n < tilesPerCore; ++n) {
        uint64_t first = (GetBlockIdx() * tilesPerCore + n) * kTile;
        LocalTensor<float> a = xQue.AllocTensor<float>(), b = yQue.AllocTensor<float>();
        DataCopy(a, xGm[first], kTile), DataCopy(b, yGm[first], kTile);
        xQue.EnQue(a), yQue.EnQue(b);
        a = xQue.DeQue<float>(), b = yQue.DeQue<float>();
        LocalTensor<float> sum = zQue.AllocTensor<float>();
        Add(sum, a, b, kTile);
        zQue.EnQue(sum), xQue.FreeTensor(a), yQue.FreeTensor(b);
        sum = zQue.DeQue<float>();
        DataCopy(zGm[first], sum, kTile);
        zQue.FreeTensor(sum);
    }
}
