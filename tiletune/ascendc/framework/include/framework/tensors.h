// Shapes and tensors, as a host function sees them.
#pragma once

#include <initializer_list>

#include "framework/graph.h"

namespace gert {

struct Shape {
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() {}
    Shape(const std::initializer_list<int64_t>& sizes);

    bool operator==(const Shape& other) const;
    bool operator!=(const Shape& other) const { return !(*this == other); }
    const int64_t& operator[](size_t axis) const { return sizes_[axis]; }
    int64_t& operator[](size_t axis) { return sizes_[axis]; }

    int64_t GetShapeSize() const;  // 1 for a scalar
    bool IsScalar() const { return !rank_; }
    void SetScalar() { SetDimNum(0); }
    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = rank, tiletune_is_unset = false; }
    int64_t GetDim(size_t axis) const;
    void SetDim(size_t axis, int64_t size);
    Shape& AppendDim(int64_t size);

    bool tiletune_is_unset = false;  // tells an output that InferShape skips from a scalar

private:
    size_t rank_ = 0;
    int64_t sizes_[kMaxDimNum] = {};
};

struct StorageShape {
    StorageShape() {}
    StorageShape(const std::initializer_list<int64_t>& origin,
                 const std::initializer_list<int64_t>& storage)
        : origin_(origin), storage_(storage) {}

    const Shape& GetShape() const { return origin_; }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableShape() { return origin_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    bool operator==(const StorageShape& other) const {
        return origin_ == other.origin_ && storage_ == other.storage_;
    }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_, storage_;
};

struct StorageFormat {
    ge::Format GetOriginFormat() const { return format; }
    ge::Format GetStorageFormat() const { return format; }

    ge::Format format = ge::FORMAT_ND;
};

struct CompileTimeTensorDesc : StorageFormat {
    ge::DataType GetDataType() const { return dtype; }
    const StorageFormat& GetFormat() const { return *this; }
    bool IsExist() const { return true; }

    ge::DataType dtype = ge::DT_UNDEFINED;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

struct TensorPlacementUtils {
    static bool IsOnDevice(TensorPlacement place) { return !IsOnHost(place); }
    static bool IsOnHost(TensorPlacement place) { return place == kOnHost || place == kFollowing; }
};

// Its shape comes first, as some hosts cast one to the other.
struct Tensor : StorageShape, CompileTimeTensorDesc {
    const StorageShape& GetShape() const { return *this; }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), dtype); }
    TensorPlacement GetPlacement() const { return values ? kOnHost : kOnDeviceHbm; }
    void* GetAddr() const;
    template <typename T>
    T* GetData() const {
        return static_cast<T*>(GetAddr());
    }

    void* values = nullptr;
};

template <typename T>
struct Range {
    Range(T* min = nullptr, T* max = nullptr) : min_(min), max_(max) {}
    T* GetMin() const { return min_; }
    T* GetMax() const { return max_; }
    void SetMin(T* min) { min_ = min; }
    void SetMax(T* max) { max_ = max; }

private:
    T *min_, *max_;
};

// The value of an attribute that is a list.
struct ContinuousVector {
    size_t GetSize() const { return size; }
    size_t GetCapacity() const { return size; }
    const void* GetData() const { return items; }

    size_t size;
    void* items;
};

template <typename T>
struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const { return static_cast<const T*>(items); }
};

struct ContinuousVectorVector {
    size_t GetSize() const { return size; }
    const ContinuousVector* Get(size_t index) const {
        return index < size ? lists + index : nullptr;
    }

    size_t size;
    ContinuousVector* lists;
};

}  // namespace gert
