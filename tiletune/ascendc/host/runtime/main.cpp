// A whole program's executable. Started as the host, it runs the user's `main`, and passes each ACL
// call on to tiletune. Started for a launch, it is a kernel's child process like any other.
#define main run_launch
#include "../../device/runtime/main.cpp"  // NOLINT(bugprone-suspicious-include)
#undef main

#include <mutex>

#include "../include/tiletune/host.h"
#include "atomics.h"
#include "tiletune/numbers.h"

namespace tiletune::host {
namespace {

constexpr size_t kSmallestPageBytes = 4096;
bool is_host = false;

void on_signal(int number, siginfo_t* info, void*) {
    if (number == SIGPROF) fail("timeout", "the host code does not end within the time limit");
    if (number == SIGFPE) fail("div-by-zero", "the host code divides by zero");
    if (number != SIGSEGV && number != SIGBUS) fail("crash", "the host code aborts");
    if (reinterpret_cast<uint64_t>(info->si_addr) - kGmBase < kEnd - kGmBase) {
        fail("crash", "the host code follows a pointer to device memory, without aclrtMemcpy");
    }
    fail("crash", "the host code follows a stray pointer, or overflows its stack");
}

void watch(long limit_ms) {
    void* frame;
    backtrace(&frame, 1);  // the first call loads a library, which a signal handler must not
    static char handler_stack[256 << 10];
    stack_t stack = {handler_stack, 0, sizeof handler_stack};
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = on_signal, action.sa_flags = SA_ONSTACK | SA_SIGINFO;
    for (int number : {SIGPROF, SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT}) {
        sigaction(number, &action, nullptr);
    }
    rlimit none = {};
    setrlimit(RLIMIT_CORE, &none);
    itimerval timer = {{}, {limit_ms / 1000, limit_ms % 1000 * 1000}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

// TILETUNE_HOST has the socket to tiletune, and the limit on CPU time in milliseconds.
__attribute__((constructor(102))) void before_the_hosts_globals() {
    int socket = 0;
    long limit_ms = 0;
    const char* setting = getenv("TILETUNE_HOST");
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): tiletune wrote them
    is_host = setting && sscanf(setting, "%d %ld", &socket, &limit_ms) == 2;
    if (!is_host) return;
    unsetenv("TILETUNE_HOST");
    dup2(from_parent, 0), dup2(to_parent, 1);  // the host keeps its standard streams
    close(from_parent), close(to_parent);
    from_parent = to_parent = socket;
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // so that a crash loses none of it
    hooked_bytes = 0;
    watch(limit_ms);
}

// A stray pointer has to fault here, where the signal names the line, and not in a system call.
void probe(char* start, size_t size_bytes, bool writes) {
    for (size_t offset = 0; offset < size_bytes + kSmallestPageBytes - 1 && size_bytes;
         offset += kSmallestPageBytes) {
        volatile char* place = start + std::min(offset, size_bytes - 1);
        char byte = *place;
        if (writes) *place = byte;
    }
}

// Lets tiletune at the host's memory, until it gives the result.
int64_t serve() {
    while (true) {
        struct {
            Order kind;
            int64_t word, size_bytes;
        } order;
        receive(&order, sizeof order);
        if (order.kind == Order::RETURN) return order.word;
        char* start = reinterpret_cast<char*>(order.word);
        if (order.kind == Order::SEND_TEXT) order.size_bytes = strlen(start);
        probe(start, order.size_bytes, order.kind == Order::STORE);
        if (order.kind == Order::STORE) {
            receive(start, order.size_bytes);
        } else {
            int64_t head[] = {static_cast<int64_t>(Message::VALUES), 1, order.size_bytes};
            write_all(head, sizeof head), write_all(start, order.size_bytes);
        }
    }
}

}  // namespace

// The message is the call stack, the number of words, the words, and the name.
int64_t request(const char* name, std::initializer_list<uint64_t> words) {
    if (!is_host && core) fail("crash", "a kernel makes a call that only the host can");
    if (!is_host) return 0;  // from a constructor of the host's globals
    static std::mutex one_thread;
    std::lock_guard<std::mutex> lock(one_thread);
    fflush(stdout);
    void* frames[kFaultFrames] = {};
    backtrace(frames, kFaultFrames);
    Words message = {static_cast<int64_t>(Message::NAME), 0}, text = as_words(name);
    for (void* each : frames) message.push_back(reinterpret_cast<int64_t>(each));
    message.push_back(words.size());
    message.insert(message.end(), words.begin(), words.end());
    message.insert(message.end(), text.begin(), text.end());
    message[1] = message.size() - 2;
    write_all(message.data(), 8 * message.size());
    return serve();
}

uint64_t for_device(uint64_t pointer) {
    constexpr uint64_t kUnmapped = kEnd + (1ull << 32);
    return !pointer || pointer - kGmBase < kEnd - kGmBase ? pointer : kUnmapped;
}

}  // namespace tiletune::host

// A launch's tiling is the bytes of a BoundCall.
void tiletune::run_kernel() {
    (*reinterpret_cast<void (**)(void*)>(tiling_bytes()))(tiling_bytes());
}

float aclFloat16ToFloat(uint16_t value) { return tiletune::from_bits<half>(value); }
uint16_t aclFloatToFloat16(float value) { return half(value).bits; }

extern "C" int __real_main(int count, char** arguments, char** environment);

extern "C" int __wrap_main(int count, char** arguments, char** environment) {
    return tiletune::host::is_host ? __real_main(count, arguments, environment) : run_launch();
}
