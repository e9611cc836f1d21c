// Fq2, the field of G2's coordinates, with a whole element in each thread. Products use Karatsuba.
#pragma once

#include "snarkjet/montgomery.cuh"

namespace snarkjet {

// c0 + c1 * u, where u^2 = -1.
template <class Base>
struct Quadratic {
    Base c0, c1;

    SNARKJET_INLINE bool is_zero() const { return c0.is_zero() && c1.is_zero(); }

    SNARKJET_INLINE Quadratic operator-() const { return {-c0, -c1}; }

    SNARKJET_INLINE Quadratic operator+(const Quadratic& b) const { return {c0 + b.c0, c1 + b.c1}; }

    SNARKJET_INLINE Quadratic operator-(const Quadratic& b) const { return {c0 - b.c0, c1 - b.c1}; }

    SNARKJET_INLINE Quadratic operator*(const Quadratic& b) const {
        const Base low = c0 * b.c0, high = c1 * b.c1;
        return {low - high, (c0 + c1) * (b.c0 + b.c1) - low - high};
    }
};

}  // namespace snarkjet
