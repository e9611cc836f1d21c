// Hints to the L2 cache, for transforms that outgrow it. They change no result.
#pragma once

#include "snarkjet/modulus.cuh"

using namespace snarkjet::detail;

constexpr u32 CACHE_LINE = 128;

__device__ __forceinline__ void prefetch_line([[maybe_unused]] const void* at) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(at));
#endif
}

// Loads and stores of global memory. Cards before sm_80 have no eviction policies.
class Global {
#if __CUDA_ARCH__ >= 800
    u64 policy_;

public:
    // With `evicts_first`, what is moved does not displace the lines that have yet to be read.
    __device__ explicit Global(bool evicts_first) {
        u64 first, unchanged;
        asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(first));
        asm("createpolicy.fractional.L2::evict_unchanged.b64 %0;" : "=l"(unchanged));
        policy_ = evicts_first ? first : unchanged;
    }

    template <bool Load, class Word>
    __device__ __forceinline__ void move(Word& word, Word* at) const {
        if constexpr (Load && sizeof(Word) == 4) {
            asm volatile("ld.global.L2::cache_hint.u32 %0, [%1], %2;"
                         : "=r"(word)
                         : "l"(at), "l"(policy_));
        } else if constexpr (Load) {
            asm volatile("ld.global.L2::cache_hint.u64 %0, [%1], %2;"
                         : "=l"(word)
                         : "l"(at), "l"(policy_));
        } else if constexpr (sizeof(Word) == 4) {
            asm volatile("st.global.L2::cache_hint.u32 [%0], %1, %2;" ::"l"(at), "r"(word),
                         "l"(policy_));
        } else {
            asm volatile("st.global.L2::cache_hint.u64 [%0], %1, %2;" ::"l"(at), "l"(word),
                         "l"(policy_));
        }
    }
#else
public:
    __device__ explicit Global(bool) {}

    template <bool Load, class Word>
    __device__ __forceinline__ void move(Word& word, Word* at) const {
        (Load ? word : *at) = Load ? *at : word;
    }
#endif
};
