// A multi-limb field behind the interface of a Modulus. Its prime is a compile-time constant.
#pragma once

#include "snarkjet/montgomery.cuh"

template <class Constants>
struct WideField {
    using Element = snarkjet::Montgomery<Constants>;

    __device__ __forceinline__ Element add(const Element& a, const Element& b) const {
        return a + b;
    }
    __device__ __forceinline__ Element sub(const Element& a, const Element& b) const {
        return a - b;
    }
    __device__ __forceinline__ Element mul(const Element& a, const Element& b) const {
        return a * b;
    }
    __device__ __forceinline__ Element to_montgomery(const Element& a) const {
        return a.to_montgomery();
    }
};
