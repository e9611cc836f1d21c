// One of the steps that leave, in each set of 2^log_buckets buckets, the sum of all at position 0,
// and at 2^j the sum of those whose number has bit j set.
//
// Each step halves, in place, the block at 0 and the blocks that earlier steps split from it.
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
