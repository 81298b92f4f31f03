#include "register/op_def_registry.h"

namespace ops {
struct Shift : OpDef {
    explicit Shift(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataTypeList({ge::DT_FLOAT, ge::DT_FLOAT16});
        Input("bias").ParamType(OPTIONAL).Follow("x");
        Input("amount").ParamType(REQUIRED).DataTypeList({ge::DT_INT32}).ValueDepend(REQUIRED);
        Output("x").ParamType(REQUIRED).Follow("x");
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Shift);
}  // namespace ops
