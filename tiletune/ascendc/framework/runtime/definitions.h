// Keeps what an operator declares and registers.
#pragma once

#include "notes.h"

namespace tiletune::framework {

struct Registered : Notes {
    using Notes::Notes;

    void (*declare)() = nullptr;
    ops::OpAICoreConfig parameters;
    ops::OpAICoreDef chips;
    Named<ops::OpAttrDef> attributes, private_attributes;
    std::vector<int64_t> read_inputs;
    InferShape infer_shape = nullptr;
    InferDataType infer_dtype = nullptr;
    Tiling tiling = nullptr;
    TilingParse parse = nullptr;
    void* (*make_info)() = nullptr;
};

// Files register before main, in any order.
inline Named<Registered>& registry() {
    static Named<Registered> all;
    return all;
}

int add_definition(const char* name, void (*declare)()) {
    return registry()[name].declare = declare, 0;
}

int add_config(const char* name, const char* chip, ops::OpAICoreConfig (*make)()) {
    return registry()[name].chips.AddConfig(chip, make()), 0;
}

inline void declare_all() {
    for (Registered* each : std::vector(registry().items)) {
        if (each->declare) each->declare();
        if (!each->tiling) each->tiling = each->chips.tiletune_tiling;
    }
}

inline std::string definition_of(Registered& op) {
    if (!op.declare) return "";
    op.note("name", json(op.name.c_str()));
    op.note("inputs", json(op.parameters.tiletune_inputs));
    op.note("outputs", json(op.parameters.tiletune_outputs));
    op.note("attributes", json(op.attributes));
    op.note("private_attributes", json(op.private_attributes));
    op.note("chips", op.chips.object());
    op.note("read_inputs", json(op.read_inputs));
    op.note("infers_shapes", json(op.infer_shape != nullptr));
    op.note("tiles", json(op.tiling != nullptr));
    return op.object();
}

}  // namespace tiletune::framework

namespace gert {

using tiletune::framework::registry;
using Register = OpImplRegisterV2;

Register& Register::InferShape(InferShapeKernelFunc function) {
    return registry()[name_].infer_shape = function, *this;
}
Register& Register::InferDataType(InferDataTypeKernelFunc function) {
    return registry()[name_].infer_dtype = function, *this;
}
Register& Register::InferOutDataTypeSameWithFirstInput() {
    return InferDataType([](InferDataTypeContext* context) {
        for (size_t n = 0; n < context->GetComputeNodeOutputNum(); ++n) {
            context->SetOutputDataType(n, context->GetInputDataType(0));
        }
        return ge::GRAPH_SUCCESS;
    });
}
Register& Register::Tiling(TilingKernelFunc function, size_t) {
    return registry()[name_].tiling = function, *this;
}
Register& Register::parse_with(tiletune::framework::TilingParse function, void* (*make_info)()) {
    return registry()[name_].parse = function, registry()[name_].make_info = make_info, *this;
}
Register& Register::InputsDataDependency(Indices inputs) {
    for (int32_t each : inputs) registry()[name_].read_inputs.push_back(each);
    return *this;
}

#define TILETUNE_PRIVATE(Name, Type)                                          \
    Register& Register::PrivateAttr(const char* name, Type value) {           \
        return registry()[name_].private_attributes[name].Name(value), *this; \
    }
TILETUNE_PRIVATE(Int, int64_t)
TILETUNE_PRIVATE(ListInt, const std::vector<int64_t>&)
TILETUNE_PRIVATE(String, const char*)
TILETUNE_PRIVATE(Float, float)
TILETUNE_PRIVATE(Bool, bool)

}  // namespace gert

namespace ops {

using tiletune::framework::json;
using tiletune::framework::registry;

#define TILETUNE_NOTED(Name, parameters, key, value) \
    OpParamDef& OpParamDef::Name parameters { return note(key, json(value)), *this; }
TILETUNE_NOTED(ParamType, (Option kind), "kind", kind)
TILETUNE_NOTED(DataType, (const std::vector<ge::DataType>& column), "dtype_column", column)
TILETUNE_NOTED(DataTypeList, (const std::vector<ge::DataType>& all), "dtype_choices", all)
TILETUNE_NOTED(Format, (const std::vector<ge::Format>& column), "format_column", column)
TILETUNE_NOTED(FormatList, (const std::vector<ge::Format>& all), "format_choices", all)
TILETUNE_NOTED(ValueDepend, (Option, DependScope), "is_read", true)
TILETUNE_NOTED(To, (ge::DataType type), "dtype_choices", std::vector{type})
TILETUNE_NOTED(To, (const char* input), "dtype_like", input)
TILETUNE_NOTED(InitValue, (uint64_t value), "first_values", std::vector{double(int64_t(value))})
TILETUNE_NOTED(InitValue, (const ScalarVar& first), "first_values", std::vector{first.value})
TILETUNE_NOTED(OutputShapeDependOnCompute, (), "is_computed", true)

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& column) {
    std::vector<double> values;
    for (const ScalarVar& each : column) values.push_back(each.value);
    return note("first_values", json(values)), *this;
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
    if (what == FollowType::ALL || what == FollowType::DTYPE) note("dtype_like", json(input));
    if (what == FollowType::ALL || what == FollowType::FORMAT) note("format_like", json(input));
    if (what == FollowType::ALL || what == FollowType::SHAPE) note("shape_like", json(input));
    return *this;
}

#define TILETUNE_TYPED(Name, Type)                                            \
    OpAttrDef& OpAttrDef::Name() { return note("type", json(#Name)), *this; } \
    OpAttrDef& OpAttrDef::Name(Type value) { return note("default", json(value)), Name(); }
TILETUNE_ATTRIBUTE_TYPES(TILETUNE_TYPED)
OpAttrDef& OpAttrDef::AttrType(Option kind) { return note("kind", json(kind)), *this; }

OpAICoreConfig::OpAICoreConfig(const char*) {}
OpParamDef& OpAICoreConfig::Input(const char* name) { return tiletune_inputs[name]; }
OpParamDef& OpAICoreConfig::Output(const char* name) { return tiletune_outputs[name]; }
OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
    return note(key, json(value)), *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* chip, const OpAICoreConfig& config) {
    Notes all = config;
    all.note("inputs", json(config.tiletune_inputs));
    all.note("outputs", json(config.tiletune_outputs));
    return note(chip, all.object()), *this;
}

OpDef::OpDef(const char* name) : tiletune_name_(name) {}
OpParamDef& OpDef::Input(const char* name) {
    return registry()[tiletune_name_].parameters.Input(name);
}
OpParamDef& OpDef::Output(const char* name) {
    return registry()[tiletune_name_].parameters.Output(name);
}
OpAttrDef& OpDef::Attr(const char* name) { return registry()[tiletune_name_].attributes[name]; }
OpAICoreDef& OpDef::AICore() { return registry()[tiletune_name_].chips; }
OpAICPUDef& OpDef::AICPU() { return *new OpAICPUDef; }
OpMC2Def& OpDef::MC2() { return registry()[tiletune_name_].note("is_mc2", "1"), *new OpMC2Def; }
OpDef& OpDef::SetInferShape(tiletune::framework::InferShape function) {
    return registry()[tiletune_name_].infer_shape = function, *this;
}
OpDef& OpDef::SetInferDataType(tiletune::framework::InferDataType function) {
    return registry()[tiletune_name_].infer_dtype = function, *this;
}

}  // namespace ops
