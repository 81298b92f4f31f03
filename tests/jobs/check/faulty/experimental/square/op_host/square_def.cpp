#include "register/op_def_registry.h"

namespace ops {
struct Square : OpDef {
    explicit Square(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataTypeList({ge::DT_FLOAT});
        Input("addend").ParamType(OPTIONAL).Follow("x");
        Output("y").ParamType(REQUIRED).Follow("x");
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Square);
}  // namespace ops
