#include "register/op_def_registry.h"

namespace ops {

class AddBias : public OpDef {
public:
    explicit AddBias(const char* name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("bias").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        AICore().AddConfig("ascend910b");
    }
};

OP_ADD(AddBias);

}  // namespace ops
