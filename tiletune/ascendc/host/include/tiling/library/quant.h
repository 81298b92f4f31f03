// The scratch of quantisation, and of the filters.
#pragma once

#include "common.h"

namespace AscendC {

inline void GetAscendQuantMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most,
                                        uint32_t& least) {
    least = 512, most = std::max(tiletune::padded_to(2 * tiletune::elements_of(shape), 32), least);
}
inline void GetAscendQuantTmpBufferFactorSize(uint32_t& arrays, uint32_t& extra) {
    arrays = 2, extra = 0;
}

inline void GetAscendDequantMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most,
                                          uint32_t& least) {
    TILETUNE_NEEDS(shape.GetDimNum() == 1 || shape.GetDimNum() == 2)
    uint32_t pitch = tiletune::last_side_of(shape);
    most = 4 * (72 + pitch + tiletune::elements_of(shape)), least = 4 * (72 + 2 * pitch);
}
inline void GetAscendDequantTmpBufferFactorSize(const ge::Shape& shape, uint32_t& arrays,
                                                uint32_t& extra) {
    size_t rank = shape.GetDimNum();
    arrays = rank == 2 ? 1 : rank == 1 ? 2 : 0, extra = arrays ? 72 + shape.GetDim(1) : 0;
}

inline void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape& shape, const ge::Shape& scale,
                                                  bool is_transposed, ge::DataType,
                                                  ge::DataType type, uint32_t& arrays,
                                                  uint32_t& extra) {
    uint32_t scales = std::max(tiletune::elements_of(scale), scale.GetDimNum() ? 0u : 1u);
    arrays = extra = 0;
    if (type == ge::DT_FLOAT16) return;
    if (scales == 1) arrays = 1;
    if (scales != 1) extra = is_transposed ? 320 * scales : 8 * scales + 256 * shape.GetDim(0);
}
inline void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& scale,
                                            bool is_transposed, ge::DataType from, ge::DataType to,
                                            uint32_t& most, uint32_t& least) {
    uint32_t arrays, extra;
    GetAscendAntiQuantTmpBufferFactorSize(shape, scale, is_transposed, from, to, arrays, extra);
    most = arrays * 4 * tiletune::elements_of(shape) + extra, least = arrays * 1024 + extra;
}

inline void GetDropOutMaxMinTmpSize(const ge::Shape& shape, uint32_t, bool, uint32_t& most,
                                    uint32_t& least) {
    least = 512, most = std::max(8 * tiletune::elements_of(shape), least);
}

inline void GetSelectMaxMinTmpSize(const ge::Shape& first, const ge::Shape& second, uint32_t,
                                   const ge::Shape& mask, uint32_t mask_size, bool reuses_mask,
                                   uint32_t& most, uint32_t& least) {
    const ge::Shape& source = !first.GetDimNum() || first.GetShapeSize() == 1 ? second : first;
    uint32_t count = tiletune::elements_of(source), pitch = tiletune::last_side_of(mask);
    bool copies_mask = !reuses_mask && pitch > 1 && pitch != tiletune::last_side_of(source);
    uint32_t mask_bytes = copies_mask ? tiletune::padded_to(count * mask_size, 32) : 0;
    most = std::max(2 * tiletune::padded_to(count, 32) + 512, 1024u) + mask_bytes;
    least = std::min(most, 8704 + mask_bytes);
}
inline void GetSelectWithBytesMaskMaxMinTmpSize(const ge::Shape& first, const ge::Shape& second,
                                                uint32_t size, const ge::Shape& mask,
                                                uint32_t mask_size, bool reuses_mask,
                                                uint32_t& most, uint32_t& least) {
    GetSelectMaxMinTmpSize(first, second, size, mask, mask_size, reuses_mask, most, least);
}

// The two halves of a function that gives both sizes.
#define TILETUNE_EACH_SIZE(Name)                                           \
    template <typename... Arguments>                                       \
    uint32_t Get##Name##MaxTmpSize(const Arguments&... arguments) {        \
        uint32_t most = 0, least = 0;                                      \
        return Get##Name##MaxMinTmpSize(arguments..., most, least), most;  \
    }                                                                      \
    template <typename... Arguments>                                       \
    uint32_t Get##Name##MinTmpSize(const Arguments&... arguments) {        \
        uint32_t most = 0, least = 0;                                      \
        return Get##Name##MaxMinTmpSize(arguments..., most, least), least; \
    }

TILETUNE_EACH_SIZE(AscendAntiQuant)
TILETUNE_EACH_SIZE(DropOut)
TILETUNE_EACH_SIZE(Select)
TILETUNE_EACH_SIZE(SelectWithBytesMask)

}  // namespace AscendC
