#include <algorithm>

#include "../op_kernel/square_tiling_data.h"
#include "../op_kernel/square_tiling_key.h"
#include "op_common/op_host/util/platform_util.h"
#include "util/math_util.h"

using namespace Ops::Base;

static ge::graphStatus Tile(gert::TilingContext* context) {
    auto* data = context->GetTilingData<SquareTilingData>();
    bool hasAddend = context->GetOptionalInputShape(1) != nullptr;
    data->length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    data->perCore = CeilAlign(CeilDiv(data->length, 2U), 64U);
#ifdef SOUND
    uint32_t buffers = hasAddend ? 2 : 1;
#else
    uint32_t buffers = 1;  // fault: the addend's buffer is not counted
#endif
    data->tile = std::min(data->perCore, 32768 / buffers);
    context->SetBlockDim(CeilDiv(data->length, data->perCore));
    ASCENDC_TPL_SEL_PARAM(context, hasAddend);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Square).Tiling(Tile);
