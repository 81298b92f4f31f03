// What both the library's calls and their host functions take.
#pragma once

#include <cstdint>

namespace AscendC {

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
struct TransDataConfig {
    DataFormat srcFormat, dstFormat;
};

enum class ReducePattern : uint32_t { AR, RA, R, ARA, ARAR, ARARA, ARARAR };

}  // namespace AscendC
