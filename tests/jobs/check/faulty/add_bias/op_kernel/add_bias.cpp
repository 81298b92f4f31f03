// y = x + bias, for each row. Without SOUND it has faults that everyday shapes hide.
#include "kernel_operator.h"

using namespace AscendC;

#ifdef SOUND
using Offset = uint64_t;
#else
using Offset = uint32_t;  // fault: a core's base wraps
#endif

struct AddBias {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQue, biasQue;
    TQue<TPosition::VECOUT, 1> yQue;
    GlobalTensor<float> xGm, biasGm, yGm;

    __aicore__ inline LocalTensor<float> Load(
        TQue<TPosition::VECIN, 1>& que, const GlobalTensor<float>& from, uint16_t rows, uint32_t bytes)
    {
        LocalTensor<float> tile = que.AllocTensor<float>();
        DataCopyPad(tile, from, DataCopyExtParams{rows, bytes, 0, 0, 0}, DataCopyPadExtParams<float>());
        que.EnQue(tile);
        return que.DeQue<float>();
    }

    __aicore__ inline void Tile(uint64_t offset, uint64_t column, uint16_t rows, uint32_t count)
    {
        uint32_t bytes = count * 4, pitch = (count + 7) / 8 * 8;
        LocalTensor<float> x = Load(xQue, xGm[offset], rows, bytes);
        LocalTensor<float> bias = Load(biasQue, biasGm[column], 1, bytes);
        LocalTensor<float> y = yQue.AllocTensor<float>();
        for (uint32_t row = 0; row < rows; ++row) {
            Add(y[row * pitch], x[row * pitch], bias, count);
        }
        yQue.EnQue(y);
        xQue.FreeTensor(x);
        biasQue.FreeTensor(bias);
        y = yQue.DeQue<float>();
        DataCopyPad(yGm[offset], y, DataCopyExtParams{rows, bytes, 0, 0, 0});
        yQue.FreeTensor(y);
    }
};

extern "C" __global__ __aicore__ void add_bias(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(t, tiling);
    uint64_t first = GetBlockIdx() * t.rowsPerCore;
    uint64_t rows = t.rows - first < t.rowsPerCore ? t.rows - first : t.rowsPerCore;
    Offset base = first * t.columns;
    AddBias op;
    op.xGm.SetGlobalBuffer((__gm__ float*)x + base);
    op.yGm.SetGlobalBuffer((__gm__ float*)y + base);
    op.biasGm.SetGlobalBuffer((__gm__ float*)bias);
    op.pipe.InitBuffer(op.xQue, 2, 24000);
    op.pipe.InitBuffer(op.biasQue, 2, 24000);
    op.pipe.InitBuffer(op.yQue, 2, 24000);
    if (TILING_KEY_IS(1)) {
        uint64_t tiles = (rows + t.tileRows - 1) / t.tileRows;
#ifdef SOUND
        uint64_t lastRows = rows - (tiles - 1) * t.tileRows;
#else
        // fault: a last core with several tiles takes the tail tile of the other cores
        uint64_t lastRows = tiles > 1 ? (t.rowsPerCore - 1) % t.tileRows + 1 : rows;
#endif
        for (uint64_t tile = 0; tile < tiles; ++tile) {
            op.Tile(tile * t.tileRows * t.columns, 0, tile + 1 < tiles ? t.tileRows : lastRows, t.columns);
        }
    } else if (TILING_KEY_IS(2)) {
        for (uint64_t row = 0; row < rows; ++row) {
            for (uint64_t column = 0; column < t.columns; column += t.tileColumns) {
                uint64_t rest = t.columns - column;
                op.Tile(row * t.columns + column, column, 1, rest < t.tileColumns ? rest : t.tileColumns);
            }
        }
    }
}
