// For the library's calls, whose tilings the host's functions make here.
#include "acl/acl.h"  // only sources with host code are given the host's headers
#include "harness.h"
#include "tiling/tiling_api.h"

// Scratch that is larger than `bits`.
inline LocalTensor<uint8_t> Room(uint32_t bytes)
{
    LocalTensor<uint8_t> room;
    PopStackBuffer<uint8_t, TPosition::LCM>(room);
    room.SetSize(bytes);
    return room;
}

template <typename T>
LocalTensor<T> Sized(LocalTensor<T> tensor, uint32_t size) { return tensor.SetSize(size), tensor; }

// The floats as another type in `to`, and back.
template <typename T>
LocalTensor<T> Narrow(const LocalTensor<float>& to, const LocalTensor<float>& from, uint32_t count = N)
{
    Cast(As<T>(to), from, RoundMode::CAST_RINT, count);
    return As<T>(to);
}
template <typename T>
void Widen(const LocalTensor<float>& to, const LocalTensor<T>& from, uint32_t count = N)
{
    if constexpr (sizeof(T) == 1) {
        Cast(Room(2 * N).ReinterpretCast<half>(), from, RoundMode::CAST_NONE, count);
        Widen(to, Room(2 * N).ReinterpretCast<half>(), count);
    } else {
        Cast(to, from, RoundMode::CAST_NONE, count);
    }
}
