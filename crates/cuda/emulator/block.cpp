// Schedules a block's threads: each runs until it ends or must wait for others.
#include "block.h"

#include <cstdio>
#include <cstdlib>
#include <sys/mman.h>
#include <vector>

#ifndef __x86_64__
#error "the emulator switches stacks with x86-64 instructions"
#endif

// Saves this stack in `from` and resumes `to`. swapcontext would cost a system call each time.
extern "C" void emulator_switch(void** from, void* to);
asm(R"(
    .text
    .hidden emulator_switch
emulator_switch:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    pop %rax
    jmp *%rax
)");

namespace emulator {

Index thread_index, block_index, block_size, grid_size;
unsigned char* dynamic_shared;

namespace {

constexpr unsigned MOST_THREADS = 1024, WARP = 32, SAVED_REGISTERS = 6;
// Not a power of two, or all stacks would share a few cache sets.
constexpr unsigned long STACK_BYTES = (256 << 10) + 320;

struct Thread {
    void* stack;
    unsigned source_lane;
    unsigned long long value;
    Exchange received;
};

struct Warp {
    unsigned live, waiting, mask[WARP];
};

Thread threads[MOST_THREADS];
Warp warps[MOST_THREADS / WARP];
std::vector<unsigned> ready, at_barrier;
unsigned live_threads, votes, counted_votes;
void* scheduler;

Entry entry;
const unsigned char* parameters;
unsigned long parameters_size;
bool parameters_fit;

void suspend() { emulator_switch(&threads[thread_index.x].stack, scheduler); }

void open_barrier_if_full() {
    if (at_barrier.size() != live_threads) return;
    counted_votes = votes;
    votes = 0;
    ready.swap(at_barrier);
}

[[noreturn]] void run_thread() {
    parameters_fit = entry(parameters, parameters_size);
    warps[thread_index.x / WARP].live &= ~(1u << thread_index.x % WARP);
    live_threads--;
    if (!at_barrier.empty()) open_barrier_if_full();
    suspend();
    std::abort();
}

// A stack that `emulator_switch` resumes at `run_thread`.
void* fresh_stack(unsigned thread) {
    static auto* const stacks = static_cast<unsigned char*>(
        mmap(nullptr, MOST_THREADS * STACK_BYTES, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    void** top = reinterpret_cast<void**>(stacks + (thread + 1) * STACK_BYTES);
    top[-2] = reinterpret_cast<void*>(run_thread);
    return top - 2 - SAVED_REGISTERS;
}

}  // namespace

void fail(const char* cause) {
    std::fprintf(stderr, "emulated kernel, block %u: %s\n", block_index.x, cause);
    std::abort();
}

bool run_block(Entry kernel, const unsigned char* bytes, unsigned long size) {
    entry = kernel, parameters = bytes, parameters_size = size;
    live_threads = block_size.x;
    for (unsigned warp = 0; warp * WARP < live_threads; warp++) warps[warp] = {};
    // The last thread runs first, so that a missing barrier is not hidden by a natural order.
    for (unsigned thread = 0; thread < live_threads; thread++) {
        threads[thread].stack = fresh_stack(thread);
        warps[thread / WARP].live |= 1u << thread % WARP;
        ready.push_back(thread);
    }
    while (!ready.empty()) {
        thread_index = {ready.back(), 0, 0};
        ready.pop_back();
        emulator_switch(&scheduler, threads[thread_index.x].stack);
    }
    if (live_threads != 0) fail("threads wait for others that have left or wait elsewhere");
    return parameters_fit;
}

unsigned meet_block(bool vote) {
    votes += vote;
    at_barrier.push_back(thread_index.x);
    open_barrier_if_full();
    suspend();
    return counted_votes;
}

Exchange meet_warp(unsigned mask, unsigned long long value, unsigned source_lane) {
    const unsigned own = thread_index.x % WARP, first = thread_index.x - own;
    Warp& warp = warps[first / WARP];
    Thread* const lanes = threads + first;
    if (!(mask >> own & 1)) fail("a lane is missing from its own mask");
    lanes[own].value = value;
    lanes[own].source_lane = source_lane;
    warp.mask[own] = mask;
    warp.waiting |= 1u << own;

    const unsigned members = mask & warp.live;
    bool complete = (warp.waiting & members) == members;
    unsigned nonzero = 0;
    for (unsigned lane = 0; complete && lane < WARP; lane++) {
        if (members >> lane & 1) {
            complete = warp.mask[lane] == mask;
            nonzero |= unsigned(lanes[lane].value != 0) << lane;
        }
    }
    if (complete) {
        for (unsigned lane = 0; lane < WARP; lane++) {
            if (!(members >> lane & 1)) continue;
            Thread& thread = lanes[lane];
            const bool present = thread.source_lane < WARP && members >> thread.source_lane & 1;
            thread.received = {present ? lanes[thread.source_lane].value : ~0ull / 3, nonzero};
            ready.push_back(first + lane);
        }
        warp.waiting &= ~members;
    }
    suspend();
    return lanes[own].received;
}

}  // namespace emulator
