// Small helpers that come with Matmul's headers, and that vector code then uses too.
#pragma once

#include <kernel_operator.h>

namespace AscendC {

// These two do cut their arguments to 16 bits.
constexpr uint16_t CeilDiv(uint16_t a, uint16_t b) { return (a + b - 1) / b; }
constexpr uint16_t CeilAlign(uint16_t a, uint16_t b) { return CeilDiv(a, b) * b; }

// As with min and max, each loses to a template of the same name that the kernel has.
#define TILETUNE_OF_TWO(Name, result)                                \
    template <typename T, typename... None>                          \
    constexpr tiletune::IfNone<T, None...> Name(T a, T b, None...) { \
        return result;                                               \
    }
TILETUNE_OF_TWO(Ceil, (a + b - 1) / b)
TILETUNE_OF_TWO(CeilT, (a + b - 1) / b)
TILETUNE_OF_TWO(CeilAlign, CeilT(a, b) * b)
TILETUNE_OF_TWO(CeilAlignT, CeilT(a, b) * b)
TILETUNE_OF_TWO(CeilNoLog, b ? CeilT(a, b) : 0)
TILETUNE_OF_TWO(Align, b ? CeilT(a, b) * b : 0)
TILETUNE_OF_TWO(AlignDown, b ? a / b * b : 0)

constexpr bool PhyPosIsGM(TPosition position) { return GetPhyType(position) == Hardware::GM; }
constexpr bool PhyPosIsL1(TPosition position) { return GetPhyType(position) == Hardware::L1; }
constexpr bool PhyPosIsL0C(TPosition position) { return GetPhyType(position) == Hardware::L0C; }
constexpr bool PhyPosIsUB(TPosition position) { return GetPhyType(position) == Hardware::UB; }

template <typename T, typename U>
constexpr bool IsSameTypeV = std::is_same_v<T, U>;
template <typename T, typename... Others>
constexpr bool IsTypeOneOfV = Std::is_one_of_v<T, Others...>;

// The type in which the cube adds up products of T.
template <typename T>
struct GetMmDstType {
    using Type =
        std::conditional_t<SupportType<T, int8_t, int4b_t>(), int32_t,
                           std::conditional_t<SupportType<T, half, bfloat16_t>(), float, T>>;
};

}  // namespace AscendC
