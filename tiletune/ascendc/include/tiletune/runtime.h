// What the Ascend C calls need from the runtime. It only writes calls down: what they mean, what
// they may be given and what they cost is decided in Python.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

// Every call is inlined into the kernel, so that a return address names the kernel's own line.
#define TILETUNE_CALL __attribute__((always_inline)) inline

namespace tiletune {

// `memory` is 0 for none, a UB slot if positive, and an argument if negative.
struct View {
    int32_t memory;
    int32_t type;
    int64_t offset_bytes;
};

using Views = std::initializer_list<View>;
using Numbers = std::initializer_list<int64_t>;

// The first view is the one that is written.
void record(const char* name, Views views, Numbers numbers);
void record(const char* name, Views views, Numbers numbers, uint64_t scalar_bits);
void record_transpose(int32_t type, const uint64_t* dst, const uint64_t* src, Numbers numbers);

uint64_t get_value(View view, int size_bytes);
void set_value(View view, int size_bytes, uint64_t bits);
int64_t count_set_bits(View view, int64_t bits);

uint64_t address_of(View view);
View view_at(uint64_t address, int32_t type);

enum Position { kVecIn, kVecOut, kVecInOut, kVecCalc, kPlain };
constexpr int kOwnEvent = -1;

int init_buffer(Position position, int64_t slots, int64_t size_bytes, int depth);
View placed_buffer(int64_t address, int64_t size_bytes, int32_t type);
int64_t used_ub_bytes();
int64_t ub_bytes();
void reset_pipe();
View plain_buffer(int buffer, int32_t type);

View alloc_tensor(int queue, int32_t type);
void en_que(int queue, View tensor, int event);
View de_que(int queue, int32_t type, int event);
void free_tensor(int queue, View tensor);
int enqueued_count(int queue);
int idle_count(int queue);

int fetch_event(int event, bool occupy);
void release_event(int event, int id);
void sync_all();

int64_t block_index();
int64_t block_count();
void*& current_pipe();
int argument_count();
uint8_t* argument(int index);  // the workspace follows the last one
uint8_t* tiling_bytes();
uint64_t tiling_key();
bool tiling_key_is(uint64_t key);

[[noreturn]] void fail(const char* code, const char* message);

void run_kernel();  // defined beside the kernel

}  // namespace tiletune
