// PTO's macros, constants and enums.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "generated/pto_enums.h"

#ifndef AICORE
#define AICORE
#endif
#define __in__
#define __out__
#define __tf__
#define __cce_get_tile_ptr(pointer) (pointer)
#define PTO_INLINE inline
#define PTO_INST inline
#define PTO_INTERNAL inline
#define PTO_NPU_ARCH_A2A3
#define PTO_UBUF_ALIGN_BYTES 32u
#define PTO_UBUF_SIZE_BYTES (192u << 10)
#define PTO_STATIC_ASSERT(...) static_assert(__VA_ARGS__)
#define PTO_CPU_ASSERT(...) void()
#ifdef _DEBUG
#define PTO_ASSERT(condition, ...) TILETUNE_ASSERT(condition, #condition)
#else
#define PTO_ASSERT(...) void()
#endif
#define PTO_SYNCALL_AIV_KERNEL_META(...) static_assert(true)
#define PTO_SYNCALL_AIC_KERNEL_META(...) static_assert(true)
#define PTO_SYNCALL_MIX_AIC_KERNEL_META(...) static_assert(true)
#define OP_NAME(...)
#define OP_TYPE(...)
#define EVENT_ID_MAX 8

namespace pto {

constexpr int DYNAMIC = -1;
constexpr int REPEAT_BYTE = 256, REPEAT_MAX = 255, REPEAT_STRIDE_MAX = 255,
              BLOCK_MAX_PER_REPEAT = 8;
constexpr int BLOCK_BYTE_SIZE = 32, SHIFT_BLOCK_BYTE = 5, BLOCK_LEN = 16, SHIFT_BLOCK_LEN = 4;
constexpr int C0_SIZE_BYTE = 32, FRACTAL_NZ_ROW = 16, FRACTAL_ZZ_ROW = 16, CUBE_BLOCK_SIZE = 512;
constexpr int ACC_C0_SIZE = 16, MASK_LEN = 64;
constexpr uint64_t TMP_UB_SIZE = 8 << 10, TMP_UB_OFFSET = 184 << 10;

namespace GlobalTensorDim {
constexpr int DIM_0 = 0, DIM_1 = 1, DIM_2 = 2, DIM_3 = 3, DIM_4 = 4, TOTAL_DIM = 5;
}
namespace TileConfig {
constexpr int alignedSize = 32, fixedRowSize = 16, fixedColSize = 16;
constexpr int fractalABSize = 512, fractalCSize = 1024, fractalMxSize = 32;
}  // namespace TileConfig

enum class TileType { Vec, Mat, Left, Right, Acc, Bias, Scaling, ScaleLeft, ScaleRight, Ctrl };
enum class BLayout { RowMajor, ColMajor };
enum class SLayout { NoneBox, RowMajor, ColMajor };
enum class CompactMode { Null, Normal, RowPlusOne, RowAlignedPadding };
enum class PadValue : uint64_t { Null, Zero, Max, Min, CustomBase = uint64_t{1} << 32 };
enum class SyncAllMode { Hard, Soft };
enum class SyncCoreType { AIVOnly, AICOnly, Mix };

// The low bits are those of an element.
template <typename T>
constexpr PadValue PadValueCustom(T value) {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t,
                                    std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>;
    return PadValue(uint64_t(PadValue::CustomBase) | __builtin_bit_cast(Bits, value));
}
constexpr PadValue PadValueCustom(double value) { return PadValueCustom(float(value)); }
constexpr PadValue PadValueCustom16(uint16_t bits) { return PadValueCustom(bits); }
template <auto kBits>
constexpr PadValue PadCustom = PadValueCustom(uint32_t(kBits));
constexpr bool isCustomPadValue(PadValue pad) { return pad >= PadValue::CustomBase; }
constexpr uint32_t getCustomPadBits(PadValue pad) { return uint32_t(pad); }

constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b ? (a + b - 1) / b : 0; }
constexpr uint32_t CeilAlignment(uint32_t a, uint32_t b) { return b ? (a + b - 1) / b * b : 0; }

template <typename T, typename... Types>
constexpr bool isSupportType = (std::is_same_v<T, Types> || ...);

struct MrgSortExecutedNumList {
    uint16_t mrgSortList0, mrgSortList1, mrgSortList2, mrgSortList3;
};

}  // namespace pto
