// The definition, the shape inference and the tiling function of z = x + alpha * y.
#include "../op_kernel/scaled_add_tiling_data.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

constexpr uint64_t kBlockBytes = 32;
constexpr uint64_t kBuffers = 6;  // two each for x, y and z

uint64_t CeilDiv(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }

ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape != context->GetInputShape(1)->GetStorageShape() || shape.GetShapeSize() == 0) {
        return ge::GRAPH_FAILED;
    }
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    uint64_t block = kBlockBytes / ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());

    auto* tiling = context->GetTilingData<ScaledAddTilingData>();
    tiling->totalLength = shape.GetShapeSize();
    tiling->perCore = CeilDiv(CeilDiv(tiling->totalLength, block), platform.GetCoreNumAiv()) * block;
    tiling->tileLength = ubBytes / kBuffers / kBlockBytes * block;
    tiling->alpha = *context->GetAttrs()->GetFloat(0);
    context->SetBlockDim(CeilDiv(tiling->totalLength, tiling->perCore));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

class ScaledAdd : public OpDef {
public:
    explicit ScaledAdd(const char* name) : OpDef(name)
    {
        const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT16, ge::DT_FLOAT};
        const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND};
        Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        Input("y").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        Output("z").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        Attr("alpha").AttrType(OPTIONAL).Float(0.5F);
        SetInferShape(InferShape);
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};

OP_ADD(ScaledAdd);

}  // namespace ops
