// The common library's readers of an input's values.
#pragma once

namespace Ops::Base {

using namespace ge;

template <typename Stored>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
    const Stored* values = tensor->GetData<Stored>();
    shape = {};
    for (int64_t n = 0; values && n < tensor->GetShapeSize(); ++n) shape.AppendDim(values[n]);
    return values;
}

template <typename Context>
bool GetConstIntToShape(const Context* context, int64_t input, gert::Shape& shape) {
    const gert::Tensor* tensor = context->GetInputTensor(input);
    DataType type = tensor ? tensor->GetDataType() : DT_UNDEFINED;
    if (type == DT_INT32) return GetValueToShape<int32_t>(tensor, shape);
    if (type == DT_UINT32) return GetValueToShape<uint32_t>(tensor, shape);
    return (type == DT_INT64 || type == DT_UINT64) && GetValueToShape<int64_t>(tensor, shape);
}

template <typename Context, typename T>
bool GetConstInt(const Context* context, int64_t input, T& value) {
    gert::Shape all;
    if (!GetConstIntToShape(context, input, all) || all.IsScalar()) return false;
    return value = static_cast<T>(all[0]), true;
}

}  // namespace Ops::Base
