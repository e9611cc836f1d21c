// The histogram of the sort's first level: counts each part's entries, and reserves this
// workgroup's range in each part.
@group(0) @binding(3) var<storage, read_write> sizes: array<atomic<u32>>; // zeros at first
@group(0) @binding(4) var<storage, read_write> offsets: array<u32>;

fn take(entry: Entry) {
    atomicAdd(&counters[part_of(entry.bucket)], 1u);
}

fn run(group: u32, lane: u32) {
    let parts = part_count();
    clear_counters(parts, lane);
    cut_share(group, lane);
    workgroupBarrier();
    for (var part = lane; part < parts; part += THREADS) {
        offsets[group * parts + part] = atomicAdd(&sizes[part], atomicLoad(&counters[part]));
    }
}
