// The bounded forms of the C library's functions.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>

using errno_t = int;
#define EOK 0

errno_t memset_s(void* to, size_t room_bytes, int byte, size_t size_bytes);
errno_t memcpy_s(void* to, size_t room_bytes, const void* from, size_t size_bytes);
errno_t strcat_s(char* to, size_t room_bytes, const char* from);
errno_t strcpy_s(char* to, size_t room_bytes, const char* from);
#define memmove_s memcpy_s
#define sprintf_s snprintf
#define snprintf_s(to, room_bytes, most, ...) snprintf(to, room_bytes, __VA_ARGS__)
#define vsnprintf_s(to, room_bytes, most, ...) vsnprintf(to, room_bytes, __VA_ARGS__)
