// The common library's shape inference: element-wise, broadcast and reduced. Every size is known.
#pragma once

#include "framework/shape_util.h"

namespace Ops::Base {

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
    std::vector<int64_t> backwards;
    for (const gert::Shape* shape : shapes) {
        size_t rank = shape->GetDimNum();
        backwards.resize(std::max(backwards.size(), rank), 1);
        for (size_t n = 0; n < rank; ++n) {
            int64_t size = (*shape)[rank - 1 - n];
            if (backwards[n] == 1) backwards[n] = size;
            OP_CHECK_IF(size != 1 && size != backwards[n],
                        TILETUNE_ERROR("%s do not broadcast", ToString(shapes).c_str()),
                        return false);
        }
    }
    *result = {};
    for (; !backwards.empty(); backwards.pop_back()) result->AppendDim(backwards.back());
    return !shapes.empty();
}

inline bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* result) {
    return BroadcastShape({a, b}, result);
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t count) {
    std::vector<const gert::Shape*> shapes;
    while (shapes.size() < count) {
        shapes.push_back(context->GetInputShape(shapes.size()));
        OP_CHECK_NULL_WITH_CONTEXT(context, shapes.back());
    }
    return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS
                                                              : ge::GRAPH_FAILED;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
    return InferShape4Broadcast(context, 2);
}

template <typename T>
ge::graphStatus reduce_axes(const gert::Shape* shape, const T* axes, int32_t count, bool keeps,
                            gert::Shape* result) {
    int64_t rank = shape->GetDimNum();
    std::set<int64_t> reduced;
    for (int64_t axis : std::vector<T>(axes, axes + count)) {
        OP_CHECK_IF(!CheckAxisBounds(std::max<int64_t>(rank, 1), axis),
                    TILETUNE_ERROR("there is no axis %ld", axis), return ge::GRAPH_FAILED);
        reduced.insert(axis < 0 ? axis + rank : axis);
    }
    gert::Shape left;
    for (int64_t axis = 0; axis < rank; ++axis) {
        if (keeps || !reduced.count(axis)) left.AppendDim(reduced.count(axis) ? 1 : (*shape)[axis]);
    }
    *result = left;
    return ge::GRAPH_SUCCESS;
}

template <typename T>
auto ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count,
                            gert::Shape* to) {
    return reduce_axes(shape, axes, count, true, to);
}

template <typename T>
auto ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count,
                               gert::Shape* to) {
    return reduce_axes(shape, axes, count, false, to);
}

template <typename T>
auto ReduceDims(const gert::Shape* shape, const gert::Tensor* axes, int32_t count, bool keeps,
                gert::Shape* result) {
    return reduce_axes(shape, axes->GetData<T>(), count, keeps, result);
}

inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
    const gert::Tensor* axes = context->GetInputTensor(1);
    const bool* keeps = context->GetAttrs()->GetBool(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, axes);
    OP_CHECK_NULL_WITH_CONTEXT(context, keeps);
    auto reduce = axes->GetDataType() == ge::DT_INT32 ? ReduceDims<int32_t> : ReduceDims<int64_t>;
    return reduce(context->GetInputShape(0), axes, axes->GetShapeSize(), *keeps,
                  context->GetOutputShape(0));
}

}  // namespace Ops::Base
