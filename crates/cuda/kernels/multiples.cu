// Fixed-base work: precomputed tables for an MSM's bases, and multiples of the generator by 8-bit
// windows, which take one mixed addition for each byte and no doublings.
#include "point.cuh"

// out[i] = 2^doublings * in[i]: the next row of a table of precomputed bases.
extern "C" __global__ void __launch_bounds__(128)
    double_points(Affine::Stored* out, const Affine::Stored* in, unsigned count,
                  unsigned doublings) {
    if (warp_is_past(count)) return;
    const unsigned i = point_in_grid();
    const Point point = Point::of_finite(in[min(i, count - 1)].load());
    const Affine result = point.doubled(doublings).to_affine();
    if (i < count) out[i].store(result);
}

// out[i] = scalars[i] * G, where table[255 * j + d - 1] is d * 256^j * G.
extern "C" __global__ void __launch_bounds__(128)
    fixed_base(Affine::Stored* out, const unsigned char* scalars, const Affine::Stored* table,
               unsigned count) {
    if (warp_is_past(count)) return;
    const unsigned i = point_in_grid();
    Point total = {};
    bool empty = true;
    // The total is a smaller multiple of G than the next term, and their sum is below r. So the two
    // are never equal or opposite, and the addition has no special case.
#pragma unroll 1
    for (unsigned j = 0; j < sizeof(PackedScalar); j++) {
        const unsigned digit = i < count ? scalars[i * sizeof(PackedScalar) + j] : 0;
        const Affine term = table[255 * j + max(digit, 1u) - 1].load();
        Point sum = total;
        sum.add(term);
        if (digit != 0) total = empty ? Point::of_finite(term) : sum;
        empty = empty && digit == 0;
    }
    const Affine result = total.to_affine();
    if (i < count) out[i].store(result);
}
