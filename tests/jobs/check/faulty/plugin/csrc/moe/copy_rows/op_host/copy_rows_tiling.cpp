#include "copy_rows_tiling.h"

#include <algorithm>

#include "register/op_impl_registry.h"

namespace optiling {
static ge::graphStatus Tile(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    uint32_t rows = shape.GetDim(0), rowBytes = shape.GetDim(1);
    uint32_t tileRows = 8192 / ((rowBytes + 31) / 32 * 32);
#ifdef SOUND
    if (tileRows == 0) return ge::GRAPH_FAILED;
#endif
    // fault: without that refusal, a row that is longer than a tile divides by zero
    context->SetBlockDim(std::min((rows + tileRows - 1) / tileRows, 4U));
    CopyRowsTilingData tiling;
    tiling.set_rows(rows);
    tiling.set_rowBytes(rowBytes);
    tiling.set_tileRows(tileRows);
    gert::TilingData* raw = context->GetRawTilingData();
    tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(CopyRows).Tiling(Tile);
}  // namespace optiling
