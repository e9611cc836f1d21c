// Fills tables of powers. Entry i is seeds[0] times seeds[1 + j] for each set bit j of i, where
// each table has its own log_size + 1 seeds.
struct Job {
    first_group: u32,
    count: u32,
    log_size: u32,
    cosets: u32,
    first_coset: u32,
}

@group(0) @binding(1) var<storage, read_write> table: array<Element>;
@group(0) @binding(3) var<storage, read> seeds: array<Element>;

fn run(group: u32, lane: u32) {
    let index = group * THREADS + lane;
    if index >= job.count {
        return;
    }
    enter_coset(index);
    let first = (index >> job.log_size) * (job.log_size + 1u);
    var power = seeds[first];
    for (var bits = position_in_row(index); bits != 0u; bits &= bits - 1u) {
        power = mul(power, seeds[first + 1u + firstTrailingBit(bits)]);
    }
    table[index] = power;
}
