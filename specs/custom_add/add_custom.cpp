// z = x + y, of any length.
#include "add_tiling.h"
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
class AddKernel {
public:
    __aicore__ inline AddKernel(GM_ADDR x, GM_ADDR y, GM_ADDR z, const AddTilingData& tiling)
        : tileLength(tiling.tileLength)
    {
        uint64_t first = GetBlockIdx() * tiling.perCore;
        uint64_t rest = first < tiling.totalLength ? tiling.totalLength - first : 0;
        length = rest < tiling.perCore ? rest : tiling.perCore;
        xGm.SetGlobalBuffer((__gm__ T*)x + first);
        yGm.SetGlobalBuffer((__gm__ T*)y + first);
        zGm.SetGlobalBuffer((__gm__ T*)z + first);
        pipe.InitBuffer(xQue, tiling.bufferNum, tileLength * sizeof(T));
        pipe.InitBuffer(yQue, tiling.bufferNum, tileLength * sizeof(T));
        pipe.InitBuffer(zQue, tiling.bufferNum, tileLength * sizeof(T));
    }

    __aicore__ inline void Process()
    {
        uint64_t tiles = (length + tileLength - 1) / tileLength;
        for (uint64_t tile = 0; tile < tiles; ++tile) {
            uint64_t offset = tile * tileLength;
            uint32_t count = tile + 1 < tiles ? tileLength : length - offset;
            DataCopyExtParams burst{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
            CopyIn(offset, burst);
            Compute(count);
            CopyOut(offset, burst);
        }
    }

private:
    __aicore__ inline void CopyIn(uint64_t offset, const DataCopyExtParams& burst)
    {
        LocalTensor<T> x = xQue.AllocTensor<T>();
        LocalTensor<T> y = yQue.AllocTensor<T>();
        DataCopyPad(x, xGm[offset], burst, DataCopyPadExtParams<T>());
        DataCopyPad(y, yGm[offset], burst, DataCopyPadExtParams<T>());
        xQue.EnQue(x);
        yQue.EnQue(y);
    }

    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<T> x = xQue.DeQue<T>();
        LocalTensor<T> y = yQue.DeQue<T>();
        LocalTensor<T> z = zQue.AllocTensor<T>();
        Add(z, x, y, count);
        zQue.EnQue(z);
        xQue.FreeTensor(x);
        yQue.FreeTensor(y);
    }

    __aicore__ inline void CopyOut(uint64_t offset, const DataCopyExtParams& burst)
    {
        LocalTensor<T> z = zQue.DeQue<T>();
        DataCopyPad(zGm[offset], z, burst);
        zQue.FreeTensor(z);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQue, yQue;
    TQue<TPosition::VECOUT, 1> zQue;
    GlobalTensor<T> xGm, yGm, zGm;
    uint64_t length;
    uint32_t tileLength;
};

extern "C" __global__ __aicore__ void add_custom(
    GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(tilingData, tiling);
    AddKernel<DTYPE_X>(x, y, z, tilingData).Process();
}
