// `dst = src0 + src1` and its like, which work on all of `dst`.
#pragma once

#include "vector.h"

namespace AscendC {

template <typename T>
struct TensorExpression {
    const char* name;
    LocalTensor<T> src0, src1;
    int comparison;  // a CMPMODE, or negative

    template <typename U>
    TILETUNE_CALL void store(const LocalTensor<U>& dst) const {
        if (comparison < 0) {
            tiletune::record(name, {dst.view, src0.view, src1.view}, {dst.GetSize()});
        } else {
            tiletune::record(name, {dst.view, src0.view, src1.view}, {comparison, src0.GetSize()});
        }
    }
};

#define TILETUNE_OPERATOR(symbol, name, comparison)                                                   \
    template <typename T>                                                                             \
    TILETUNE_CALL TensorExpression<T> operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
        return {name, a, b, static_cast<int>(comparison)};                                            \
    }
TILETUNE_OPERATOR(+, "Add", -1) TILETUNE_OPERATOR(-, "Sub", -1) TILETUNE_OPERATOR(*, "Mul", -1)
TILETUNE_OPERATOR(/, "Div", -1) TILETUNE_OPERATOR(&, "And", -1) TILETUNE_OPERATOR(|, "Or", -1)
TILETUNE_OPERATOR(<, "Compare", CMPMODE::LT) TILETUNE_OPERATOR(>, "Compare", CMPMODE::GT)
TILETUNE_OPERATOR(<=, "Compare", CMPMODE::LE) TILETUNE_OPERATOR(>=, "Compare", CMPMODE::GE)
TILETUNE_OPERATOR(==, "Compare", CMPMODE::EQ) TILETUNE_OPERATOR(!=, "Compare", CMPMODE::NE)

}  // namespace AscendC
