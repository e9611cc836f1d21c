// Adds up the size of each part, and notes where in each part this workgroup's entries will go.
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
