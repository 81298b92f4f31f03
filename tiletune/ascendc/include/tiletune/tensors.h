// LocalTensor and GlobalTensor.
#pragma once

#include "addresses.h"
#include "generated/notes.h"
#include "shapes.h"
#include "std.h"
#include "unsupported.h"

namespace AscendC {

enum class CacheMode {
    CACHE_MODE_DISABLE,
    CACHE_MODE_NORMAL,
    CACHE_MODE_LAST,
    CACHE_MODE_PERSISTENT = 4
};
enum class CacheRwMode { READ = 1, WRITE, RW };
enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

namespace Pattern::Reduce {
struct AR {  // each row of a matrix
    static constexpr int kAxis = 1;
};
struct RA {  // each column
    static constexpr int kAxis = 0;
};
}  // namespace Pattern::Reduce

// What both kinds of tensor have.
template <typename T>
class BaseTensor {
public:
    using PrimType = T;

    tiletune::View view = {0, tiletune::kType<T>, 0};
    int64_t size_bytes = 0;
    const ShapeInfo* shape_info = nullptr;  // a slice keeps it, and a cast does not

    TILETUNE_CALL T GetValue(uint64_t index) const {
        uint64_t bits = tiletune::get_value(at(index), sizeof(T));
        if constexpr (tiletune::kIsInt4<T>) return T(bits >> index % 2 * 4);
        return tiletune::from_bits<T>(bits);
    }
    TILETUNE_CALL void SetValue(uint64_t index, T value) const {
        uint64_t bits = tiletune::to_bits(value);
        if constexpr (tiletune::kIsInt4<T>) {
            uint64_t other_half = tiletune::get_value(at(index), 1) & 0xF0 >> index % 2 * 4;
            bits = other_half | bits << index % 2 * 4;
        }
        tiletune::set_value(at(index), sizeof(T), bits);
    }
    TILETUNE_CALL T& operator()(uint64_t index) const {
        return *reinterpret_cast<T*>(tiletune::element_address(at(index)));
    }
    TILETUNE_CALL T* GetPhyAddr(uint64_t index = 0) const {
        return reinterpret_cast<T*>(tiletune::address_of(at(index)));
    }
    void SetShapeInfo(const ShapeInfo& info) { shape_info = tiletune::kept_shape(info); }
    TILETUNE_CALL ShapeInfo GetShapeInfo() const {
        if (!shape_info)
            tiletune::fail("uninitialized", "a tensor's shape is read, but was never set");
        return *shape_info;
    }

protected:
    TILETUNE_CALL tiletune::View at(uint64_t index) const {
        return {view.memory, view.type, view.offset_bytes + tiletune::bytes_of<T>(index)};
    }
};

template <typename T, typename Operation>
struct TensorExpression;

template <typename T>
class LocalTensor : public BaseTensor<T> {
public:
    LocalTensor() = default;
    TILETUNE_CALL LocalTensor(tiletune::View view, int64_t size_bytes,
                              const ShapeInfo* shape_info = nullptr)
        : BaseTensor<T>{view, size_bytes, shape_info} {}
    TILETUNE_CALL LocalTensor(TPosition position, uint32_t address, uint32_t count)
        : LocalTensor(
              tiletune::placed_buffer(address, tiletune::bytes_of<T>(count), tiletune::kType<T>),
              tiletune::bytes_of<T>(count)) {
        tiletune::require_ub(is_in_ub(position));
    }

    // An integer, as on the chip, so that what is added to it counts bytes.
    TILETUNE_CALL uint64_t GetPhyAddr(uint32_t index = 0) const {
        return tiletune::address_of((*this)[index].view);
    }
    TILETUNE_CALL LocalTensor operator[](uint32_t index) const {
        // The chip's addresses have 32 bits, so a negative index reaches back.
        int64_t offset = static_cast<int32_t>(index);
        return {this->at(offset), this->size_bytes - tiletune::bytes_of<T>(offset),
                this->shape_info};
    }
    template <typename U>
    TILETUNE_CALL LocalTensor<U> ReinterpretCast() const {
        return {{this->view.memory, tiletune::kType<U>, this->view.offset_bytes}, this->size_bytes};
    }
    template <typename U, typename Operation>
    TILETUNE_CALL void operator=(const TensorExpression<U, Operation>& expression) const {
        Operation::store(*this, expression.src0, expression.src1);
    }
    TILETUNE_CALL uint32_t GetSize() const { return tiletune::count_in<T>(this->size_bytes); }
    TILETUNE_CALL uint32_t GetLength() const { return this->size_bytes; }
    TILETUNE_CALL void SetSize(uint32_t count) { this->size_bytes = tiletune::bytes_of<T>(count); }
    TILETUNE_CALL void SetBufferLen(uint32_t size_bytes) { this->size_bytes = size_bytes; }
    template <typename U>
    TILETUNE_CALL void SetAddrWithOffset(const LocalTensor<U>& other, uint32_t index) {
        *this = other[index].template ReinterpretCast<T>();
    }

    // A kernel may also place a tensor through the toolkit's own members.
    static constexpr struct {
        tiletune::UbPosition logicPos;
    } address_ = {};
    TILETUNE_CALL void InitBuffer(uint32_t address, uint32_t count) {
        *this = LocalTensor(TPosition::VECCALC, address, count);
    }
    TILETUNE_CALL void SetAddr(const TBuffAddr& place) {
        address_.logicPos = place.logicPos;
        *this = {tiletune::ub_view_at(place.bufferAddr, tiletune::kType<T>), place.dataLen};
    }
    TILETUNE_CALL TBufHandle GetBufferHandle() const {
        return reinterpret_cast<TBufHandle>(tiletune::address_of({this->view.memory, 0, 0}));
    }
    TILETUNE_REFUSED_AS(int32_t, GetPosition, "LocalTensor::GetPosition", auto...)
    TILETUNE_REFUSED_AS(int32_t, GetUserTag, "LocalTensor::GetUserTag", auto...)
    TILETUNE_REFUSED_AS(void, SetUserTag, "LocalTensor::SetUserTag", auto...)
};

template <typename T>
class GlobalTensor : public BaseTensor<T> {
public:
    GlobalTensor() = default;
    TILETUNE_CALL GlobalTensor(tiletune::View view, int64_t size_bytes,
                               const ShapeInfo* shape_info = nullptr)
        : BaseTensor<T>{view, size_bytes, shape_info} {}

    TILETUNE_CALL void SetGlobalBuffer(const T* start, uint64_t count = 0) {
        this->view = tiletune::view_at(reinterpret_cast<uint64_t>(start), tiletune::kType<T>);
        this->size_bytes = tiletune::bytes_of<T>(count);
    }
    TILETUNE_CALL GlobalTensor operator[](uint64_t index) const {
        return {this->at(index), this->size_bytes - tiletune::bytes_of<T>(index), this->shape_info};
    }
    template <typename U>
    TILETUNE_CALL GlobalTensor<U> ReinterpretCast() const {
        return {{this->view.memory, tiletune::kType<U>, this->view.offset_bytes}, this->size_bytes};
    }
    TILETUNE_CALL uint64_t GetSize() const { return tiletune::count_in<T>(this->size_bytes); }
    template <CacheRwMode = CacheRwMode::RW>
    TILETUNE_CALL void SetL2CacheHint(CacheMode mode) {
        if (!this->view.memory) return;  // as for an absent input, which is then never read
        tiletune::note::SetL2CacheHint(tiletune::kCaller, this->view,
                                       mode == CacheMode::CACHE_MODE_DISABLE);
    }
};

template <typename T, CacheLine kLines, DcciDst kTarget = DcciDst::CACHELINE_OUT>
TILETUNE_CALL void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
    if (kTarget == DcciDst::CACHELINE_UB) return;  // which leaves the lines of GM as they are
    if (kTarget == DcciDst::CACHELINE_ATOMIC) tiletune::note::FlushForAtomics(tiletune::kCaller);
    if (kLines == CacheLine::ENTIRE_DATA_CACHE) {
        tiletune::note::FlushCache(tiletune::kCaller);
    } else {
        tiletune::note::FlushCache(tiletune::kCaller, tensor.view);
    }
    tiletune::flushed_cache();
}

}  // namespace AscendC
