#include <algorithm>

#include "../op_kernel/negate_tiling.h"
#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context) {
    auto* t = context->GetTilingData<NegateTiling>();
    t->length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    t->tile = 3000;
    uint32_t cores = std::min((t->length + t->tile - 1) / t->tile, 4U);
#ifdef SOUND
    uint32_t share = (t->length + cores - 1) / cores;
#else
    uint32_t share = t->length / cores;  // fault: the rest is lost where the share is whole blocks
#endif
    t->perCore = (share + 127) / 128 * 128;
    return context->SetBlockDim(cores);
}

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

namespace ops {
struct Negate : OpDef {
    explicit Negate(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        SetInferShape(InferShape);
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Negate);
}  // namespace ops
