// Butterfly layers on the points that one thread holds. The prelude defines Element and Field.
//
// Going down, points are loose: congruent to their values, but not always below p. That saves a
// correction in each butterfly. A product takes a loose point, and gives a reduced one.
#pragma once

#include "snarkjet/detail/tile.cuh"

using namespace snarkjet::detail;

// A field whose word has no room to spare, so that a loose point is a reduced one.
template <class F>
struct Loose : F {
    // A factor, in the form that is fastest if it is used many times.
    using Twiddle = Element;

    __device__ Twiddle prepare(Element montgomery) const { return montgomery; }
    __device__ __forceinline__ Element times(Element x, Twiddle w) const { return F::mul(x, w); }
    __device__ __forceinline__ Element reduce(Element x) const { return x; }
    // These take reduced points, and give loose ones.
    __device__ __forceinline__ Element sum(Element x, Element y) const { return F::add(x, y); }
    __device__ __forceinline__ Element difference(Element x, Element y) const {
        return F::sub(x, y);
    }
};

// A loose point is below 2p.
template <>
struct Loose<SpareBitField> : SpareBitField {
    // Shoup's form, whose product takes the multiplier four turns where Montgomery's takes five.
    struct Twiddle {
        u32 value, quotient;
    };

    // value * 2^32 = quotient * p + montgomery, which is not 0.
    __device__ Twiddle prepare(u32 montgomery) const {
        const u32 quotient = montgomery * minus_inverse;
        return {__umulhi(quotient, p) + 1, quotient};
    }

    __device__ __forceinline__ u32 times(u32 x, Twiddle w) const {
        return reduce(x * w.value - __umulhi(x, w.quotient) * p);
    }

    __device__ __forceinline__ u32 reduce(u32 x) const { return least(x, x - p); }
    __device__ __forceinline__ u32 sum(u32 x, u32 y) const { return x + y; }
    __device__ __forceinline__ u32 difference(u32 x, u32 y) const { return x - y + p; }
};

using Arithmetic = Loose<Field>;
using Twiddle = Arithmetic::Twiddle;

// Layer Bit of 2^Bits points. The twiddles are adjacent, and aligned to their size or to 16 bytes.
// With Cyclic the first is 1, and going down the top layer's points are reduced.
template <bool Up, u32 Bits, u32 Bit, bool Cyclic = false>
__device__ __forceinline__ void layer(const Arithmetic& field, Element* x,
                                      const Twiddle* twiddles) {
    constexpr u32 count = 1u << (Bits - 1 - Bit), most = 16 / sizeof(Twiddle);
    constexpr u32 width = count < most ? count : most;
    Pack<Twiddle, width> pack;
#pragma unroll
    for (u32 node = 0; node < count; ++node) {
        if (node % width == 0)
            pack = *reinterpret_cast<const Pack<Twiddle, width>*>(twiddles + node);
        const Twiddle twiddle = pack.values[node % width];
        const bool is_unit = Cyclic && node == 0;
#pragma unroll
        for (u32 k = 0; k < 1u << Bit; ++k) {
            const u32 i = node << (Bit + 1) | k, j = i | 1u << Bit;
            Element a = x[i], b = x[j];
            if constexpr (Up) {
                x[j] = is_unit ? field.sub(a, b) : field.times(field.difference(a, b), twiddle);
                x[i] = field.add(a, b);
            } else {
                if (!Cyclic || count > 1) {
                    a = field.reduce(a);
                    b = is_unit ? field.reduce(b) : field.times(b, twiddle);
                }
                x[i] = field.sum(a, b);
                x[j] = field.difference(a, b);
            }
        }
    }
}

// A cyclic transform of 2^Bits reduced points. `roots` is the start of any cyclic table.
template <bool Up, u32 Bits, u32 Done = 0>
__device__ __forceinline__ void cyclic(const Arithmetic& field, Element* x, const Twiddle* roots) {
    if constexpr (Done < Bits) {
        layer<Up, Bits, Up ? Done : Bits - 1 - Done, true>(field, x, roots);
        cyclic<Up, Bits, Done + 1>(field, x, roots);
    }
}

// The layers 0..Bits of a row on 2^Bits adjacent points, which they leave reduced, and multiplied
// by `*factor` if there is one. They are a transform on the coset of `shift`. Its powers are
// computed here, since these layers' twiddles would take as much memory as the row.
template <bool Up, u32 Bits>
__device__ __forceinline__ void bottom_layers(const Arithmetic& field, Element* x,
                                              const Twiddle* roots, Element shift,
                                              const Element* factor) {
    if constexpr (Up) cyclic<true, Bits>(field, x, roots);
    const Twiddle ratio = field.prepare(shift);
    Element power = shift;
    if (factor != nullptr) {
        x[0] = field.mul(x[0], *factor);
        power = field.mul(power, *factor);
    } else {
        x[0] = field.reduce(x[0]);
    }
#pragma unroll
    for (u32 i = 1; i < 1u << Bits; ++i, power = field.times(power, ratio)) {
        x[i] = field.mul(x[i], power);
    }
    if constexpr (!Up) {
        cyclic<false, Bits>(field, x, roots);
#pragma unroll
        for (u32 i = 0; i < 1u << Bits; ++i) x[i] = field.reduce(x[i]);
    }
}
