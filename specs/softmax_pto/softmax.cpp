// The softmax of each row. The cores take tiles of rows in turn.
#include <pto/pto-inst.hpp>

using namespace pto;

template <int kTileRows, int kCols>
__global__ AICORE void softmax(__gm__ float* x, __gm__ float* y, uint32_t rows)
{
    constexpr int kPitch = (kCols + 7) / 8 * 8;
    using Block = Tile<TileType::Vec, float, kTileRows, kPitch, BLayout::RowMajor, DYNAMIC, kCols>;
    using Column = Tile<TileType::Vec, float, kTileRows, 1, BLayout::ColMajor, DYNAMIC, 1>;
    using Matrix = GlobalTensor<float, Shape<1, 1, 1, DYNAMIC, kCols>, Stride<1, 1, 1, kCols, 1>>;
    constexpr int kBlockBytes = Block::Numel * sizeof(float);

    // The first tile has no earlier one to wait for.
    set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
    set_flag(PIPE_MTE3, PIPE_V, EVENT_ID0);
    for (uint64_t first = block_idx * kTileRows; first < rows; first += block_num * kTileRows) {
        int valid = rows - first < kTileRows ? rows - first : kTileRows;
        Block in(valid), out(valid), tmp(valid);
        Column each(valid);
        TASSIGN(in, 0);
        TASSIGN(out, kBlockBytes);
        TASSIGN(tmp, 2 * kBlockBytes);
        TASSIGN(each, 3 * kBlockBytes);
        Matrix source(x + first * kCols, valid), target(y + first * kCols, valid);

        wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
        Event<Op::TLOAD, Op::TROWMAX, false> loaded = TLOAD(in, source);
        TROWMAX(each, in, tmp, loaded);
        wait_flag(PIPE_MTE3, PIPE_V, EVENT_ID0);
        TROWEXPANDEXPDIF(out, in, each, tmp);
        set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
        pipe_barrier(PIPE_V);
        TROWSUM(each, out, tmp);
        Event<Op::TROWEXPANDDIV, Op::TSTORE_VEC, false> done = TROWEXPANDDIV(out, out, each, tmp);
        TSTORE(target, out, done);
        set_flag(PIPE_MTE3, PIPE_V, EVENT_ID0);
        pipe_barrier(PIPE_V);
    }
    wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
    wait_flag(PIPE_MTE3, PIPE_V, EVENT_ID0);
}
