// One call of the library, which is made only if the host's bounds for its scratch are as told.
#include "acl/acl.h"  // only sources with host code are given the host's headers
#include "kernel_operator.h"
#include "tiling/tiling_api.h"
#include "traced.h"

using namespace AscendC;

constexpr CumSumConfig DOWN = {false, false, true};

template <typename T>
void Call(const Traced& told, uint32_t key)
{
    TPipe pipe;
    TBuf<> dstBuf, srcBuf, smallBuf, tmp;
    pipe.InitBuffer(dstBuf, 32768), pipe.InitBuffer(srcBuf, 32768), pipe.InitBuffer(smallBuf, 10240);
    pipe.InitBuffer(tmp, std::max(told.bytes, 32u));
    auto [rows, pitch, columns, bytes, toldLeast, toldMost] = told;
    uint32_t size = sizeof(T), count = rows * pitch, least = 0, most = 0;
    auto scratch = tmp.Get<uint8_t>();
    auto dst = dstBuf.Get<T>(), src = srcBuf.Get<T>(count);
    auto small = [&](int n) { return smallBuf.Get<T>()[n * 2048 / size]; };
    auto agrees = [&] { return least == told.least && most == told.most; };
    ge::Shape matrix({rows, pitch}), three({1, rows, pitch}), four({1, rows, pitch, columns});
    SoftMaxShapeInfo shape = {rows, pitch, rows, columns};
    SoftMaxTiling tiling;
    SetVectorMask<T>(3);

    if (key < 2) {
        least = GetSoftMaxMinTmpSize(matrix, size, false), most = GetSoftMaxMaxTmpSize(matrix, size, false);
        SoftMaxTilingFunc(matrix, size, bytes, tiling);
        if (agrees() && key == 0) SoftMax<T>(dst, small(0), small(1), src, scratch, tiling, shape);
        if (agrees() && key == 1) SimpleSoftMax<T>(dst, small(0), small(1), src, scratch, tiling, shape);
    } else if (key < 4) {
        least = GetSoftMaxFlashV2MinTmpSize(matrix, size, size, key == 3);
        most = GetSoftMaxFlashV2MaxTmpSize(matrix, size, size, key == 3);
        SoftMaxFlashV2TilingFunc(matrix, size, size, bytes, tiling, key == 3);
        auto sum = small(0), max = small(1);
        if (agrees() && key == 2) SoftmaxFlashV2<T>(dst, sum, max, src, small(2), sum, max, scratch, tiling, shape);
        if (agrees() && key == 3) SoftmaxFlashV2<T, true>(dst, sum, max, src, small(2), sum, max, scratch, tiling, shape);
    } else if (key == 4) {
        LayerNormTiling norm;
        GetLayerNormMaxMinTmpSize(four, size, false, most, least), GetLayerNormNDTilingInfo(four, bytes, size, false, norm);
        if (agrees()) LayerNorm<T>(dst, small(0), small(1), src, small(2), small(3), scratch, T(1), norm);
    } else if (key == 5) {
        RmsNormTiling norm;
        GetRmsNormMaxMinTmpSize(three, size, most, least);
        GetRmsNormTilingInfo(three, ge::Shape({1, rows, columns}), bytes, size, norm);
        if (agrees()) RmsNorm<T>(dst, src, small(0), scratch, T(1), norm);
    } else if (key < 8) {
        GetAscendQuantMaxMinTmpSize(matrix, size, most, least);
        auto narrow = dstBuf.Get<int8_t>();
        if (agrees() && key == 6) AscendQuant(narrow, src, scratch, 2.0f, 1.0f, count);
        if (agrees() && key == 7) AscendQuant(narrow, src, scratch, small(0), small(1), pitch, pitch, count);
    } else if (key == 8) {
        GetAscendDequantMaxMinTmpSize(matrix, 4, most, least);
        auto scale = smallBuf.Get<std::conditional_t<sizeof(T) == 2, uint64_t, float>>();
        if (agrees()) AscendDequant(dst, srcBuf.Get<int32_t>(), scale, scratch, DequantParams{rows, pitch, pitch});
    } else if (key == 9) {
        GetSelectWithBytesMaskMaxMinTmpSize(matrix, ge::Shape({1}), size, matrix, 1, true, most, least);
        if (agrees()) SelectWithBytesMask(dst, src, T(1), smallBuf.Get<uint8_t>(), scratch, {rows, pitch, pitch});
    } else if (key < 12) {
        GetCumSumMaxMinTmpSize(matrix, size, key == 10, false, most, least);
        if (agrees() && key == 10) CumSum<T>(dst, small(0), src, scratch, {rows, pitch});
        if (agrees() && key == 11) CumSum<T, DOWN>(dst, small(0), src, scratch, {rows, pitch});
    } else {
        using U = std::conditional_t<sizeof(T) == 2, half, bfloat16_t>;
        ge::DataType type = sizeof(T) == 2 ? ge::DT_FLOAT16 : ge::DT_BF16;
        GetAscendAntiQuantMaxMinTmpSize(matrix, ge::Shape({1, pitch}), false, ge::DT_INT8, type, most, least);
        auto scale = smallBuf.Get<U>(pitch);
        if (agrees()) AscendAntiQuant<int8_t, U, false>(dstBuf.Get<U>(), srcBuf.Get<int8_t>(count), scale, scale, scratch, rows);
    }
    Duplicate<T, false>(dst, T(0), MASK_PLACEHOLDER, 1, 1, 8);  // shows the mask that is left
}

extern "C" __global__ __aicore__ void traced(GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(told, tiling);
    for (uint32_t key = 0; key < 13; ++key) {
        if (TILING_KEY_IS(key)) Call<half>(told, key);
        if (TILING_KEY_IS(100 + key)) Call<float>(told, key);
    }
}
