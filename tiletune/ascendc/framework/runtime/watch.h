// Watches a call: its limits, its faults, its error logs and the branches that it takes.
#pragma once

#include <cxxabi.h>
#include <execinfo.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdarg>
#include <exception>
#include <typeinfo>

#include "framework/log.h"
#include "notes.h"

namespace tiletune::framework {

constexpr int kHasReplied = 77, kHasNoRequest = 78;
constexpr int kFrames = 48, kMaxLogs = 8, kWallFactor = 10;
constexpr rlim_t kMaxMemoryBytes = rlim_t{2} << 30;

inline int reply_file;
inline const char* stage = "registration";
inline uint64_t branches;
inline uintptr_t last_block, latest_blocks[256];
inline uint8_t next_block;  // it wraps, and so goes round those
inline uint32_t is_taken[1 << 13];
inline sigjmp_buf* in_log;
inline void* signal_return;

inline Notes& reply() {
    static Notes all;
    return all;
}

inline std::string& logs() {
    static std::string all;
    return all;
}

inline void send(std::string line) {
    line += '\n';
    for (size_t sent = 0; sent < line.size();) {
        ssize_t more = write(reply_file, line.data() + sent, line.size() - sent);
        if (more < 0) _exit(kHasNoRequest);
        sent += more;
    }
}

inline std::string& attribute_reads() {
    static std::string all;
    return all;
}

void note_attribute(size_t index, size_t float_bytes) {
    std::string read = json(std::vector{int64_t(index), int64_t(float_bytes)});
    if (attribute_reads().find(read) == std::string::npos) add_item(attribute_reads(), read);
}

// The newest first. Where a host refuses and logs nothing, one of them has its return.
inline void note_latest_blocks() {
    std::vector<int64_t> blocks;
    for (uint8_t n = next_block - 1; n != next_block; --n) blocks.push_back(latest_blocks[n]);
    reply().note("blocks", json(blocks));
}

[[noreturn]] inline void end_call() {
    itimerval never = {};
    setitimer(ITIMER_PROF, &never, nullptr);
    reply().note("stage", json(stage));
    reply().note("branches", std::to_string(branches));
    reply().note("logs", "[" + logs() + "]");
    reply().note("attribute_reads", "[" + attribute_reads() + "]");
    send(reply().object());
    _exit(kHasReplied);
}

// It allocates nothing, as the heap may be broken. `what` has no quote.
[[noreturn]] inline void fail(const char* fault, const char* what, uintptr_t address = 0,
                              bool can_unwind = true) {
    void* frames[kFrames];
    int count = can_unwind ? backtrace(frames, kFrames) : 0;
    static char line[4096];
    int end = snprintf(line, sizeof line,
                       R"({"fault":"%s","what":"%.400s","stage":"%s","address":%lu,"stack":[)",
                       fault, what, stage, address);
    for (int n = 0; n < count; ++n) {
        // A signal's address is that of an instruction, and a caller's is the one after it.
        bool is_signalled = n && frames[n - 1] == signal_return;
        end += sprintf(line + end, "%lu,", uintptr_t(frames[n]) + is_signalled);
    }
    end += sprintf(line + end, "%lu],\"branches\":%lu}\n", last_block, branches);
    _exit(write(reply_file, line, end) == end ? kHasReplied : kHasNoRequest);
}

// There is no unwinding from a jump to nowhere.
inline uintptr_t counter_of(ucontext_t* state) {
#ifdef __x86_64__
    return state->uc_mcontext.gregs[REG_RIP];
#else
    return state->uc_mcontext.pc;
#endif
}

inline void on_signal(int number, siginfo_t* info, void* state) {
    signal_return = __builtin_return_address(0);
    if (number == SIGPROF || number == SIGALRM) fail("timeout", "");
    if (in_log) siglongjmp(*in_log, 1);
    auto address = reinterpret_cast<uintptr_t>(info->si_addr);
    if (number == SIGFPE) fail("div-by-zero", "divides by zero, or overflows a division");
    if (number == SIGABRT) fail("crash", "aborts");
    if (number != SIGSEGV && number != SIGBUS) fail("crash", "reaches code that cannot run");
    const char* what =
        address < 4096 ? "follows a null pointer" : "touches memory that it does not own";
    fail("crash", what, address, address != counter_of(static_cast<ucontext_t*>(state)));
}

inline void on_exception() {
    const std::type_info* type = abi::__cxa_current_exception_type();
    static char what[300];
    snprintf(what, sizeof what, "throws %s",
             type ? abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr) : "an exception");
    fail("crash", what);
}

// Before any of the user's static objects is made. What the host prints is dropped.
__attribute__((constructor(101))) static void start_watching() {
    reply_file = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    void* frame;
    backtrace(&frame, 1);  // loads the unwinder
    static char own_stack[1 << 16];
    stack_t stack = {own_stack, 0, sizeof own_stack};
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = on_signal, action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (int each : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF, SIGALRM}) {
        sigaction(each, &action, nullptr);
    }
    std::set_terminate(on_exception);
    rlimit memory = {kMaxMemoryBytes, kMaxMemoryBytes}, none = {};
    setrlimit(RLIMIT_AS, &memory);
    setrlimit(RLIMIT_CORE, &none);
}

// The wall clock catches a host that sleeps.
inline void limit(int64_t milliseconds) {
    itimerval cpu = {{}, {milliseconds / 1000, milliseconds % 1000 * 1000}};
    setitimer(ITIMER_PROF, &cpu, nullptr);
    alarm(kWallFactor * (1 + milliseconds / 1000));
    branches = last_block = 0;
    memset(is_taken, 0, sizeof is_taken);
}

// A format that does not suit its arguments costs only the message.
void log_error(const char* file, int line, const char* format, ...) {
    static int count;
    if (++count > kMaxLogs) return;
    static char text[1024];
    va_list arguments;
    va_start(arguments, format);
    sigjmp_buf back;
    in_log = &back;
    if (sigsetjmp(back, 1)) {
        snprintf(text, sizeof text, "%s", format);
    } else {
        vsnprintf(text, sizeof text, format, arguments);
    }
    in_log = nullptr;
    va_end(arguments);
    add_item(logs(), "[" + json(file) + "," + json(line) + "," + json(text) + "]");
}

}  // namespace tiletune::framework

// The digest is of the set of jumps between blocks, so a loop's count does not change it.
extern "C" __attribute__((optimize("O2"))) void __sanitizer_cov_trace_pc() {
    using namespace tiletune::framework;
    auto block = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
    uint64_t jump = (block << 32 ^ last_block) * 0x9E3779B97F4A7C15;
    jump = (jump ^ jump >> 32) * 0xBF58476D1CE4E5B9;
    latest_blocks[next_block++] = last_block = block;
    constexpr size_t slots = std::size(is_taken);
    for (size_t n = 0, slot = jump >> 40; n < 16; ++n, ++slot) {
        uint32_t& taken = is_taken[slot % slots];
        if (taken == uint32_t(jump)) return;
        if (!taken) return taken = jump, void(branches += jump);
    }
}

extern "C" void __ubsan_handle_divrem_overflow() {
    tiletune::framework::fail("div-by-zero", "divides by zero");
}
