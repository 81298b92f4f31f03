// TBufPool: a part of the UB from which buffers are taken, and which pools may share in turn.
#pragma once

#include "pipe.h"

namespace tiletune {

// What every pool knows, a kernel's own class too.
struct PoolState {
    static constexpr int kMostBuffers = 64;

    int64_t start = 0, next = 0, size_bytes = 0;
    int queues[kMostBuffers] = {}, queue_count = 0, slots = 0;

    TILETUNE_CALL void place(int64_t address, int64_t length) {
        start = next = address, size_bytes = length;
    }
    // Takes so many bytes, and gives their address.
    TILETUNE_CALL int64_t take(int64_t length) {
        next += AscendC::AlignUp(length, AscendC::ONE_BLK_SIZE);
        if (next > start + size_bytes) note::OverfillPool(kCaller, next - start, size_bytes);
        return next - AscendC::AlignUp(length, AscendC::ONE_BLK_SIZE);
    }
    TILETUNE_CALL void add_queue(int number) {
        if (queue_count == kMostBuffers) fail("param-range", "a TBufPool has over 64 queues");
        queues[queue_count++] = number;
    }
    // Waits for the queues' freed tensors. The pool has no bytes until its next InitBufPool.
    TILETUNE_CALL void reset() {
        for (int n = 0; n < queue_count; ++n) free_all_events(queues[n]);
        queue_count = slots = 0, place(0, 0);
    }
};

}  // namespace tiletune

#define EXTERN_IMPL_BUFPOOL(Name, position, buffer_ids)                                   \
public:                                                                                   \
    static constexpr AscendC::TPosition poolPos = position;                               \
    static constexpr bool isTbufPool = true;                                              \
    tiletune::PoolState state;                                                            \
    TILETUNE_CALL ~Name() { Reset(); }                                                    \
    TILETUNE_CALL void Init() { state = {}; }                                             \
    TILETUNE_CALL void Reset() { state.reset(); }                                         \
    TILETUNE_CALL AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; }           \
    TILETUNE_CALL uint32_t GetCurAddr() { return state.next; }                            \
    TILETUNE_CALL void SetCurAddr(uint32_t address) { state.next = address; }             \
    TILETUNE_CALL uint8_t GetCurBufSize() { return state.slots; }                         \
    TILETUNE_CALL void SetCurBufSize(uint8_t slots) {                                     \
        if (slots > (buffer_ids)) tiletune::fail("param-range", AscendC::kTooManyInPool); \
        state.slots = slots;                                                              \
    }

namespace AscendC {

constexpr char kTooManyInPool[] =
    "a TBufPool has more buffers than its template argument bufIDSize, which is 4 by default";

template <TPosition kPosition, uint32_t kBufferIds = 4>
class TBufPool {
    EXTERN_IMPL_BUFPOOL(TBufPool, kPosition, kBufferIds)

    template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask>
    TILETUNE_CALL bool InitBuffer(TQueBind<kFrom, kTo, kDepth, kMask>& queue, uint8_t slots,
                                  int64_t size_bytes) {
        SetCurBufSize(state.slots + slots);
        queue.InitStartBufHandle(nullptr, slots, size_bytes);
        int64_t address = state.take(slots * AlignUp(size_bytes, ONE_BLK_SIZE));
        queue.InitBufHandle(this, 0, nullptr, address, size_bytes);
        return true;
    }
    template <TPosition kOwn>
    TILETUNE_CALL bool InitBuffer(TBuf<kOwn>& buffer, int64_t size_bytes) {
        SetCurBufSize(state.slots + 1);
        buffer.InitBufHandle(this, 0, nullptr, state.take(size_bytes), size_bytes);
        return true;
    }
    template <typename Pool>
    TILETUNE_CALL bool InitBufPool(Pool& pool, uint32_t size_bytes) {
        pool.state.place(state.take(size_bytes), AlignUp(size_bytes, ONE_BLK_SIZE));
        return true;
    }
    template <typename Pool, typename Other>
    TILETUNE_CALL bool InitBufPool(Pool& pool, uint32_t size_bytes, Other& shared) {
        return TPipe::InitBufPool(pool, size_bytes, shared);
    }
};

}  // namespace AscendC
