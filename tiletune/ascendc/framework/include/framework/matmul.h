// The helpers that tile a Matmul. A host may name them, and is refused when it uses one, so that
// its other paths still run.
#pragma once

// clang-format off
#define TILETUNE_CUBE_FIELDS(X) \
    X(usedCoreNum) X(M) X(N) X(Ka) X(Kb) X(singleCoreM) X(singleCoreN) X(singleCoreK) \
    X(baseM) X(baseN) X(baseK) X(depthA1) X(depthB1) X(stepM) X(stepN) X(isBias) \
    X(transLength) X(iterateOrder) X(shareMode) X(shareL1Size) X(shareL0CSize) X(shareUbSize) \
    X(batchM) X(batchN) X(singleBatchM) X(singleBatchN) X(stepKa) X(stepKb) \
    X(depthAL1CacheUB) X(depthBL1CacheUB) X(dbL0A) X(dbL0B) X(dbL0C) X(ALayoutInfoB) \
    X(ALayoutInfoS) X(ALayoutInfoN) X(ALayoutInfoG) X(ALayoutInfoD) X(BLayoutInfoB) \
    X(BLayoutInfoS) X(BLayoutInfoN) X(BLayoutInfoG) X(BLayoutInfoD) X(CLayoutInfoB) \
    X(CLayoutInfoS1) X(CLayoutInfoN) X(CLayoutInfoG) X(CLayoutInfoS2) X(BatchNum) \
    X(mxTypePara)
// clang-format on
#define TILETUNE_HOST_INT32(name) TILING_DATA_FIELD_DEF(int32_t, name)

namespace optiling {
BEGIN_TILING_DATA_DEF(TCubeTiling)
TILETUNE_CUBE_FIELDS(TILETUNE_HOST_INT32)
END_TILING_DATA_DEF
}  // namespace optiling

#define TILETUNE_REFUSED_HELPER(Name)                             \
    struct Name : MatmulApiTilingBase {                           \
        template <typename... Arguments>                          \
        Name(const Arguments&...) : MatmulApiTilingBase(#Name) {} \
    };

namespace matmul_tiling {

// clang-format off
enum class DataType {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64,
    DT_UINT64, DT_DOUBLE, DT_BOOL, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_BFLOAT16 = 33,
    DT_HIFLOAT8, DT_FLOAT8_E4M3FN, DT_FLOAT8_E5M2, DT_FLOAT4_E2M1, DT_FLOAT8_E8M0, DT_FLOAT4_E1M2,
    DT_MAX,
};
enum class TPosition {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, TSCM, MAX,
};
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class MatrixTraverse { NOSET, FIRSTM, FIRSTN };
enum class DequantType { SCALAR, TENSOR };

#define TILETUNE_MATMUL_CALLS(X) \
    X(SetAType) X(SetBType) X(SetCType) X(SetBiasType) X(SetDequantType) X(SetShape) \
    X(SetOrgShape) X(SetSingleShape) X(SetSingleRange) X(SetSplitRange) X(SetFixSplit) \
    X(SetAlignSplit) X(SetBias) X(EnableBias) X(SetBufferSpace) X(SetTraverse) X(SetDim) \
    X(SetALayout) X(SetBLayout) X(SetCLayout) X(SetBatchNum) X(SetBatchInfoForNormal) \
    X(SetDoubleBuffer) X(EnableMultiCoreSplitK) X(GetTiling) X(GetBaseM) X(GetBaseN) X(GetBaseK) \
    X(GetCoreNum) X(GetSingleShape)
// clang-format on

// A host may hold one as a member, so only its use counts.
#define TILETUNE_REFUSED_CALL(Name)                         \
    template <typename... Arguments>                        \
    int32_t Name(const Arguments&...) const {               \
        return tiletune::host::ask("unsupported", helper_); \
    }

class MatmulApiTilingBase {
public:
    explicit MatmulApiTilingBase(const char* helper) : helper_(helper) {}
    TILETUNE_MATMUL_CALLS(TILETUNE_REFUSED_CALL)

private:
    const char* helper_;
};

TILETUNE_REFUSED_HELPER(MatmulApiTiling)
TILETUNE_REFUSED_HELPER(MultiCoreMatmulTiling)
TILETUNE_REFUSED_HELPER(BatchMatmulTiling)

}  // namespace matmul_tiling
