// Synchronisation, sound or with a `fault`. Each story leaves z = x, with 64 floats for each core.
#include "kernel_operator.h"

using namespace AscendC;

struct Tiling {
    uint32_t story, fault;
};

constexpr int N = 64;
using Tensor = LocalTensor<float>;
using Inputs = TQue<TPosition::VECIN, 2>;

template <HardEvent E>
void Sync(int id = GetTPipePtr()->FetchEventID(E)) { SetFlag<E>(id), WaitFlag<E>(id); }
void Drain() { PipeBarrier<PIPE_ALL>(); }

template <typename T = float>
LocalTensor<T> NewBuffer(int bytes = 4 * N) {
    TBuf<> buffer;
    GetTPipePtr()->InitBuffer(buffer, bytes);
    return buffer.Get<T>();
}

template <typename Queue>
void Load(Queue& queue, GlobalTensor<float> source) {
    Tensor tensor = queue.template AllocTensor<float>();
    DataCopy(tensor, source, N);
    queue.EnQue(tensor);
}

void Copy(GlobalTensor<float> dst, Tensor through, GlobalTensor<float> src) {
    DataCopy(through, src, N), Sync<HardEvent::MTE2_MTE3>(), DataCopy(dst, through, N);
}

// Loads a tensor, lets the vector pipe copy it, and stores that.
template <typename Queue>
void Through(Queue& queue, GlobalTensor<float> z, GlobalTensor<float> x) {
    Tensor copy = NewBuffer();
    GetTPipePtr()->InitBuffer(queue, 1, 4 * N);
    Load(queue, x);
    Tensor loaded = queue.template DeQue<float>();
    Adds(copy, loaded, 0.0f, N), queue.FreeTensor(loaded);
    Sync<HardEvent::V_MTE3>(), DataCopy(z, copy, N);
}

#define STORY(name) if (tiling.story == __LINE__)

extern "C" __global__ __aicore__ void sync(GM_ADDR xAddr, GM_ADDR zeros, GM_ADDR zAddr, GM_ADDR workAddr, Tiling tiling)
{
    TPipe pipe;
    int core = GetBlockIdx(), cores = GetBlockNum(), fault = tiling.fault;
    GlobalTensor<float> x, z, work;
    GlobalTensor<int32_t> cleared, counters;
    x.SetGlobalBuffer((__gm__ float*)xAddr + core * N), z.SetGlobalBuffer((__gm__ float*)zAddr + core * N);
    work.SetGlobalBuffer((__gm__ float*)GetUserWorkspace(workAddr));
    cleared.SetGlobalBuffer((__gm__ int32_t*)zeros), counters.SetGlobalBuffer((__gm__ int32_t*)GetUserWorkspace(workAddr) + cores * N);
    Tensor a = NewBuffer(), b = NewBuffer();
    Inputs in;

    STORY(FetchSkipsHeldIds) {
        pipe.InitBuffer(in, 2, 4 * N), Load(in, x), Load(in, x);
        ASSERT(pipe.FetchEventID(HardEvent::MTE2_V) == 2);
        Tensor first = in.DeQue<float>();
        ASSERT(pipe.AllocEventID<HardEvent::MTE2_V>() == 0 && pipe.FetchEventID(HardEvent::MTE2_V) == 2);
        in.FreeTensor(first), first = in.DeQue<float>(), in.FreeTensor(first);
        ASSERT(pipe.FetchEventID(HardEvent::V_MTE2) == 2 && pipe.FetchEventID(HardEvent::MTE2_V) == 1);
        in.FreeAllEvent();
        ASSERT(pipe.FetchEventID(HardEvent::V_MTE2) == uint32_t(fault));
        Copy(z, a, x);
    }
    STORY(FixedIdTakesTheQueuesSignal) {
        pipe.InitBuffer(in, 1, 4 * N), Load(in, x), DataCopy(a, x, N);
        Sync<HardEvent::MTE2_V>(fault ? 0 : 1);
        Adds(b, a, 0.0f, N), in.FreeTensor(in.DeQue<float>()), Drain(), DataCopy(z, b, N);
    }
    STORY(AllocatedIdIsKeptFromQueues) {
        int id = fault ? pipe.FetchEventID(HardEvent::MTE2_V) : pipe.AllocEventID<HardEvent::MTE2_V>();
        pipe.InitBuffer(in, 1, 4 * N), Load(in, x), Sync<HardEvent::MTE2_V>(id);
        in.FreeTensor(in.DeQue<float>()), Copy(z, a, x);
    }
    STORY(LibraryCallSharesAnId) {
        int id = fault ? 0 : pipe.AllocEventID<HardEvent::S_V>();
        SetFlag<HardEvent::S_V>(id), CreateVecIndex(b, 0.0f, N), WaitFlag<HardEvent::S_V>(id);
        Copy(z, a, x);
    }
    STORY(AllocatedIdsRunOut) {
        for (int n = 0; n < 8 + fault; ++n) pipe.AllocEventID<HardEvent::V_S>();
        Copy(z, a, x);
    }
    STORY(QueueIdsRunOut) {
        Inputs many[9];
        for (Inputs& queue : many) {
            pipe.InitBuffer(queue, 1, 4 * N), queue.FreeTensor(queue.AllocTensor<float>());
            if (!fault) queue.FreeAllEvent();
        }
        Copy(z, a, x);
    }
    STORY(FreeAllEventWaits) {
        pipe.InitBuffer(in, 1, 4 * N), Duplicate(a, 1.0f, N), in.FreeTensor(in.AllocTensor<float>());
        if (!fault) in.FreeAllEvent();
        Copy(z, a, x);
    }
    STORY(VecCalcQueueOrdersNoVectorWork) {
        TQue<TPosition::VECCALC, 1> calc;
        TQueBind<TPosition::GM, TPosition::VECCALC, 1> bound;
        fault ? Through(calc, z, x) : Through(bound, z, x);
    }
    STORY(DeQueOfAnotherEvent) {
        TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
        pipe.InitBuffer(queue, 1, 4 * N);
        queue.EnQue<TPosition::GM, TPosition::VECIN>(queue.AllocTensor<float>());
        queue.FreeTensor(fault ? queue.DeQue<float>() : queue.DeQue<TPosition::GM, TPosition::VECIN, float>());
        Copy(z, a, x);
    }
    STORY(DepthZeroKeepsItsIds) {
        TQue<TPosition::VECIN, 0> queue;
        Tensor first, second;
        pipe.InitBuffer(queue, 2, 4 * N), queue.AllocTensor(first), queue.AllocTensor(second);
        ASSERT(pipe.FetchEventID(HardEvent::MTE2_V) == 2 && pipe.FetchEventID(HardEvent::V_MTE2) == 2);
        DataCopy(first, x, N), queue.EnQue(first), DataCopy(second, x, N), queue.EnQue(second);
        queue.DeQue(fault ? first : second), Adds(b, second, 0.0f, N), queue.DeQue(fault ? second : first);
        queue.FreeTensor(first), queue.FreeTensor(second), Drain(), DataCopy(z, b, N);
    }
    STORY(NeverDequeued) {
        pipe.InitBuffer(in, 1, 4 * N), Load(in, x), Copy(z, a, x);
        if (!fault) in.FreeTensor(in.DeQue<float>());
    }
    STORY(FreedSlotIsKeptLong) {
        pipe.InitBuffer(in, 2, 4 * N), Load(in, x);
        Tensor kept = in.DeQue<float>();
        in.FreeTensor(kept);
        for (int n = 0; n <= fault; ++n) Load(in, work), in.FreeTensor(in.DeQue<float>());
        Drain(), DataCopy(z, kept, N);
    }
    STORY(ResetWaitsOnlyForFreedTensors) {
        pipe.InitBuffer(in, 1, 4 * N), Duplicate(a, 1.0f, N);
        if (!fault) in.FreeTensor(in.AllocTensor<float>());
        pipe.Reset(), Copy(z, NewBuffer(), x);
    }
    STORY(DestroyIsABarrier) {
        Duplicate(a, 1.0f, N);
        fault ? pipe.DestroyWithoutPipeAll() : pipe.Destroy();
        pipe.Init(), Copy(z, NewBuffer(), x);
    }
    STORY(DestructorIsABarrier) {
        pipe.Destroy();
        {
            TPipe inner;
            Duplicate(NewBuffer(), 1.0f, N);
            if (fault) inner.DestroyWithoutPipeAll();
        }
        TPipe last;
        Copy(z, NewBuffer(), x);
    }
    STORY(ResetEndsAtomics) {
        SetAtomicAdd<float>();
        fault ? (pipe.Destroy(), pipe.Init()) : pipe.Reset();
        Copy(z, NewBuffer(), x), SetAtomicNone();
    }
    STORY(ConstructorRestoresTheMask) {
        DataCopy(b, x, N), SetVectorMask<float>(8), pipe.Destroy();
        if (!fault) TPipe again;
        Adds<float, false>(a, b, 0.0f, MASK_PLACEHOLDER, 1, {1, 1, 8, 8});
        ResetMask(), Drain(), DataCopy(z, a, N);
    }

    // Each core hands its share to the next, through the workspace.
    auto send = [&] { Copy(work[core * N], a, x[core + 1 < cores ? N : -core * N]); };
    auto receive = [&] { Copy(z, a, work[(core + cores - 1) % cores * N]); };
    auto landing = NewBuffer<int32_t>(32 * cores);
    STORY(MixedSyncAll) { send(), fault ? SyncAll<false>() : SyncAll<true>(), receive(); }
    auto meet = [](int flag) { CrossCoreSetFlag<0, PIPE_MTE3>(flag), CrossCoreWaitFlag(flag + 16); };
    STORY(CrossCoreFlagsDiffer) { send(), meet(fault ? core : 3), receive(); }
    STORY(CrossCoreFlagIsSkipped) { send(), fault && core == 2 ? Drain() : meet(0), receive(); }
    STORY(CrossCoreFlagDrainsOnlyStores) { Duplicate(fault ? a : b, 1.0f, N), meet(0), Copy(z, a, x); }
    STORY(CrossCoreFlagAroundWork) {
        send(), CrossCoreSetFlag<0, PIPE_MTE3>(0);
        if (fault) Duplicate(b, 1.0f, N);
        CrossCoreWaitFlag(0), receive();
    }
    STORY(CrossCoreFlagNeverAwaited) { Copy(z, a, x), fault ? CrossCoreSetFlag<0, PIPE_MTE3>(0) : meet(0); }
    STORY(CountersOfTheHost) { send(), SyncAll(fault ? counters : cleared, landing), SyncAll(cleared, landing), receive(); }
    STORY(CountersInAPlainKernel) { SyncAll(cleared, landing), Copy(z, fault ? landing.ReinterpretCast<float>() : a, x); }
    STORY(CountersTooShort) { send(), SyncAll(cleared[8 * fault], landing), receive(); }
    STORY(LandingTooShort) { send(), SyncAll(cleared, landing[8 * fault]), receive(); }
    STORY(CountersNotZero) {
        if (!core) Duplicate(landing, fault, 8 * cores), Drain(), DataCopy(counters, landing, 8 * cores);
        SyncAll(), send(), SyncAll(counters, landing), receive();
    }
    STORY(EachClearsOnlyItsOwnCounter) {
        Duplicate(landing, 0, 8 * cores), Drain(), DataCopy(counters[8 * core], landing, 8);
        if (!fault) SyncAll();
        send(), SyncAll(counters, landing), receive();
    }
    STORY(EachClearsAllCounters) {
        Duplicate(landing, 0, 8 * cores), Drain(), DataCopy(counters, landing, 8 * (cores - fault));
        send(), SyncAll(counters, landing), receive();
    }
    STORY(TwoKindsOfSyncAll) { send(), fault && core ? SyncAll() : SyncAll(cleared, landing), receive(); }
    STORY(UsedCoresTooMany) { send(), SyncAll(cleared, landing, cores + fault), receive(); }
    STORY(UsedCoresTooFew) { send(), SyncAll(cleared, landing, cores - fault), receive(); }
    STORY(IdleCoresStayAway) {
        Copy(z, a, x);
        if (core < 2) SyncAll(cleared, landing, 2 + fault);
    }
    STORY(NegativeBufferBeforeACrash) { NewBuffer(32 - 64 * fault), Copy(z[N / (1 - fault) - N], a, x); }
    STORY(OneFaultHidesNoOther) {
        pipe.InitBuffer(in, 1, 4 * N);
        Tensor tensor = in.AllocTensor<float>();
        in.FreeTensor(tensor);
        if (fault) in.FreeTensor(tensor), SetFlag<HardEvent::V_S>(3), Duplicate(a, 1.0f, N);
        Copy(z, a, x);
        if (fault) Drain(), DataCopy(z, b, 8);
    }
}
