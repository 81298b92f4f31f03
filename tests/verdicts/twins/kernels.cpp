// Each TWIN is a sound kernel, and with `faulty` one that has a fault. test_twins.py picks one.
#include "kernel_operator.h"
using namespace AscendC;

constexpr int N = 256;

// `a` and `b` hold the two halves of x. `out` is stored to z at the end. `t` and `u` are undefined.
struct Bench {
    TPipe pipe;
    TBuf<> buffers[5];
    GlobalTensor<float> x, z, work;
    LocalTensor<float> a, b, out, t, u;
    bool faulty;

    void Start() {
        for (auto& each : buffers) pipe.InitBuffer(each, 4 * N * sizeof(float));
        a = buffers[0].Get<float>(), b = buffers[1].Get<float>(), out = buffers[2].Get<float>();
        t = buffers[3].Get<float>(), u = buffers[4].Get<float>();
        DataCopy(a, x, N), DataCopy(b, x[N], N), Drain();
        Adds(out, a, 0.0f, N), Drain();
    }
    void Drain() { PipeBarrier<PIPE_ALL>(); }
    void Finish() {
        if (GetBlockIdx() == GetBlockNum() - 1) Drain(), DataCopy(z, out, N), Drain();
    }
    template <typename T>
    static LocalTensor<T> As(const LocalTensor<float>& tensor) {
        return tensor.ReinterpretCast<T>();
    }
    template <int>
    void Run();
};

#define TWIN(name, number) \
    template <>            \
    void Bench::Run<number>()

TWIN(second_pipe, 0) {
    if (faulty) TPipe second;
}
TWIN(flag_across_a_library_call, 1) {
    SetFlag<HardEvent::V_S>(faulty ? 0 : 3);
    ReduceSum(t, a, u, N);
    WaitFlag<HardEvent::V_S>(faulty ? 0 : 3);
}
TWIN(barrier_on_a_double_set, 2) {
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 32);
    queue.EnQue(queue.AllocTensor<float>());
    SetFlag<HardEvent::MTE2_V>(faulty ? 0 : 1);
    Drain();
    WaitFlag<HardEvent::MTE2_V>(faulty ? 0 : 1);
    queue.FreeTensor(queue.DeQue<float>());
}
TWIN(reserved_event_id, 3) {
    int id = 7;
    for (int n = 0; !faulty && n < 8; ++n) id = pipe.AllocEventID<HardEvent::V_S>();
    SetFlag<HardEvent::V_S>(id), WaitFlag<HardEvent::V_S>(id);
}
TWIN(half_sigmoid_overflows, 4) {
    Cast(As<half>(t), a, RoundMode::CAST_NONE, N);
    if (faulty) {
        Sigmoid(As<half>(u), As<half>(t), N);
    } else {
        Cast(b, As<half>(t), RoundMode::CAST_NONE, N), Sigmoid(t, b, N);
        Cast(As<half>(u), t, RoundMode::CAST_NONE, N);
    }
    Cast(out, As<half>(u), RoundMode::CAST_NONE, N);
}
TWIN(tanh_cancels, 5) {
    if (faulty) Tanh(out, a, N);
}
TWIN(atanh_beyond_its_domain, 6) { Muls(b, a, faulty ? 1.0f : 0.5f, N), Atanh(t, b, N); }
TWIN(small_values_are_wrong, 7) {
    Muls(t, a, 4.0f, N), Exp(out, t, N);
    if (faulty) Maxs(out, out, 2e-5f, N);
}
TWIN(unset_maximum, 8) {
    float largest;
    if (!faulty) largest = -1e30f;
    for (int n = 0; n < N; ++n) largest = a.GetValue(n) > largest ? a.GetValue(n) : largest;
    Adds(out, a, -largest, N);
}
TWIN(unset_member_of_a_large_object, 9) {
    struct {
        float others[4096], largest;
    } state;
    if (!faulty) state.largest = -1e30f;
    for (int n = 0; n < N; ++n)
        if (a.GetValue(n) > state.largest) state.largest = a.GetValue(n);
    Adds(out, a, -state.largest, N);
}
TWIN(unset_to_no_effect, 10) {
    float unused;
    Duplicate(t, faulty ? unused : 1.0f, N);
    if (!faulty) Duplicate(As<uint32_t>(u), 0xFEFEFEFEu, N);  // a constant like the compiler's fill
}
TWIN(brcb_in_counter_mode, 11) {
    if (faulty) SetMaskCount();
    Brcb(t, a, 1, {1, 8}), SetMaskNorm(), ResetMask();
}
TWIN(compare_in_counter_mode, 12) {
    if (faulty) SetMaskCount();
    Compare(As<uint8_t>(t), a, b, CMPMODE::GT, N), SetMaskNorm();
}
TWIN(atomic_of_another_type, 13) {
    DataCopy(work, b, N), Drain();
    faulty ? SetAtomicAdd<int32_t>() : SetAtomicAdd<float>();
    DataCopy(work, a, N), SetAtomicNone();
}
TWIN(misaligned_element, 14) {
    As<uint8_t>(t)[faulty ? 2 : 4].ReinterpretCast<float>().SetValue(0, 1);
}
TWIN(misaligned_pointer, 15) {
    *reinterpret_cast<__gm__ float*>((GM_ADDR)work.GetPhyAddr() + (faulty ? 2 : 4)) = 1;
}
TWIN(pointer_relies_on_auto_sync, 16) {
    Duplicate(t, 0.0f, N);
    Adds(out, a, faulty ? *reinterpret_cast<__ubuf__ float*>(t.GetPhyAddr()) : t(0), N);
}
TWIN(repeat_feeds_the_next, 17) {
    MulAddDst(t, a, b, 64, 4, {1, 1, 1, uint8_t(faulty ? 0 : 8), 8, 8});
}
TWIN(undefined_times_zero, 18) {
    faulty ? Muls(t, t, 0.0f, N) : Muls(As<int32_t>(t), As<int32_t>(t), 0, N);
    Add(out, a, t, N);
}
TWIN(undefined_and_zero, 19) {
    Duplicate(As<uint16_t>(u), uint16_t(faulty), 2 * N);
    And(As<uint16_t>(t), As<uint16_t>(t), As<uint16_t>(u), 2 * N), Add(out, a, t, N);
}
TWIN(undefined_or_one, 20) {
    Duplicate(As<uint16_t>(u), uint16_t(0xFFFF - faulty), 2 * N);
    Or(As<uint16_t>(t), As<uint16_t>(t), As<uint16_t>(u), 2 * N);
    Not(As<uint16_t>(t), As<uint16_t>(t), 2 * N), Add(out, a, t, N);
}
TWIN(undefined_shifted_out, 21) {
    ShiftLeft(As<uint32_t>(t), As<uint32_t>(t), 16u, N);
    ShiftLeft(As<uint32_t>(t), As<uint32_t>(t), 16u - faulty, N), Add(out, a, t, N);
}
TWIN(undefined_minus_itself, 22) {
    Sub(As<int32_t>(t), As<int32_t>(u), As<int32_t>(u)[faulty ? N : 0], N), Add(out, a, t, N);
}
TWIN(undefined_choice, 23) {
    Select(out, As<uint8_t>(t), a, faulty ? b : a, SELMODE::VSEL_TENSOR_TENSOR_MODE, N);
}
TWIN(tail_backs_off, 24) {
    DataCopy(t, x[faulty ? 0 : 60], 8), Drain();
    DataCopy(work, b, 128), Drain();
    DataCopy(work, a, 64), DataCopy(work[60], t, 8);
}
TWIN(index_past_the_end, 25) { t.SetValue(4 * N - !faulty, 1); }
TWIN(dirty_line_over_a_store, 26) {
    work.SetValue(0, 1);
    if (!faulty) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(work);
    DataCopy(work[8], a, 8);
}
TWIN(idle_pipe, 27) {}
TWIN(two_pipes_give_buffers, 28) {}
TWIN(asin_is_too_coarse, 29) {
    if (faulty) Asin(t, b, N);
}
TWIN(undefined_xor_itself, 30) {
    Xor(As<uint16_t>(t), As<uint16_t>(u), As<uint16_t>(u)[faulty ? 2 * N : 0], 2 * N);
    Add(out, a, t, N);
}
template <typename Queue>
void LoadInto(Queue queue, const GlobalTensor<float>& x) {
    auto tile = queue.template AllocTensor<float>();
    DataCopy(tile, x, N), queue.EnQue(tile);
}
TWIN(queue_by_value, 31) {
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, N * sizeof(float));
    faulty ? LoadInto(queue, x) : LoadInto<decltype(queue)&>(queue, x);
    auto tile = queue.DeQue<float>();
    Adds(out, tile, 0.0f, N), queue.FreeTensor(tile);
}
TWIN(sync_all_in_the_wrong_type, 32) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    KERNEL_TASK_TYPE(faulty ? 1 : 0, KERNEL_TYPE_MIX_AIV_1_0);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_VECTOR_CORE);  // another chip's, which changes nothing
    KERNEL_TASK_TYPE(0, KERNEL_TYPE_AICORE);
    SyncAll();
}
template <DcciDst kTarget>
void SetAndFlush(Bench& bench, int flushed) {
    bench.work.SetValue(2, 1);
    DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE, kTarget>(bench.work[flushed]);
    DataCopy(bench.t, bench.work, 8);
}
TWIN(flush_of_the_ub, 33) {
    faulty ? SetAndFlush<DcciDst::CACHELINE_UB>(*this, 0) : SetAndFlush<DcciDst::CACHELINE_ALL>(*this, 0);
}
TWIN(flush_for_atomics, 34) {
    if (faulty) SetAndFlush<DcciDst::CACHELINE_ATOMIC>(*this, 0);
}
TWIN(flush_from_mid_line, 35) { SetAndFlush<DcciDst::CACHELINE_OUT>(*this, faulty ? 3 : 2); }
TWIN(atomic_onto_nothing, 36) {
    if (faulty) SetAtomicAdd<float>();
    DataCopy(work, a, 8), SetAtomicNone();
}
TWIN(source_as_work_buffer, 37) {
    ReduceMax(t, a, faulty ? a : u, N);
    Adds(out, a, 0.0f, N);
}
TWIN(atomic_under_software_sync_all, 38) {
    Duplicate(t, 0.0f, 8), Drain(), DataCopy(work, t, 8), Drain();
    if (faulty) SetAtomicAdd<int32_t>();
    SyncAll(work.ReinterpretCast<int32_t>(), As<int32_t>(u)), SetAtomicNone();
}
TWIN(undefined_equals_a_number, 39) {
    Duplicate(As<int32_t>(t), 0, faulty ? 8 : 16), Drain();
    if (As<int32_t>(t).GetValue(8) == 7) Duplicate(out, 0.0f, N);
}
TWIN(undefined_lies_in_a_range, 40) {
    Duplicate(As<half>(t), half(0), faulty ? 16 : 32), Drain();
    float value = As<half>(t).GetValue(16);
    if (value > 1.0f && value < 2.0f) out.SetValue(0, value);
}
TWIN(flush_after_sync_all, 41) {
    if (GetBlockIdx() == 0) work.SetValue(0, a.GetValue(0));
    if (!faulty) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(work);
    SyncAll();
    DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(work);
    if (GetBlockIdx() == 1) out.SetValue(0, work.GetValue(0));
}

template <int kNumber = 0>
void RunTwin(Bench& bench, int number) {
    if (number == kNumber) return bench.Run<kNumber>();
    if constexpr (kNumber < 41) RunTwin<kNumber + 1>(bench, number);
}

extern "C" __global__ __aicore__ void twins(GM_ADDR x, GM_ADDR z, GM_ADDR work, int number,
                                            int faulty) {
    TPipe outer;
    if (!faulty || (number != 27 && number != 28)) outer.Destroy();
    Bench bench;
    bench.x.SetGlobalBuffer((__gm__ float*)x), bench.z.SetGlobalBuffer((__gm__ float*)z);
    bench.work.SetGlobalBuffer((__gm__ float*)work), bench.faulty = faulty;
    TBuf<> more;
    if (faulty && number == 28) outer.InitBuffer(more, 32);
    bench.Start(), RunTwin(bench, number), bench.Finish();
}
