#include "register/op_def_registry.h"

OP_ADD(Broken);  // undeclared
