#include "log/ops_log.h"
#include "register/op_def_registry.h"

namespace ops {
struct Rotate : OpDef {
    explicit Rotate(const char* name) : OpDef(name) {
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(DYNAMIC).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("careful").AttrType(REQUIRED).Int();
        AICore().AddConfig("ascend910_93");
    }
};
OP_ADD(Rotate);

// Its bit 0 has it set the schedule mode, and its bit 1 count the system's workspace.
IMPL_OP_OPTILING(Rotate).Tiling([](gert::TilingContext* context) {
    size_t count = context->GetIrInputInstanceInfo(0)->GetInstanceNum();
    if (count < 2) return OPS_LOG_E("Rotate", "%zu is too few", count), ge::GRAPH_FAILED;
    int64_t careful = *context->GetAttrs()->GetInt(0);
    context->SetScheduleMode(careful & 1);
    context->GetWorkspaceSizes(1)[0] = 32 * count + (careful & 2 ? 16 << 20 : 0);
    context->GetRawTilingData()->Append(uint32_t(count));
    return context->SetBlockDim(count);
});
}  // namespace ops
