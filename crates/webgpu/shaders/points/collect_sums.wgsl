// Copies out the sums T, S_0, S_1, ... that `fold_buckets` leaves in each set of buckets.
struct Job {
    first_group: u32,
    sets: u32,
    log_buckets: u32,
}

@group(0) @binding(1) var<storage, read_write> sums: array<Point>;
@group(0) @binding(2) var<storage, read> buckets: array<Point>;

fn run(group: u32, lane: u32) {
    let index = group * THREADS + lane;
    let bucket_set = index / (job.log_buckets + 1u);
    let sum = index % (job.log_buckets + 1u);
    if bucket_set < job.sets {
        sums[index] = buckets[(bucket_set << job.log_buckets) + ((1u << sum) >> 1u)];
    }
}
