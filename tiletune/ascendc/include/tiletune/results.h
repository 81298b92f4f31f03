// The registers in which vector calls leave a result.
#pragma once

#include "numbers.h"

TILETUNE_CALL int64_t get_acc_val() { return tiletune::read_result(tiletune::ResultRegister::SUM); }
TILETUNE_CALL int64_t get_max_min_cnt() {
    return tiletune::read_result(tiletune::ResultRegister::EXTREME);
}
TILETUNE_CALL int64_t get_vms4_sr() {
    return tiletune::read_result(tiletune::ResultRegister::MERGED);
}

namespace AscendC {

template <typename T = int64_t>
TILETUNE_CALL T GetReduceRepeatSumSpr() {
    return tiletune::from_bits<T>(get_acc_val());
}
template <typename T = int64_t>
TILETUNE_CALL T GetAccVal() {
    return GetReduceRepeatSumSpr<T>();
}

// Both come as bits, in variables of the element type T or of uint32_t.
template <typename T = void, typename Bits>
TILETUNE_CALL void GetReduceRepeatMaxMinSpr(Bits& value, Bits& index) {
    uint64_t both = get_max_min_cnt();
    value = tiletune::from_bits<Bits>(both), index = tiletune::from_bits<Bits>(both >> 32);
}
template <typename T = void, typename Bits>
TILETUNE_CALL void GetReduceMaxMinCount(Bits& value, Bits& index) {
    GetReduceRepeatMaxMinSpr(value, index);
}

}  // namespace AscendC
