// The bodies of the toolkit's functions that a host calls.
#pragma once

#include <algorithm>

#include "framework/platform_info.h"
#include "framework/template_keys.h"
#include "request.h"

namespace tiletune::host {

int64_t request(const char* name, std::initializer_list<uint64_t> words) {
    const uint64_t* word = words.begin();
    if (strcmp(name, "platform")) framework::fail("unsupported-call", (const char*)word[0]);
    *reinterpret_cast<fe::PlatFormInfos*>(word[1]) = framework::chip;
    return 0;
}

}  // namespace tiletune::host

namespace tiletune::framework {

// A list starts with its form: ranges, values, or ranges and then values.
inline std::vector<uint64_t> expanded(const std::vector<uint64_t>& list) {
    std::vector<uint64_t> values;
    size_t ranges = list[0] == ASCENDC_TPL_UI_LIST ? 0 : list[1];
    size_t next = list[0] == ASCENDC_TPL_UI_LIST ? 1 : 2;
    for (; ranges--; next += 2) {
        for (uint64_t each = list[next]; each <= list[next + 1]; ++each) values.push_back(each);
    }
    if (list[0] != ASCENDC_TPL_UI_RANGE)
        values.insert(values.end(), list.begin() + next, list.end());
    return values;
}

uint64_t template_key(const std::vector<KeyPart>& parts,
                      std::initializer_list<uint64_t> arguments) {
    uint64_t key = 0;
    int bits = 0;
    for (size_t n = 0; n < std::min(parts.size(), arguments.size()); bits += parts[n++].bits) {
        uint64_t stored = arguments.begin()[n];
        if (!parts[n].values.empty()) {
            std::vector<uint64_t> values = expanded(parts[n].values);
            stored = std::find(values.begin(), values.end(), stored) - values.begin();
            if (stored == values.size()) return INVALID_TILING_KEY;
        }
        key |= stored << bits % 64;
    }
    return bits > 64 ? INVALID_TILING_KEY : key;
}

}  // namespace tiletune::framework

namespace fe {

using tiletune::framework::chip_family;
using tiletune::framework::chip_name;

bool PlatFormInfos::GetPlatformRes(const std::string& label, const std::string& key,
                                   std::string& value) const {
    uint64_t size_bytes = 0;
    auto size_of = [&](LocalMemType memory) {
        return GetLocalMemSize(memory, size_bytes), size_bytes;
    };
    const std::pair<const char*, std::string> known[] = {
        {"version SoC_version", chip_name},
        {"version Short_SoC_version", chip_family},
        {"version NpuArch", "2201"},
        {"SoCInfo core_type_list", "CubeCore,VectorCore"},
        {"SoCInfo ai_core_cnt", std::to_string(cube_cores)},
        {"SoCInfo cube_core_cnt", std::to_string(cube_cores)},
        {"SoCInfo vector_core_cnt", std::to_string(vector_cores)},
        {"SoCInfo l2_size", std::to_string(l2_bytes)},
        {"AICoreSpec ub_size", std::to_string(size_of(LocalMemType::UB))},
        {"AICoreSpec l1_size", std::to_string(size_of(LocalMemType::L1))},
        {"AICoreSpec ubblock_size", "32"},
    };
    for (auto& [name, text] : known) {
        if (label + " " + key == name) return value = text, true;
    }
    return tiletune::host::ask("unsupported", ("the platform's " + key + " in " + label).c_str());
}

PlatformInfoManager& PlatformInfoManager::Instance() { return *new PlatformInfoManager; }

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& info,
                                                               OptionalInfo& more) {
    auto& chip = tiletune::framework::chip;
    info = {{chip_family}, {uint32_t(chip.cube_cores), uint32_t(chip.vector_cores)}};
    more = {chip_name};
    return ge::SUCCESS;
}

}  // namespace fe

namespace ge {

#define TILETUNE_NAME_OF(name, number) \
    case number:                       \
        return #name;

const char* GetFormatName(Format format) {
    switch (GetPrimaryFormat(format)) { TILETUNE_FORMATS(TILETUNE_NAME_OF) }
    return "RESERVED";
}

std::string TypeUtils::DataTypeToSerialString(DataType type) {
    auto name = [](int number) {
        switch (number) { TILETUNE_DATA_TYPES(TILETUNE_NAME_OF) }
        return "UNDEFINED";
    };
    return std::string("DT_") + name(type);
}

int64_t GetSizeInBytes(int64_t count, DataType type) {
    int size = GetSizeByDataType(type);
    if (count < 0 || size < 0) return -1;
    return size > kDataTypeSizeBitOffset ? (count * (size - kDataTypeSizeBitOffset) + 7) / 8
                                         : count * size;
}

}  // namespace ge

namespace gert {

Shape::Shape(const std::initializer_list<int64_t>& sizes) {
    for (int64_t each : sizes) AppendDim(each);
}

bool Shape::operator==(const Shape& other) const {
    return std::equal(sizes_, sizes_ + rank_, other.sizes_, other.sizes_ + other.rank_);
}

int64_t Shape::GetShapeSize() const {
    int64_t size = 1;
    for (size_t axis = 0; axis < rank_; ++axis) {
        if (__builtin_mul_overflow(size, sizes_[axis], &size)) return kInvalidDimValue;
    }
    return size;
}

int64_t Shape::GetDim(size_t axis) const {
    return axis < kMaxDimNum ? sizes_[axis] : kInvalidDimValue;
}

// As in the toolkit, the rank then reaches up to this axis, but not past it.
void Shape::SetDim(size_t axis, int64_t size) {
    if (axis < kMaxDimNum) sizes_[axis] = size, rank_ = std::max(rank_, axis);
}

Shape& Shape::AppendDim(int64_t size) {
    if (rank_ < kMaxDimNum) sizes_[rank_++] = size;
    return *this;
}

// The call is made again, with the values.
void* Tensor::GetAddr() const {
    using namespace tiletune::framework;
    bool is_input = this >= node.inputs.first && this < node.inputs.first + node.inputs.count;
    if (values || !is_input) return values;
    reply().note("wants", json(this - node.inputs.first));
    end_call();
}

Tensor* ExtendedKernelContext::declared_input(size_t declared, size_t index) const {
    Instances own = GetIrInputInstanceInfo(declared);
    return own && index < own->count ? tiletune_node->inputs.at(own->start + index) : nullptr;
}

ge::graphStatus InferDataTypeContext::SetOutputDataType(size_t index, ge::DataType dtype) {
    Tensor* output = tiletune_node->outputs.at(index);
    return output ? (output->dtype = dtype, ge::GRAPH_SUCCESS) : ge::GRAPH_PARAM_INVALID;
}

fe::PlatFormInfos* TilingParseContext::GetPlatformInfo() const {
    return &tiletune::framework::chip;
}
fe::PlatFormInfos* TilingContext::GetPlatformInfo() const { return &tiletune::framework::chip; }

size_t* TilingContext::GetWorkspaceSizes(size_t count) {
    if (count > std::size(tiletune_.workspace_bytes)) return nullptr;
    tiletune_.workspace_count = count;
    return tiletune_.workspace_bytes;
}

void* TilingContext::data_of(size_t size_bytes, const char* signature) {
    if (size_bytes > tiletune_.data.capacity_bytes) return nullptr;
    tiletune_.data.size_bytes = size_bytes, tiletune_.typed_by = signature;
    return tiletune_.data.bytes;
}

void* TilingData::Expand(size_t more_bytes) {
    if (size_bytes > capacity_bytes || more_bytes > capacity_bytes - size_bytes) return nullptr;
    return bytes + (size_bytes += more_bytes) - more_bytes;
}

}  // namespace gert

namespace Ops::Base {

std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
std::string ToString(ge::Format format) { return ge::GetFormatName(format); }

std::string ToString(const gert::Shape& shape) {
    size_t rank = std::min(shape.GetDimNum(), shape.kMaxDimNum);
    return tiletune::framework::json(std::vector<int64_t>(&shape[0], &shape[rank]));
}

std::string ToString(const std::vector<const gert::Shape*>& shapes) {
    std::string items;
    for (const gert::Shape* each : shapes) tiletune::framework::add_item(items, ToString(*each));
    return "[" + items + "]";
}

}  // namespace Ops::Base
