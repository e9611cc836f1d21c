// The sparse product's short rows: one thread for each. The others are left to `long_rows`.
fn run(group: u32, lane: u32) {
    let row = job.first_row + group * THREADS + lane;
    if row < job.end_row && row_starts[row + 1u] - row_starts[row] <= job.longest_short_row {
        add_to_row(row, sum_of_terms(row, 0u, 1u));
    }
}
