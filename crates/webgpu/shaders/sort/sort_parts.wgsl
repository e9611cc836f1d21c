// The sort's second level: each workgroup runs a counting sort of one part, by the buckets' high
// bits. It also zeroes `sizes` for the next batch.
struct Job {
    first_group: u32,
    part_bits: u32,
    buckets_in_part: u32,
}

@group(0) @binding(1) var<storage, read_write> sizes: array<u32>;
@group(0) @binding(2) var<storage, read> starts: array<u32>;
@group(0) @binding(3) var<storage, read> parted: array<Entry>;
@group(0) @binding(4) var<storage, read_write> sorted: array<Entry>;

fn run(group: u32, lane: u32) {
    let begin = starts[group + 1u];
    let end = starts[group + 2u];
    if lane == 0u {
        sizes[group + 1u] = 0u;
        if group == 0u {
            sizes[0] = 0u;
        }
    }
    if begin == end {
        return;
    }
    clear_counters(job.buckets_in_part, lane);
    for (var at = begin + lane; at < end; at += THREADS) {
        atomicAdd(&counters[parted[at].bucket >> job.part_bits], 1u);
    }
    scan_counters(job.buckets_in_part, begin, lane);
    for (var at = begin + lane; at < end; at += THREADS) {
        let entry = parted[at];
        let place = atomicAdd(&counters[entry.bucket >> job.part_bits], 1u);
        sorted[place] = entry;
    }
}
