#include "register/op_def_registry.h"

struct Newer : ops::OpDef {
    explicit Newer(const char* name) : OpDef(name) { AICore().AddConfig("ascend950"); }
};
OP_ADD(Newer);
