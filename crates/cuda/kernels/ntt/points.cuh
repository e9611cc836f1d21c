// Moves a thread's points between its registers, the tile in shared memory, and global memory.
// The prelude defines Element and the tile's shape.
#pragma once

#include "ntt/cache.cuh"
#include "snarkjet/detail/tile.cuh"

using namespace snarkjet::detail;

constexpr u32 TILE = 1u << LOG_TILE, RADIX = 1u << LOG_RADIX, TOP = LOG_TILE - LOG_RADIX;
constexpr u32 THREADS = 1u << TOP;
using Points = Element[RADIX];

// Padding with which the threads that differ in any adjacent bits of the index meet different
// banks. If a and b share no bits, padded(a + b) = padded(a) + padded(b).
__host__ __device__ constexpr u32 padded(u32 index) {
    constexpr u32 log_banks = sizeof(Element) == 4 ? 5 : 4;
    return index + (index >> log_banks) + (index >> 2 * log_banks) + (index >> 3 * log_banks);
}

// reverse_bits for an index that is known at compile time.
__host__ __device__ constexpr u32 reversed(u32 index, u32 bits) {
    u32 result = 0;
    for (u32 bit = 0; bit < bits; ++bit) result |= (index >> bit & 1) << (bits - 1 - bit);
    return result;
}

// A layout gives each thread the points at first() + offset(i). In this one they differ in the bits
// from Low up. With Low at most 5, a warp has a run of the tile to itself.
template <u32 Low>
struct Across {
    __device__ static u32 first() { return group_start(threadIdx.x, Low, LOG_RADIX); }
    __host__ __device__ static constexpr u32 offset(u32 i) { return i << Low; }
};

// Groups of 2^LOG_BOTTOM adjacent points, from the warp's own run.
struct Groups {
    __device__ static u32 first() {
        return (threadIdx.x / 32 * 32 * RADIX) | (threadIdx.x % 32 << LOG_BOTTOM);
    }
    __host__ __device__ static constexpr u32 offset(u32 i) {
        return (i >> LOG_BOTTOM << (LOG_BOTTOM + 5)) | (i & ((1u << LOG_BOTTOM) - 1));
    }
};

template <bool Load>
__device__ __forceinline__ void move(Element& point, Element& memory) {
    (Load ? point : memory) = Load ? memory : point;
}

template <bool Load, class Layout>
__device__ __forceinline__ void move_shared(Points& x, Element* tile) {
    Element* const first = tile + padded(Layout::first());
#pragma unroll
    for (u32 i = 0; i < RADIX; ++i) move<Load>(x[i], first[padded(Layout::offset(i))]);
}

// Hands the points from one layout to another, within each warp or else the whole block.
template <class From, class To, bool WithinWarp>
__device__ __forceinline__ void exchange(Points& x, Element* tile) {
    move_shared<false, From>(x, tile);
    WithinWarp ? __syncwarp() : __syncthreads();
    move_shared<true, To>(x, tile);
}

// Moves the points of index below `count` to or from base[place(index)], where `place` is additive
// over bits. They are taken in Gray code order, so that each address costs one addition.
template <bool Load, class Layout, class Place>
__device__ __forceinline__ void move_placed(Points& x, Element* base, Place place,
                                            u32 count = ~0u) {
    Element* at = base + place(Layout::first());
#pragma unroll
    for (u32 k = 0; k < RADIX; ++k) {
        const u32 i = k ^ k >> 1, flipped = k & (0 - k);
        if (k > 0) {
            const auto step = place(Layout::offset(flipped));
            at = i & flipped ? at + step : at - step;
        }
        if (count == ~0u || Layout::first() + Layout::offset(i) < count) {
            move<Load>(x[i], *at);
        } else if (Load) {
            x[i] = 0;
        }
    }
}

// To or from runs of 2^LogRun elements that start `pitch` apart, of which a thread has one column.
template <bool Load, class Layout, u32 LogRun>
__device__ __forceinline__ void move_strided(Points& x, Element* data, u32 pitch, Global global) {
    data += u64(Layout::first() >> LogRun) * pitch + Layout::first() % (1u << LogRun);
#pragma unroll
    for (u32 i = 0; i < RADIX; ++i) {
        constexpr u32 bytes = sizeof(Element);
        char* const at =
            reinterpret_cast<char*>(data) + u64(pitch) * ((Layout::offset(i) >> LogRun) * bytes);
        global.move<Load>(x[i], reinterpret_cast<Element*>(at));
    }
}

template <bool Load, class Layout>
__device__ __forceinline__ void move_window(Points& x, Element* data, Window window,
                                            Global global) {
    data += window.start;
    if (window.log_run < LOG_TILE || window.count < TILE) {
        const u32 skip = window.stride - (1u << window.log_run);
        const auto place = [=](u32 i) { return i + u64(i >> window.log_run) * skip; };
        return move_placed<Load, Layout>(x, data, place, window.count);
    }
    data += Layout::first();
#pragma unroll
    for (u32 i = 0; i < RADIX; ++i) global.move<Load>(x[i], data + Layout::offset(i));
}

// To or from the tile, with each row of 2^log_size points in bit-reversed order there.
template <bool Load, class Layout>
__device__ __forceinline__ void move_reversed(Points& x, Element* tile, u32 log_size) {
    move_placed<Load, Layout>(x, tile, [=](u32 i) {
        return padded((i >> log_size << log_size) | reverse_bits(i, log_size));
    });
}
