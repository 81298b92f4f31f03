// The bounded forms of the C library's functions.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

using errno_t = int;
#define EOK 0

inline errno_t memset_s(void* to, size_t room_bytes, int byte, size_t size_bytes) {
    if (!to || !room_bytes) return EINVAL;
    memset(to, byte, std::min(size_bytes, room_bytes));
    return size_bytes > room_bytes ? ERANGE : EOK;
}

inline errno_t memcpy_s(void* to, size_t room_bytes, const void* from, size_t size_bytes) {
    if (!to || !from || !room_bytes) return EINVAL;
    if (size_bytes > room_bytes) return memset(to, 0, room_bytes), ERANGE;
    return memmove(to, from, size_bytes), EOK;
}

inline errno_t strcpy_s(char* to, size_t room_bytes, const char* from) {
    return memcpy_s(to, room_bytes, from, strlen(from) + 1);
}

inline errno_t strcat_s(char* to, size_t room_bytes, const char* from) {
    return strcpy_s(to + strlen(to), room_bytes - strlen(to), from);
}

#define memmove_s memcpy_s
#define sprintf_s snprintf
#define snprintf_s(to, room_bytes, most, ...) snprintf(to, room_bytes, __VA_ARGS__)
#define vsnprintf_s(to, room_bytes, most, ...) vsnprintf(to, room_bytes, __VA_ARGS__)
