// ge::Shape, which the library's tiling functions take.
#pragma once

#include <cstddef>
#include <vector>

#include "types.h"

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }
    graphStatus SetDim(size_t axis, int64_t size) {
        return axis < dims_.size() ? (dims_[axis] = size, GRAPH_SUCCESS) : GRAPH_FAILED;
    }
    // 0 for a scalar, and -1 where a size is not known.
    int64_t GetShapeSize() const {
        int64_t size = !dims_.empty();
        for (int64_t each : dims_) size = each < 0 || size < 0 ? -1 : size * each;
        return size;
    }

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge
