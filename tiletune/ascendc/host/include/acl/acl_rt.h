// ACL's calls for devices, memory, streams and events.
#pragma once

#include "acl_base.h"

// Placement, priority and time limits change no result, so those parameters have no names.
enum aclrtMemMallocPolicy {
    ACL_MEM_MALLOC_HUGE_FIRST,
    ACL_MEM_MALLOC_HUGE_ONLY,
    ACL_MEM_MALLOC_NORMAL_ONLY,
    ACL_MEM_MALLOC_HUGE_FIRST_P2P,
    ACL_MEM_MALLOC_HUGE_ONLY_P2P,
    ACL_MEM_MALLOC_NORMAL_ONLY_P2P,
};
enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST,
    ACL_MEMCPY_HOST_TO_DEVICE,
    ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE,
    ACL_MEMCPY_DEFAULT,
};
enum aclrtRunMode { ACL_DEVICE, ACL_HOST };
enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL };
enum aclrtDevAttr {
    ACL_DEV_ATTR_AICORE_CORE_NUM = 101,
    ACL_DEV_ATTR_CUBE_CORE_NUM,
    ACL_DEV_ATTR_VECTOR_CORE_NUM = 201,
};
constexpr uint32_t ACL_EVENT_SYNC = 1, ACL_EVENT_CAPTURE_STREAM_PROGRESS = 2;
constexpr uint32_t ACL_EVENT_TIME_LINE = 8, ACL_STREAM_FAST_LAUNCH = 1, ACL_STREAM_FAST_SYNC = 2;

inline aclError aclInit(const char*) { return ACL_SUCCESS; }
inline aclError aclFinalize() { return ACL_SUCCESS; }
inline aclError aclrtGetRunMode(aclrtRunMode* mode) { return *mode = ACL_HOST, ACL_SUCCESS; }
inline aclError aclrtGetDeviceCount(uint32_t* count) { return *count = 1, ACL_SUCCESS; }
TILETUNE_ACL(aclrtGetDevice, (int32_t* device), device)
TILETUNE_ACL(aclrtSetDevice, (int32_t device), device)
TILETUNE_ACL(aclrtSynchronizeDevice, ())
TILETUNE_ACL(aclrtGetDeviceInfo, (uint32_t, aclrtDevAttr what, int64_t* value), what, value)
TILETUNE_ACL(aclrtGetLastError, (aclrtLastErrLevel))
inline aclError aclrtResetDevice(int32_t) { return aclrtSynchronizeDevice(), ACL_SUCCESS; }
inline aclError aclrtResetDeviceForce(int32_t device) { return aclrtResetDevice(device); }
inline aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }
inline aclError aclrtPeekAtLastError(aclrtLastErrLevel level) { return aclrtGetLastError(level); }

// There is one device, and so one context.
inline aclError aclrtGetCurrentContext(aclrtContext* context) {
    static char only;
    return *context = &only, ACL_SUCCESS;
}
inline aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
    return aclrtGetCurrentContext(context), aclrtSetDevice(device);
}
inline aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
inline aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }

TILETUNE_ACL(aclrtMalloc, (void** place, size_t size, aclrtMemMallocPolicy), place, size)
TILETUNE_ACL(aclrtFree, (void* address), address)
TILETUNE_ACL(tiletunePinned, (void* address, size_t size), address, size)
TILETUNE_ACL(tiletuneUnpinned, (void* address), address)
inline aclError aclrtMallocAlign32(void** place, size_t size, aclrtMemMallocPolicy policy) {
    return aclrtMalloc(place, size, policy);
}
inline aclError aclrtMallocHost(void** place, size_t size) {
    if (size && posix_memalign(place, 64, size)) return ACL_ERROR_BAD_ALLOC;
    if (size) memset(*place, 0, size);  // as fresh pages are, so that each run is the same
    return tiletunePinned(size ? *place : nullptr, size);
}
inline aclError aclrtFreeHost(void* address) {
    aclError error = tiletuneUnpinned(address);
    if (!error) free(address);
    return error;
}

TILETUNE_ACL(aclrtMemcpy,
             (void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind kind), dst,
             room, src, count, kind)
TILETUNE_ACL(aclrtMemcpyAsync,
             (void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind kind,
              aclrtStream stream),
             dst, room, src, count, kind, stream)
TILETUNE_ACL(aclrtMemset, (void* dst, size_t room, int32_t value, size_t count), dst, room, value,
             count)
TILETUNE_ACL(aclrtMemsetAsync,
             (void* dst, size_t room, int32_t value, size_t count, aclrtStream stream), dst, room,
             value, count, stream)

inline aclError aclrtMemcpy2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                              size_t width, size_t height, aclrtMemcpyKind kind) {
    aclError error = ACL_SUCCESS;
    for (size_t row = 0; row < height && !error; ++row) {
        error = aclrtMemcpy((char*)dst + row * dst_pitch, dst_pitch,
                            (const char*)src + row * src_pitch, width, kind);
    }
    return error;
}
inline aclError aclrtMemcpy2dAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                                   size_t width, size_t height, aclrtMemcpyKind kind,
                                   aclrtStream stream) {
    aclError error = ACL_SUCCESS;
    for (size_t row = 0; row < height && !error; ++row) {
        error = aclrtMemcpyAsync((char*)dst + row * dst_pitch, dst_pitch,
                                 (const char*)src + row * src_pitch, width, kind, stream);
    }
    return error;
}

TILETUNE_ACL(aclrtCreateStream, (aclrtStream * place), place)
TILETUNE_ACL(aclrtDestroyStream, (aclrtStream stream), stream)
TILETUNE_ACL(aclrtSynchronizeStream, (aclrtStream stream), stream)
inline aclError aclrtCreateStreamWithConfig(aclrtStream* place, uint32_t, uint32_t) {
    return aclrtCreateStream(place);
}
inline aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtDestroyStream(stream); }
inline aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) {
    return aclrtSynchronizeStream(stream);
}

TILETUNE_ACL(aclrtCreateEvent, (aclrtEvent * place), place)
TILETUNE_ACL(aclrtDestroyEvent, (aclrtEvent event), event)
TILETUNE_ACL(aclrtRecordEvent, (aclrtEvent event, aclrtStream stream), event, stream)
TILETUNE_ACL(aclrtResetEvent, (aclrtEvent event, aclrtStream stream), event, stream)
TILETUNE_ACL(aclrtStreamWaitEvent, (aclrtStream stream, aclrtEvent event), stream, event)
TILETUNE_ACL(aclrtSynchronizeEvent, (aclrtEvent event), event)
TILETUNE_ACL(aclrtEventElapsedTime, (float* ms, aclrtEvent first, aclrtEvent last), ms, first, last)
inline aclError aclrtCreateEventWithFlag(aclrtEvent* place, uint32_t) {
    return aclrtCreateEvent(place);
}
inline aclError aclrtCreateEventExWithFlag(aclrtEvent* place, uint32_t) {
    return aclrtCreateEvent(place);
}
