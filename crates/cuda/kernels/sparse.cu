// A sparse matrix in compressed rows (CSR) times a vector, over the scalar field.
#include "snarkjet/montgomery.cuh"

using Fr = snarkjet::Montgomery<FrConstants>;

// Positions in a matrix's dictionary.
constexpr unsigned ONE = 0, MINUS_ONE = 1;

// A matrix in compressed rows. A term is a column, then a position in the dictionary.
struct Matrix {
    const unsigned* row_starts;
    const uint2* terms;
    const Fr* dictionary;

    // The sum of every `stride`th term from `first` to `end`, in standard form like `input`.
    __device__ Fr sum(const Fr* input, unsigned first, unsigned end, unsigned stride) const {
        Fr total = Fr::zero();
        for (size_t at = first; at < end; at += stride) {
            const uint2 term = terms[at];
            Fr value = input[term.x];
            if (term.y == MINUS_ONE)
                value = -value;
            else if (term.y != ONE)
                value = value * Fr(dictionary[term.y]);
            total = total + value;
        }
        return total;
    }
};

// out = matrix * input, a thread to a row. Rows of more than `longest` terms are left alone.
extern "C" __global__ void __launch_bounds__(256)
    short_rows(Fr* out, Matrix matrix, const Fr* input, unsigned rows, unsigned longest) {
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    const unsigned first = matrix.row_starts[row], end = matrix.row_starts[row + 1];
    if (end - first <= longest) out[row] = matrix.sum(input, first, end, 1).to_montgomery();
}

// The same for the rows listed, a warp to a row.
extern "C" __global__ void __launch_bounds__(256)
    long_rows(Fr* out, Matrix matrix, const Fr* input, const unsigned* rows, unsigned count) {
    const unsigned warp = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32,
                   lane = threadIdx.x % 32;
    if (warp >= count) return;
    const unsigned row = rows[warp];
    Fr total = matrix.sum(input, matrix.row_starts[row] + lane, matrix.row_starts[row + 1], 32);
    for (unsigned flip = 16; flip > 0; flip /= 2)
        total = total +
                Fr::from_limbs([&](int i) { return __shfl_xor_sync(~0u, total.limbs[i], flip); });
    if (lane == 0) out[row] = total.to_montgomery();
}
