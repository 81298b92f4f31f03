#include "../op_kernel/shift_tiling_data.h"
#include "../op_kernel/shift_tiling_key.h"
#include "op_common/op_host/util/platform_util.h"
#include "util/math_util.h"

using namespace Ops::Base;

IMPL_OP_OPTILING(Shift).Tiling([](gert::TilingContext* context) {
    auto* data = context->GetTilingData<ShiftTilingData>();
    data->length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    data->perCore = CeilAlign(CeilDiv(data->length, GetAivCoreNum(context)), 128U);
    data->amount = *context->GetRequiredInputTensor(2)->GetData<int32_t>();
    context->SetBlockDim(CeilDiv(data->length, data->perCore));
    uint64_t dtype = context->GetInputDesc(0)->GetDataType();
    ASCENDC_TPL_SEL_PARAM(context, dtype, 128, context->GetOptionalInputShape(1) != nullptr);
    return ge::GRAPH_SUCCESS;
});
