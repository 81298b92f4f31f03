// An operator's prototype for graphs, which says nothing that its OpDef does not.
#pragma once

namespace tiletune::framework {

struct Prototype {
    Prototype part() const { return {}; }
};

}  // namespace tiletune::framework

#define REG_OP(Name) static auto TILETUNE_UNIQUE = ::tiletune::framework::Prototype()
#define INPUT(...) part()
#define OPTIONAL_INPUT(...) part()
#define DYNAMIC_INPUT(...) part()
#define OUTPUT(...) part()
#define DYNAMIC_OUTPUT(...) part()
#define ATTR(...) part()
#define REQUIRED_ATTR(...) part()
#define DATATYPE(...) part()
#define OP_END_FACTORY_REG(Name) part();
