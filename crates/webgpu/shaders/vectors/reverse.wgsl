// The bit-reversal permutation of each row, in place.
struct Job {
    first_group: u32,
    count: u32,
    log_size: u32,
}

fn run(group: u32, lane: u32) {
    let index = group * THREADS + lane;
    let start = (index >> job.log_size) << job.log_size;
    let partner = start | (reverseBits(index) >> (32u - job.log_size));
    if index < partner && index < job.count {
        let value = load(index);
        store(index, load(partner));
        store(partner, value);
    }
}
