// Configurations of Matmul. No Matmul runs, so they keep only the sizes that a kernel may read
// back.
#pragma once

namespace tiletune {

constexpr void keep_sizes(MatmulConfig&, AnyArgument) {}
constexpr void keep_sizes(MatmulConfig& config, const MatmulShapeParams& shape) {
    config.singleCoreM = shape.singleCoreM, config.basicM = shape.basicM;
    config.singleCoreN = shape.singleCoreN, config.basicN = shape.basicN;
    config.singleCoreK = shape.singleCoreK, config.basicK = shape.basicK;
}

}  // namespace tiletune

template <MatmulConfigMode kMode, typename... Parts>
constexpr MatmulConfig GetMMConfig(const Parts&... parts) {
    MatmulConfig config;
    config.doNorm = kMode == MatmulConfigMode::CONFIG_NORM;
    config.doMultiDataLoad = kMode == MatmulConfigMode::CONFIG_MDL;
    config.doSpecialMDL = kMode == MatmulConfigMode::CONFIG_SPECIALMDL;
    config.doIBShareNorm = kMode == MatmulConfigMode::CONFIG_IBSHARE;
    (tiletune::keep_sizes(config, parts), ...);
    return config;
}

constexpr MatmulConfig CFG_NORM = GetMMConfig<MatmulConfigMode::CONFIG_NORM>();
constexpr MatmulConfig CFG_MDL = GetMMConfig<MatmulConfigMode::CONFIG_MDL>();
constexpr MatmulConfig CFG_IBSHARE_NORM = GetMMConfig<MatmulConfigMode::CONFIG_IBSHARE>();

constexpr MatmulConfig GetNormalConfig(TILETUNE_ANY_ARGUMENTS) { return CFG_NORM; }
constexpr MatmulConfig GetMDLConfig(TILETUNE_ANY_ARGUMENTS) { return CFG_MDL; }
constexpr MatmulConfig GetIBShareNormConfig(TILETUNE_ANY_ARGUMENTS) { return CFG_IBSHARE_NORM; }
constexpr MatmulConfig GetSpecialMDLConfig(TILETUNE_ANY_ARGUMENTS) {
    return GetMMConfig<MatmulConfigMode::CONFIG_SPECIALMDL>();
}
constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k, TILETUNE_ANY_ARGUMENTS) {
    MatmulConfig config;
    config.doBasicBlock = true, config.basicM = m, config.basicN = n, config.basicK = k;
    return config;
}

constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);
