// What the Ascend C calls need from the runtime. It only writes calls down: what they mean, what
// they may be given and what they cost is decided in Python.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "generated/enums.h"

// Every call is inlined into the kernel, so that a return address names the kernel's own line.
#define TILETUNE_CALL __attribute__((always_inline)) inline

#ifdef __clang__
#define TILETUNE_UNWATCHED __attribute__((no_sanitize("coverage")))
#else
#define TILETUNE_UNWATCHED __attribute__((no_sanitize_coverage))
#endif

namespace tiletune {

// `memory` is 0 for none, a UB slot if positive, and an argument if negative.
struct View {
    int32_t memory;
    int32_t type;
    int64_t offset_bytes;
};

struct Operand {
    View view;
    Use use;
};

using Operands = std::initializer_list<Operand>;
using Numbers = std::initializer_list<int64_t>;
using Scalars = std::initializer_list<uint64_t>;

// A return address in the kernel. kCaller stands for that of the call to `record` itself.
using Site = int64_t;
constexpr Site kCaller = 0;

// Writes down one call. Only the generated headers use it.
void record(Site site, const char* key, Operands operands, Numbers numbers, Scalars scalars);

uint64_t get_value(View view, int size_bytes);
void set_value(View view, int size_bytes, uint64_t bits);
int64_t count_set_bits(View view, int64_t bits);
uint64_t read_result(ResultRegister which);

uint64_t address_of(View view);
uint64_t element_address(View view);  // the same, for tensor(index)
View view_at(uint64_t address, int32_t type);
View first_block(const uint64_t* list, int32_t type);  // of TransDataTo5HD's 16 addresses

int init_buffer(BufferKind kind, int64_t slots, int64_t size_bytes, int depth);
int64_t init_pool(int64_t size_bytes);  // gives its address
int init_pooled(BufferKind kind, int64_t slots, int64_t size_bytes, int depth, int64_t address);
View placed_buffer(int64_t address, int64_t size_bytes, int32_t type);
// Turns a tile's address into a pointer's, and gives the number of this placement.
int32_t place_tile(uint64_t& address, int64_t size_bytes);
int64_t used_ub_bytes();
int64_t ub_bytes();
void init_pipe(bool constructs);
void reset_pipe();
void destroy_pipe(bool drains);
View plain_buffer(int buffer, int32_t type);

View alloc_tensor(int queue, int32_t type);
// Without an event, these use the queue's own.
void en_que(int queue, View tensor, const AscendC::HardEvent* event);
View de_que(int queue, int32_t type, const AscendC::HardEvent* event);
void de_que_in_place(int queue, View tensor);
void free_tensor(int queue, View tensor);
void free_all_events(int queue);
int enqueued_count(int queue);
int idle_count(int queue);

int fetch_event(AscendC::HardEvent event, bool occupy);
void release_event(AscendC::HardEvent event, int id);
void wait_for_cores();
void raise_cross_core_flag(int flag);
void lower_cross_core_flag(int flag);
void flushed_cache();
void next_load_polls();  // says that the next load from GM waits for another core

int64_t block_index();
int64_t block_count();
void*& current_pipe();
int argument_count();
uint8_t* argument(int index);  // the workspace follows the last one
uint8_t* tiling_bytes();
uint64_t tiling_key();
bool tiling_key_is(uint64_t key);

// An argument of printf. `kind` is i, u, s for text, or f for a double.
struct Printed {
    char kind;
    int size_bytes;
    uint64_t bits;
};
using PrintedList = std::initializer_list<Printed>;

bool is_on_a_core();  // false in a program's host
void print(const char* format, PrintedList values);
void dump_tensor(View view, uint32_t label, uint32_t count, uint32_t row_length);
[[noreturn]] void fail_assertion(const char* condition, const char* format, PrintedList values);

[[noreturn]] void fail(const char* code, const char* message);

void run_kernel();  // defined beside the kernel

}  // namespace tiletune
