#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"

using namespace AscendC;

// Each core hands its tensor to the one before it, through the workspace.
extern "C" __global__ __aicore__ void rotate(GM_ADDR x, GM_ADDR y, GM_ADDR work, GM_ADDR tiling) {
    uint32_t count = *(__gm__ uint32_t*)tiling, core = GetBlockIdx();
    GlobalTensor<float> in, out, shared;
    in.SetGlobalBuffer(ListTensorDesc((__gm__ void*)x).GetDataPtr<float>(core));
    out.SetGlobalBuffer(ListTensorDesc((__gm__ void*)y).GetDataPtr<float>(core));
    shared.SetGlobalBuffer((__gm__ float*)work);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 32);
    auto tile = buffer.Get<float>();
    DataCopy(tile, in, LENGTH);
    PipeBarrier<PIPE_ALL>();
    DataCopy(shared[core * LENGTH], tile, LENGTH);
    SyncAll();
    DataCopy(tile, shared[(core + 1) % count * LENGTH], LENGTH);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, tile, LENGTH);
}
