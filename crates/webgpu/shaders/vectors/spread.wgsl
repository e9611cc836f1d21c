// Copies elements 2^log_factor apart, into rows that are zeros.
struct Job {
    first_group: u32,
    count: u32,
    first_source: u32,
    log_factor: u32,
}

@group(0) @binding(2) var<storage, read> source: array<Element>;

fn run(group: u32, lane: u32) {
    let index = group * THREADS + lane;
    if index < job.count {
        let at = job.first_source + index;
        store(index << job.log_factor, unpacked(source[at >> LOG_PACKING], at));
    }
}
