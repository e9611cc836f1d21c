// A factor for each position of a row. The prelude defines Element and Field.
#pragma once

#include "snarkjet/detail/tile.cuh"

using namespace snarkjet::detail;

// Position i of 2^bits has the factor high[i >> split], times low[i mod 2^split] if there is a
// `low`. With no `high`, nothing is scaled. Each of the gridDim.y primes has its own tables.
struct Scale {
    const Element* high;
    const Element* low;
    u32 bits, split;

    __device__ bool is_constant() const {
        return high != nullptr && low == nullptr && split == bits;
    }

    // The position's higher bits are ignored.
    __device__ __forceinline__ Element at(const Field& field, u32 position) const {
        const u32 i = position & ((1u << bits) - 1), column = i & ((1u << split) - 1);
        const Element factor = high[(u64(blockIdx.y) << (bits - split)) + (i >> split)];
        if (low == nullptr) return factor;
        return field.mul(factor, low[(u64(blockIdx.y) << split) + column]);
    }

    // The tile starts at position `first`, and its lowest `log_width` bits number columns.
    template <class Block>
    __device__ __forceinline__ void apply(Block tile, const Field& field, u32 first,
                                          u32 log_width) const {
        if (sizeof(Element) <= 8 && is_constant()) {
            const Element factor = high[blockIdx.y];
            return tile.map([&](Element x, u32) { return field.mul(x, factor); });
        }
        tile.map([&](Element x, u32 index) {
            return field.mul(x, at(field, (first + index) >> log_width));
        });
    }
};
