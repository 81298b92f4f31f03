// `dst = src0 + src1` and its like.
#pragma once

#include "generated/calls.h"

namespace AscendC {

// The right side of such an assignment. `Operation::store` makes the call.
template <typename T, typename Operation>
struct TensorExpression {
    LocalTensor<T> src0, src1;
};

#define TILETUNE_OPERATOR(symbol, Name, statement)                                             \
    namespace tiletune_operations {                                                            \
    struct Name {                                                                              \
        template <typename T, typename U>                                                      \
        TILETUNE_CALL static void store(const LocalTensor<U>& dst, const LocalTensor<T>& src0, \
                                        const LocalTensor<T>& src1) {                          \
            statement;                                                                         \
        }                                                                                      \
    };                                                                                         \
    }                                                                                          \
    template <typename T>                                                                      \
    TILETUNE_CALL TensorExpression<T, tiletune_operations::Name> operator symbol(              \
        const LocalTensor<T>& src0, const LocalTensor<T>& src1) {                              \
        return {src0, src1};                                                                   \
    }
#define TILETUNE_ARITHMETIC(symbol, Name) \
    TILETUNE_OPERATOR(symbol, Name, AscendC::Name(dst, src0, src1, dst.GetSize()))
// And and Or count 16-bit words, whatever the type.
#define TILETUNE_BITWISE(symbol, Name) \
    TILETUNE_OPERATOR(symbol, Name, AscendC::Name(dst, src0, src1, dst.GetSize() * sizeof(T) / 2))
#define TILETUNE_COMPARISON(symbol, Mode) \
    TILETUNE_OPERATOR(symbol, Mode, Compare(dst, src0, src1, CMPMODE::Mode, src0.GetSize()))

TILETUNE_ARITHMETIC(+, Add)
TILETUNE_ARITHMETIC(-, Sub)
TILETUNE_ARITHMETIC(*, Mul)
TILETUNE_ARITHMETIC(/, Div)
TILETUNE_BITWISE(&, And)
TILETUNE_BITWISE(|, Or)
TILETUNE_COMPARISON(<, LT)
TILETUNE_COMPARISON(>, GT)
TILETUNE_COMPARISON(<=, LE)
TILETUNE_COMPARISON(>=, GE)
TILETUNE_COMPARISON(==, EQ)
TILETUNE_COMPARISON(!=, NE)

}  // namespace AscendC
