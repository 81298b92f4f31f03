// The common library's questions about shapes. A size of -1 is unknown, and a lone -2 a rank.
#pragma once

namespace Ops::Base {

template <typename Rank, typename Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
    int64_t count = rank, at = axis;
    return count ? -count <= at && at < count : !at;
}

inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownRank(const gert::Shape& shape) {
    return shape == gert::Shape{ge::UNKNOWN_DIM_NUM};
}

inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
    shape = {};
    while (rank-- > 0) shape.AppendDim(ge::UNKNOWN_DIM);
}

inline bool IsUnknownShape(const gert::Shape& shape) {
    return std::count(&shape[0], &shape[shape.GetDimNum()], ge::UNKNOWN_DIM);
}

}  // namespace Ops::Base
