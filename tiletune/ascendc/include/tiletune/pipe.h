// TPipe, queues, flags and barriers.
#pragma once

#include "generated/calls.h"

enum event_t : int {
    EVENT_ID0,
    EVENT_ID1,
    EVENT_ID2,
    EVENT_ID3,
    EVENT_ID4,
    EVENT_ID5,
    EVENT_ID6,
    EVENT_ID7
};

namespace tiletune {

// Whether the kernel has declared itself KERNEL_TYPE_AIV_ONLY: by default, and for this tilingKey.
struct KernelType {
    bool by_default = false, for_key = false, has_key = false;
    bool lacks_sync() const { return has_key ? for_key : by_default; }
};
inline KernelType kernel_type;

template <AscendC::HardEvent kEvent>
TILETUNE_CALL void set_and_await() {
    int id = fetch_event(kEvent, false);
    AscendC::SetFlag<kEvent>(id), AscendC::WaitFlag<kEvent>(id);
}

}  // namespace tiletune

namespace AscendC {

using TEventID = int8_t;
enum class TBufState : uint8_t { FREE, OCCUPIED, ENQUE, DEQUE };

template <pipe_t kFrom, pipe_t kTo>
struct TQueSync {
    TILETUNE_CALL void SetFlag(TEventID id) { set_flag(kFrom, kTo, id); }
    TILETUNE_CALL void WaitFlag(TEventID id) { wait_flag(kFrom, kTo, id); }
};

template <bool kVectorCoresOnly = true>
TILETUNE_CALL void SyncAll() {
    tiletune::note::SyncAll(tiletune::kCaller, kVectorCoresOnly,
                            tiletune::kernel_type.lacks_sync());
    tiletune::wait_for_cores();
}
template <bool kVectorCoresOnly = true>
TILETUNE_CALL void SyncAll(const GlobalTensor<int32_t>& counters, const LocalTensor<int32_t>& work,
                           int32_t cores = 0) {
    tiletune::note::SyncAll(tiletune::kCaller, counters.view, work.view, cores);
    tiletune::wait_for_cores();
}

// Only as a meeting of all vector cores after their stores. The chip keeps 4 bits of the id.
template <uint8_t kMode, pipe_t kPipe>
TILETUNE_CALL void CrossCoreSetFlag(uint16_t flag) {
    if (kMode != 0 || kPipe != PIPE_MTE3)
        tiletune::fail("unsupported-call", "CrossCoreSetFlag other than <0, PIPE_MTE3>");
    tiletune::raise_cross_core_flag(flag % 16);
}
template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
TILETUNE_CALL void CrossCoreWaitFlag(uint16_t flag) {
    tiletune::lower_cross_core_flag(flag % 16);
    tiletune::note::CrossCoreWaitFlag(tiletune::kCaller, flag % 16,
                                      tiletune::kernel_type.lacks_sync());
    tiletune::wait_for_cores();
}

constexpr tiletune::BufferKind queue_kind(TPosition from, TPosition to) {
    using Kind = tiletune::BufferKind;
    if (from == TPosition::GM) return Kind::VECIN;
    if (to == TPosition::GM) return Kind::VECOUT;
    return from == TPosition::VECCALC ? Kind::VECCALC : Kind::VECIN_VECOUT;
}

// From the UB to the UB it is always that of a tensor that passes through, VECCALC too.
constexpr HardEvent ready_event(TPosition from, TPosition to) {
    if (from == TPosition::GM) return HardEvent::MTE2_V;
    return to == TPosition::GM ? HardEvent::V_MTE3 : HardEvent::MTE2_MTE3;
}

template <TPosition kFrom, TPosition kTo>
constexpr HardEvent kReadyEvent = ready_event(kFrom, kTo);

struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

// The other settings are for the cube core, or tell the compiler what InitBuffer says anyway.
template <typename Setting>
constexpr bool changes_events(Setting setting) {
    if constexpr (std::is_pointer_v<Setting>)
        return setting->enableStaticEvtId || setting->enableLoopQueue;
    return false;
}

template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask = 0>
class TQueBind {
public:
    int number = 0;
    int64_t size_bytes = 0;

    template <typename T>
    TILETUNE_CALL LocalTensor<T> AllocTensor() {
        return {tiletune::alloc_tensor(number, tiletune::kType<T>), size_bytes};
    }
    template <typename T>
    TILETUNE_CALL bool EnQue(const LocalTensor<T>& tensor) {
        return tiletune::en_que(number, entered(tensor.view), nullptr), true;
    }
    template <TPosition kSource, TPosition kTarget, typename T>
    TILETUNE_CALL bool EnQue(const LocalTensor<T>& tensor) {
        return tiletune::en_que(number, entered(tensor.view), &kReadyEvent<kSource, kTarget>), true;
    }
    template <typename T>
    TILETUNE_CALL LocalTensor<T> DeQue() {
        return {left(tiletune::de_que(number, tiletune::kType<T>, nullptr)), size_bytes};
    }
    template <TPosition kSource, TPosition kTarget, typename T>
    TILETUNE_CALL LocalTensor<T> DeQue() {
        return {left(tiletune::de_que(number, tiletune::kType<T>, &kReadyEvent<kSource, kTarget>)),
                size_bytes};
    }
    template <typename T>
    TILETUNE_CALL void FreeTensor(const LocalTensor<T>& tensor) {
        tiletune::free_tensor(number, tensor.view);
    }
    template <typename T>
    TILETUNE_CALL void AllocTensor(LocalTensor<T>& tensor) {
        tensor = AllocTensor<T>();
    }
    template <typename T>
    TILETUNE_CALL void DeQue(LocalTensor<T>& tensor) {
        if (kDepth) {
            tensor = DeQue<T>();
        } else {
            tiletune::de_que_in_place(number, tensor.view);
        }
    }

    // A handle is the address of a buffer.
    TILETUNE_CALL bool EnQue(TBufHandle handle) { return EnQue(tensor_of(handle)); }
    TILETUNE_CALL TBufHandle DeQue() { return DeQue<uint8_t>().GetBufferHandle(); }
    TILETUNE_CALL void FreeBuffer(TBufHandle handle) { FreeTensor(tensor_of(handle)); }
    TILETUNE_CALL TBuffAddr GetBufferAddr(TBufHandle handle) const {
        return {uint32_t(size_bytes), uint32_t(reinterpret_cast<uint64_t>(handle)), handle};
    }
    TILETUNE_REFUSED(TBufState, GetState, "TQue::GetState")

    TILETUNE_CALL int32_t GetTensorCountInQue() { return tiletune::enqueued_count(number); }
    TILETUNE_CALL bool HasTensorInQue() { return GetTensorCountInQue(); }
    TILETUNE_CALL bool VacantInQue() { return GetTensorCountInQue() < kDepth; }
    TILETUNE_CALL bool HasIdleBuffer() { return tiletune::idle_count(number); }
    TILETUNE_CALL void FreeAllEvent() { tiletune::free_all_events(number); }

    // A pool gives the number of buffers, and then the place of each.
    TILETUNE_CALL void InitStartBufHandle(TBufHandle, uint8_t slots, uint32_t) { slots_ = slots; }
    template <typename Pool>
    TILETUNE_CALL void InitBufHandle(Pool* pool, uint32_t slot, TBufHandle, uint32_t address,
                                     uint32_t length) {
        tiletune::require_ub(is_in_ub(Pool::poolPos));
        if (slot && address != address_ + slot * size_bytes)
            tiletune::fail("unsupported-call", "a queue whose buffers are not side by side");
        if (slot) return;
        head_ = tail_ = 0, address_ = address, size_bytes = AlignUp(length, ONE_BLK_SIZE);
        number = tiletune::init_pooled(queue_kind(kFrom, kTo), slots_, length, kDepth, address);
        pool->state.add_queue(number);
    }

private:
    int64_t slots_ = 0, address_ = 0;

    // The order of the tensors is kept in the object itself, so a copy of a queue goes its own way.
    static constexpr int kPlaces = kDepth ? kDepth : 1;
    int order_[kPlaces] = {}, head_ = 0, tail_ = 0;
    bool is_misused_ = false;  // overfilled, or given a tensor twice: findings of their own

    TILETUNE_CALL tiletune::View entered(tiletune::View tensor) {
        is_misused_ |= tiletune::enqueued_count(number) >= kDepth;
        for (int n = head_; n < tail_ && !is_misused_; ++n)
            is_misused_ = order_[n % kPlaces] == tensor.memory;
        order_[tail_++ % kPlaces] = tensor.memory;
        return tensor;
    }
    TILETUNE_CALL tiletune::View left(tiletune::View tensor) {
        if (order_[head_++ % kPlaces] != tensor.memory && !is_misused_) {
            tiletune::fail("queue-misuse",
                           "DeQue gives a stale tensor, since a copy of the queue was used\v"
                           "pass queues by reference");
        }
        return tensor;
    }

    TILETUNE_CALL LocalTensor<uint8_t> tensor_of(TBufHandle handle) const {
        uint64_t address = reinterpret_cast<uint64_t>(handle);
        return {tiletune::view_at(address, tiletune::kType<uint8_t>), size_bytes};
    }
};

template <TPosition kPosition, int32_t kDepth, auto kMask = 0>
class TQue
    : public TQueBind<kPosition == TPosition::VECIN ? TPosition::GM : kPosition,
                      kPosition == TPosition::VECOUT ? TPosition::GM : kPosition, kDepth, kMask> {};

template <TPosition kPosition = TPosition::LCM>
class TBuf {
public:
    int number = 0;
    int64_t size_bytes = 0;

    template <typename T>
    TILETUNE_CALL LocalTensor<T> Get() const {
        return {tiletune::plain_buffer(number, tiletune::kType<T>), size_bytes};
    }
    template <typename T>
    TILETUNE_CALL LocalTensor<T> Get(uint32_t count) const {
        return GetWithOffset<T>(count, 0);
    }
    template <typename T>
    TILETUNE_CALL LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset_bytes) const {
        LocalTensor<T> tensor = Get<uint8_t>()[offset_bytes].template ReinterpretCast<T>();
        tensor.SetSize(count);
        return tensor;
    }
    TILETUNE_CALL void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) {}
    template <typename Pool>
    TILETUNE_CALL void InitBufHandle(Pool*, uint32_t, TBufHandle, uint32_t address,
                                     uint32_t length) {
        tiletune::require_ub(is_in_ub(Pool::poolPos));
        size_bytes = AlignUp(length, ONE_BLK_SIZE);
        number = tiletune::init_pooled(tiletune::BufferKind::PLAIN, 1, length, 0, address);
    }
    // A TBuf has a queue's calls too, with no state and no events behind them.
    template <typename T>
    TILETUNE_CALL LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    template <typename T>
    TILETUNE_CALL LocalTensor<T> DeQue() const {
        return Get<T>();
    }
    template <typename T>
    void EnQue(const LocalTensor<T>&) const {}
    template <typename T>
    void FreeTensor(const LocalTensor<T>&) const {}
    TILETUNE_CALL TBufHandle DeQue() const { return Get<uint8_t>().GetBufferHandle(); }
};

class TPipe {
public:
    TILETUNE_CALL TPipe() { start(true); }
    TILETUNE_CALL ~TPipe() {
        if (!destroyed_) Destroy();
    }
    TILETUNE_CALL void Init() { start(false); }
    TILETUNE_CALL void Reset() { tiletune::reset_pipe(); }
    TILETUNE_CALL void Destroy() { destroyed_ = true, tiletune::destroy_pipe(true); }
    TILETUNE_CALL void DestroyWithoutPipeAll() { destroyed_ = true, tiletune::destroy_pipe(false); }

    template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask>
    TILETUNE_CALL bool InitBuffer(TQueBind<kFrom, kTo, kDepth, kMask>& queue, int64_t slots,
                                  int64_t size_bytes) {
        tiletune::require_ub(is_in_ub(kFrom) || is_in_ub(kTo));
        note_if_older();
        if constexpr (changes_events(kMask))
            tiletune::fail("unsupported-call", "a queue with enableStaticEvtId or enableLoopQueue");
        queue = {};
        queue.number = tiletune::init_buffer(queue_kind(kFrom, kTo), slots, size_bytes, kDepth);
        queue.size_bytes = AlignUp(size_bytes, ONE_BLK_SIZE);
        return true;
    }
    template <TPosition kPosition>
    TILETUNE_CALL bool InitBuffer(TBuf<kPosition>& buffer, int64_t size_bytes) {
        tiletune::require_ub(is_in_ub(kPosition));
        note_if_older();
        buffer.number = tiletune::init_buffer(tiletune::BufferKind::PLAIN, 1, size_bytes, 0);
        buffer.size_bytes = AlignUp(size_bytes, ONE_BLK_SIZE);
        return true;
    }

    template <typename Pool>
    TILETUNE_CALL bool InitBufPool(Pool& pool, uint32_t size_bytes) {
        tiletune::require_ub(is_in_ub(Pool::poolPos));
        pool.state.place(tiletune::init_pool(size_bytes), AlignUp(size_bytes, ONE_BLK_SIZE));
        return true;
    }
    // The pool gets all the bytes of the one that it shares with.
    template <typename Pool, typename Other>
    TILETUNE_CALL static bool InitBufPool(Pool& pool, uint32_t size_bytes, Other& shared) {
        if (size_bytes > shared.state.size_bytes)
            tiletune::note::OverfillPool(tiletune::kCaller, size_bytes, shared.state.size_bytes);
        pool.state.place(shared.state.start, shared.state.size_bytes);
        return true;
    }

    TILETUNE_REFUSED(tiletune::AnyResult, GetAbsAddr, "TPipe::GetAbsAddr")
    TILETUNE_REFUSED_AS(tiletune::AnyResult, GetAbsAddr, "TPipe::GetAbsAddr", auto, typename)
    template <typename Queue, typename Address, typename Size, typename... More>
    TILETUNE_CALL bool InitBuffer(Queue&, const std::tuple<Address, Size>&, const More&...) {
        tiletune::fail("unsupported-call", "InitBuffer at given addresses");
    }

    // A place in GM to spill tensors to. `amount` is a count of elements, or DataCopyParams.
    template <typename T>
    TILETUNE_CALL void InitSpmBuffer(const GlobalTensor<T>& place, int32_t) {
        spill_ = place.template ReinterpretCast<uint8_t>();
    }
    TILETUNE_CALL void InitSpmBuffer(int32_t) { tiletune::require_ub(false); }
    template <typename T, typename Amount = DataCopyParams>
    TILETUNE_CALL void WriteSpmBuffer(const LocalTensor<T>& src, Amount amount, int32_t start = 0) {
        tiletune::set_and_await<HardEvent::V_MTE3>();
        tiletune::set_and_await<HardEvent::MTE2_MTE3>();
        DataCopy(spill_.ReinterpretCast<T>()[start], src, spilled(src, amount));
        tiletune::set_and_await<HardEvent::MTE3_MTE2>();
    }
    template <typename T, typename Amount = DataCopyParams>
    TILETUNE_CALL void ReadSpmBuffer(const LocalTensor<T>& dst, Amount amount, int32_t start = 0) {
        tiletune::set_and_await<HardEvent::V_MTE2>();
        DataCopy(dst, spill_.ReinterpretCast<T>()[start], spilled(dst, amount));
        tiletune::set_and_await<HardEvent::MTE2_V>();
        tiletune::set_and_await<HardEvent::MTE2_MTE3>();
    }

    TILETUNE_CALL TEventID FetchEventID(HardEvent event) {
        return tiletune::fetch_event(event, false);
    }
    template <HardEvent kEvent>
    TILETUNE_CALL TEventID FetchEventID() {
        return FetchEventID(kEvent);
    }
    template <HardEvent kEvent>
    TILETUNE_CALL TEventID AllocEventID() {
        return tiletune::fetch_event(kEvent, true);
    }
    template <HardEvent kEvent>
    TILETUNE_CALL void ReleaseEventID(TEventID id) {
        tiletune::release_event(kEvent, id);
    }

private:
    bool destroyed_ = false;
    GlobalTensor<uint8_t> spill_;

    TILETUNE_CALL void note_if_older() const {
        if (tiletune::current_pipe() != this) tiletune::note::OlderPipe(tiletune::kCaller);
    }
    // A count of 0 stands for the tensor's shape.
    template <typename T, typename Amount>
    TILETUNE_CALL static Amount spilled(const LocalTensor<T>& tensor, Amount amount) {
        if constexpr (std::is_integral_v<Amount>) {
            if (!amount) return GetShapeSize(tensor.GetShapeInfo());
        }
        return amount;
    }
    TILETUNE_CALL void start(bool constructs) {
        tiletune::current_pipe() = this, destroyed_ = false;
        tiletune::init_pipe(constructs);
    }
};

// The stack: the UB after the last InitBuffer, short of the 128 B that the system keeps.
template <typename T, TPosition kPosition>
TILETUNE_CALL bool PopStackBuffer(LocalTensor<T>& tensor) {
    int64_t free_bytes = max(tiletune::ub_bytes() - 128 - tiletune::used_ub_bytes(), 0);
    tensor = LocalTensor<T>(kPosition, tiletune::used_ub_bytes(), free_bytes / sizeof(T));
    return true;
}

}  // namespace AscendC

TILETUNE_CALL AscendC::TPipe* GetTPipePtr() {
    return static_cast<AscendC::TPipe*>(tiletune::current_pipe());
}

namespace AscendC {
using ::GetTPipePtr;
}
