// Repositories define functions of these names too, so only this header may declare them.
#pragma once

namespace Ops::Base {

// Whether the chip is an Ascend 950.
inline bool IsRegbaseSocVersion(const gert::TilingParseContext*) { return false; }
inline bool IsRegbaseSocVersion(const gert::TilingContext*) { return false; }

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape one = {1};
    return shape.IsScalar() ? one : shape;
}

}  // namespace Ops::Base
