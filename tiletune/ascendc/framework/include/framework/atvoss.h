// The templates for the Ascend 950, by name only: a class that serves both chips may point to them.
#pragma once

namespace Ops::Base {

struct EleBaseTilingData;
using EleBaseTilingDataV2 = EleBaseTilingData;
struct EleBaseTilingData16B;
struct EleBaseTilingData24B;
struct EleBaseTilingData32B;
struct BroadcastTilingData;
struct ReduceOpTilingData;
struct ReduceOpInputParam;

struct ElewiseCompileInfo {
    uint64_t coreNum = 0, ubSize = 0;
};

}  // namespace Ops::Base
