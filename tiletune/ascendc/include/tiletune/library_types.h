// The shapes and options that the library's calls take.
#pragma once

#include "library_enums.h"
#include "library_tilings.h"
#include "tensors.h"

namespace AscendC {

struct TopKInfo {
    int32_t outter = 1, inner, n;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig {
    bool isCheckTiling;
    uint32_t oriSrcM, oriSrcK;
    SoftmaxMode mode;

    constexpr SoftmaxConfig(bool checks, uint32_t rows = 0, uint32_t columns = 0,
                            SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL)
        : isCheckTiling(checks), oriSrcM(rows), oriSrcK(columns), mode(mode) {}
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {true};
struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};
struct SoftMaxParams {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0, loopCnt = 1, splitMeanCnt = 8;
    float alpha = 0.9375;
};
struct LastAxisShapeND {
    uint32_t m, k;
};
struct ReduceLastND {
    uint32_t originalSrcM, originalSrcK, srcM, srcK, dstM, dstK;
};
struct BroadCastLastND {
    uint32_t dstM, dstK, srcM, srcK;
};

struct AscendQuantConfig {
    uint32_t calcCount, offsetCount, scaleCount, workLocalSize;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {};
struct DequantParams {
    uint32_t m, n, calCount;
};
struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

struct LayerNormConfig {
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
constexpr LayerNormConfig GetLayerNormNormalConfig() { return {}; }
inline constexpr LayerNormConfig LNCFG_NORM = {};
struct LayerNormPara {
    uint32_t aLength, rLength, rLengthWithPadding;
};
struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
constexpr NormalizeConfig GetNormalizeConfig(bool no_beta, bool no_gamma) {
    return {ReducePattern::AR, -1, no_beta, no_gamma};
}
inline constexpr NormalizeConfig NLCFG_NORM = {}, NLCFG_NOOPT = GetNormalizeConfig(true, true);
inline constexpr NormalizeConfig NLCFG_NOBETA = GetNormalizeConfig(true, false);
inline constexpr NormalizeConfig NLCFG_NOGAMMA = GetNormalizeConfig(false, true);
struct NormalizePara {
    uint32_t aLength, rLength, rLengthWithPadding;
};

struct WelfordUpdateConfig {
    bool isInplace;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {};
struct WelfordUpdateParam {
    uint32_t rnLength, abLength, abComputeLength;
    float nRec;
};
struct WelfordFinalizePara {
    uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
    float abRec, rRec;
};

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};
struct CumSumInfo {
    uint32_t outter = 0, inner = 0;
};

constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1, DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3, DROPOUT_MODE_BIT_MISALIGN = 4;
struct DropOutShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};
struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

struct PadParams {
    uint16_t leftPad, rightPad;
    int32_t padValue;

    constexpr PadParams() : PadParams(0, 0, 0) {}
    constexpr PadParams(uint16_t left, uint16_t right, int32_t value)
        : leftPad(left), rightPad(right), padValue(value) {}
};
struct UnPadParams {
    uint16_t leftPad, rightPad;

    constexpr UnPadParams() : UnPadParams(0, 0) {}
    constexpr UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}
};

// A shape as a matrix whose rows are its last axis.
inline LastAxisShapeND GetLastAxisShapeND(const ShapeInfo& info) {
    uint32_t rows = 1;
    for (int axis = 0; axis + 1 < info.shapeDim; ++axis) rows *= info.shape[axis];
    return {rows, info.shapeDim ? info.shape[info.shapeDim - 1] : 0};
}
inline LastAxisShapeND GetLastAxisOriginShapeND(const ShapeInfo& info) {
    return GetLastAxisShapeND({info.originalShapeDim, info.originalShape});
}

}  // namespace AscendC

namespace tiletune {

// Where a softmax is given no shape, it takes that of its source.
template <typename T>
TILETUNE_CALL AscendC::SoftMaxShapeInfo softmax_shape(const AscendC::SoftMaxShapeInfo& given,
                                                      const AscendC::LocalTensor<T>& src) {
    if ((given.srcM && given.srcK) || !src.shape_info) return given;
    auto stored = GetLastAxisShapeND(*src.shape_info);
    auto original = GetLastAxisOriginShapeND(*src.shape_info);
    return {stored.m, stored.k, original.m, original.k};
}

// So does AscendAntiQuant for a side of its scale.
template <typename T>
TILETUNE_CALL uint32_t side(uint32_t given, const AscendC::LocalTensor<T>& tensor, int axis) {
    return given || !tensor.shape_info ? given : tensor.shape_info->shape[axis];
}

// Several norms leave the size of their last pass in the caller's tiling, as that of every pass.
TILETUNE_CALL int64_t keep_tail(const uint32_t& elements, uint32_t tail_elements,
                                const uint32_t& lines, uint32_t tail_lines) {
    if (tail_elements) const_cast<uint32_t&>(elements) = tail_elements;
    if (tail_elements) const_cast<uint32_t&>(lines) = tail_lines;
    return 0;
}

}  // namespace tiletune
