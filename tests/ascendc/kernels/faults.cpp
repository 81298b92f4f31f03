// z = 2 * x with flags set by hand. Each fault is one that real kernels have had.
#include "kernel_operator.h"

using namespace AscendC;

enum Fault {
    NONE,
    SMALL_BUFFER,
    TAIL_READ,
    TAIL_DROPPED,
    TAIL_STORE,
    REPEAT_WRAPS,
    REPEAT_CAST,
    STRIDE_WRAPS,
    OFFSET_WRAPS,
    SIGNED_OFFSET_WRAPS,
    NO_MTE3_V,
    NO_MTE3_MTE2,
    LONE_WAIT,
    LEAK,
    USE_AFTER_FREE,
    EMPTY_DEQUE,
    NO_INIT_BUFFER,
    STRAY_POINTER,
    ENDLESS_LOOP,
    ENDLESS_CALLS,
    ENDLESS_RECURSION,
    FAILED_ASSERT,
    UNSUPPORTED,
};

struct FaultsTiling {
    uint64_t length, perCore;
    uint32_t tile;
    uint8_t fault;
};

template <HardEvent event>
__aicore__ inline void Sync()
{
    TEventID id = GetTPipePtr()->FetchEventID(event);
    SetFlag<event>(id);
    WaitFlag<event>(id);
}

int Deeper(int depth) { return Deeper(depth + 1) + 1; }  // recursion

__aicore__ inline void Misbehave(Fault fault, TPipe& pipe, GlobalTensor<half>& x)
{
    TQue<TPosition::VECIN, 1> spareQue;
    TBuf<> forgotten;
    pipe.InitBuffer(spareQue, 1, 32);
    LocalTensor<half> spare = spareQue.AllocTensor<half>();  // leak
    if (fault != LEAK) spareQue.FreeTensor(spare);
    if (fault == USE_AFTER_FREE) DataCopy(spare, x, 16);  // after free
    if (fault == EMPTY_DEQUE) spareQue.DeQue<half>();  // empty queue
    if (fault == NO_INIT_BUFFER) DataCopy(forgotten.Get<half>(), x, 16);  // no buffer
    if (fault == LONE_WAIT) WaitFlag<HardEvent::MTE3_V>(EVENT_ID2);  // lone wait
    if (fault == STRAY_POINTER) *reinterpret_cast<volatile int*>(8) = 1;  // stray pointer
    while (fault == ENDLESS_LOOP) {}  // endless
    while (fault == ENDLESS_CALLS) PipeBarrier<PIPE_V>();  // endless calls
    if (fault == ENDLESS_RECURSION) Deeper(0);
    ASSERT(fault != FAILED_ASSERT);  // assertion
    if (fault == UNSUPPORTED) Sort32<half>(spare, spare, spare, 1);  // unsupported
}

extern "C" __global__ __aicore__ void faults(GM_ADDR x, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(t, tiling);
    if (!TILING_KEY_IS(0) && !TILING_KEY_IS(7)) return;
    Fault fault = static_cast<Fault>(t.fault);
    TPipe pipe;
    TBuf<> inBuf, outBuf;
    pipe.InitBuffer(inBuf, t.tile * sizeof(half) - (fault == SMALL_BUFFER ? 32 : 0));
    pipe.InitBuffer(outBuf, t.tile * sizeof(half));
    LocalTensor<half> in = inBuf.Get<half>();
    LocalTensor<half> out = fault == NO_MTE3_MTE2 ? in : outBuf.Get<half>();
    GlobalTensor<half> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x);
    zGm.SetGlobalBuffer((__gm__ half*)z);
    Misbehave(fault, pipe, xGm);

    uint64_t first = GetBlockIdx() * t.perCore, length = min(t.perCore, t.length - first);
    uint64_t tiles = (length + t.tile - 1) / t.tile;  // division
    for (uint64_t tile = 0; tile < tiles; ++tile) {
        int64_t offset = first + tile * t.tile;
        if (fault == OFFSET_WRAPS) offset = static_cast<uint32_t>(offset);
        if (fault == SIGNED_OFFSET_WRAPS) offset = static_cast<int32_t>(offset);
        uint32_t count = min(t.tile, length - tile * t.tile), padded = AlignUp(count, 16);
        DataCopyExtParams burst(1, count * 2, 0, 0, 0);
        if (fault == TAIL_READ) {
            DataCopy(in, xGm[offset], padded);  // padded load
        } else {
            DataCopyPad(in, xGm[offset], burst, {});  // load
        }
        Sync<HardEvent::MTE2_V>();
        if (fault == REPEAT_WRAPS) {
            Muls(out, in, 2, 128, count / 128, {1, 1, 8, 8});  // repeats
        } else if (fault == REPEAT_CAST) {
            Muls(out, in, 2, 128, static_cast<uint8_t>(count / 128), {1, 1, 8, 8});  // cast
        } else if (fault == STRIDE_WRAPS) {
            UnaryRepeatParams strides;
            strides.srcRepStride = count / 16;
            Muls(out, in, 2, 128, 2, strides);  // stride
        } else {
            Muls(out, in, 2, count);  // multiply
        }
        Sync<HardEvent::V_MTE3>();
        Sync<HardEvent::V_MTE2>();
        if (fault == TAIL_DROPPED) {
            DataCopy(zGm[offset], out, count);
        } else if (fault == TAIL_STORE && GetBlockIdx() + 1 < GetBlockNum()) {
            DataCopy(zGm[offset], out, padded);  // padded store
        } else {
            DataCopyPad(zGm[offset], out, burst);  // store
        }
        if (fault != NO_MTE3_V) Sync<HardEvent::MTE3_V>();
    }
}
