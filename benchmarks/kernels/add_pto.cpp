// z = x + y in PTO, with two buffers for each. add_ascendc.cpp does the same.
#include <pto/pto-inst.hpp>

using namespace pto;

constexpr int kTile = 4096;

__global__ AICORE void add(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t tilesPerCore)
{
    using Row = GlobalTensor<float, Shape<1, 1, 1, 1, kTile>, Stride<1, 1, 1, kTile, 1>>;
    Tile<TileType::Vec, float, 1, kTile> xTile[2], yTile[2], zTile[2];
    for (int slot = 0; slot < 2; ++slot) {
        TASSIGN(xTile[slot], slot * 4 * kTile);
        TASSIGN(yTile[slot], (2 + slot) * 4 * kTile);
        TASSIGN(zTile[slot], (4 + slot) * 4 * kTile);
        set_flag(PIPE_V, PIPE_MTE2, event_t(slot));
        set_flag(PIPE_MTE3, PIPE_V, event_t(slot));
    }
    for (uint32_t n = 0; n < tilesPerCore; ++n) {
        event_t slot = event_t(n % 2);
        uint64_t first = (block_idx * tilesPerCore + n) * kTile;
        Row xRow(x + first), yRow(y + first), zRow(z + first);
        wait_flag(PIPE_V, PIPE_MTE2, slot);
        TLOAD(xTile[slot], xRow);
        TLOAD(yTile[slot], yRow);
        PtoSetWaitFlag<PIPE_MTE2, PIPE_V>();
        wait_flag(PIPE_MTE3, PIPE_V, slot);
        TADD(zTile[slot], xTile[slot], yTile[slot]);
        set_flag(PIPE_V, PIPE_MTE2, slot);
        PtoSetWaitFlag<PIPE_V, PIPE_MTE3>();
        TSTORE(zRow, zTile[slot]);
        set_flag(PIPE_MTE3, PIPE_V, slot);
    }
    for (event_t slot : {EVENT_ID0, EVENT_ID1}) {
        wait_flag(PIPE_V, PIPE_MTE2, slot);
        wait_flag(PIPE_MTE3, PIPE_V, slot);
    }
}
