// TransData, and as much of Layout as it needs.
#pragma once

#include <tuple>

#include "generated/calls.h"

namespace AscendC {

namespace Std {
using std::get, std::make_tuple, std::tuple, std::tuple_element, std::tuple_size;
}

template <typename... Sides>
using Shape = Std::tuple<Sides...>;
template <typename... Pitches>
using Stride = Std::tuple<Pitches...>;

template <typename... Sides>
constexpr Shape<Sides...> MakeShape(const Sides&... sides) {
    return {sides...};
}
template <typename... Pitches>
constexpr Stride<Pitches...> MakeStride(const Pitches&... pitches) {
    return {pitches...};
}

template <typename ShapeType, typename StrideType>
class Layout {
public:
    constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
        : shape_(shape), stride_(stride) {}
    constexpr ShapeType GetShape() const { return shape_; }
    constexpr StrideType GetStride() const { return stride_; }

private:
    ShapeType shape_;
    StrideType stride_;
};

template <typename ShapeType, typename StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape,
                                                   const StrideType& stride) {
    return {shape, stride};
}

template <typename From, typename To>
struct TransDataParams {
    From srcLayout;
    To dstLayout;
};

}  // namespace AscendC

namespace tiletune {

// The side that is NCDHW tells the shape. The call does not look at the other.
template <const AscendC::TransDataConfig& kConfig, typename T, typename Params, typename... Scratch>
TILETUNE_CALL void trans_data(const AscendC::LocalTensor<T>& dst,
                              const AscendC::LocalTensor<T>& src, const Params& params,
                              const Scratch&... scratch) {
    constexpr int kFrom = int(kConfig.srcFormat), kTo = int(kConfig.dstFormat);
    constexpr int kPlain = int(AscendC::DataFormat::NCDHW);
    static_assert((kFrom == kPlain && kTo > kPlain) || (kTo == kPlain && kFrom > kPlain),
                  "TransData goes between NCDHW and NDC1HWC0 or FRACTAL_Z_3D");
    auto [n, c, d, h, w] =
        std::get<kTo == kPlain>(std::tie(params.srcLayout, params.dstLayout)).GetShape();
    int64_t shape[5] = {int64_t(n), int64_t(c), int64_t(d), int64_t(h), int64_t(w)};
    note::TransData(kCaller, dst, src, kFrom, kTo, shape, scratch...);
}

}  // namespace tiletune

namespace AscendC {

template <const TransDataConfig& kConfig, typename T, typename From, typename To>
TILETUNE_CALL void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<uint8_t>& scratch,
                             const TransDataParams<From, To>& params) {
    tiletune::trans_data<kConfig>(dst, src, params, scratch);
}

template <const TransDataConfig& kConfig, typename T, typename From, typename To>
TILETUNE_CALL void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const TransDataParams<From, To>& params) {
    tiletune::trans_data<kConfig>(dst, src, params);
}

}  // namespace AscendC
