// The tiling structs of the library's calls. The build, the host's classes and the reader of users'
// structs all take them from here.
#pragma once

#if __has_include(<cstdint>)  // that reader has no system headers
#include <cstdint>
#endif

// The fields of each, in order: U(name) is a uint32_t, and F(type, name) any other.
// clang-format off
#define TILETUNE_SOFTMAX_FIELDS(U, F) \
    U(srcM) U(srcK) U(srcSize) U(outMaxM) U(outMaxK) U(outMaxSize) U(splitM) U(splitK) \
    U(splitSize) U(reduceM) U(reduceK) U(reduceSize) U(rangeM) U(tailM) U(tailSplitSize) \
    U(tailReduceSize)
#define TILETUNE_LAYER_NORM_FIELDS(U, F) \
    U(bLength) U(sLength) U(hLength) U(originalHLength) U(inputXSize) U(meanVarSize) \
    U(numberOfTmpBuf) U(meanTmpTensorPos) U(meanTmpTensorSize) U(varianceTmpTensorPos) \
    U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) \
    U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) \
    U(inputTailPos) U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) \
    U(bsCurLength) F(float, lastDimValueBack)
#define TILETUNE_LAYER_NORM_SEPARATE_FIELDS(U, F) \
    U(aLength) U(rLength) U(halfAddRepeatTimes) U(rHeadLength) F(float, k2Rec) F(float, k2RRec) \
    U(inputXSize) U(meanVarSize) U(numberOfTmpBuf) U(varianceTmpTensorPos) \
    U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) \
    U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) \
    U(inputTailPos) U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos) U(arCurLength) \
    U(aCurLength) F(float, rValueBack)
#define TILETUNE_LAYER_NORM_GRAD_FIELDS(U, F) \
    U(stackBufferSize) U(bLength) U(sLength) U(hLength) U(originalHLength) U(oneCalSize) \
    U(nohCalSize) U(loopNum) U(tailSize) U(nohTailSize) U(tmpTensorBSHPos) U(tmpTensorBSHSize) \
    U(pdVarTensorPos) U(pdVarTensorSize) U(pdMeanTensorPos) U(pdMeanTensorSize) U(x1TensorPos) \
    U(x1TensorSize) U(x2TensorPos) U(x2TensorSize) U(x3TensorPos) U(x3TensorSize) \
    U(tmpTensorPos) U(tmpTensorSize) U(tmpTensor1Pos) U(tmpTensor1Size) U(tmpTensor2Pos) \
    U(tmpTensor2Size) U(lastDimValueBack) U(lastDimValueBackMulTwo)
#define TILETUNE_LAYER_NORM_GRAD_BETA_FIELDS(U, F) \
    U(stackBufferSize) U(bLength) U(sLength) U(hLength) U(originalHLength) U(bshLength) \
    U(bsLength) U(oneCalSize) U(numberOfTmpBuf) U(loopRound) U(inputTailSize) U(inputTailPos) \
    U(bsTailSize) U(bshCurLength) U(bsCurLength) U(gammaTempTensorPos) U(betaTempTensorPos) \
    U(inputDyTmpTensorPos) U(resForGammaTmpTensorPos) U(reserved)
#define TILETUNE_RMS_NORM_FIELDS(U, F) \
    U(bLength) U(sLength) U(hLength) U(originalHLength) F(float, reciprocalOfHLength) \
    U(mainBshLength) U(mainBsLength) U(mainBsLengthAlign) U(loopRound) U(inputTailPos) \
    U(tailBshLength) U(tailBsLength)
#define TILETUNE_BATCH_NORM_FIELDS(U, F) \
    U(originalBLength) U(meanVarSize) U(meanTmpTensorPos) U(varianceTmpTensorPos) U(tmpBufSize) \
    U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) \
    U(inputTailSize) U(inputTailPos) U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) \
    U(shCurLength) F(float, firstDimValueBack) U(castHalfRepStride) U(shCurLengthBlockNum) \
    U(castHalfOutRepStride)
#define TILETUNE_GROUP_NORM_FIELDS(U, F) \
    U(n) U(c) U(hw) U(g) U(d) U(hwAlignSize) U(dhwAlignSize) U(inputXSize) U(meanVarSize) \
    U(numberOfTmpBuf) U(meanTmpTensorPos) U(meanTmpTensorSize) U(varianceTmpTensorPos) \
    U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) \
    U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) \
    U(inputTailPos) U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) \
    U(bsCurLength) F(float, factor) F(bool, smallShape)
#define TILETUNE_PAD_FIELDS(U, F) \
    U(srcHeight) U(srcWidth) U(srcOriWidth) U(widthWithoutLastBlock) U(blocksPerRow) \
    U(heightTiling) U(heightFractal) U(heightFractalTail) U(mainLoopOffset) U(tailBlockOffset) \
    U(tmpBuffer1BlockNum) U(tmpBuffer1RowNum) U(tmpBuffer2Offset) U(widthTiling) U(widthFractal) \
    U(widthFractalTail) U(widthFractalTailAlingned) U(brcbTiling) U(brcbFractal) \
    U(brcbFractalTail) U(maxRepeatTimes) U(brcbTilingRepeatTimes) U(brcbTilingRepeatTimesTail) \
    U(brcbFractalTailRepeatTimes) U(brcbFractalTailRepeatTimesTail) U(reserved)
#define TILETUNE_UNPAD_FIELDS(U, F) \
    U(srcHeight) U(srcWidth) U(tmpBuffer1BlockNum) U(tmpBuffer1RowNum) U(tmpBuffer2Offset) \
    U(widthTiling) U(widthFractal) U(widthFractalTail)
#define TILETUNE_CONFUSION_TRANSPOSE_FIELDS(U, F) \
    U(param0) U(param1) U(param2) U(param3) U(param4) U(param5) U(param6) U(param7) U(param8) \
    U(param9) U(param10) U(param11) U(param12) U(param13) U(param14) U(param15) U(param16) \
    U(param17)
#define TILETUNE_TOPK_FIELDS(U, F) \
    F(int32_t, tmpLocalSize) F(int32_t, allDataSize) F(int32_t, innerDataSize) U(sortRepeat) \
    F(int32_t, mrgSortRepeat) F(int32_t, kAlignFourBytes) F(int32_t, kAlignTwoBytes) \
    F(int32_t, maskOffset) F(int32_t, maskVreducev2FourBytes) F(int32_t, maskVreducev2TwoBytes) \
    F(int32_t, mrgSortSrc1offset) F(int32_t, mrgSortSrc2offset) F(int32_t, mrgSortSrc3offset) \
    F(int32_t, mrgSortTwoQueueSrc1Offset) F(int32_t, mrgFourQueueTailPara1) \
    F(int32_t, mrgFourQueueTailPara2) F(int32_t, srcIndexOffset) U(copyUbToUbBlockCount) \
    F(int32_t, topkMrgSrc1MaskSizeOffset) F(int32_t, topkNSmallSrcIndexOffset) \
    U(vreduceValMask0) U(vreduceValMask1) U(vreduceIdxMask0) U(vreduceIdxMask1) \
    F(uint16_t, vreducehalfValMask0) F(uint16_t, vreducehalfValMask1) \
    F(uint16_t, vreducehalfValMask2) F(uint16_t, vreducehalfValMask3) \
    F(uint16_t, vreducehalfValMask4) F(uint16_t, vreducehalfValMask5) \
    F(uint16_t, vreducehalfValMask6) F(uint16_t, vreducehalfValMask7)

#define TILETUNE_LIBRARY_TILINGS(X) \
    X(SoftMaxTiling, TILETUNE_SOFTMAX_FIELDS) \
    X(LogSoftMaxTiling, TILETUNE_SOFTMAX_FIELDS) \
    X(DeepNormTiling, TILETUNE_LAYER_NORM_FIELDS) \
    X(LayerNormTiling, TILETUNE_LAYER_NORM_FIELDS) \
    X(LayerNormSeparateTiling, TILETUNE_LAYER_NORM_SEPARATE_FIELDS) \
    X(LayerNormGradTiling, TILETUNE_LAYER_NORM_GRAD_FIELDS) \
    X(LayerNormGradBetaTiling, TILETUNE_LAYER_NORM_GRAD_BETA_FIELDS) \
    X(RmsNormTiling, TILETUNE_RMS_NORM_FIELDS) \
    X(BatchNormTiling, TILETUNE_BATCH_NORM_FIELDS) \
    X(GroupNormTiling, TILETUNE_GROUP_NORM_FIELDS) \
    X(PadTiling, TILETUNE_PAD_FIELDS) \
    X(UnPadTiling, TILETUNE_UNPAD_FIELDS) \
    X(ConfusionTransposeTiling, TILETUNE_CONFUSION_TRANSPOSE_FIELDS) \
    X(TopkTiling, TILETUNE_TOPK_FIELDS)
// clang-format on

#define TILETUNE_FIELD(Type, name) Type name = 0;
#define TILETUNE_UINT32_FIELD(name) uint32_t name = 0;
#define TILETUNE_TILING_STRUCT(Name, FIELDS)          \
    namespace AscendC::tiling {                       \
    struct Name {                                     \
        FIELDS(TILETUNE_UINT32_FIELD, TILETUNE_FIELD) \
    };                                                \
    }                                                 \
    using AscendC::tiling::Name;

TILETUNE_LIBRARY_TILINGS(TILETUNE_TILING_STRUCT)

// Those of Matmul and HCCL, which no modelled call reads. A vector kernel's struct may hold them.
namespace AscendC::tiling {
struct TCubeTiling {
    int32_t usedCoreNum = 0, M = 0, N = 0, Ka = 0, Kb = 0, singleCoreM = 0, singleCoreN = 0;
    int32_t singleCoreK = 0, baseM = 0, baseN = 0, baseK = 0, depthA1 = 0, depthB1 = 0, stepM = 0;
    int32_t stepN = 0, isBias = 0, transLength = 0, iterateOrder = 0, shareMode = 0;
    int32_t shareL1Size = 0, shareL0CSize = 0, shareUbSize = 0, batchM = 0, batchN = 0;
    int32_t singleBatchM = 0, singleBatchN = 0, stepKa = 0, stepKb = 0, depthAL1CacheUB = 0;
    int32_t depthBL1CacheUB = 0, dbL0A = 0, dbL0B = 0, dbL0C = 0, ALayoutInfoB = 0;
    int32_t ALayoutInfoS = 0, ALayoutInfoN = 0, ALayoutInfoG = 0, ALayoutInfoD = 0;
    int32_t BLayoutInfoB = 0, BLayoutInfoS = 0, BLayoutInfoN = 0, BLayoutInfoG = 0;
    int32_t BLayoutInfoD = 0, CLayoutInfoB = 0, CLayoutInfoS1 = 0, CLayoutInfoN = 0;
    int32_t CLayoutInfoG = 0, CLayoutInfoS2 = 0, BatchNum = 0, mxTypePara = 0;
};
struct Mc2ServerCfg {
    uint32_t version = 0;
    uint8_t debugMode = 0, sendArgIndex = 0, recvArgIndex = 0, commOutArgIndex = 0;
    uint8_t reserved[8] = {};
};
struct Mc2HcommCfg {
    uint8_t skipLocalRankCopy = 0, skipBufferWindowCopy = 0, stepSize = 0;
    char reserved[13] = {}, groupName[128] = {}, algConfig[128] = {};
    uint32_t opType = 0, reduceType = 0;
};
struct Mc2InitTiling {
    uint8_t reserved[64] = {};
};
struct Mc2CcTiling {
    uint8_t reserved[512] = {};
};
}  // namespace AscendC::tiling
using AscendC::tiling::Mc2CcTiling, AscendC::tiling::Mc2HcommCfg, AscendC::tiling::Mc2InitTiling;
using AscendC::tiling::Mc2ServerCfg, AscendC::tiling::TCubeTiling;
