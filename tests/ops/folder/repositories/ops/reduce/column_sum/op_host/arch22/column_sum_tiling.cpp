#include "op_host/checks.h"
#include "register/tilingdata_base.h"
#include "split.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Extent)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF(uint16_t, columns);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(ColumnSumTiling)
TILING_DATA_FIELD_DEF(uint8_t, blockDim);
TILING_DATA_FIELD_DEF_STRUCT(Extent, extent);
TILING_DATA_FIELD_DEF(uint32_t, perCore);
TILING_DATA_FIELD_DEF(float, scale);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ColumnSum, ColumnSumTiling)

BEGIN_TILING_DATA_DEF(OneCoreTiling)
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF_ARR(uint64_t, 2, spare);
TILING_DATA_FIELD_DEF(uint32_t, perCore);
TILING_DATA_FIELD_DEF_STRUCT(Extent, extent);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ColumnSum_1, OneCoreTiling)

static_assert(sizeof(Extent) == 216 + 2 * 32);
static_assert(sizeof(ColumnSumTiling) == 216 + 3 * 32 + sizeof(Extent) + 24);

struct CompileInfo {
    uint32_t cores;
};

static ge::graphStatus Parse(gert::TilingParseContext* context) {
    platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
    context->GetCompiledInfo<CompileInfo>()->cores = chip.GetCoreNumAiv();
    return ge::GRAPH_SUCCESS;
}

template <typename Data>
static void Save(Data& data, gert::TilingContext* context, uint32_t perCore) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    data.extent.set_rows(shape[0]);
    data.extent.set_columns(shape[1]);
    data.set_perCore(perCore);
    data.set_scale(*context->GetAttrs()->GetFloat(0));
    gert::TilingData* raw = context->GetRawTilingData();
    data.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(data.GetDataSize());
}

static ge::graphStatus Tile(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    REQUIRE(shape[1] % 8 == 0, "%ld columns are no whole blocks", shape[1]);  // refuses
    uint32_t perCore = RowsPerCore(shape[0], context->GetCompileInfo<CompileInfo>()->cores);
    uint32_t cores = (shape[0] + perCore - 1) / perCore;
    context->SetBlockDim(cores);
    context->SetTilingKey(cores == 1);
    if (cores == 1) {
        OneCoreTiling data;
        Save(data, context, perCore);
    } else {
        ColumnSumTiling data;
        data.set_blockDim(cores);
        Save(data, context, perCore);
    }
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(ColumnSum).Tiling(Tile).TilingParse<CompileInfo>(Parse);
}  // namespace optiling
