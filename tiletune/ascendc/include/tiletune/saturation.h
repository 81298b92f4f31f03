// Whether results that do not fit their type saturate.
#pragma once

#include "generated/notes.h"
#include "language.h"

namespace tiletune {

constexpr int kFloatOverflowBit = 48;  // of the control register, and the only one in the manual

__BLOCK_LOCAL__ inline bool switched_modes[2] = {};

// Whether this core has changed a mode since it started.
inline bool& is_switched(AscendC::SaturationMode mode) {
    return switched_modes[mode == AscendC::SaturationMode::CAST];
}

}  // namespace tiletune

namespace AscendC {

// A core starts with floats that overflow to infinity, and with casts to integers that saturate.
template <SaturationMode kMode>
TILETUNE_CALL bool GetSaturationFlag() {
    static_assert(kMode == SaturationMode::FLOAT || kMode == SaturationMode::CAST,
                  "this chip has only SaturationMode::FLOAT and SaturationMode::CAST");
    return (kMode == SaturationMode::CAST) != tiletune::is_switched(kMode);
}
template <SaturationMode kMode>
TILETUNE_CALL void SetSaturationFlag(bool saturates) {
    tiletune::is_switched(kMode) ^= GetSaturationFlag<kMode>() != saturates;
    tiletune::note::SetSaturation(tiletune::kCaller, kMode, saturates);
}

template <int8_t kFirst, int8_t kLast>
TILETUNE_CALL int64_t GetCtrlSpr() {
    if (kFirst != tiletune::kFloatOverflowBit || kLast != kFirst)
        tiletune::fail("unsupported-call", "a bit of the control register other than 48");
    return !GetSaturationFlag<SaturationMode::FLOAT>();
}
template <int8_t kFirst, int8_t kLast>
TILETUNE_CALL void SetCtrlSpr(int64_t value) {
    GetCtrlSpr<kFirst, kLast>();
    SetSaturationFlag<SaturationMode::FLOAT>(!value);
}

}  // namespace AscendC
