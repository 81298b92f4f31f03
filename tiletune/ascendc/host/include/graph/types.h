// The element types and formats of the graph engine, with their true numbers.
#pragma once

#include <cstdint>

#include "tiletune/no_type_macros.h"

// clang-format off
#define TILETUNE_DATA_TYPES(X) \
    X(FLOAT, 0) X(FLOAT16, 1) X(INT8, 2) X(INT32, 3) X(UINT8, 4) X(INT16, 6) X(UINT16, 7) \
    X(UINT32, 8) X(INT64, 9) X(UINT64, 10) X(DOUBLE, 11) X(BOOL, 12) X(STRING, 13) \
    X(DUAL_SUB_INT8, 14) X(DUAL_SUB_UINT8, 15) X(COMPLEX64, 16) X(COMPLEX128, 17) X(QINT8, 18) \
    X(QINT16, 19) X(QINT32, 20) X(QUINT8, 21) X(QUINT16, 22) X(RESOURCE, 23) X(STRING_REF, 24) \
    X(DUAL, 25) X(VARIANT, 26) X(BF16, 27) X(UNDEFINED, 28) X(INT4, 29) X(UINT1, 30) X(INT2, 31) \
    X(UINT2, 32) X(COMPLEX32, 33) X(HIFLOAT8, 34) X(FLOAT8_E5M2, 35) X(FLOAT8_E4M3FN, 36) \
    X(FLOAT8_E8M0, 37) X(FLOAT6_E3M2, 38) X(FLOAT6_E2M3, 39) X(FLOAT4_E2M1, 40) \
    X(FLOAT4_E1M2, 41) X(HIFLOAT4, 42) X(MAX, 43)
#define TILETUNE_FORMATS(X) \
    X(NCHW, 0) X(NHWC, 1) X(ND, 2) X(NC1HWC0, 3) X(FRACTAL_Z, 4) X(NC1C0HWPAD, 5) X(NHWC1C0, 6) \
    X(FSR_NCHW, 7) X(FRACTAL_DECONV, 8) X(C1HWNC0, 9) X(FRACTAL_DECONV_TRANSPOSE, 10) \
    X(FRACTAL_DECONV_SP_STRIDE_TRANS, 11) X(NC1HWC0_C04, 12) X(FRACTAL_Z_C04, 13) X(CHWN, 14) \
    X(FRACTAL_DECONV_SP_STRIDE8_TRANS, 15) X(HWCN, 16) X(NC1KHKWHWC0, 17) X(BN_WEIGHT, 18) \
    X(FILTER_HWCK, 19) X(HASHTABLE_LOOKUP_LOOKUPS, 20) X(HASHTABLE_LOOKUP_KEYS, 21) \
    X(HASHTABLE_LOOKUP_VALUE, 22) X(HASHTABLE_LOOKUP_OUTPUT, 23) X(HASHTABLE_LOOKUP_HITS, 24) \
    X(C1HWNCoC0, 25) X(MD, 26) X(NDHWC, 27) X(FRACTAL_ZZ, 28) X(FRACTAL_NZ, 29) X(NCDHW, 30) \
    X(DHWCN, 31) X(NDC1HWC0, 32) X(FRACTAL_Z_3D, 33) X(CN, 34) X(NC, 35) X(DHWNC, 36) \
    X(FRACTAL_Z_3D_TRANSPOSE, 37) X(FRACTAL_ZN_LSTM, 38) X(FRACTAL_Z_G, 39) X(RESERVED, 40) \
    X(ALL, 41) X(NULL, 42) X(ND_RNN_BIAS, 43) X(FRACTAL_ZN_RNN, 44) X(NYUV, 45) X(NYUV_A, 46) \
    X(NCL, 47) X(FRACTAL_Z_WINO, 48) X(C1HWC0, 49) X(FRACTAL_NZ_C0_16, 50) \
    X(FRACTAL_NZ_C0_32, 51) X(FRACTAL_NZ_C0_2, 52) X(FRACTAL_NZ_C0_4, 53) X(FRACTAL_NZ_C0_8, 54) \
    X(END, 55) X(MAX, 255)
// clang-format on

namespace ge {

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF, GRAPH_PARAM_INVALID = 50331649;

#define TILETUNE_DATA_TYPE(name, number) DT_##name = number,
#define TILETUNE_FORMAT(name, number) FORMAT_##name = number,
enum DataType { TILETUNE_DATA_TYPES(TILETUNE_DATA_TYPE) };
enum Format { TILETUNE_FORMATS(TILETUNE_FORMAT) };

// For a type under a byte, 1000 and its bits. For one with no size, -1.
constexpr int GetSizeByDataType(DataType type) {
    switch (type) {
        case DT_UINT1:
            return 1001;
        case DT_INT2:
        case DT_UINT2:
            return 1002;
        case DT_FLOAT6_E3M2:
        case DT_FLOAT6_E2M3:
            return 1006;
        case DT_INT4:
        case DT_HIFLOAT4:
        case DT_FLOAT4_E2M1:
        case DT_FLOAT4_E1M2:
            return 1004;
        case DT_FLOAT16:
        case DT_BF16:
        case DT_INT16:
        case DT_UINT16:
        case DT_QINT16:
        case DT_QUINT16:
            return 2;
        case DT_FLOAT:
        case DT_INT32:
        case DT_UINT32:
        case DT_QINT32:
        case DT_COMPLEX32:
            return 4;
        case DT_INT64:
        case DT_UINT64:
        case DT_DOUBLE:
        case DT_COMPLEX64:
            return 8;
        case DT_COMPLEX128:
            return 16;
        case DT_STRING:
        case DT_UNDEFINED:
        case DT_MAX:
            return -1;
        default:
            return 1;
    }
}

}  // namespace ge
