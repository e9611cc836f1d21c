// A sparse matrix-vector product in compressed sparse row (CSR) form.
//
// A dispatch adds one block to `out`: a range of the terms, times a range of the input's columns.
// The input is in standard form, and the coefficients and `out` are in Montgomery form.
struct Job {
    first_group: u32,
    first_row: u32,
    end_row: u32,
    first_term: u32,
    end_term: u32,
    first_column: u32,
    columns: u32,
    longest_short_row: u32,
    first_out: u32,
}

@group(0) @binding(1) var<storage, read_write> out: array<PackedFr>;
@group(0) @binding(2) var<storage, read> row_starts: array<u32>;
@group(0) @binding(3) var<storage, read> terms: array<vec2u>; // a column, then a coefficient
@group(0) @binding(4) var<storage, read> coefficients: array<PackedFr>;
@group(0) @binding(5) var<storage, read> input: array<PackedFr>; // in standard form

const ONE = 0u;
const MINUS_ONE = 1u;

// The sum of every `stride`th term of `row` from number `skipped` on, in standard form.
fn sum_of_terms(row: u32, skipped: u32, stride: u32) -> PackedFr {
    let first = clamp(row_starts[row], job.first_term, job.end_term) - job.first_term;
    let end = clamp(row_starts[row + 1u], job.first_term, job.end_term) - job.first_term;
    var total = PackedFr();
    for (var at = first + skipped; at < end; at += stride) {
        let term = terms[at];
        let column = term.x - job.first_column;
        if column < job.columns {
            var value = input[column];
            if term.y == MINUS_ONE {
                value = fr_neg(value);
            } else if term.y != ONE {
                value = fr_mul(value, coefficients[term.y]);
            }
            total = fr_add(total, value);
        }
    }
    return total;
}

fn add_to_row(row: u32, total: PackedFr) {
    if !fr_is_zero(total) {
        let at = job.first_out + row;
        out[at] = fr_add(out[at], fr_mul(total, PackedFr(FR_R_SQUARED)));
    }
}
