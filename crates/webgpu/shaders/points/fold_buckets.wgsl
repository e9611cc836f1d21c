// One step of the bucket reduction of Pippenger's method, as a tree rather than a running sum.
//
// After log_buckets steps, each set of buckets has its total T at position 0, and at 2^j the sum
// S_j of the buckets whose index has bit j set. The sum of (i + 1) * bucket[i] is then T + the sum
// of 2^j * S_j. Each step adds, in place, the upper half to the lower half of the block at 0 and of
// each block that earlier steps split from it.
struct Job {
    first_group: u32,
    sets: u32,
    log_buckets: u32,
    log_half: u32,
}

@group(0) @binding(1) var<storage, read_write> buckets: array<Point>;

fn run(group: u32, lane: u32) {
    let index = group * THREADS + lane;
    let blocks = job.log_buckets - job.log_half;
    let gap = 1u << job.log_half;
    let bucket_set = (index >> job.log_half) / blocks;
    let block = (index >> job.log_half) % blocks;
    if bucket_set < job.sets {
        let low = (bucket_set << job.log_buckets) + select(gap << block, 0u, block == 0u) + index % gap;
        buckets[low] = combine_any(buckets[low], buckets[low + gap], ADD);
    }
}
