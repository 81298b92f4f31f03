// What the framework hands to an operator's host functions.
#pragma once

#include <cstring>
#include <type_traits>

#include "framework/tensors.h"
#include "tiling/platform/platform_ascendc.h"

namespace tiletune::framework {

// Out of range is null.
template <typename T>
struct Items {
    T* at(size_t index) const { return index < count ? first + index : nullptr; }

    T* first = nullptr;
    size_t count = 0;
};

// The host reads an attribute as a float of so many bytes, or with 0 as a whole number.
void note_attribute(size_t index, size_t float_bytes);

}  // namespace tiletune::framework

namespace gert {

// Attributes go by position, and the host chooses the type to read.
struct RuntimeAttrs {
    template <typename T>
    const T* GetAttrPointer(size_t index) const {
        if constexpr (std::is_arithmetic_v<T>)
            tiletune::framework::note_attribute(index, std::is_floating_point_v<T> ? sizeof(T) : 0);
        return static_cast<const T*>(index < values.count ? *values.at(index) : nullptr);
    }
    size_t GetAttrNum() const { return values.count; }
    auto GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    auto GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    auto GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    auto GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    auto GetListInt(size_t at) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(at); }
    auto GetListFloat(size_t at) const { return GetAttrPointer<TypedContinuousVector<float>>(at); }
    auto GetListListInt(size_t index) const {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }

    tiletune::framework::Items<void*> values;
};

// Which of the tensors that are present belong to one declared input or output.
struct AnchorInstanceInfo {
    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }

    size_t start, count;
};

struct ComputeNodeInfo {
    using Desc = const CompileTimeTensorDesc*;
    using Instances = const AnchorInstanceInfo*;

    const char* GetNodeType() const { return name; }
    const char* GetNodeName() const { return name; }
    size_t GetInputsNum() const { return inputs.count; }
    size_t GetOutputsNum() const { return outputs.count; }
    size_t GetIrInputsNum() const { return declared_inputs.count; }
    size_t GetIrOutputsNum() const { return declared_outputs.count; }
    Instances GetInputInstanceInfo(size_t declared) const { return declared_inputs.at(declared); }
    Instances GetOutputInstanceInfo(size_t declared) const { return declared_outputs.at(declared); }
    Desc GetInputTdInfo(size_t index) const { return inputs.at(index); }
    Desc GetOutputTdInfo(size_t index) const { return outputs.at(index); }
    const RuntimeAttrs* GetAttrs() const { return &attrs; }

    const char* name = "";
    tiletune::framework::Items<Tensor> inputs, outputs;
    tiletune::framework::Items<AnchorInstanceInfo> declared_inputs, declared_outputs;
    RuntimeAttrs attrs;
    int32_t deterministic = 0;
};

struct KernelContext {
    ComputeNodeInfo* tiletune_node;
};

// The Optional, Required and Dynamic forms count the declared inputs. The plain form counts the
// tensors that are present.
#define TILETUNE_INPUT_FORMS(Type, What, from_tensor)                                     \
    Type GetInput##What(size_t index) const {                                             \
        return from_tensor(tiletune_node->inputs.at(index));                              \
    }                                                                                     \
    Type GetDynamicInput##What(size_t declared, size_t index) const {                     \
        return from_tensor(declared_input(declared, index));                              \
    }                                                                                     \
    Type GetOptionalInput##What(size_t at) const { return GetDynamicInput##What(at, 0); } \
    Type GetRequiredInput##What(size_t at) const { return GetDynamicInput##What(at, 0); }

class ExtendedKernelContext : public KernelContext {
public:
    using Desc = ComputeNodeInfo::Desc;
    using Instances = ComputeNodeInfo::Instances;

    TILETUNE_INPUT_FORMS(Desc, Desc, )
    TILETUNE_INPUT_FORMS(const Tensor*, Tensor, )
    Desc GetOutputDesc(size_t index) const { return tiletune_node->outputs.at(index); }
    Instances GetIrInputInstanceInfo(size_t at) const {
        return tiletune_node->declared_inputs.at(at);
    }
    Instances GetIrOutputInstanceInfo(size_t at) const {
        return tiletune_node->declared_outputs.at(at);
    }
    size_t GetComputeNodeInputNum() const { return tiletune_node->inputs.count; }
    size_t GetComputeNodeOutputNum() const { return tiletune_node->outputs.count; }
    const RuntimeAttrs* GetAttrs() const { return &tiletune_node->attrs; }
    const char* GetNodeType() const { return tiletune_node->name; }
    const char* GetNodeName() const { return tiletune_node->name; }
    const ComputeNodeInfo* GetComputeNodeInfo() const { return tiletune_node; }

protected:
    Tensor* declared_input(size_t declared, size_t index) const;
    static Shape* shape_of(Tensor* tensor) { return tensor ? &tensor->MutableShape() : nullptr; }
    static ge::DataType type_of(Tensor* tensor) {
        return tensor ? tensor->dtype : ge::DT_UNDEFINED;
    }
};

struct InferShapeContext : ExtendedKernelContext {
    TILETUNE_INPUT_FORMS(const Shape*, Shape, shape_of)
    Shape* GetOutputShape(size_t index) { return shape_of(tiletune_node->outputs.at(index)); }
};

struct InferDataTypeContext : ExtendedKernelContext {
    TILETUNE_INPUT_FORMS(ge::DataType, DataType, type_of)
    ge::DataType GetOutputDataType(size_t at) const {
        return type_of(tiletune_node->outputs.at(at));
    }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype);
};

// Every shape here is known, so a function that takes this is never called.
struct InferShapeRangeContext : ExtendedKernelContext {
    static std::nullptr_t nothing(Tensor*) { return nullptr; }
    TILETUNE_INPUT_FORMS(const Range<Shape>*, ShapeRange, nothing)
    TILETUNE_INPUT_FORMS(const Range<Tensor>*, TensorRange, nothing)
    Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }
};

struct TilingParseContext : ExtendedKernelContext {
    fe::PlatFormInfos* GetPlatformInfo() const;
    const char* GetCompiledJson() const { return "{}"; }
    template <typename T>
    T* GetCompiledInfo() {
        return static_cast<T*>(tiletune_info);
    }

    void* tiletune_info;
};

struct TilingData {
    size_t GetCapacity() const { return capacity_bytes; }
    size_t GetDataSize() const { return size_bytes; }
    void SetDataSize(size_t size) { size_bytes = size; }
    void* GetData() const { return bytes; }
    void* Expand(size_t more_bytes);
    template <typename T>
    ge::graphStatus Append(const T* items, size_t count) {
        void* end = Expand(count * sizeof(T));
        return end ? (memcpy(end, items, count * sizeof(T)), ge::GRAPH_SUCCESS) : ge::GRAPH_FAILED;
    }
    template <typename T>
    ge::graphStatus Append(const T& item) {
        return Append(&item, 1);
    }
    template <typename T>
    TilingData& operator<<(const T& item) {
        return Append(item), *this;
    }

    char* bytes;
    size_t capacity_bytes, size_bytes;
};

#define TILETUNE_SETTING(Type, Name, field)                                                \
    ge::graphStatus Set##Name(Type value) { return tiletune_.field = value, ge::SUCCESS; } \
    Type Get##Name() const { return tiletune_.field; }

struct Stride : Shape {
    int64_t GetStride(size_t axis) const { return GetDim(axis); }
};

struct TilingContext : ExtendedKernelContext {
    TILETUNE_INPUT_FORMS(const StorageShape*, Shape, )
    const StorageShape* GetOutputShape(size_t at) const { return tiletune_node->outputs.at(at); }
    bool InputIsView(size_t) const { return false; }
    bool OutputIsView(size_t) const { return false; }
    const Stride* GetInputStride(size_t) const { return nullptr; }  // only a view has one
    int32_t GetDeterministic() const { return tiletune_node->deterministic; }
    int32_t GetDeterministicLevel() const { return GetDeterministic(); }
    fe::PlatFormInfos* GetPlatformInfo() const;
    template <typename T = void>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(tiletune_.info);
    }

    TILETUNE_SETTING(uint64_t, TilingKey, key)
    TILETUNE_SETTING(uint32_t, BlockDim, block_dim)
    TILETUNE_SETTING(uint32_t, SimdNumBlocks, block_dim)
    TILETUNE_SETTING(uint32_t, ScheduleMode, schedule_mode)
    // These do nothing to the launch of a vector kernel on this chip.
    TILETUNE_SETTING(uint32_t, AicpuBlockDim, aicpu_blocks)
    TILETUNE_SETTING(uint32_t, AicpuNumBlocks, aicpu_blocks)
    TILETUNE_SETTING(uint32_t, LocalMemorySize, local_bytes)
    TILETUNE_SETTING(uint32_t, DynUBufSize, local_bytes)
    TILETUNE_SETTING(int32_t, TilingCond, condition)
    TILETUNE_SETTING(bool, NeedAtomic, needs_atomic)
    bool NeedAtomic() const { return tiletune_.needs_atomic; }

    size_t* GetWorkspaceSizes(size_t count);
    size_t GetWorkspaceNum() const { return tiletune_.workspace_count; }
    TilingData* GetRawTilingData() { return &tiletune_.data; }
    template <typename T>
    T* GetTilingData() {
        return static_cast<T*>(data_of(sizeof(T), __PRETTY_FUNCTION__));
    }

    struct {
        const void* info;
        uint64_t key;
        uint32_t block_dim, schedule_mode, aicpu_blocks, local_bytes;
        int32_t condition;
        bool needs_atomic;
        size_t workspace_count, workspace_bytes[16];
        TilingData data;
        const char* typed_by;  // the signature of the last GetTilingData, which names the struct
    } tiletune_;

private:
    void* data_of(size_t size_bytes, const char* signature);
};

}  // namespace gert
