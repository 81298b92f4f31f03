// What the vendor's compiler adds to C++, and the small helpers of the AscendC namespace.
#pragma once

#include <cfloat>
#include <climits>
#include <cstdio>
#include <utility>

#include "numbers.h"

#define __aicore__
#define __global__
#define __vector__
#define __host__
#define __host_aicore__
#define __gm__
#define __ubuf__
#define __local_mem__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __kfc_workspace__
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __check_sync_alias__
#define __disable_kernel_type_autoinfer__
#define __bf16 bfloat16_t
#define __fp16 half
#define __tiling_data_ptr__
#define __sync_alias__
#define __sync_noalias__
#define __forceinline__ inline
#define __CCE_AICORE__ 220
#define __NPU_ARCH__ 2201
#define __DAV_C220_VEC__ 1
#define __DAV_VEC__ 1
#define GM_ADDR uint8_t*
#define UB_ADDR uint8_t*
#define ASCEND_IS_AICORE constexpr(false)
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#ifndef likely
#define likely(condition) (condition)
#define unlikely(condition) (condition)
#endif
#ifndef INFINITY
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#endif

// The runtime keeps a copy of this section for each core. g++ will not put inline and plain
// variables under one section name, so each gets its own, in a comment that the assembler drops.
#ifdef __clang__
#define __BLOCK_LOCAL__ __attribute__((section("tiletune_block_local")))
#else
#define TILETUNE_QUOTED(text) #text
#define TILETUNE_SECTION(number) section("tiletune_block_local/*" TILETUNE_QUOTED(number) "*/")
#define __BLOCK_LOCAL__ __attribute__((TILETUNE_SECTION(__LINE__)))
#endif

#define TILETUNE_ASSERT(condition, text) \
    ((condition) ? void() : tiletune::fail("crash", "an assertion fails: " text))
#define ASSERT(condition) TILETUNE_ASSERT(condition, #condition)
#define ASCENDC_ASSERT(condition, ...) TILETUNE_ASSERT(condition, #condition)

namespace tiletune {

template <typename T, typename... None>
using IfNone = std::enable_if_t<sizeof...(None) == 0, T>;

// The type of `a` or `b`. A half or a Field converts both ways, so with another type it is a
// number.
template <typename T, typename U, typename... None>
using Common =
    IfNone<typename std::conditional_t<
               std::is_same_v<T, U>, Identity<T>,
               std::common_type<decltype(+std::declval<T>()), decltype(+std::declval<U>())>>::type,
           None...>;

}  // namespace tiletune

namespace tiletune::scalar_math {

// The empty pack makes each lose to a template of the same name that the kernel has.
template <typename T, typename... None>
constexpr IfNone<T, None...> abs(T value, None...) {
    return value < 0 ? -value : value;
}
template <typename T, typename... None>
IfNone<float, None...> sqrt(T value, None...) {
    return __builtin_sqrtf(value);
}
template <typename T, typename U, typename... None>
constexpr Common<T, U, None...> min(T a, U b, None...) {
    return a < b ? Common<T, U>(a) : Common<T, U>(b);
}
template <typename T, typename U, typename... None>
constexpr Common<T, U, None...> max(T a, U b, None...) {
    return a > b ? Common<T, U>(a) : Common<T, U>(b);
}

}  // namespace tiletune::scalar_math

using namespace tiletune::scalar_math;

namespace AscendC {

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
constexpr uint16_t ONE_BLK_SIZE = 32, ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, DEFAULT_C0_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16, ONE_BYTE_BIT_SIZE = 8, NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4, MAX_REPEAT_TIMES = 255;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr uint8_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t TOTAL_UB_SIZE = 192 << 10, TOTAL_VEC_LOCAL_SIZE = 184 << 10;
constexpr uint32_t TMP_UB_SIZE = 8 << 10, TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE;
constexpr uint64_t RESERVED_WORKSPACE = 16 << 20, FULL_MASK = ~uint64_t{0}, MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

TILETUNE_CALL constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
TILETUNE_CALL constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
TILETUNE_CALL constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
TILETUNE_CALL constexpr int32_t CeilDivision(int32_t a, int32_t b) {
    return b ? (a + b - 1) / b : 0;
}
TILETUNE_CALL constexpr uint32_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

template <typename T>
TILETUNE_CALL float ToFloat(const T& value) {
    return value;
}
TILETUNE_CALL bfloat16_t ToBfloat16(float value) { return value; }
TILETUNE_CALL float Cast(bfloat16_t value) { return value; }
TILETUNE_CALL bfloat16_t Cast(float value) { return value; }
TILETUNE_CALL int64_t ScalarCountLeadingZero(uint64_t bits) {
    return bits ? __builtin_clzll(bits) : 64;
}
template <int kBit>
TILETUNE_CALL int64_t ScalarGetCountOfValue(uint64_t bits) {
    return __builtin_popcountll(kBit ? bits : ~bits);
}
template <int kBit>
TILETUNE_CALL int64_t ScalarGetSFFValue(uint64_t bits) {
    return __builtin_ffsll(kBit ? bits : ~bits) - 1;
}

TILETUNE_CALL int64_t GetBlockIdx() { return tiletune::block_index(); }
TILETUNE_CALL int64_t GetBlockNum() { return tiletune::block_count(); }
TILETUNE_CALL int64_t GetSubBlockIdx() { return 0; }
TILETUNE_CALL int64_t GetSubBlockNum() { return 1; }
TILETUNE_CALL int64_t GetTaskRation() { return 1; }
TILETUNE_CALL int64_t GetTaskRatio() { return 1; }

#ifdef TILETUNE_PROGRAM
// A program's host allocates the workspace itself, with the system's part first.
inline GM_ADDR tiletune_system_workspace = nullptr;
TILETUNE_CALL void SetSysWorkspace(GM_ADDR workspace) { tiletune_system_workspace = workspace; }
TILETUNE_CALL GM_ADDR GetSysWorkSpacePtr() {
    if (tiletune_system_workspace) return tiletune_system_workspace;
    tiletune::fail("unsupported-call", "the system's workspace, without SetSysWorkspace,");
}
TILETUNE_CALL GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
    return (workspace ? workspace : GetSysWorkSpacePtr()) + RESERVED_WORKSPACE;
}
#else
// The kernel's `workspace` is its own part already, as behind the vendor's generated entry.
TILETUNE_CALL GM_ADDR GetUserWorkspace(GM_ADDR) {
    return tiletune::argument(tiletune::argument_count());
}
TILETUNE_CALL GM_ADDR GetSysWorkSpacePtr() {
    return GetUserWorkspace(nullptr) - RESERVED_WORKSPACE;
}
TILETUNE_CALL void SetSysWorkspace(GM_ADDR) {}
#endif
TILETUNE_CALL void SetSysWorkspaceForce(GM_ADDR workspace) { SetSysWorkspace(workspace); }

template <typename... Arguments>
void OOMCheckAddrRange(const Arguments&...) {}

TILETUNE_CALL void Trap() { tiletune::fail("crash", "the kernel calls Trap"); }

}  // namespace AscendC

// The runtime sets them whenever it turns to a core.
extern int64_t block_idx, block_num;

constexpr int32_t g_coreType = AscendC::AIV;
TILETUNE_CALL int64_t get_block_idx() { return tiletune::block_index(); }
TILETUNE_CALL int64_t get_block_num() { return tiletune::block_count(); }
