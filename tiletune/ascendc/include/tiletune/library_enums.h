// What both the library's calls and their host functions take.
#pragma once

#include <cstdint>

namespace AscendC {

enum class ReducePattern : uint32_t { AR, RA, R, ARA, ARAR, ARARA, ARARAR };

}  // namespace AscendC
