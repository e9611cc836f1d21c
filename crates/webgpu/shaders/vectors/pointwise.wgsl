// rows[i] = rows[i] operation right[i].
struct Job {
    first_group: u32,
    count: u32,
    log_size: u32,
    cosets: u32,
    first_coset: u32,
    operation: u32,
}

@group(0) @binding(3) var<storage, read> right: array<Element>;

const ADD = 0u;
const SUBTRACT = 1u;
const MULTIPLY = 2u; // in standard form; any other operation is the Montgomery product

fn run(group: u32, lane: u32) {
    let index = group * THREADS + lane;
    if index >= job.count {
        return;
    }
    enter_coset(index);
    var value = load(index);
    var other = unpacked(right[index >> LOG_PACKING], index);
    if job.operation == ADD {
        value = add(value, other);
    } else if job.operation == SUBTRACT {
        value = sub(value, other);
    } else {
        for (var products = 1u + u32(job.operation == MULTIPLY); products > 0u; products--) {
            value = mul(value, other);
            other = prime.r_squared;
        }
    }
    store(index, value);
}
