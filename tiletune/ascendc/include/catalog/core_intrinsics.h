// The compiler's intrinsics for copies, a core's registers and the scalar unit.
#pragma once

#include "pointers.h"

// Each takes a stream id first, which is 0 in every kernel and has no effect here.
#define TILETUNE_BLOCK_COPY(name, to, from)                                                       \
    template <typename T, typename U>                                                             \
    TILETUNE_CALL void name(T* dst, U* src, int, int64_t bursts, int64_t blocks, int64_t src_gap, \
                            int64_t dst_gap) {                                                    \
        AscendC::DataCopy(tiletune::to(dst), tiletune::from((T*)src),                             \
                          AscendC::DataCopyParams(bursts, blocks, src_gap, dst_gap));             \
    }
TILETUNE_BLOCK_COPY(copy_gm_to_ubuf, local, global)
TILETUNE_BLOCK_COPY(copy_ubuf_to_gm, global, local)
TILETUNE_BLOCK_COPY(copy_ubuf_to_ubuf, local, local)

// The name gives the size of the elements that the padding counts. A store has no padding.
#define TILETUNE_BYTE_COPIES(bits)                                                                 \
    template <typename T, typename U>                                                              \
    TILETUNE_CALL void copy_gm_to_ubuf_align_b##bits(                                              \
        T* dst, U* src, int, int64_t bursts, int64_t size_bytes, int64_t left, int64_t right,      \
        int64_t src_gap, int64_t dst_gap) {                                                        \
        using Element = uint##bits##_t;                                                            \
        AscendC::DataCopyPad(tiletune::local((Element*)dst), tiletune::global((Element*)src),      \
                             AscendC::DataCopyExtParams(bursts, size_bytes, src_gap, dst_gap, 0),  \
                             AscendC::DataCopyPadExtParams<Element>(false, left, right, 0));       \
    }                                                                                              \
    template <typename T, typename U>                                                              \
    TILETUNE_CALL void copy_ubuf_to_gm_align_b##bits(                                              \
        T* dst, U* src, int, int64_t bursts, int64_t size_bytes, int64_t left, int64_t right,      \
        int64_t src_gap, int64_t dst_gap) {                                                        \
        if (left || right) tiletune::fail("unsupported-call", "a store with padding");             \
        AscendC::DataCopyPad(tiletune::global(dst), tiletune::local((T*)src),                      \
                             AscendC::DataCopyExtParams(bursts, size_bytes, src_gap, dst_gap, 0)); \
    }
TILETUNE_BYTE_COPIES(8)
TILETUNE_BYTE_COPIES(16)
TILETUNE_BYTE_COPIES(32)

TILETUNE_CALL void set_mov_pad_val(uint64_t bits) { AscendC::SetPadValue(bits); }
TILETUNE_CALL void set_deqscale(half scale) { AscendC::SetDeqScale(scale); }
template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
TILETUNE_CALL void set_deqscale(T) {
    tiletune::fail("unsupported-call", "set_deqscale of an integer");
}

namespace tiletune {

// The atomic register has an operation and a type. Setting the type turns it on.
enum class AtomicOperation { ADD, MAX, MIN };
__BLOCK_LOCAL__ inline AtomicOperation atomic_operation = AtomicOperation::ADD;

template <typename T>
TILETUNE_CALL void start_atomic() {
    if (atomic_operation == AtomicOperation::ADD) AscendC::SetAtomicAdd<T>();
    if (atomic_operation == AtomicOperation::MAX) AscendC::SetAtomicMax<T>();
    if (atomic_operation == AtomicOperation::MIN) AscendC::SetAtomicMin<T>();
}

TILETUNE_CALL void choose_atomic(AtomicOperation operation) {
    atomic_operation = operation;
    note::SetAtomicOperation(kCaller, static_cast<int64_t>(operation));
}

}  // namespace tiletune

TILETUNE_CALL void set_atomic_add() { tiletune::choose_atomic(tiletune::AtomicOperation::ADD); }
TILETUNE_CALL void set_atomic_max() { tiletune::choose_atomic(tiletune::AtomicOperation::MAX); }
TILETUNE_CALL void set_atomic_min() { tiletune::choose_atomic(tiletune::AtomicOperation::MIN); }
TILETUNE_CALL void set_atomic_bf16() { tiletune::start_atomic<bfloat16_t>(); }
TILETUNE_CALL void set_atomic_f16() { tiletune::start_atomic<half>(); }
TILETUNE_CALL void set_atomic_f32() { tiletune::start_atomic<float>(); }
TILETUNE_CALL void set_atomic_s8() { tiletune::start_atomic<int8_t>(); }
TILETUNE_CALL void set_atomic_s16() { tiletune::start_atomic<int16_t>(); }
TILETUNE_CALL void set_atomic_s32() { tiletune::start_atomic<int32_t>(); }
TILETUNE_CALL void set_atomic_none() { AscendC::SetAtomicNone(); }

TILETUNE_CALL void dcci(const void* address, int is_whole_cache, int target = 2) {
    using namespace AscendC;
    if (DcciDst(target) == DcciDst::CACHELINE_UB) return;
    if (is_whole_cache) {
        DataCacheCleanAndInvalid<uint8_t, CacheLine::ENTIRE_DATA_CACHE>(GlobalTensor<uint8_t>());
    } else {
        DataCacheCleanAndInvalid<uint8_t, CacheLine::SINGLE_CACHE_LINE>(tiletune::global(address));
    }
}
TILETUNE_CALL void dsb(int) {}  // as DataSyncBarrier
TILETUNE_CALL void trap() { AscendC::Trap(); }

TILETUNE_CALL int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
TILETUNE_CALL int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }
TILETUNE_CALL int64_t get_sys_cnt() { return AscendC::GetSystemCycle(); }

TILETUNE_CALL int64_t bcnt0(uint64_t bits) { return AscendC::GetBitCount<0>(bits); }
TILETUNE_CALL int64_t bcnt1(uint64_t bits) { return AscendC::GetBitCount<1>(bits); }
TILETUNE_CALL int64_t sff0(uint64_t bits) { return AscendC::GetSFFValue<0>(bits); }
TILETUNE_CALL int64_t sff1(uint64_t bits) { return AscendC::GetSFFValue<1>(bits); }
TILETUNE_CALL int64_t clz(uint64_t bits) { return AscendC::CountLeadingZero(bits); }
TILETUNE_CALL int64_t sflbits(int64_t bits) { return AscendC::CountBitsCntSameAsSignBit(bits); }
TILETUNE_CALL uint64_t sbitset0(uint64_t bits, int n) { return bits & ~(uint64_t{1} << n); }
TILETUNE_CALL uint64_t sbitset1(uint64_t bits, int n) { return bits | uint64_t{1} << n; }

#define TILETUNE_SCALAR_CAST(name, To, MODE)                                    \
    TILETUNE_CALL To conv_##name(float value) {                                 \
        return AscendC::ScalarCast<float, To, AscendC::RoundMode::MODE>(value); \
    }
TILETUNE_SCALAR_CAST(f322f16o, half, CAST_ODD)
TILETUNE_SCALAR_CAST(f322s32a, int32_t, CAST_ROUND)
TILETUNE_SCALAR_CAST(f322s32c, int32_t, CAST_CEIL)
TILETUNE_SCALAR_CAST(f322s32f, int32_t, CAST_FLOOR)
TILETUNE_SCALAR_CAST(f322s32r, int32_t, CAST_RINT)
