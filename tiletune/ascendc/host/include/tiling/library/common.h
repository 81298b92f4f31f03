// What the library's host functions share. Their figures are those of asc-devkit for the
// architecture 2201, at commit 0da921b9.
#pragma once

#include <algorithm>
#include <cstdio>

#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "tiletune/library_enums.h"
#include "tiletune/library_tilings.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

#define TILETUNE_HOST_UINT32(name) TILING_DATA_FIELD_DEF(uint32_t, name)
#define TILETUNE_HOST_TILING(Name, FIELDS) \
    BEGIN_TILING_DATA_DEF(Name)            \
    FIELDS(TILETUNE_HOST_UINT32, TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF

TILETUNE_LIBRARY_TILINGS(TILETUNE_HOST_TILING)

}  // namespace optiling

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC

// The vendor's function logs such a fault, and leaves its results as they were.
#define TILETUNE_NEEDS(condition, ...)                          \
    if (!(condition)) {                                         \
        fprintf(stderr, "%s needs %s\n", __func__, #condition); \
        return __VA_ARGS__;                                     \
    }

// A parameter that takes either class of one of the library's tilings.
#define TILETUNE_EITHER(Name) tiletune::Either<::AscendC::tiling::Name, ::optiling::Name>

namespace tiletune {

template <typename Plain, typename WithSetters>
class Either {
public:
    Either(Plain& tiling) : fields_(&tiling) {}
    Either(WithSetters& tiling) : fields_(tiling.tiletune_bytes()) {}

    Plain get() const {
        Plain tiling;
        memcpy(static_cast<void*>(&tiling), fields_, sizeof tiling);
        return tiling;
    }
    void set(const Plain& tiling) const { memcpy(fields_, &tiling, sizeof tiling); }

private:
    void* fields_;
};

constexpr uint32_t groups_of(uint32_t count, uint32_t size) { return (count + size - 1) / size; }
constexpr uint32_t padded_to(uint32_t count, uint32_t size) {
    return groups_of(count, size) * size;
}
constexpr bool is_real(uint32_t size) { return size == 2 || size == 4; }

inline uint32_t elements_of(const ge::Shape& shape) { return shape.GetShapeSize(); }
inline uint32_t side_of(const ge::Shape& shape, size_t axis) { return shape.GetDim(axis); }
inline uint32_t last_side_of(const ge::Shape& shape) { return shape.GetDim(shape.GetDimNum() - 1); }

}  // namespace tiletune
