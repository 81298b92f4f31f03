// The child process: runs each core in turn up to its next SyncAll, or until it polls.
#include <sys/resource.h>
#include <sys/time.h>

#include <new>
#include <set>

#include "block_locals.h"
#include "comparisons.h"
#include "printing.h"
#include "queues.h"
#include "scalars.h"
#include "tiles.h"

int64_t block_idx, block_num;

namespace tiletune {
namespace {

constexpr size_t kStackBytes = 2 << 20, kGuardBytes = 256 << 10;
constexpr size_t kTilingRoomBytes = 64 << 10;  // a kernel may read a larger struct than the spec's

std::vector<uint8_t*> pointers;  // the last is to the workspace
std::set<uint64_t> keys_asked;
std::vector<void*> spare_stacks;

void on_signal(int number) {
    if (number == SIGPROF) fail("timeout", "the kernel does not end within its time_limit");
    if (number == SIGFPE) fail("div-by-zero", "the kernel divides by zero");
    if (number == SIGSEGV || number == SIGBUS) {
        fail("crash", "the kernel follows a stray pointer, or overflows its stack");
    }
    fail("crash", "the kernel aborts");
}

void set_limits() {
    void* frame;
    backtrace(&frame, 1);  // the first call loads a library, which a signal handler must not
    static char handler_stack[256 << 10];
    stack_t stack = {};
    stack.ss_sp = handler_stack, stack.ss_size = sizeof handler_stack;
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_handler = on_signal, action.sa_flags = SA_ONSTACK;
    for (int number : {SIGPROF, SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT}) {
        sigaction(number, &action, nullptr);
    }
    rlimit memory = {rlim_t(launch.max_memory_bytes), rlim_t(launch.max_memory_bytes)}, none = {};
    setrlimit(RLIMIT_AS, &memory), setrlimit(RLIMIT_CORE, &none);
    std::set_new_handler([] { fail("too-large", "the kernel needs more memory than its limit"); });
    itimerval timer = {{}, {launch.max_milliseconds / 1000, launch.max_milliseconds % 1000 * 1000}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

void read_launch() {
    receive(&launch, sizeof launch);
    tensors.resize(launch.tensor_count);
    for (Memory& tensor : tensors) {
        int64_t is_input;
        receive(&tensor.size_bytes, sizeof tensor.size_bytes), receive(&is_input, sizeof is_input);
        tensor.is_input = is_input;
        tensor.written = launch.only_core >= 0 && !is_input;  // by the cores that are left out
    }
    pointers.resize(launch.pointer_count);
    receive(static_cast<void*>(pointers.data()), 8 * pointers.size());
    for (auto table = tensors.end() - launch.table_count; table != tensors.end(); ++table)
        receive(&table->table_address, sizeof table->table_address);
    View workspace = {static_cast<int32_t>(launch.table_count - launch.tensor_count), 0, 0};
    pointers.push_back(reinterpret_cast<uint8_t*>(address_of(workspace)));
    guesses.resize(launch.guess_count);
    receive(guesses.data(), sizeof guesses[0] * guesses.size());
    takes_turns = launch.descending;
    tiling.resize(launch.tiling_size_bytes + kTilingRoomBytes);
    receive(tiling.data(), launch.tiling_size_bytes);
    for (Memory& tensor : tensors) {
        if (tensor.table_address == kTilingAddress)
            tensor.table_address = reinterpret_cast<uint64_t>(tiling.data());
    }
}

void* new_stack() {
    if (spare_stacks.empty()) {
        void* stack =
            mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (stack == MAP_FAILED) fail("launch", "SyncAll hangs with more blocks than cores");
        mprotect(stack, kGuardBytes, PROT_NONE);
        return stack;
    }
    void* stack = spare_stacks.back();
    spare_stacks.pop_back();
    return stack;
}

Core* new_core(int64_t number) {
    Core* fresh = new Core;
    fresh->number = number, fresh->stack = new_stack();
    getcontext(&fresh->context);
    fresh->context.uc_stack.ss_sp = fresh->stack, fresh->context.uc_stack.ss_size = kStackBytes;
    fresh->context.uc_link = &scheduler;
    makecontext(&fresh->context, [] { run_kernel(), core->state = CoreState::DONE; }, 0);
    ++news;
    return fresh;
}

std::vector<Core*> at_barrier;

// tiletune foresees from a long phase that all cores would take too long.
void flush_now_and_then() {
    constexpr int64_t kPeriodMicroseconds = 5000;
    static int64_t last_us = 0;
    if (int64_t now_us = cpu_microseconds(); now_us - last_us > kPeriodMicroseconds)
        flush(), last_us = now_us;
}

void refuse_lone_flag() {
    fail("unsupported-call",
         "a CrossCoreSetFlag that its CrossCoreWaitFlag does not follow at once");
}

// Returns the core that this one has signalled to, if any.
Core* run_one_turn(Core* next) {
    core = next, core->state = CoreState::AT_BARRIER;
    block_idx = core->number, block_num = launch.block_dim;
    take_turn();
    restore_block_locals(*core);
    swapcontext(&scheduler, &core->context);
    save_block_locals(core->block_locals);
    settle_raw_store();
    if (core->raised_flag != kNoFlag) refuse_lone_flag();
    Core* signalled = std::exchange(core->signalled, nullptr);
    if (core->state == CoreState::POLLING) {
        journal.send_progress();
        polling.push_back(core);
        return signalled;
    }
    journal.end_phase();
    flush_now_and_then();
    if (core->state == CoreState::DONE) {
        spare_stacks.push_back(core->stack);
        delete std::exchange(core, nullptr);
    } else {
        at_barrier.push_back(core);
    }
    return signalled;
}

// A core that has been signalled to goes next, so that it sees no more than it has waited for.
void run_turn(Core* next) {
    while (true) {
        auto waiter = std::find(polling.begin(), polling.end(), next = run_one_turn(next));
        if (waiter == polling.end()) return;
        polling.erase(waiter);
    }
}

void run_until_polling_are_fewer(size_t limit) {
    while (polling.size() >= limit) {
        Core* next = polling.front();
        polling.pop_front();
        run_turn(next);
    }
}

// A block starts only once a core of the chip is free.
void run_cores() {
    for (int64_t n = 0; n < (launch.only_core < 0 ? launch.block_dim : 1); ++n) {
        run_until_polling_are_fewer(launch.chip_cores);
        int64_t number = launch.descending ? launch.block_dim - 1 - n : n;
        run_turn(new_core(launch.only_core < 0 ? number : launch.only_core));
    }
    for (run_until_polling_are_fewer(1); !at_barrier.empty(); run_until_polling_are_fewer(1)) {
        for (Core* next : std::exchange(at_barrier, {})) run_turn(next);
    }
}

void check_tiling_key() {
    if (keys_asked.empty() || keys_asked.count(launch.tiling_key)) return;
    std::string message = "the kernel has no tilingKey " + std::to_string(tiling_key()) + ", only";
    for (uint64_t key : keys_asked) message += " " + std::to_string(key) + ",";
    message.pop_back();
    if (!journal.has_touched_memory) fail("launch", message.c_str());
}

__attribute__((constructor(101))) void before_the_kernels_globals() { open_channel(); }

}  // namespace

void fail(const char* code, const char* message) {
    send_fault(core ? core->number : -1, code, message);
}

void wait_for_cores() { swapcontext(&core->context, &scheduler); }

void raise_cross_core_flag(int flag) {
    if (core->raised_flag != kNoFlag) refuse_lone_flag();
    core->raised_flag = flag, core->calls_when_raised = core->phase.shapes.size();
}

void lower_cross_core_flag(int flag) {
    bool is_at_once = core->calls_when_raised == core->phase.shapes.size();
    if (std::exchange(core->raised_flag, kNoFlag) != flag || !is_at_once) refuse_lone_flag();
}

int64_t block_index() { return core->number; }
int64_t block_count() { return launch.block_dim; }
void*& current_pipe() { return core->pipe; }
int argument_count() { return launch.pointer_count; }
uint8_t* argument(int index) { return pointers[index]; }
uint8_t* tiling_bytes() { return tiling.data(); }
uint64_t tiling_key() { return launch.tiling_key; }

bool tiling_key_is(uint64_t key) {
    keys_asked.insert(key);
    return key == tiling_key();
}

}  // namespace tiletune

// Not every processor traps on it.
extern "C" void __ubsan_handle_divrem_overflow(void*, void*, void*) {
    tiletune::fail("div-by-zero", "the kernel divides by zero");
}

int main() {
    using namespace tiletune;
    read_launch();
    set_limits();
    run_cores();
    check_tiling_key();
    Words ending = {undefined_read_site, undefined_read_core, static_cast<int64_t>(steering)};
    ending.insert(ending.end(), telling_poisons.begin(), telling_poisons.end());
    send(Message::DONE, ending);
    flush();
    _exit(0);
}
