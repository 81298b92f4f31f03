// An RMS norm that reads each row's sum back with GetValue.
#include "kernel_operator.h"

using namespace AscendC;

struct RmsTiling {
    uint64_t rows, rowsPerCore;
    uint32_t columns;
};

extern "C" __global__ __aicore__ void rms_norm(GM_ADDR x, GM_ADDR gamma, GM_ADDR y,
                                               GM_ADDR tilingAddress) {
    GET_TILING_DATA(tiling, tilingAddress);
    uint32_t n = tiling.columns;
    GlobalTensor<half> xGm, gammaGm, yGm;
    xGm.SetGlobalBuffer((__gm__ half*)x);
    gammaGm.SetGlobalBuffer((__gm__ half*)gamma);
    yGm.SetGlobalBuffer((__gm__ half*)y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    TBuf<> buffers[4];
    pipe.InitBuffer(inputs, 2, n * sizeof(half));
    pipe.InitBuffer(outputs, 2, n * sizeof(half));
    for (auto& buffer : buffers) pipe.InitBuffer(buffer, n * sizeof(float));
    auto weights = buffers[0].Get<float>(), wide = buffers[1].Get<float>();
    auto squares = buffers[2].Get<float>(), work = buffers[3].Get<float>();

    auto load = [&](const LocalTensor<float>& target, const GlobalTensor<half>& source) {
        auto narrow = inputs.AllocTensor<half>();
        DataCopy(narrow, source, n);
        inputs.EnQue(narrow);
        narrow = inputs.DeQue<half>();
        Cast(target, narrow, RoundMode::CAST_NONE, n);
        inputs.FreeTensor(narrow);
    };
    load(weights, gammaGm);
    uint64_t first = GetBlockIdx() * tiling.rowsPerCore;
    for (uint64_t row = first; row < first + tiling.rowsPerCore && row < tiling.rows; ++row) {
        load(wide, xGm[row * n]);
        PipeBarrier<PIPE_V>();
        Mul(squares, wide, wide, n);
        PipeBarrier<PIPE_V>();
        ReduceSum(squares, squares, work, n);
        SetFlag<HardEvent::V_S>(EVENT_ID0);
        WaitFlag<HardEvent::V_S>(EVENT_ID0);
        float scale = 1.0f / sqrt(squares.GetValue(0) / n + 1e-6f);
        SetFlag<HardEvent::S_V>(EVENT_ID0);
        WaitFlag<HardEvent::S_V>(EVENT_ID0);
        Muls(wide, wide, scale, n);
        PipeBarrier<PIPE_V>();
        Mul(wide, wide, weights, n);
        PipeBarrier<PIPE_V>();
        auto result = outputs.AllocTensor<half>();
        Cast(result, wide, RoundMode::CAST_RINT, n);
        outputs.EnQue(result);
        result = outputs.DeQue<half>();
        DataCopy(yGm[row * n], result, n);
        outputs.FreeTensor(result);
    }
}
