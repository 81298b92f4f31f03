// Shapes, strides and GlobalTensor.
#pragma once

#include "types.h"

namespace tiletune {

// Five numbers, of which those that are DYNAMIC are given when it runs.
template <int64_t... kFixed>
struct Axes {
    static constexpr int64_t kAll[] = {kFixed...};
    static constexpr size_t kDynamic = ((kFixed == pto::DYNAMIC) + ...);

    // `given` are all five, or the dynamic ones alone. With none, those are 1.
    template <typename... Given>
    static constexpr void set(int64_t* values, Given... given) {
        constexpr size_t kCount = sizeof...(Given);
        static_assert(kCount == 0 || kCount == 5 || kCount == kDynamic,
                      "give a number for each DYNAMIC axis, or for all five");
        const int64_t numbers[] = {int64_t(given)..., 1};
        for (int axis = 0, next = 0; axis < 5; ++axis) {
            if (kAll[axis] != pto::DYNAMIC) continue;
            values[axis] = numbers[kCount == 5 ? axis : kCount ? next++ : 0];
        }
    }
};

template <typename... Given>
using IfNumbers = std::enable_if_t<(std::is_convertible_v<Given, int64_t> && ...)>;

struct AnyGlobalTensor {};

template <typename T>
View view_in_gm(T* pointer) {
    View view = view_at(reinterpret_cast<uint64_t>(pointer), kType<T>);
    if (view.memory >= 0) fail("crash", "a GlobalTensor points at no argument of the kernel");
    return view;
}

constexpr int64_t product_or_dynamic(int64_t a, int64_t b) {
    return a == pto::DYNAMIC || b == pto::DYNAMIC ? pto::DYNAMIC : a * b;
}
constexpr int64_t quotient_or_dynamic(int64_t a, int64_t b) {
    return a == pto::DYNAMIC ? a : a / b;
}

template <typename T>
constexpr int64_t kPerBlock = pto::BLOCK_BYTE_SIZE / sizeof(T);

}  // namespace tiletune

namespace pto {

template <int64_t k0 = DYNAMIC, int64_t k1 = DYNAMIC, int64_t k2 = DYNAMIC, int64_t k3 = DYNAMIC,
          int64_t k4 = DYNAMIC>
struct Shape {
    static constexpr int64_t staticShape[] = {k0, k1, k2, k3, k4};
    int64_t shape[5] = {k0, k1, k2, k3, k4};

    template <typename... Given, typename = tiletune::IfNumbers<Given...>>
    constexpr Shape(Given... given) {
        tiletune::Axes<k0, k1, k2, k3, k4>::set(shape, given...);
    }
};

template <int64_t k0 = DYNAMIC, int64_t k1 = DYNAMIC, int64_t k2 = DYNAMIC, int64_t k3 = DYNAMIC,
          int64_t k4 = DYNAMIC>
struct Stride {
    static constexpr int64_t staticStride[] = {k0, k1, k2, k3, k4};
    int64_t stride[5] = {k0, k1, k2, k3, k4};

    template <typename... Given, typename = tiletune::IfNumbers<Given...>>
    constexpr Stride(Given... given) {
        tiletune::Axes<k0, k1, k2, k3, k4>::set(stride, given...);
    }
};

// The shape of a matrix.
template <typename T, int64_t kRows = DYNAMIC, int64_t kCols = DYNAMIC, Layout = Layout::ND>
struct TileShape2D : Shape<1, 1, 1, kRows, kCols> {
    using TileShape2D::Shape::Shape;
    template <typename Rows, typename Cols>
    TileShape2D(Rows rows, Cols cols) : TileShape2D::Shape(1, 1, 1, rows, cols) {}
};
template <typename T, int64_t kRows, int64_t kCols>
struct TileShape2D<T, kRows, kCols, Layout::NZ>
    : Shape<1, tiletune::quotient_or_dynamic(kCols, tiletune::kPerBlock<T>),
            tiletune::quotient_or_dynamic(kRows, 16), 16, tiletune::kPerBlock<T>> {
    using TileShape2D::Shape::Shape;
    template <typename Rows, typename Cols>
    TileShape2D(Rows rows, Cols cols)
        : TileShape2D::Shape(1, cols / tiletune::kPerBlock<T>, rows / 16, 0, 0) {}
};

// The strides of a matrix that has no gaps.
template <typename T, int64_t kRows = DYNAMIC, int64_t kCols = DYNAMIC, Layout kLayout = Layout::ND>
struct BaseShape2D
    : Stride<tiletune::product_or_dynamic(kRows, kCols), tiletune::product_or_dynamic(kRows, kCols),
             tiletune::product_or_dynamic(kRows, kCols), kLayout == Layout::DN ? 1 : kCols,
             kLayout == Layout::DN ? kRows : 1> {
    using BaseShape2D::Stride::Stride;
    template <typename Rows, typename Cols>
    BaseShape2D(Rows rows, Cols cols)
        : BaseShape2D::Stride(int64_t(rows) * cols, int64_t(rows) * cols, int64_t(rows) * cols,
                              cols, rows) {}
};
template <typename T, int64_t kRows, int64_t kCols>
struct BaseShape2D<T, kRows, kCols, Layout::NZ>
    : Stride<tiletune::product_or_dynamic(kRows, kCols),
             tiletune::product_or_dynamic(kRows, tiletune::kPerBlock<T>),
             16 * tiletune::kPerBlock<T>, tiletune::kPerBlock<T>, 1> {
    using BaseShape2D::Stride::Stride;
    template <typename Rows, typename Cols>
    BaseShape2D(Rows rows, Cols cols)
        : BaseShape2D::Stride(int64_t(rows) * cols, rows * tiletune::kPerBlock<T>, 0, 0, 0) {}
};

template <typename Element, typename Lengths, typename Steps, Layout kLayout = Layout::ND>
struct GlobalTensor : tiletune::AnyGlobalTensor {
    using Shape = Lengths;
    using Stride = Steps;
    using DType = std::remove_cv_t<Element>;
    using RawDType = DType;
    static constexpr Layout layout = kLayout;
    static constexpr auto& staticShape = Shape::staticShape;
    static constexpr auto& staticStride = Stride::staticStride;

    GlobalTensor(const DType* data = nullptr, const Shape& shape = Shape(),
                 const Stride& stride = Stride())
        : data_(const_cast<DType*>(data)), shape_(shape), stride_(stride) {}

    TILETUNE_CALL DType* data() const { return data_; }
    TILETUNE_CALL void SetAddr(const DType* data) { data_ = const_cast<DType*>(data); }
    int64_t GetShape(int axis) const { return shape_.shape[axis]; }
    int64_t GetStride(int axis) const { return stride_.stride[axis]; }
    template <int kAxis>
    static constexpr int64_t GetShape() {
        static_assert(staticShape[kAxis] != DYNAMIC, "pass a DYNAMIC axis as an argument");
        return staticShape[kAxis];
    }
    template <int kAxis>
    static constexpr int64_t GetStride() {
        static_assert(staticStride[kAxis] != DYNAMIC, "pass a DYNAMIC axis as an argument");
        return staticStride[kAxis];
    }
    template <int... kAxes, typename... Given>
    TILETUNE_CALL void SetShape(Given... given) {
        static_assert(((staticShape[kAxes] == DYNAMIC) && ...), "only a DYNAMIC axis can be set");
        ((shape_.shape[kAxes] = given), ...);
    }
    template <int... kAxes, typename... Given>
    TILETUNE_CALL void SetStride(Given... given) {
        static_assert(((staticStride[kAxes] == DYNAMIC) && ...), "only a DYNAMIC axis can be set");
        ((stride_.stride[kAxes] = given), ...);
    }

private:
    DType* data_;
    Shape shape_;
    Stride stride_;
};

template <typename T>
constexpr bool is_global_data_v = std::is_base_of_v<tiletune::AnyGlobalTensor, T>;

}  // namespace pto
