// A Matmul's tiling at compile time. Only the sizes that its configuration gives are filled in.
#pragma once

namespace AscendC {

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

template <typename...>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t = 0) {
    MatmulApiStaticTiling tiling;
    tiling.cfg = config;
    tiling.singleCoreM = config.singleCoreM, tiling.baseM = config.basicM;
    tiling.singleCoreN = config.singleCoreN, tiling.baseN = config.basicN;
    tiling.singleCoreK = config.singleCoreK, tiling.baseK = config.basicK;
    return tiling;
}

}  // namespace AscendC
