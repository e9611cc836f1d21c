// Additions that pass a carry along: the multi-limb field's only inline PTX.
#pragma once

#ifndef SNARKJET_INLINE
#ifdef __CUDACC__
#define SNARKJET_INLINE __host__ __device__ __forceinline__
#else
#define SNARKJET_INLINE inline
#endif
#endif

namespace snarkjet {
namespace detail {

// One run of additions, or of subtractions, from the least significant limb up.
//
// A GPU has one carry flag, so a chain must end before the next begins. Calls must be unrolled,
// which turns `started` into a choice of instruction.
class CarryChain {
#ifdef __CUDA_ARCH__
    bool started = false;

public:
    SNARKJET_INLINE unsigned add(unsigned a, unsigned b) {
        unsigned sum;
        if (started)
            asm volatile("addc.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
        else
            asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
        started = true;
        return sum;
    }

    SNARKJET_INLINE unsigned subtract(unsigned a, unsigned b) {
        unsigned difference;
        if (started)
            asm volatile("subc.cc.u32 %0, %1, %2;" : "=r"(difference) : "r"(a), "r"(b));
        else
            asm volatile("sub.cc.u32 %0, %1, %2;" : "=r"(difference) : "r"(a), "r"(b));
        started = true;
        return difference;
    }

    // (high, low) += a * b. The assembler joins the two halves into one wide instruction.
    SNARKJET_INLINE void multiply_add(unsigned& low, unsigned& high, unsigned a, unsigned b) {
        if (started)
            asm volatile("madc.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                         : "+r"(low), "+r"(high)
                         : "r"(a), "r"(b));
        else
            asm volatile("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                         : "+r"(low), "+r"(high)
                         : "r"(a), "r"(b));
        started = true;
    }
#else
    using Wide = unsigned long long;
    unsigned carry = 0;

public:
    SNARKJET_INLINE unsigned add(unsigned a, unsigned b) {
        const Wide sum = Wide(a) + b + carry;
        carry = unsigned(sum >> 32);
        return unsigned(sum);
    }

    SNARKJET_INLINE unsigned subtract(unsigned a, unsigned b) {
        const Wide difference = Wide(a) - b - carry;
        carry = unsigned(difference >> 63);
        return unsigned(difference);
    }

    SNARKJET_INLINE void multiply_add(unsigned& low, unsigned& high, unsigned a, unsigned b) {
        const Wide product = Wide(a) * b;
        low = add(low, unsigned(product));
        high = add(high, unsigned(product >> 32));
    }
#endif

    // Ends a chain of subtractions: all ones if the result is negative, else zero.
    SNARKJET_INLINE unsigned borrow() { return subtract(0, 0); }
};

}  // namespace detail
}  // namespace snarkjet
