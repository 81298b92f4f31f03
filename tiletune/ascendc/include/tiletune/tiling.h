// Tiling data, tiling keys, and the macros that speak to the vendor's build.
#pragma once

#include "numbers.h"

namespace tiletune {

template <typename T>
T read_tiling(const void* bytes) {
    T tiling;
    __builtin_memcpy(static_cast<void*>(&tiling), bytes, sizeof tiling);
    return tiling;
}

template <typename Registered, typename Otherwise>
using RegisteredOr = std::conditional_t<std::is_void_v<Registered>, Otherwise, Registered>;

template <typename T>
const uint8_t* bytes_at(T* pointer) {
    return reinterpret_cast<const uint8_t*>(pointer);
}

}  // namespace tiletune

#define GET_TILING_DATA_WITH_STRUCT(Type, name, bytes) \
    Type name = tiletune::read_tiling<Type>(bytes)
#define GET_TILING_DATA(name, bytes) auto name = tiletune::read_tiling<TILETUNE_STRUCT>(bytes)
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, bytes) Type* name = (Type*)(bytes)
#define GET_TILING_DATA_MEMBER(Type, member, name, bytes)                                 \
    auto name = tiletune::read_tiling<decltype(Type::member)>(tiletune::bytes_at(bytes) + \
                                                              offsetof(Type, member))
#define REGISTER_TILING_DEFAULT(...) static_assert(true)
#define REGISTER_TILING_FOR_TILINGKEY(...) static_assert(true)
#define REGISTER_NONE_TILING static_assert(true)

// One build serves every key, unless the source needs the key as a constant.
#define TILING_KEY_IS(key) (tiletune::tiling_key_is(key))

enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    // These are for older chips. The vendor's build for this one passes over them.
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
};
#define TILETUNE_DECLARE_TYPE(type, member)                       \
    if ((type) > KERNEL_TYPE_MIX_AIV_1_0)                         \
        tiletune::fail("unsupported-call", "a kernel of " #type); \
    tiletune::kernel_type.member = (type) == KERNEL_TYPE_AIV_ONLY;
#define KERNEL_TASK_TYPE_DEFAULT(type)          \
    if ((type) < KERNEL_TYPE_AICORE) {          \
        TILETUNE_DECLARE_TYPE(type, by_default) \
    }
#define KERNEL_TASK_TYPE(key, type)                                       \
    if ((type) < KERNEL_TYPE_AICORE && tiletune::tiling_key() == (key)) { \
        tiletune::kernel_type.has_key = true;                             \
        TILETUNE_DECLARE_TYPE(type, for_key)                              \
    }

// The spec's `entry` carries the template arguments, so their declaration is not needed.
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)

#define BEGIN_TILING_DATA_DEF(Name) struct alignas(8) Name {
#define TILING_DATA_FIELD_DEF(Type, name) Type name
#define TILING_DATA_FIELD_DEF_ARR(Type, length, name) Type name[length]
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) alignas(8) Type name
#define END_TILING_DATA_DEF }
#define REGISTER_TILING_DATA_CLASS(...)

#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_BF16 27
#define DT_UNDEFINED 28
#define DT_INT4 29
#define DT_COMPLEX32 33
#define C_DT_FLOAT DT_FLOAT
#define C_DT_FLOAT16 DT_FLOAT16
#define C_DT_INT8 DT_INT8
#define C_DT_INT32 DT_INT32
#define C_DT_UINT8 DT_UINT8
#define C_DT_INT16 DT_INT16
#define C_DT_UINT16 DT_UINT16
#define C_DT_UINT32 DT_UINT32
#define C_DT_INT64 DT_INT64
#define C_DT_UINT64 DT_UINT64
#define C_DT_DOUBLE DT_DOUBLE
#define C_DT_BOOL DT_BOOL
#define C_DT_BF16 DT_BF16
#define FORMAT_ND 2
