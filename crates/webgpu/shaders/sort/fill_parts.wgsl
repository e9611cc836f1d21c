// The scatter of the sort's first level: writes the entries to their parts, and records where each
// part starts and the last one ends.
@group(0) @binding(3) var<storage, read> sizes: array<u32>;
@group(0) @binding(4) var<storage, read> offsets: array<u32>;
@group(0) @binding(5) var<storage, read_write> starts: array<u32>;
@group(0) @binding(6) var<storage, read_write> parted: array<Entry>;
@group(0) @binding(7) var<storage, read_write> sorted: array<Entry>;

fn take(entry: Entry) {
    let at = atomicAdd(&counters[part_of(entry.bucket)], 1u);
    if entry.bucket == 0u {
        sorted[at] = entry;
    } else {
        parted[at] = entry;
    }
}

fn run(group: u32, lane: u32) {
    let parts = part_count();
    for (var part = lane; part <= parts; part += THREADS) {
        atomicStore(&counters[part], sizes[min(part, parts - 1u)]);
    }
    scan_counters(parts + 1u, 0u, lane);
    for (var part = lane; part <= parts; part += THREADS) {
        let start = atomicAdd(&counters[part], offsets[group * parts + min(part, parts - 1u)]);
        if group == 0u {
            starts[part] = start;
        }
    }
    workgroupBarrier();
    cut_share(group, lane);
}
