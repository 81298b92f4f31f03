// Key 1 takes several short rows at a time, and key 2 pieces of one long row.
#include "add_bias_tiling.h"

#include <algorithm>

#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr uint64_t kTileElements = 6000;

static uint64_t CeilDiv(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }

// Like most hosts, it does not check that the bias is as long as a row.
static ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape.GetDimNum() != 2 || shape.GetDim(0) < 1 || shape.GetDim(1) < 1) {
        return ge::GRAPH_FAILED;
    }
    uint64_t rows = shape.GetDim(0), columns = shape.GetDim(1);
    uint64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    uint64_t pitch = CeilDiv(columns, 8) * 8;
#ifdef SOUND
    bool isShort = pitch <= kTileElements;
#else
    bool isShort = columns / 8 * 8 <= kTileElements;  // fault: seven widths leave a tile no row
#endif
    AddBiasTilingData tiling;
    tiling.set_rows(rows);
    tiling.set_columns(columns);
    tiling.set_rowsPerCore(CeilDiv(rows, cores));
    tiling.set_tileRows(isShort ? std::min<uint64_t>(kTileElements / pitch, 16) : 1);
    tiling.set_tileColumns(isShort ? pitch : kTileElements);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetTilingKey(isShort ? 1 : 2);
    context->SetBlockDim(CeilDiv(rows, tiling.get_rowsPerCore()));
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(AddBias).Tiling(Tile);

}  // namespace optiling
