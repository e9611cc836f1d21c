// The butterflies of an FFT over points: (P, Q) becomes (P + Q, P - Q). `multiply` applies the
// twiddles.
struct Job {
    first_group: u32,
    count: u32,
    gap: u32, // between partners in `points`, or 0 if each partner is in `far`
}

@group(0) @binding(1) var<storage, read_write> points: array<Point>;
@group(0) @binding(2) var<storage, read_write> far: array<Point>;

fn run(group: u32, lane: u32) {
    let index = group * THREADS + lane;
    if index >= job.count {
        return;
    }
    let low = select(2u * index - (index & (job.gap - 1u)), index, job.gap == 0u);
    let left = points[low];
    var right = points[low + job.gap];
    if job.gap == 0u {
        right = far[low];
    }
    for (var turn = 0u; turn < 2u; turn++) {
        let result = combine_any(left, negated_if(right, turn == 1u), ADD);
        if turn == 1u && job.gap == 0u {
            far[low] = result;
        } else {
            points[low + turn * job.gap] = result;
        }
    }
}
