// rows[first + i] = rows[first + i] operation operand[first_operand + stride * i].
struct Job {
    first_group: u32,
    count: u32,
    log_size: u32,
    cosets: u32,
    first_coset: u32,
    operation: u32,
    first: u32,
    first_operand: u32,
    stride: u32,
    // Whether the operand is another part of `rows`, since one buffer cannot be bound twice.
    in_rows: u32,
}

@group(0) @binding(3) var<storage, read> operands: array<Element>;

const ADD = 0u;
const SUBTRACT = 1u;
const MULTIPLY = 2u; // in standard form; 3 is the Montgomery product
const COPY = 4u;

fn run(group: u32, lane: u32) {
    let index = group * THREADS + lane;
    if index >= job.count {
        return;
    }
    enter_coset(index);
    let at = job.first_operand + job.stride * index;
    var value = load(job.first + index);
    var other: Element;
    if job.in_rows == 1u {
        other = load(at);
    } else {
        other = unpacked(operands[at >> LOG_PACKING], at);
    }
    if job.operation == COPY {
        value = other;
    } else if job.operation == ADD {
        value = add(value, other);
    } else if job.operation == SUBTRACT {
        value = sub(value, other);
    } else {
        for (var products = 1u + u32(job.operation == MULTIPLY); products > 0u; products--) {
            value = mul(value, other);
            other = prime.r_squared;
        }
    }
    store(job.first + index, value);
}
