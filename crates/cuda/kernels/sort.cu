// Cuts scalars into signed digits, and gathers the digits of each bucket.
//
// It is a counting sort in two levels, so that every counter is in shared memory and every write
// lands near an earlier one. The first level splits entries into parts by the bucket's low bits,
// which spreads small digits; the second orders one part in each block. Bucket 0 takes every scalar
// that is 1 or -1, so it has a part of its own, which needs no second level.
#include "entry.cuh"
#include "snarkjet/montgomery.cuh"

using Scalar = snarkjet::Montgomery<FrConstants>;
static_assert(sizeof(Scalar) == sizeof(PackedScalar));

// The scalars of one batch of bases, and how they are cut.
struct Digits {
    const Scalar *scalars;     // in standard form
    const unsigned *positions; // where each base's scalar is, or null for its own position
    const uint4 *bases;        // to be checked for infinity, or null if all are finite
    unsigned base_quads, count;
    unsigned bits, windows, sets; // window w goes to set w % sets and uses row w / sets of the table
    unsigned part_bits;

    __device__ unsigned parts() const { return 1 + (1u << part_bits); }

    __device__ unsigned part_of(unsigned bucket) const {
        return bucket == 0 ? 0 : 1 + (bucket & ((1u << part_bits) - 1));
    }

    // Calls `take` with each entry of this block's share of the scalars.
    template <class Take> __device__ __forceinline__ void for_each(Take take) const {
        for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
            const Scalar scalar = scalars[positions ? positions[i] : i];
            if (!scalar.is_zero() && is_finite(i))
                cut(scalar, i, take);
        }
    }

  private:
    __device__ bool is_finite(unsigned base) const {
        for (unsigned k = 0; bases && k < base_quads; k++) {
            const uint4 quad = bases[size_t(base) * base_quads + k];
            if (quad.x | quad.y | quad.z | quad.w)
                return true;
        }
        return !bases;
    }

    // Taking the smaller of k and r - k saves a bit, so the last digit never carries.
    template <class Take> __device__ __forceinline__ void cut(Scalar rest, unsigned point, Take take) const {
        snarkjet::detail::CarryChain compare;
#pragma unroll
        for (int i = 0; i < Scalar::LIMBS; i++)
            compare.subtract(FrConstants::half(i), rest.limbs[i]);
        const bool negative = compare.borrow() != 0;
        rest = Scalar::select(negative, -rest, rest);

        const unsigned range = 1u << bits;
        bool carry = false;
        for (unsigned window = 0, set = 0; window < windows && (carry || !rest.is_zero()); window++) {
            const unsigned digit = (rest.limbs[0] & (range - 1)) + carry;
            rest = Scalar::from_limbs([&](int i) {
                return __funnelshift_r(rest.limbs[i], i + 1 < Scalar::LIMBS ? rest.limbs[i + 1] : 0, bits);
            });
            carry = digit > range / 2;
            const unsigned size = carry ? range - digit : digit;
            if (size != 0)
                take(Entry{set * (range / 2) + size - 1, point | (negative != carry ? Entry::NEGATED : 0)});
            if (++set == sets)
                set = 0, point += count;
        }
    }
};

// Replaces each of the block's counters by `first` plus the sum of those before it.
__device__ void scan(unsigned *counters, unsigned count, unsigned first) {
    __shared__ unsigned of_warp[32];
    const unsigned share = (count + blockDim.x - 1) / blockDim.x, lane = threadIdx.x % 32;
    const unsigned begin = min(threadIdx.x * share, count), end = min(begin + share, count);
    __syncthreads();
    unsigned own = 0;
    for (unsigned i = begin; i < end; i++)
        own += counters[i];
    unsigned through = own;
    for (unsigned by = 1; by < 32; by *= 2) {
        const unsigned before = __shfl_up_sync(~0u, through, by);
        through += lane >= by ? before : 0;
    }
    if (lane == 31)
        of_warp[threadIdx.x / 32] = through;
    __syncthreads();
    unsigned total = first + through - own;
    for (unsigned warp = 0; warp < threadIdx.x / 32; warp++)
        total += of_warp[warp];
    for (unsigned i = begin; i < end; i++) {
        const unsigned counter = counters[i];
        counters[i] = total;
        total += counter;
    }
    __syncthreads();
}

__device__ void clear(unsigned *counters, unsigned count) {
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x)
        counters[i] = 0;
    __syncthreads();
}

// Adds up the size of each part in `sizes`, which starts as zeros, and notes where in each part
// this block's entries will go.
extern "C" __global__ void __launch_bounds__(1024)
    count_parts(Digits digits, unsigned *sizes, unsigned *block_offsets) {
    extern __shared__ unsigned counters[];
    clear(counters, digits.parts());
    digits.for_each([&](Entry entry) { atomicAdd(&counters[digits.part_of(entry.bucket)], 1u); });
    __syncthreads();
    for (unsigned part = threadIdx.x; part < digits.parts(); part += blockDim.x)
        block_offsets[blockIdx.x * digits.parts() + part] = atomicAdd(&sizes[part], counters[part]);
}

// On the same grid, writes the entries to their parts, and where each part starts and the last ends.
extern "C" __global__ void __launch_bounds__(1024)
    fill_parts(Digits digits, const unsigned *sizes, const unsigned *block_offsets, unsigned *starts,
               Entry *parted, Entry *sorted) {
    extern __shared__ unsigned cursors[];
    const unsigned parts = digits.parts();
    for (unsigned part = threadIdx.x; part <= parts; part += blockDim.x)
        cursors[part] = part < parts ? sizes[part] : 0;
    scan(cursors, parts + 1, 0);
    for (unsigned part = threadIdx.x; part <= parts; part += blockDim.x) {
        if (blockIdx.x == 0)
            starts[part] = cursors[part];
        if (part < parts)
            cursors[part] += block_offsets[blockIdx.x * parts + part];
    }
    __syncthreads();
    digits.for_each([&](Entry entry) {
        const unsigned part = digits.part_of(entry.bucket);
        (part == 0 ? sorted : parted)[atomicAdd(&cursors[part], 1u)] = entry;
    });
}

// Calls `take` with each entry from `begin` to `end`, with several loads in flight.
template <class Take>
__device__ __forceinline__ void read_entries(const Entry *entries, unsigned begin, unsigned end, Take take) {
    constexpr unsigned AHEAD = 4;
    for (unsigned at = begin + threadIdx.x; at < end; at += AHEAD * blockDim.x) {
        Entry loaded[AHEAD];
#pragma unroll
        for (unsigned k = 0; k < AHEAD; k++)
            loaded[k] = entries[min(at + k * blockDim.x, end - 1)];
#pragma unroll
        for (unsigned k = 0; k < AHEAD; k++)
            if (at + k * blockDim.x < end)
                take(loaded[k]);
    }
}

// Orders one part in each block, and leaves `sizes` as zeros and the number of entries in `total`.
extern "C" __global__ void __launch_bounds__(1024)
    sort_parts(const Entry *parted, Entry *sorted, const unsigned *starts, unsigned *sizes,
               unsigned *total, unsigned part_bits, unsigned buckets_in_part) {
    extern __shared__ unsigned cursors[];
    const unsigned part = 1 + blockIdx.x, begin = starts[part], end = starts[part + 1];
    if (threadIdx.x == 0) {
        sizes[part] = 0;
        if (part == gridDim.x)
            sizes[0] = 0, *total = end;
    }
    if (begin == end)
        return;
    clear(cursors, buckets_in_part);
    read_entries(parted, begin, end, [&](Entry entry) { atomicAdd(&cursors[entry.bucket >> part_bits], 1u); });
    scan(cursors, buckets_in_part, begin);
    read_entries(parted, begin, end,
                 [&](Entry entry) { sorted[atomicAdd(&cursors[entry.bucket >> part_bits], 1u)] = entry; });
}
