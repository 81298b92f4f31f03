// The older way in which a host asks which chip it is on.
#pragma once

#include <string>

#include "tiling/platform/platform_ascendc.h"

namespace fe {

struct OptionalInfo {
    std::string soc_version;
};

struct PlatformInfo {
    struct {
        std::string short_soc_version;
    } str_info;
    struct {
        uint32_t ai_core_cnt, vector_core_cnt;
    } soc_info;
};

struct PlatformInfoManager {
    static PlatformInfoManager& Instance();
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& more);
};

}  // namespace fe
