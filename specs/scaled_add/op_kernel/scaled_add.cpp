// z = x + alpha * y. It has a fault, which docs/check-tutorial.md finds and mends.
#include "kernel_operator.h"
#include "scaled_add_tiling_data.h"

using namespace AscendC;

template <typename T>
class ScaledAdd {
public:
    __aicore__ inline ScaledAdd(GM_ADDR x, GM_ADDR y, GM_ADDR z, const ScaledAddTilingData& tiling)
        : tileLength(tiling.tileLength), alpha(tiling.alpha)
    {
        uint64_t first = GetBlockIdx() * tiling.perCore;
        uint64_t rest = tiling.totalLength - first;
        length = rest < tiling.perCore ? rest : tiling.perCore;
        xGm.SetGlobalBuffer((__gm__ T*)x + first);
        yGm.SetGlobalBuffer((__gm__ T*)y + first);
        zGm.SetGlobalBuffer((__gm__ T*)z + first);
        pipe.InitBuffer(xQue, 2, tileLength * sizeof(T));
        pipe.InitBuffer(yQue, 2, tileLength * sizeof(T));
        pipe.InitBuffer(zQue, 2, tileLength * sizeof(T));
    }

    __aicore__ inline void Process()
    {
        uint64_t tiles = (length + tileLength - 1) / tileLength;
        uint32_t lastLength = length % tileLength;
        for (uint64_t tile = 0; tile < tiles; ++tile) {
            Tile(tile * tileLength, tile + 1 < tiles ? tileLength : lastLength);
        }
    }

private:
    __aicore__ inline void Tile(uint64_t offset, uint32_t count)
    {
        DataCopyExtParams burst{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        LocalTensor<T> x = xQue.AllocTensor<T>();
        LocalTensor<T> y = yQue.AllocTensor<T>();
        DataCopyPad(x, xGm[offset], burst, DataCopyPadExtParams<T>());
        DataCopyPad(y, yGm[offset], burst, DataCopyPadExtParams<T>());
        xQue.EnQue(x);
        yQue.EnQue(y);

        x = xQue.DeQue<T>();
        y = yQue.DeQue<T>();
        LocalTensor<T> z = zQue.AllocTensor<T>();
        Muls(z, y, static_cast<T>(alpha), count);
        PipeBarrier<PIPE_V>();
        Add(z, z, x, count);
        zQue.EnQue(z);
        xQue.FreeTensor(x);
        yQue.FreeTensor(y);

        z = zQue.DeQue<T>();
        DataCopyPad(zGm[offset], z, burst);
        zQue.FreeTensor(z);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQue, yQue;
    TQue<TPosition::VECOUT, 1> zQue;
    GlobalTensor<T> xGm, yGm, zGm;
    uint64_t length;
    uint32_t tileLength;
    float alpha;
};

extern "C" __global__ __aicore__ void scaled_add(
    GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(ScaledAddTilingData);
    GET_TILING_DATA(tilingData, tiling);
    ScaledAdd<DTYPE_X>(x, y, z, tilingData).Process();
}
