// How rows are shared among the passes of a softmax, on the host and on the device.
#pragma once

#include <cstdint>

#include "library_tilings.h"

namespace tiletune {

// Whole groups of 8 rows that leave no tail, and whose repeats can be counted in 8 bits.
constexpr uint32_t basic_pass_rows(uint32_t fitting, uint32_t rows, uint32_t pitch,
                                   bool limits_repeats = true) {
    if (fitting <= 8 || rows % 8) return fitting;
    for (fitting -= fitting % 8; rows % fitting;) fitting -= 8;
    while (limits_repeats && fitting * pitch >= 16384) fitting /= 2;
    return fitting;
}

// All the rows if they fit, and otherwise whole groups where there is room for one.
constexpr uint32_t grouped_pass_rows(uint32_t fitting, uint32_t rows, uint32_t group = 8) {
    return fitting >= rows ? rows : fitting > group ? fitting - fitting % group : fitting;
}

// `rows` of the `stored` ones are computed. A statistic has `width` copies.
template <typename Tiling = SoftMaxTiling>
constexpr Tiling softmax_tiling(uint32_t stored, uint32_t rows, uint32_t pitch, uint32_t width,
                                uint32_t pass_rows) {
    uint32_t passes = pass_rows ? rows / pass_rows : 0, tail = pass_rows ? rows % pass_rows : 0;
    return {stored,    pitch, stored * pitch,    stored,      width, stored * width,
            pass_rows, pitch, pass_rows * pitch, pass_rows,   width, pass_rows * width,
            passes,    tail,  tail * pitch,      tail * width};
}

// The floats of scratch that one row is reckoned to take.
constexpr uint32_t flash_v2_row_floats(uint32_t pitch, uint32_t width, bool is_half) {
    return width + 64 + (is_half ? width + pitch : 0);
}
constexpr uint32_t gradient_row_floats(uint32_t pitch, uint32_t width, bool is_front) {
    return width != 8 ? 2 * width + 3 * pitch + 64 : (is_front ? 1 : 2) * width + pitch + 64;
}

}  // namespace tiletune
