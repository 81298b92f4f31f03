// The pipes to tiletune. A message is its kind, its length and that many 64-bit words.
#pragma once

#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <vector>

#include "generated/protocol.h"

namespace tiletune {

using Words = std::vector<int64_t>;

inline int to_parent = -1, from_parent = -1;
inline Words outbox;

// Takes the standard streams away from the kernel, which may print.
inline void open_channel() {
    from_parent = dup(0), to_parent = dup(1);
    int nowhere = open("/dev/null", O_RDWR);
    dup2(nowhere, 0), dup2(nowhere, 1);
}

inline void write_all(const void* data, size_t size_bytes) {
    sigset_t timer, before;  // a fault must not land inside another message
    sigemptyset(&timer), sigaddset(&timer, SIGPROF);
    sigprocmask(SIG_BLOCK, &timer, &before);
    for (auto rest = static_cast<const char*>(data); size_bytes;) {
        ssize_t written = write(to_parent, rest, size_bytes);
        if (written <= 0) _exit(1);
        rest += written, size_bytes -= written;
    }
    sigprocmask(SIG_SETMASK, &before, nullptr);
}

inline void receive(void* data, size_t size_bytes) {
    for (auto rest = static_cast<char*>(data); size_bytes;) {
        ssize_t got = read(from_parent, rest, size_bytes);
        if (got <= 0) _exit(1);
        rest += got, size_bytes -= got;
    }
}

inline void send(Message kind, const Words& head, const Words& tail = {}) {
    outbox.insert(outbox.end(),
                  {static_cast<int64_t>(kind), static_cast<int64_t>(head.size() + tail.size())});
    outbox.insert(outbox.end(), head.begin(), head.end());
    outbox.insert(outbox.end(), tail.begin(), tail.end());
}

inline void flush() {
    write_all(outbox.data(), 8 * outbox.size());
    outbox.clear();
}

inline Words as_words(const char* text) {
    Words words(strlen(text) / 8 + 1, 0);
    memcpy(words.data(), text, strlen(text));
    return words;
}

// Ends the run with a finding: the core, the call stack, and `code: message`, in which a \v may
// start the fix. It allocates nothing.
[[noreturn]] inline void send_fault(int64_t core, const char* code, const char* message) {
    constexpr int kTextBytes = 1024;
    static struct {
        int64_t kind, length, core;
        void* frames[kFaultFrames];
        char text[kTextBytes];
    } fault = {static_cast<int64_t>(Message::FAULT), 1 + kFaultFrames + kTextBytes / 8, 0, {}, {}};
    fault.core = core;
    backtrace(fault.frames, kFaultFrames);
    strncat(strcat(strcpy(fault.text, code), ": "), message, kTextBytes - 64);
    write_all(&fault, sizeof fault);
    _exit(0);
}

}  // namespace tiletune
