// An operator's kernel has these names as macros. Beside host code, they are left to enums.
#pragma once

#undef DT_FLOAT
#undef DT_FLOAT16
#undef DT_INT8
#undef DT_INT32
#undef DT_UINT8
#undef DT_INT16
#undef DT_UINT16
#undef DT_UINT32
#undef DT_INT64
#undef DT_UINT64
#undef DT_DOUBLE
#undef DT_BOOL
#undef DT_STRING
#undef DT_COMPLEX64
#undef DT_COMPLEX128
#undef DT_BF16
#undef DT_UNDEFINED
#undef DT_INT4
#undef DT_UINT1
#undef DT_COMPLEX32
#undef DT_HIFLOAT8
#undef DT_FLOAT8_E5M2
#undef DT_FLOAT8_E4M3FN
#undef DT_FLOAT8_E8M0
#undef DT_FLOAT4_E2M1
#undef DT_FLOAT4_E1M2
#undef FORMAT_NCHW
#undef FORMAT_NHWC
#undef FORMAT_ND
#undef FORMAT_NC1HWC0
#undef FORMAT_FRACTAL_Z
#undef FORMAT_HWCN
#undef FORMAT_NDHWC
#undef FORMAT_FRACTAL_NZ
#undef FORMAT_NCDHW
#undef FORMAT_DHWCN
#undef FORMAT_NDC1HWC0
#undef FORMAT_FRACTAL_Z_3D
#undef FORMAT_RESERVED
#undef FORMAT_NCL

#ifdef __aicore__
namespace AscendC {
enum DataType {
    DT_FLOAT,
    DT_FLOAT16,
    DT_INT8,
    DT_INT32,
    DT_UINT8,
    DT_INT16,
    DT_UINT16,
    DT_INT64,
    DT_UINT32,
    DT_UINT64,
    DT_BOOL,
    DT_DOUBLE,
    DT_COMPLEX64 = 15,
    DT_COMPLEX128,
    DT_BF16 = 26,
    DT_UNDEFINED,
    DT_INT4,
    DT_COMPLEX32 = 32,
};
}  // namespace AscendC
#endif
