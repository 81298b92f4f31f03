// The common library's figures of the chip.
#pragma once

#define TILETUNE_FIGURE(Name, value)                                                            \
    template <typename Context>                                                                 \
    uint32_t Name(const Context* context) {                                                     \
        [[maybe_unused]] auto& chip = *platform_ascendc::PlatformAscendCManager::GetInstance(); \
        return value;                                                                           \
    }

namespace Ops::Base {

TILETUNE_FIGURE(GetAivCoreNum, chip.GetCoreNumAiv())
TILETUNE_FIGURE(GetAicCoreNum, chip.GetCoreNumAic())
TILETUNE_FIGURE(GetUbSize, context->GetPlatformInfo()->ub_bytes)
TILETUNE_FIGURE(GetWorkspaceSize, chip.GetLibApiWorkSpaceSize())
TILETUNE_FIGURE(GetUbBlockSize, 32)
TILETUNE_FIGURE(GetVRegSize, 256)
TILETUNE_FIGURE(GetCacheLineSize, 256)
TILETUNE_FIGURE(GetSectorCacheLineSize, 128)
TILETUNE_FIGURE(GetNddmaDcacheSize, 8192)
TILETUNE_FIGURE(GetSimtMaxThreadNum, 2048)
TILETUNE_FIGURE(GetSimtMaxDCacheSize, 131072)

}  // namespace Ops::Base
