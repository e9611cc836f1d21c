// CUDA's built-in names, for compiling a kernel as plain C++.
#pragma once

#include "block.h"

#define threadIdx (::emulator::thread_index)
#define blockIdx (::emulator::block_index)
#define blockDim (::emulator::block_size)
#define gridDim (::emulator::grid_size)

using size_t = unsigned long;

template <class T>
struct alignas(2 * sizeof(T)) Vector2 {
    T x, y;
};
template <class T>
struct alignas(4 * sizeof(T)) Vector4 {
    T x, y, z, w;
};
using uint2 = Vector2<unsigned>;
using uint4 = Vector4<unsigned>;

template <class T>
T min(T a, T b) {
    return a < b ? a : b;
}
template <class T>
T max(T a, T b) {
    return a < b ? b : a;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return unsigned((1ull * high << 32 | low) >> (shift & 31));
}
inline unsigned __umulhi(unsigned a, unsigned b) { return unsigned(1ull * a * b >> 32); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline unsigned __brev(unsigned x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    return __builtin_bswap32((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}

// Threads take turns, so every update is atomic.
template <class T>
T atomicExch(T* at, T value) {
    const T old = *at;
    *at = value;
    return old;
}
template <class T>
T atomicAdd(T* at, T value) {
    return atomicExch(at, T(*at + value));
}
template <class T>
T atomicMin(T* at, T value) {
    return atomicExch(at, min(*at, value));
}

inline void __trap() { emulator::fail("it trapped"); }
inline void __threadfence() {}
inline void __syncthreads() { emulator::meet_block(false); }
inline int __syncthreads_or(int vote) { return emulator::meet_block(vote) != 0; }
inline void __syncwarp(unsigned mask = ~0u) { emulator::meet_warp(mask, 0, 0); }
inline unsigned __ballot_sync(unsigned mask, int vote) {
    return emulator::meet_warp(mask, vote != 0, 0).nonzero;
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
template <class T>
T __shfl_sync(unsigned mask, T value, unsigned source, unsigned width = 32) {
    const unsigned lane = threadIdx.x % 32;
    return T(emulator::meet_warp(mask, value, lane - lane % width + source % width).value);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, unsigned flip) {
    return __shfl_sync(mask, value, threadIdx.x ^ flip);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned by) {
    return __shfl_sync(mask, value, threadIdx.x - (threadIdx.x % 32 >= by ? by : 0));
}

namespace emulator {

template <class T>
unsigned long aligned_for(unsigned long offset) {
    return (offset + alignof(T) - 1) / alignof(T) * alignof(T);
}

template <class T>
T take(const unsigned char* parameters, unsigned long& offset) {
    T value;
    offset = aligned_for<T>(offset) + sizeof(T);
    __builtin_memcpy(static_cast<void*>(&value), parameters + offset - sizeof(T), sizeof(T));
    return value;
}

// Unpacks a kernel's parameters as the driver lays them out, and calls it.
template <class... Parameters>
bool enter(void (*kernel)(Parameters...), const unsigned char* parameters, unsigned long size) {
    unsigned long end = 0, offset = 0;
    ((end = aligned_for<Parameters>(end) + sizeof(Parameters)), ...);
    // Braces, unlike a call, fix the order of evaluation.
    struct Call {
        Call(void (*kernel)(Parameters...), Parameters... values) { kernel(values...); }
    };
    if (end == size) Call{kernel, take<Parameters>(parameters, offset)...};
    return end == size;
}

}  // namespace emulator
