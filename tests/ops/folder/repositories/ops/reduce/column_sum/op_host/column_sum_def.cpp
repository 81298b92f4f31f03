#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"

namespace ops {
struct ColumnSum : OpDef {
    explicit ColumnSum(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_COMPLEX64});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_COMPLEX64}).InitValue(0);
        Attr("scale").AttrType(OPTIONAL).Float(1.0f);
        AICore().AddConfig("ascend910b");
        OpAICoreConfig other;
        other.Input("x").DataType({ge::DT_INT8, ge::DT_INT8});
        AICore().AddConfig("ascend950", other);
    }
};
OP_ADD(ColumnSum);

IMPL_OP_INFERSHAPE(ColumnSum).InferShape([](gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = {context->GetInputShape(0)->GetDim(1)};
    return ge::GRAPH_SUCCESS;
});
}  // namespace ops
