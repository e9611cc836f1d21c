// The sparse product's long rows, from entry `first_row` of their list on: one workgroup for each,
// with a tree reduction of its threads' sums.
@group(0) @binding(6) var<storage, read> long_rows: array<u32>;

var<workgroup> totals: array<PackedFr, THREADS>;

fn run(group: u32, lane: u32) {
    let row = long_rows[job.first_row + group];
    totals[lane] = sum_of_terms(row, lane, THREADS);
    for (var gap = THREADS / 2u; gap > 0u; gap /= 2u) {
        workgroupBarrier();
        if lane < gap {
            totals[lane] = fr_add(totals[lane], totals[lane + gap]);
        }
    }
    if lane == 0u {
        add_to_row(row, totals[0]);
    }
}
