// What the scalar unit does by itself: bits, conversions, its clock and its caches.
#pragma once

#include "generated/calls.h"

namespace tiletune {

// The whole number that a rounding mode picks. Any float fits a double, with room for the half.
TILETUNE_CALL double rounded(double value, AscendC::RoundMode mode) {
    using AscendC::RoundMode;
    if (mode == RoundMode::CAST_FLOOR) return __builtin_floor(value);
    if (mode == RoundMode::CAST_CEIL) return __builtin_ceil(value);
    return mode == RoundMode::CAST_ROUND ? __builtin_round(value) : __builtin_rint(value);
}

// Of the two halves around a value, the one whose last bit is set.
TILETUNE_CALL half odd_half(float value) {
    half nearest = value;
    if (nearest == value || value != value) return nearest;
    nearest.bits -= __builtin_fabsf(nearest) > __builtin_fabsf(value);
    nearest.bits |= 1;
    return nearest;
}

template <typename T>
TILETUNE_CALL AscendC::GlobalTensor<T> tensor_at(const T* address) {
    return {view_at(reinterpret_cast<uint64_t>(address), kType<T>), sizeof(T)};
}

}  // namespace tiletune

namespace AscendC {

template <typename T, typename U, RoundMode kMode>
TILETUNE_CALL U ScalarCast(T value) {
    constexpr bool kToWhole = kMode >= RoundMode::CAST_RINT && kMode <= RoundMode::CAST_ROUND;
    constexpr bool kFromFloat = std::is_same_v<T, float>;
    if constexpr (kFromFloat && std::is_same_v<U, half> && kMode == RoundMode::CAST_ODD) {
        return tiletune::odd_half(value);
    } else if constexpr (kFromFloat && std::is_same_v<U, int32_t> && kToWhole) {
        double whole = tiletune::rounded(value, kMode);
        return whole != whole ? 0 : whole < INT_MIN ? INT_MIN : whole > INT_MAX ? INT_MAX : whole;
    } else {
        tiletune::fail("param-range",
                       "a scalar Cast goes from float to half with CAST_ODD, or to int32_t with "
                       "CAST_RINT, CAST_FLOOR, CAST_CEIL or CAST_ROUND");
    }
}
template <typename T, typename U, RoundMode kMode>
TILETUNE_CALL U Cast(T value) {
    return ScalarCast<T, U, kMode>(value);
}

TILETUNE_CALL int64_t CountLeadingZero(uint64_t bits) { return ScalarCountLeadingZero(bits); }
template <int kBit>
TILETUNE_CALL int64_t GetBitCount(uint64_t bits) {
    return ScalarGetCountOfValue<kBit>(bits);
}
template <int kBit>
TILETUNE_CALL int64_t GetSFFValue(uint64_t bits) {
    return ScalarGetSFFValue<kBit>(bits);
}
TILETUNE_CALL int64_t CountBitsCntSameAsSignBit(int64_t bits) {
    return bits == 0 || bits == -1 ? -1 : __builtin_clrsbll(bits);
}

// Not the predicted time: each reading is 1 us, or 50 ticks, after the last, so that a wait ends.
inline int64_t GetSystemCycle() {
    static int64_t ticks = 0;
    return ticks += 50;
}

template <typename T>
TILETUNE_CALL T ReadGmByPassDCache(const T* address) {
    tiletune::note::BypassDataCache(tiletune::kCaller, true);
    T value = tiletune::tensor_at(address).GetValue(0);
    tiletune::note::BypassDataCache(tiletune::kCaller, false);
    return value;
}
template <typename T>
TILETUNE_CALL void WriteGmByPassDCache(T* address, tiletune::Given<T> value) {
    tiletune::note::BypassDataCache(tiletune::kCaller, true);
    tiletune::tensor_at(address).SetValue(0, value);
    tiletune::note::BypassDataCache(tiletune::kCaller, false);
}

// The scalar unit's accesses are taken to land in order, so these have nothing to wait for.
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
template <MemDsbT>
TILETUNE_CALL void DataSyncBarrier() {}
template <typename T, CacheLine, DcciDst>
TILETUNE_CALL void DataCacheCleanAndInvalid(const LocalTensor<T>&) {}

// Preloads change no value, and the time that they save is not predicted.
template <typename Offset>
TILETUNE_CALL void DataCachePreload(const GlobalTensor<uint64_t>&, Offset) {}
TILETUNE_CALL void ICachePreLoad(int64_t) {}
TILETUNE_CALL int64_t GetICachePreloadStatus() { return 0; }

// These act only where several kernels are fused into one launch.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false>
TILETUNE_CALL void SetNextTaskStart() {}
template <bool = false>
TILETUNE_CALL void WaitPreTaskEnd() {}

}  // namespace AscendC
