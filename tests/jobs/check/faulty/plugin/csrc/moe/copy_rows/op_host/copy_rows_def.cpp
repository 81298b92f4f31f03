#include "register/op_def_registry.h"

namespace ops {
struct CopyRows : OpDef {
    explicit CopyRows(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_INT8}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_INT8}).Format({ge::FORMAT_ND});
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(CopyRows);
}  // namespace ops
