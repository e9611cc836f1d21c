// Sums short runs of a list, whose items are positions in a table of affine points.
struct Job {
    first_group: u32,
    count: u32,
}

@group(0) @binding(1) var<storage, read_write> sums: array<Point>;
@group(0) @binding(2) var<storage, read> table: array<Affine>;
@group(0) @binding(3) var<storage, read> list: array<u32>;
@group(0) @binding(4) var<storage, read> starts: array<u32>;

fn run(group: u32, lane: u32) {
    let index = group * THREADS + lane;
    if index >= job.count {
        return;
    }
    var total: Point;
    for (var at = starts[index]; at < starts[index + 1u]; at++) {
        let term = table[list[at]];
        if !is_infinite(term) {
            total = combine_any(total, of_finite(term), ADD_AFFINE);
        }
    }
    sums[index] = total;
}
