// The compiler's vector intrinsics. Each is an Ascend C call under the caller's mask.
#pragma once

#include "pointers.h"

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

namespace tiletune {

// Some intrinsics have wider repeat strides than UnaryRepeatParams.
TILETUNE_CALL AscendC::UnaryRepeatParams wide_strides(int64_t dst_block, int64_t src_block,
                                                      int64_t dst_repeat, int64_t src_repeat) {
    if (max(dst_repeat, src_repeat) > UINT8_MAX)
        fail("unsupported-call", "an intrinsic with a repeat stride above 255");
    return {dst_block, src_block, dst_repeat, src_repeat};
}

}  // namespace tiletune

#define TILETUNE_TWO_STRIDES \
    int64_t repeats, int64_t dst_block, int64_t src_block, int64_t dst_repeat, int64_t src_repeat
#define TILETUNE_UNARY_EXTENT \
    0, repeats, tiletune::wide_strides(dst_block, src_block, dst_repeat, src_repeat)
#define TILETUNE_THREE_STRIDES                                                  \
    int64_t repeats, int64_t dst_block, int64_t src0_block, int64_t src1_block, \
        int64_t dst_repeat, int64_t src0_repeat, int64_t src1_repeat
#define TILETUNE_BINARY_PARAMS \
    {dst_block, src0_block, src1_block, dst_repeat, src0_repeat, src1_repeat}
#define TILETUNE_REDUCE_STRIDES \
    int64_t repeats, int64_t dst_repeat, int64_t src_block, int64_t src_repeat

#define TILETUNE_UNARY(name, Call)                                          \
    template <typename T>                                                   \
    TILETUNE_CALL void name(T* dst, T* src, TILETUNE_TWO_STRIDES) {         \
        AscendC::Call<T, false>(tiletune::local(dst), tiletune::local(src), \
                                TILETUNE_UNARY_EXTENT);                     \
    }
TILETUNE_UNARY(vabs, Abs)
TILETUNE_UNARY(vexp, Exp)
TILETUNE_UNARY(vln, Ln)
TILETUNE_UNARY(vnot, Not)
TILETUNE_UNARY(vrec, Reciprocal)
TILETUNE_UNARY(vrelu, Relu)
TILETUNE_UNARY(vrsqrt, Rsqrt)
TILETUNE_UNARY(vsqrt, Sqrt)

#define TILETUNE_BINARY(name, Call)                                               \
    template <typename T>                                                         \
    TILETUNE_CALL void name(T* dst, T* src0, T* src1, TILETUNE_THREE_STRIDES) {   \
        using tiletune::local;                                                    \
        AscendC::Call<T, false>(local(dst), local(src0), local(src1), 0, repeats, \
                                TILETUNE_BINARY_PARAMS);                          \
    }
TILETUNE_BINARY(vadd, Add)
TILETUNE_BINARY(vaddrelu, AddRelu)
TILETUNE_BINARY(vand, And)
TILETUNE_BINARY(vdiv, Div)
TILETUNE_BINARY(vmadd, FusedMulAdd)
TILETUNE_BINARY(vmaddrelu, FusedMulAddRelu)
TILETUNE_BINARY(vmax, Max)
TILETUNE_BINARY(vmin, Min)
TILETUNE_BINARY(vmul, Mul)
TILETUNE_BINARY(vor, Or)
TILETUNE_BINARY(vsub, Sub)
TILETUNE_BINARY(vsubrelu, SubRelu)

#define TILETUNE_WITH_SCALAR(name, Call)                                                       \
    template <typename T>                                                                      \
    TILETUNE_CALL void name(T* dst, T* src, tiletune::Given<T> scalar, TILETUNE_TWO_STRIDES) { \
        AscendC::Call<T, false>(tiletune::local(dst), tiletune::local(src), scalar,            \
                                TILETUNE_UNARY_EXTENT);                                        \
    }
TILETUNE_WITH_SCALAR(vadds, Adds)
TILETUNE_WITH_SCALAR(vlrelu, LeakyRelu)
TILETUNE_WITH_SCALAR(vmaxs, Maxs)
TILETUNE_WITH_SCALAR(vmins, Mins)
TILETUNE_WITH_SCALAR(vmuls, Muls)
TILETUNE_WITH_SCALAR(vshl, ShiftLeft)

template <typename T>
TILETUNE_CALL void vshr(T* dst, T* src, tiletune::Given<T> bits, TILETUNE_TWO_STRIDES,
                        bool rounds) {
    AscendC::ShiftRight<T, false>(tiletune::local(dst), tiletune::local(src), bits,
                                  TILETUNE_UNARY_EXTENT, rounds);
}
template <typename T, typename U>
TILETUNE_CALL void vaxpy(T* dst, U* src, tiletune::Given<U> scalar, TILETUNE_TWO_STRIDES) {
    AscendC::Axpy<T, U, false>(tiletune::local(dst), tiletune::local(src), scalar,
                               TILETUNE_UNARY_EXTENT);
}
template <typename T, typename U>
TILETUNE_CALL void vmla(T* dst, U* src0, U* src1, TILETUNE_THREE_STRIDES) {
    using tiletune::local;
    AscendC::MulAddDst<T, U, false>(local(dst), local(src0), local(src1), 0, repeats,
                                    TILETUNE_BINARY_PARAMS);
}
// It has no source, and so no use for a source's strides.
template <typename T>
TILETUNE_CALL void vector_dup(T* dst, tiletune::Given<T> scalar, int64_t repeats, int64_t dst_block,
                              int64_t, int64_t dst_repeat, int64_t) {
    AscendC::Duplicate<T, false>(tiletune::local(dst), scalar, 0, repeats, dst_block, dst_repeat);
}
template <typename T>
TILETUNE_CALL void vcopy(T* dst, T* src, TILETUNE_TWO_STRIDES) {
    AscendC::Copy<T, false>(tiletune::local(dst), tiletune::local(src), 0, repeats,
                            {dst_block, src_block, dst_repeat, src_repeat});
}
template <typename T>
TILETUNE_CALL void vtranspose(T* dst, T* src) {
    AscendC::Transpose(tiletune::local(dst), tiletune::local(src));
}
template <typename T>
TILETUNE_CALL void vbrcb(T* dst, T* src, int64_t dst_block, int64_t dst_repeat, int64_t repeats) {
    tiletune::note::BrcbUnderMask(tiletune::kCaller, tiletune::local(dst), tiletune::local(src),
                                  repeats, {dst_block, dst_repeat});
}
template <typename T>
TILETUNE_CALL void vgather(T* dst, uint32_t* offsets, uint64_t src_address, int64_t dst_repeat,
                           int64_t repeats) {
    using tiletune::local;
    tiletune::note::GatherUnderMask(tiletune::kCaller, local(dst),
                                    local(reinterpret_cast<T*>(src_address)), local(offsets),
                                    repeats, dst_repeat);
}

#define TILETUNE_BLOCK_REDUCE(name, Call)                                               \
    template <typename T>                                                               \
    TILETUNE_CALL void name(T* dst, T* src, TILETUNE_REDUCE_STRIDES) {                  \
        AscendC::Call<T, false>(tiletune::local(dst), tiletune::local(src), repeats, 0, \
                                dst_repeat, src_block, src_repeat);                     \
    }
TILETUNE_BLOCK_REDUCE(vcgadd, BlockReduceSum)
TILETUNE_BLOCK_REDUCE(vcgmax, BlockReduceMax)
TILETUNE_BLOCK_REDUCE(vcgmin, BlockReduceMin)
TILETUNE_BLOCK_REDUCE(vcpadd, PairReduceSum)

#define TILETUNE_EXTREME(name, Call)                                                             \
    template <typename T>                                                                        \
    TILETUNE_CALL void name(T* dst, T* src, TILETUNE_REDUCE_STRIDES, Order_t order) {            \
        AscendC::Call<T, false>(tiletune::local(dst), tiletune::local(src), 0, repeats,          \
                                dst_repeat, src_block, src_repeat, AscendC::ReduceOrder(order)); \
    }
TILETUNE_EXTREME(vcmax, WholeReduceMax)
TILETUNE_EXTREME(vcmin, WholeReduceMin)

template <typename T>
TILETUNE_CALL void vcadd(T* dst, T* src, TILETUNE_REDUCE_STRIDES, bool accumulates) {
    if (accumulates) tiletune::fail("unsupported-call", "vcadd into the accumulator");
    AscendC::WholeReduceSum<T, false>(tiletune::local(dst), tiletune::local(src), 0, repeats,
                                      dst_repeat, src_block, src_repeat);
}

// Into a tensor, against a scalar, and into the compare register, which holds one repeat.
#define TILETUNE_COMPARISONS(name, MODE)                                                           \
    template <typename U, typename T>                                                              \
    TILETUNE_CALL void vcmpv_##name(U* dst, T* src0, T* src1, TILETUNE_THREE_STRIDES) {            \
        using tiletune::local;                                                                     \
        AscendC::Compare<T, U, false>(local(dst), local(src0), local(src1),                        \
                                      AscendC::CMPMODE::MODE, 0, repeats, TILETUNE_BINARY_PARAMS); \
    }                                                                                              \
    template <typename U, typename T>                                                              \
    TILETUNE_CALL void vcmpvs_##name(U* dst, T* src, tiletune::Given<T> scalar,                    \
                                     TILETUNE_TWO_STRIDES) {                                       \
        AscendC::CompareScalar<T, U, false>(tiletune::local(dst), tiletune::local(src), scalar,    \
                                            AscendC::CMPMODE::MODE, TILETUNE_UNARY_EXTENT);        \
    }                                                                                              \
    template <typename T>                                                                          \
    TILETUNE_CALL void vcmp_##name(T* src0, T* src1, TILETUNE_THREE_STRIDES) {                     \
        if (repeats != 1) tiletune::fail("unsupported-call", "vcmp_" #name " of several repeats"); \
        AscendC::Compare<T, false>(tiletune::local(src0), tiletune::local(src1),                   \
                                   AscendC::CMPMODE::MODE, 0, TILETUNE_BINARY_PARAMS);             \
    }
TILETUNE_COMPARISONS(eq, EQ)
TILETUNE_COMPARISONS(ge, GE)
TILETUNE_COMPARISONS(gt, GT)
TILETUNE_COMPARISONS(le, LE)
TILETUNE_COMPARISONS(lt, LT)
TILETUNE_COMPARISONS(ne, NE)

template <typename T>
TILETUNE_CALL void set_cmpmask(T* src) {
    AscendC::SetCmpMask(tiletune::local(src));
}
template <typename T>
TILETUNE_CALL void get_cmpmask(T* dst) {
    AscendC::GetCmpMask(tiletune::local(dst));
}

// In the mode with a scalar, `src1` has the bits and the compare register has the scalar.
template <typename T, typename U>
TILETUNE_CALL void vsel(T* dst, T* src0, U* src1, TILETUNE_THREE_STRIDES, int mode = 0) {
    using AscendC::Select, AscendC::SELMODE, tiletune::local;
    AscendC::BinaryRepeatParams params = TILETUNE_BINARY_PARAMS;
    if (SELMODE(mode) == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
        Select(local(dst), local(src1), local(src0), repeats, params);
    } else if (SELMODE(mode) == SELMODE::VSEL_TENSOR_TENSOR_MODE) {
        Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(local(dst), local(src0), local((T*)src1),
                                                    repeats, params);
    } else if (SELMODE(mode) == SELMODE::VSEL_CMPMASK_SPR) {
        Select<T, SELMODE::VSEL_CMPMASK_SPR>(local(dst), local(src0), local((T*)src1), repeats,
                                             params);
    } else {
        tiletune::fail("param-range", "vsel's mode is outside 0 to 2");
    }
}

// vconv_f322f16r is from float32 to float16, with a letter for the rounding. A name's types are
// those of the pointers, except for int4, whose pointers are to void.
#define TILETUNE_CONVERSION(name, From, To, MODE)                                               \
    template <typename = void>                                                                  \
    TILETUNE_CALL void vconv_##name(tiletune::PointerTo<To> dst, tiletune::PointerTo<From> src, \
                                    TILETUNE_TWO_STRIDES) {                                     \
        tiletune::convert<To, From>(dst, src, AscendC::RoundMode::MODE, TILETUNE_UNARY_EXTENT); \
    }
#define TILETUNE_ROUNDED(name, From, To)               \
    TILETUNE_CONVERSION(name##a, From, To, CAST_ROUND) \
    TILETUNE_CONVERSION(name##c, From, To, CAST_CEIL)  \
    TILETUNE_CONVERSION(name##f, From, To, CAST_FLOOR) \
    TILETUNE_CONVERSION(name##r, From, To, CAST_RINT)  \
    TILETUNE_CONVERSION(name##z, From, To, CAST_TRUNC)
#define TILETUNE_PLAIN(name, From, To) TILETUNE_CONVERSION(name, From, To, CAST_NONE)
#define TILETUNE_ROUNDED_OR_PLAIN(name, From, To) \
    TILETUNE_ROUNDED(name, From, To) TILETUNE_PLAIN(name, From, To)

namespace tiletune {

template <typename T>
using PointerTo = std::conditional_t<kIsInt4<T>, void*, T*>;

template <typename To, typename From>
TILETUNE_CALL void convert(void* dst, void* src, AscendC::RoundMode mode, int mask, int64_t repeats,
                           const AscendC::UnaryRepeatParams& params) {
    AscendC::Cast<To, From, false>(local(static_cast<To*>(dst)), local(static_cast<From*>(src)),
                                   mode, mask, repeats, params);
}

}  // namespace tiletune

TILETUNE_CONVERSION(f322f16o, float, half, CAST_ODD)
TILETUNE_PLAIN(bf162f32, bfloat16_t, float)
TILETUNE_PLAIN(deq, int32_t, half)
TILETUNE_PLAIN(f162f32, half, float)
TILETUNE_PLAIN(s162f32, int16_t, float)
TILETUNE_PLAIN(s322s16, int32_t, int16_t)
TILETUNE_PLAIN(s322s64, int32_t, int64_t)
TILETUNE_PLAIN(s42f16, AscendC::int4b_t, half)
TILETUNE_PLAIN(s642s32, int64_t, int32_t)
TILETUNE_PLAIN(s82f16, int8_t, half)
TILETUNE_PLAIN(u82f16, uint8_t, half)
TILETUNE_ROUNDED(bf162s32, bfloat16_t, int32_t)
TILETUNE_ROUNDED(f162s16, half, int16_t)
TILETUNE_ROUNDED(f162s32, half, int32_t)
TILETUNE_ROUNDED(f322bf16, float, bfloat16_t)
TILETUNE_ROUNDED(f322f32, float, float)
TILETUNE_ROUNDED(f322s16, float, int16_t)
TILETUNE_ROUNDED(f322s32, float, int32_t)
TILETUNE_ROUNDED(f322s64, float, int64_t)
TILETUNE_ROUNDED(s642f32, int64_t, float)
TILETUNE_ROUNDED_OR_PLAIN(f162s4, half, AscendC::int4b_t)
TILETUNE_ROUNDED_OR_PLAIN(f162s8, half, int8_t)
TILETUNE_ROUNDED_OR_PLAIN(f162u8, half, uint8_t)
TILETUNE_ROUNDED_OR_PLAIN(f322f16, float, half)
TILETUNE_ROUNDED_OR_PLAIN(s162f16, int16_t, half)
TILETUNE_ROUNDED_OR_PLAIN(s322f32, int32_t, float)
