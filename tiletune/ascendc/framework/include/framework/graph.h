// The graph engine's small types, and the names of element types and formats.
#pragma once

#include <string>

#include "graph/tensor.h"
#include "tiletune/host.h"

using UINT32 = uint32_t;

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using Status = uint32_t;

constexpr Status SUCCESS = 0, FAILED = 0xFFFFFFFF, PARAM_INVALID = 1343225857;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304, GRAPH_PARAM_OUT_OF_RANGE = 50331652;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
constexpr int32_t kDataTypeSizeBitOffset = 1000;

class AscendString {
public:
    AscendString(const char* text = "") : text_(text ? text : "") {}
    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }
    bool operator!=(const AscendString& other) const { return text_ != other.text_; }
    bool operator<(const AscendString& other) const { return text_ < other.text_; }

private:
    std::string text_;
};

// Only the functions that choose among kernels take these, and those are never called here.
struct TensorDesc {
    Shape GetShape() const;
    Shape GetOriginShape() const;
    DataType GetDataType() const;
    Format GetFormat() const;
    Format GetOriginFormat() const;
};

struct Operator {
    graphStatus GetName(AscendString& name) const;
    graphStatus GetOpType(AscendString& name) const;
    size_t GetInputsSize() const;
    size_t GetOutputsSize() const;
    TensorDesc GetInputDesc(uint32_t index) const;
    TensorDesc GetOutputDesc(uint32_t index) const;
    TensorDesc GetInputDescByName(const char* name) const;
    TensorDesc GetOutputDescByName(const char* name) const;
    template <typename T>
    graphStatus GetAttr(const char* name, T& value) const;
};

// A format's higher bytes tell its groups and its C0.
constexpr int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
constexpr int32_t GetSubFormat(int32_t format) { return format >> 8 & 0xFFFF; }
constexpr bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }

const char* GetFormatName(Format format);
int64_t GetSizeInBytes(int64_t count, DataType type);

struct TypeUtils {
    static std::string DataTypeToSerialString(DataType type);
    static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
    static AscendString DataTypeToAscendString(DataType type) {
        return DataTypeToSerialString(type).c_str();
    }
    static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
    static bool GetDataTypeLength(DataType type, uint32_t& size_bytes) {
        if (GetSizeByDataType(type) > 0) size_bytes = GetSizeByDataType(type);
        return GetSizeByDataType(type) > 0;
    }
};

}  // namespace ge

#define TILETUNE_C_TYPE(name, number) C_DT_##name = number,
#define TILETUNE_C_FORMAT(name, number) C_FORMAT_##name = number,
enum C_DataType { TILETUNE_DATA_TYPES(TILETUNE_C_TYPE) };
enum C_Format { TILETUNE_FORMATS(TILETUNE_C_FORMAT) };
