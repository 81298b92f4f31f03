// An operator's declaration, and the registry of its host functions.
//
// Each setting is noted as an entry of a JSON object, which framework/definition.py reads.
#pragma once

#include <string>
#include <vector>

#include "framework/contexts.h"

namespace tiletune::framework {

using InferShape = UINT32 (*)(gert::InferShapeContext*);
using InferDataType = UINT32 (*)(gert::InferDataTypeContext*);
using InferShapeRange = UINT32 (*)(gert::InferShapeRangeContext*);
using Tiling = UINT32 (*)(gert::TilingContext*);
using TilingParse = UINT32 (*)(gert::TilingParseContext*);

std::string json(const char* text);
std::string json(double number);
std::string json(int64_t number);
template <typename T, typename = std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>>
std::string json(T number) {
    return json(static_cast<int64_t>(number));
}
template <typename T>
std::string json(const std::vector<T>& items) {
    std::string text;
    for (const T& each : items) text += (text.empty() ? "" : ",") + json(each);
    return "[" + text + "]";
}

struct Notes {
    explicit Notes(const char* name = "");
    void note(const char* key, const std::string& value);
    std::string object() const;

    std::string name, entries;
};

// Named items in the order of their first use. None of them ever moves.
template <typename T>
struct Named {
    T& operator[](const char* name) {
        for (T* each : items) {
            if (each->name == name) return *each;
        }
        return *items.emplace_back(new T(name));
    }

    std::vector<T*> items;
};

}  // namespace tiletune::framework

// A setting that has no bearing on a launch.
#define TILETUNE_IGNORED(Name)      \
    template <typename... Ignored>  \
    auto& Name(const Ignored&...) { \
        return *this;               \
    }

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };
class OpExecuteContext;

class OpImplRegisterV2 {
public:
    using Indices = std::initializer_list<int32_t>;
    using TilingKernelFunc = tiletune::framework::Tiling;
    using InferShapeKernelFunc = tiletune::framework::InferShape;
    using InferDataTypeKernelFunc = tiletune::framework::InferDataType;

    explicit OpImplRegisterV2(const char* name) : name_(name) {}
    OpImplRegisterV2& InferShape(InferShapeKernelFunc function);
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function);
    OpImplRegisterV2& InferOutDataTypeSameWithFirstInput();
    OpImplRegisterV2& InferShapeRange(tiletune::framework::InferShapeRange) { return *this; }
    OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t max_size_bytes = 0);
    template <typename Info>
    OpImplRegisterV2& TilingParse(tiletune::framework::TilingParse function) {
        return parse_with(function, []() -> void* { return new Info(); });
    }
    template <typename Info>
    OpImplRegisterV2& TilingParse(UINT32 (*function)(KernelContext*)) {
        return TilingParse<Info>(reinterpret_cast<tiletune::framework::TilingParse>(function));
    }
    OpImplRegisterV2& InputsDataDependency(Indices inputs);
    OpImplRegisterV2& TilingInputsDataDependency(Indices inputs,
                                                 std::initializer_list<TilingPlacement> = {}) {
        return InputsDataDependency(inputs);
    }
    OpImplRegisterV2& HostInputs(Indices) { return *this; }
    OpImplRegisterV2& NullableOutputs(Indices) { return *this; }
    OpImplRegisterV2& OutputShapeDependOnCompute(Indices) { return *this; }
    OpImplRegisterV2& PrivateAttr(const char* name, int64_t value = 0);
    OpImplRegisterV2& PrivateAttr(const char* name, const std::vector<int64_t>& value);
    OpImplRegisterV2& PrivateAttr(const char* name, const char* value);
    OpImplRegisterV2& PrivateAttr(const char* name, float value);
    OpImplRegisterV2& PrivateAttr(const char* name, bool value);
    TILETUNE_IGNORED(GenSimplifiedKey)
    TILETUNE_IGNORED(OpExecuteFunc)
    TILETUNE_IGNORED(Op2StageExecuteFuncs)
    TILETUNE_IGNORED(CalcOpParam)
    TILETUNE_IGNORED(GenerateTask)
    TILETUNE_IGNORED(ExceptionDumpParseFunc)
    TILETUNE_IGNORED(InferFormat)
    TILETUNE_IGNORED(CheckSupport)
    TILETUNE_IGNORED(OpSelectFormat)

private:
    OpImplRegisterV2& parse_with(tiletune::framework::TilingParse function, void* (*make_info)());

    const char* name_;
};

}  // namespace gert

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope { ALL, TILING };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class HcclServerType { AICPU, AICORE, CCU };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType {
    UINT64,
    INT64,
    UINT32,
    INT32,
    UINT16,
    INT16,
    UINT8,
    INT8,
    FLOAT32,
    FLOAT16
};

struct ScalarVar {
    ScalarVar(ScalarType type, double value) : type(type), value(value) {}

    ScalarType type;
    double value;
};

struct OpParamDef : tiletune::framework::Notes {
    using Notes::Notes;
    OpParamDef& ParamType(Option kind);
    OpParamDef& DataType(const std::vector<ge::DataType>& column);
    OpParamDef& DataTypeList(const std::vector<ge::DataType>& choices);
    OpParamDef& Format(const std::vector<ge::Format>& column);
    OpParamDef& FormatList(const std::vector<ge::Format>& choices);
    OpParamDef& ValueDepend(Option, DependScope = DependScope::ALL);
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
    OpParamDef& To(ge::DataType type);
    OpParamDef& To(const char* input);
    OpParamDef& InitValue(uint64_t bits);
    OpParamDef& InitValue(const ScalarVar& value);
    OpParamDef& InitValue(const std::vector<ScalarVar>& column);
    OpParamDef& OutputShapeDependOnCompute();
    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>&) { return *this; }
    TILETUNE_IGNORED(Scalar)
    TILETUNE_IGNORED(ScalarList)
    TILETUNE_IGNORED(AutoContiguous)
    TILETUNE_IGNORED(IgnoreContiguous)
    TILETUNE_IGNORED(Version)
    TILETUNE_IGNORED(Comment)
};

// clang-format off
#define TILETUNE_ATTRIBUTE_TYPES(X) \
    X(Bool, bool) \
    X(Int, int64_t) \
    X(Float, float) \
    X(String, const char*) \
    X(ListBool, const std::vector<bool>&) \
    X(ListInt, const std::vector<int64_t>&) \
    X(ListFloat, const std::vector<float>&) \
    X(ListListInt, const std::vector<std::vector<int64_t>>&)
// clang-format on
#define TILETUNE_ATTRIBUTE_TYPE(Name, Type) \
    OpAttrDef& Name();                      \
    OpAttrDef& Name(Type default_value);

struct OpAttrDef : tiletune::framework::Notes {
    using Notes::Notes;
    OpAttrDef& AttrType(Option kind);
    TILETUNE_ATTRIBUTE_TYPES(TILETUNE_ATTRIBUTE_TYPE)
    TILETUNE_IGNORED(Version)
    TILETUNE_IGNORED(Comment)
};

struct OpAICoreConfig : tiletune::framework::Notes {
    OpAICoreConfig(const char* chip = "");
    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);
    TILETUNE_IGNORED(DynamicCompileStaticFlag)
    TILETUNE_IGNORED(DynamicFormatFlag)
    TILETUNE_IGNORED(DynamicRankSupportFlag)
    TILETUNE_IGNORED(DynamicShapeSupportFlag)
    TILETUNE_IGNORED(NeedCheckSupportFlag)
    TILETUNE_IGNORED(PrecisionReduceFlag)

    tiletune::framework::Named<OpParamDef> tiletune_inputs, tiletune_outputs;
};

struct OpAICoreDef : tiletune::framework::Notes {
    OpAICoreDef& AddConfig(const char* chip, const OpAICoreConfig& config = {});
    OpAICoreDef& SetTiling(tiletune::framework::Tiling function) {
        return tiletune_tiling = function, *this;
    }
    TILETUNE_IGNORED(SetCheckSupport)
    TILETUNE_IGNORED(SetOpSelectFormat)
    TILETUNE_IGNORED(SetOpSupportInfo)
    TILETUNE_IGNORED(SetOpSpecInfo)
    TILETUNE_IGNORED(SetParamGeneralize)
    TILETUNE_IGNORED(LaunchWithZeroEleOutputTensors)

    tiletune::framework::Tiling tiletune_tiling = nullptr;
};

struct OpAICPUDef {
    TILETUNE_IGNORED(Engine)
    TILETUNE_IGNORED(FlagPartial)
    TILETUNE_IGNORED(FlagAsync)
    TILETUNE_IGNORED(ComputeCost)
    TILETUNE_IGNORED(OpKernelLib)
    TILETUNE_IGNORED(KernelSo)
    TILETUNE_IGNORED(FunctionName)
    TILETUNE_IGNORED(UserDefined)
    TILETUNE_IGNORED(ExtendCfgInfo)
};

struct OpMC2Def {
    OpMC2Def& HcclGroup(const char*) { return *this; }
    OpMC2Def& HcclGroup(const std::vector<const char*>&) { return *this; }
    void HcclServerType(enum HcclServerType, const char* = nullptr) {}
};

class OpDef {
public:
    explicit OpDef(const char* name);
    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);
    OpAttrDef& Attr(const char* name);
    OpAICoreDef& AICore();
    OpAICPUDef& AICPU();
    OpAICPUDef& HostCPU() { return AICPU(); }
    OpMC2Def& MC2();
    OpDef& SetInferShape(tiletune::framework::InferShape function);
    OpDef& SetInferDataType(tiletune::framework::InferDataType function);
    OpDef& SetInferShapeRange(tiletune::framework::InferShapeRange) { return *this; }
    TILETUNE_IGNORED(Comment)
    TILETUNE_IGNORED(FormatMatchMode)
    TILETUNE_IGNORED(EnableFallBack)

private:
    const char* tiletune_name_;
};

}  // namespace ops

namespace tiletune::framework {

int add_definition(const char* name, void (*declare)());
int add_config(const char* name, const char* chip, ops::OpAICoreConfig (*make)());

}  // namespace tiletune::framework

#define TILETUNE_JOINED(a, b) a##b
#define TILETUNE_NUMBERED(name, number) TILETUNE_JOINED(name, number)
#define TILETUNE_UNIQUE TILETUNE_NUMBERED(tiletune_registered_, __COUNTER__)

#define OP_ADD(Name, ...)        \
    static int TILETUNE_UNIQUE = \
        ::tiletune::framework::add_definition(#Name, [] { Name op(#Name); })
#define REGISTER_OP_AICORE_CONFIG(Name, chip, ...) \
    static int TILETUNE_UNIQUE = ::tiletune::framework::add_config(#Name, #chip, __VA_ARGS__)
#define IMPL_OP(Name) \
    static ::gert::OpImplRegisterV2 TILETUNE_UNIQUE = ::gert::OpImplRegisterV2(#Name)
#define IMPL_OP_INFERSHAPE IMPL_OP
#define IMPL_OP_OPTILING IMPL_OP
#define DEVICE_IMPL_OP_OPTILING IMPL_OP
