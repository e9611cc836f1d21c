// A coordinate of G1 or G2, spread over as many lanes as it has components.
//
// In G2 an even lane holds c0 and the next one c1, so that a thread needs no more registers than in
// G1. All lanes of a warp must therefore reach each operation together; those without work carry
// on with whatever they hold.
#pragma once

#include "snarkjet/montgomery.cuh"

// A module with many point formulas makes this __noinline__, or it would take a minute to compile.
#ifndef PRODUCT_INLINING
#define PRODUCT_INLINING __forceinline__
#endif

constexpr unsigned WHOLE_WARP = ~0u;

// Whether `condition` holds in any lane. It also reconverges the warp.
__device__ __forceinline__ bool in_any_lane(bool condition) {
    return __any_sync(WHOLE_WARP, condition);
}

// An element of Fq if DEGREE is 1, and of Fq[u] / (u^2 + 1) if it is 2.
template <class Fq, unsigned DEGREE>
struct Coordinate {
    static constexpr unsigned LANES = DEGREE;

    Fq part;

    // All components, as memory holds them.
    struct Stored {
        Fq parts[DEGREE];

        __device__ __forceinline__ Coordinate load() const { return {parts[component()]}; }
        __device__ __forceinline__ void store(const Coordinate& c) { parts[component()] = c.part; }
    };

    __device__ __forceinline__ static unsigned component() { return threadIdx.x % DEGREE; }

    __device__ __forceinline__ static Coordinate one() {
        return {Fq::select(component() == 0, Fq::one(), Fq::zero())};
    }

    __device__ __forceinline__ bool is_zero() const {
        return in_all_parts(part.is_zero(), WHOLE_WARP);
    }

    // The same in divergent code: only the lanes of this coordinate need be converged.
    __device__ __forceinline__ bool is_zero_divergent() const {
        return in_all_parts(part.is_zero(), 3u << (threadIdx.x & 30));
    }

    __device__ __forceinline__ Coordinate operator+(const Coordinate& b) const {
        return {part + b.part};
    }
    __device__ __forceinline__ Coordinate operator-(const Coordinate& b) const {
        return {part - b.part};
    }
    __device__ __forceinline__ Coordinate twice() const { return {part + part}; }

    __device__ __forceinline__ Coordinate negated_if(bool condition) const {
        return {Fq::select(condition, -part, part)};
    }

    __device__ __forceinline__ Coordinate operator*(const Coordinate& b) const {
        return product(*this, b);
    }
    __device__ __forceinline__ Coordinate square() const { return square_of(part); }

    // a * b - c * d, with one reduction.
    __device__ PRODUCT_INLINING static Coordinate cross(Coordinate a, Coordinate b, Coordinate c,
                                                        Coordinate d) {
        const Coordinate minus_c = {-c.part};
        if constexpr (DEGREE == 1)
            return {Fq::template sum_of_products<2>({a.part, minus_c.part}, {b.part, d.part})};
        else
            return {Fq::template sum_of_products<4>(
                {a.part, a.times_u(), minus_c.part, minus_c.times_u()},
                {b.read(0), b.read(1), d.read(0), d.read(1)})};
    }

    // The inverse, or 0 for 0.
    __device__ __forceinline__ Coordinate inverse() const {
        if constexpr (DEGREE == 1) {
            return {part.inverse()};
        } else {
            const Fq squared = part.square();
            return {negated_if(component() == 1).part * (squared + of_partner(squared)).inverse()};
        }
    }

private:
    __device__ PRODUCT_INLINING static Coordinate product(Coordinate a, Coordinate b) {
        if constexpr (DEGREE == 1)
            return {a.part * b.part};
        else
            return {Fq::template sum_of_products<2>({a.part, a.times_u()}, {b.read(0), b.read(1)})};
    }

    // In G2: (c0 + c1) * (c0 - c1), and (c0 + c0) * c1.
    __device__ PRODUCT_INLINING static Coordinate square_of(Fq part) {
        if constexpr (DEGREE == 1) {
            return {part.square()};
        } else {
            const Fq other = of_partner(part);
            const bool first = component() == 0;
            return {(other + Fq::select(first, part, other)) *
                    Fq::select(first, part - other, part)};
        }
    }

    __device__ __forceinline__ static bool in_all_parts(bool condition, unsigned lanes) {
        if constexpr (DEGREE == 1)
            return condition;
        else
            return __shfl_xor_sync(lanes, unsigned(condition), 1) & unsigned(condition);
    }

    __device__ __forceinline__ static Fq of_partner(const Fq& own) {
        return Fq::from_limbs([&](int i) { return __shfl_xor_sync(WHOLE_WARP, own.limbs[i], 1); });
    }

    // One component, in both lanes.
    __device__ __forceinline__ Fq read(unsigned which) const {
        return Fq::from_limbs(
            [&](int i) { return __shfl_sync(WHOLE_WARP, part.limbs[i], which, 2); });
    }

    // This lane's component of (-c1, c0).
    __device__ __forceinline__ Fq times_u() const {
        return of_partner(negated_if(component() == 1).part);
    }
};
