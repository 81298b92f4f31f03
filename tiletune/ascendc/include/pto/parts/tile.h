// Tiles, and the calls that place them.
#pragma once

#include "events.h"
#include "global_tensor.h"

namespace tiletune {

struct AnyTile {};

constexpr int32_t kNotPlaced = -1, kNotGiven = INT32_MIN;

template <typename Tile>
View view_of(const Tile& tile) {
    if (Tile::Loc != pto::TileType::Vec) fail("unsupported-call", "a tile of the cube core");
    if (tile.placement == kNotPlaced) {
        if (tile.data()) fail("unsupported-call", "a tile that is placed through data()");
        fail("uninitialized", "a tile is used before its TASSIGN");
    }
    if (int32_t(tile.GetValidRow()) == kNotGiven || int32_t(tile.GetValidCol()) == kNotGiven)
        fail("uninitialized",
             "a tile is used, but was never given its DYNAMIC valid rows or columns");
    return ub_view_at(reinterpret_cast<uint64_t>(tile.data()), kType<typename Tile::DType>);
}

TILETUNE_CALL void read_merge_counts(pto::MrgSortExecutedNumList& counts) {
    uint64_t all = get_vms4_sr();
    counts = {uint16_t(all), uint16_t(all >> 16), uint16_t(all >> 32), uint16_t(all >> 48)};
}

}  // namespace tiletune

namespace pto {

template <TileType kLoc, typename Element, int kRows, int kCols, BLayout kOrder = BLayout::RowMajor,
          int kValidRows = kRows, int kValidCols = kCols, SLayout kBoxes = SLayout::NoneBox,
          int kBoxBytes = TileConfig::fractalABSize, auto kPad = PadValue::Null,
          CompactMode kCompact = CompactMode::Null>
struct Tile : tiletune::AnyTile {
    using DType = Element;
    using TileDType = Element*;
    static constexpr TileType Loc = kLoc;
    static constexpr int Rows = kRows, Cols = kCols, Numel = kRows * kCols;
    static constexpr int ValidRow = kValidRows, ValidCol = kValidCols;
    static constexpr BLayout BFractal = kOrder;
    static constexpr SLayout SFractal = kBoxes;
    static constexpr int SFractalSize = kBoxBytes;
    static constexpr auto PadVal = kPad;
    static constexpr CompactMode Compact = kCompact;
    static constexpr bool isRowMajor = kOrder == BLayout::RowMajor;
    static constexpr bool isBoxedLayout = kBoxes != SLayout::NoneBox;
    static constexpr bool isInnerRowMajor = kBoxes == SLayout::RowMajor;
    static constexpr bool isInnerColMajor = kBoxes == SLayout::ColMajor;
    static constexpr int RowStride = isRowMajor ? kCols : 1, ColStride = isRowMajor ? 1 : kRows;
    static constexpr int InnerNumel = isBoxedLayout ? kBoxBytes / sizeof(Element) : 1;
    static constexpr int InnerRows = !isBoxedLayout ? 1 : isInnerRowMajor ? 16 : InnerNumel / 16;
    static constexpr int InnerCols = InnerNumel / InnerRows;
    static_assert(kRows > 0 && kCols > 0, "a tile needs at least one row and one column");

    int32_t placement = tiletune::kNotPlaced;
    unsigned RowMaskInternal = tiletune::kNotGiven, ColMaskInternal = tiletune::kNotGiven;

    Tile() = default;
    Tile(unsigned rows, unsigned cols) { SetValidShape(rows, cols); }
    Tile(unsigned count) : RowMaskInternal(count), ColMaskInternal(count) {
        static_assert((kValidRows == DYNAMIC) != (kValidCols == DYNAMIC),
                      "one number is for a tile with one DYNAMIC side");
    }

    // A static side is a constant, even of a tile that is none.
    template <int kCount = kValidRows>
    static constexpr std::enable_if_t<kCount != DYNAMIC, unsigned> GetValidRow() {
        return kCount;
    }
    template <int kCount = kValidRows>
    std::enable_if_t<kCount == DYNAMIC, unsigned> GetValidRow() const {
        return RowMaskInternal;
    }
    template <int kCount = kValidCols>
    static constexpr std::enable_if_t<kCount != DYNAMIC, unsigned> GetValidCol() {
        return kCount;
    }
    template <int kCount = kValidCols>
    std::enable_if_t<kCount == DYNAMIC, unsigned> GetValidCol() const {
        return ColMaskInternal;
    }
    void SetValidRow(unsigned rows) {
        static_assert(kValidRows == DYNAMIC, "the valid rows of this tile are not DYNAMIC");
        RowMaskInternal = rows;
    }
    void SetValidCol(unsigned cols) {
        static_assert(kValidCols == DYNAMIC, "the valid columns of this tile are not DYNAMIC");
        ColMaskInternal = cols;
    }
    void SetValidShape(unsigned rows, unsigned cols) { SetValidRow(rows), SetValidCol(cols); }

    TILETUNE_CALL Element* const& data() const { return data_; }
    TILETUNE_CALL Element*& data() { return data_; }
    TILETUNE_CALL Element GetValue(uint32_t index) const { return element(index); }
    TILETUNE_CALL void SetValue(uint32_t index, Element value) const { element(index) = value; }
    TILETUNE_REFUSED_AS(void, SetKAligned, "a tile of the cube core", auto...)
    TILETUNE_REFUSED_AS(bool, GetKAligned, "a tile of the cube core", auto...)

private:
    TILETUNE_CALL Element& element(uint32_t index) const {
        if (placement == tiletune::kNotPlaced || kLoc != TileType::Vec) tiletune::view_of(*this);
        return data_[index];
    }

    Element* data_ = nullptr;
};

template <typename T>
constexpr bool is_tile_data_v = std::is_base_of_v<tiletune::AnyTile, T>;

template <typename T>
constexpr TileLayoutCustom GetTileLayoutCustom() {
    using Kind = TileLayoutCustom;
    if (!T::isBoxedLayout) return T::isRowMajor ? Kind::ND : Kind::DN;
    if (T::SFractalSize != TileConfig::fractalABSize) return Kind::NONE;
    if (T::isInnerRowMajor) return T::isRowMajor ? Kind::ZZ : Kind::NZ;
    return T::isRowMajor ? Kind::ZN : Kind::NONE;
}

#define TILETUNE_CUBE_TILE(Name, Where, Order, Boxes, Size)                                     \
    template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols> \
    using Name = Tile<TileType::Where, T, kRows, kCols, BLayout::Order, kValidRows, kValidCols, \
                      SLayout::Boxes, TileConfig::Size>;                                        \
    template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols> \
    using Name##Compact =                                                                       \
        Tile<TileType::Where, T, kRows, kCols, BLayout::Order, kValidRows, kValidCols,          \
             SLayout::Boxes, TileConfig::Size, PadValue::Null, CompactMode::Normal>;
TILETUNE_CUBE_TILE(TileLeft, Left, RowMajor, RowMajor, fractalABSize)
TILETUNE_CUBE_TILE(TileRight, Right, RowMajor, ColMajor, fractalABSize)
TILETUNE_CUBE_TILE(TileAcc, Acc, ColMajor, RowMajor, fractalCSize)
TILETUNE_CUBE_TILE(TileLeftScale, ScaleLeft, RowMajor, RowMajor, fractalMxSize)
TILETUNE_CUBE_TILE(TileRightScale, ScaleRight, ColMajor, ColMajor, fractalMxSize)

// A tile of the cube core may be placed, as a mixed kernel does that on both kinds of core.
template <typename T, typename Address>
TILETUNE_CALL void TASSIGN(T& object, Address address) {
    if constexpr (is_global_data_v<T>) {
        object.SetAddr(address);
    } else if constexpr (is_tile_data_v<T>) {
        static_assert(std::is_integral_v<Address> || std::is_enum_v<Address>,
                      "the address of a tile is an integer");
        uint64_t place = address;
        if (T::Loc == TileType::Vec)
            object.placement = tiletune::place_tile(place, T::Numel * sizeof(typename T::DType));
        object.data() = reinterpret_cast<typename T::DType*>(place);
    }
}
template <size_t kAddress, typename T>
TILETUNE_CALL void TASSIGN(T& tile) {
    TASSIGN(tile, kAddress);
}

// Like the vendor's, it takes no notice of the pitch of `dst`.
template <typename Dst, typename Src, typename... Events>
TILETUNE_CALL RecordEvent TSUBVIEW(Dst& dst, const Src& src, uint16_t row, uint16_t col,
                                   Events&... events) {
    static_assert(Dst::Loc == Src::Loc, "a view is in the same memory as its tile");
    TSYNC(events...);
    auto* first = src.data() + row * Src::RowStride + col * Src::ColStride;
    dst.data() = reinterpret_cast<typename Dst::DType*>(first), dst.placement = src.placement;
    return {};
}
template <typename Dst, typename Src, typename... Events>
TILETUNE_CALL RecordEvent TRESHAPE(Dst& dst, const Src& src, Events&... events) {
    static_assert(
        Dst::Numel * sizeof(typename Dst::DType) == Src::Numel * sizeof(typename Src::DType),
        "TRESHAPE needs tiles with equally many bytes");
    return TSUBVIEW(dst, src, 0, 0, events...);
}

template <typename... Tiles>
constexpr uint32_t GETMRGSORTTMPSIZE() {
    return (Tiles::Cols + ...);
}

TILETUNE_CALL void SetVectorCount(uint64_t count) { set_vector_mask(0, count); }
TILETUNE_CALL void SetContinuousMask(unsigned lanes) { AscendC::SetVectorMask<half>(lanes); }
template <typename T>
TILETUNE_CALL void SetContMaskByDType(unsigned lanes) {
    SetContinuousMask(lanes);
}
template <typename T>
TILETUNE_CALL void SetFullVecMaskByDType() {
    set_vector_mask(-1, -1);
}

}  // namespace pto
