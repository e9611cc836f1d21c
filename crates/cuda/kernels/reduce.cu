// The bucket reduction of Pippenger's method, by trees of logarithmic depth.
//
// `merge_heads` completes the buckets, by a segmented reduction of the heads that `accumulate`
// left. The usual running sum is serial, so `fold_buckets` instead computes the total T and, for
// each bit j, the sum S_j of the buckets whose index has that bit. Then the sum of
// (i + 1) * bucket[i] is T + the sum of 2^j * S_j, which the host evaluates.
#include "entry.cuh"
#include "point.cuh"

constexpr unsigned THREADS = 128, SLOTS = THREADS / LANES;
constexpr int BLOCKS = Fq::LIMBS > 8 ? 2 : 3;

// Adds every `stride`th head to its bucket. The heads of one bucket are neighbours.
//
// A block sums each such run by a tree. A run that began in an earlier block stays in this one's
// first head, for a launch whose stride is SLOTS times longer.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS)
    merge_heads(Point::Stored* buckets, Point::Stored* heads, unsigned* head_buckets,
                unsigned count, unsigned stride) {
    __shared__ unsigned bucket_of[SLOTS];
    const unsigned slot = threadIdx.x / LANES;
    const size_t head = size_t(point_in_grid()) * stride;
    const unsigned bucket = head < count ? head_buckets[head] : NO_BUCKET;
    const bool live = bucket != NO_BUCKET;
    const bool continued = live && slot == 0 && head > 0 && head_buckets[head - stride] == bucket;
    if (Element::component() == 0) bucket_of[slot] = bucket;
    if (!__syncthreads_or(live)) return;
    if (threadIdx.x == 0 && live && !continued) head_buckets[head] = NO_BUCKET;

    unsigned rank = 0;
    for (unsigned step = SLOTS / 2; step > 0; step /= 2)
        if (rank + step <= slot && bucket_of[slot - rank - step] == bucket) rank += step;

    bool owed = live && rank == 0 && !continued;
    for (unsigned gap = 1;; gap *= 2) {
        const bool paired =
            live && rank % (2 * gap) == 0 && slot + gap < SLOTS && bucket_of[slot + gap] == bucket;
        add_stored(paired ? heads + head : buckets + bucket,
                   heads + head + (paired ? size_t(gap) * stride : 0), paired || owed);
        owed = owed && paired;
        if (!__syncthreads_or(paired)) return;
    }
}

// One of log_buckets steps, after which each set of buckets has T at position 0 and S_j at 2^j.
//
// Each step adds, in place, the upper half to the lower half of the block at 0 and of each block
// that earlier steps split from it.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS)
    fold_buckets(Point::Stored* buckets, unsigned sets, unsigned log_buckets, unsigned log_half) {
    const unsigned blocks = log_buckets - log_half, half = 1u << log_half;
    const unsigned index = point_in_grid() >> log_half, set = index / blocks,
                   block = index % blocks;
    Point::Stored* const to = buckets + (size_t(set) << log_buckets) + (block ? half << block : 0) +
                              point_in_grid() % half;
    add_stored(to, to + half, set < sets);
}

// Copies out T, S_0, S_1, ... for each set.
extern "C" __global__ void __launch_bounds__(THREADS)
    collect_sums(Point::Stored* out, const Point::Stored* buckets, unsigned sets,
                 unsigned log_buckets) {
    const unsigned set = point_in_grid() / (log_buckets + 1),
                   sum = point_in_grid() % (log_buckets + 1);
    if (set < sets)
        out[point_in_grid()].store(buckets[(size_t(set) << log_buckets) + (1u << sum >> 1)].load());
}
