// One block of threads, run on fibers: what emulated kernels and the emulated driver share.
#pragma once

#pragma GCC visibility push(default)
namespace emulator {

struct Index {
    unsigned x, y, z;
};

// Runs one thread of a kernel on its parameters. Returns false if they have the wrong size.
using Entry = bool (*)(const unsigned char* parameters, unsigned long size);

extern Index thread_index, block_index, block_size, grid_size;
extern unsigned char* dynamic_shared;

// Runs the block at `block_index` to its end.
bool run_block(Entry entry, const unsigned char* parameters, unsigned long size);

// Waits for the block's live threads, and returns how many gave `vote`.
unsigned meet_block(bool vote);

struct Exchange {
    unsigned long long value;  // that of the lane asked for
    unsigned nonzero;          // the lanes whose value is not zero
};

// Waits for the lanes of `mask`, each of which gives a value.
Exchange meet_warp(unsigned mask, unsigned long long value, unsigned source_lane);

// Prints what a kernel did wrong, and aborts.
[[noreturn]] void fail(const char* cause);

}  // namespace emulator
#pragma GCC visibility pop
