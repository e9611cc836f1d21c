// A plan's steps on vectors over the scalar field, other than the transforms.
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

extern "C" __global__ void __launch_bounds__(256)
    add(Fr* out, const Fr* left, const Fr* right, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = Fr(left[i]) + Fr(right[i]);
}

extern "C" __global__ void __launch_bounds__(256)
    multiply(Fr* out, const Fr* left, const Fr* right, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = Fr(left[i]) * Fr(right[i]);
}

// left = left * right - minus, in standard form.
extern "C" __global__ void __launch_bounds__(256)
    multiply_subtract(Fr* left, const Fr* right, const Fr* minus, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) left[i] = (Fr(left[i]) * Fr(right[i]) - Fr(minus[i])).from_montgomery();
}

// From the vectors a, b, Da and Db, end to end: a = a * Db + b * Da and b = a * b, in standard
// form.
extern "C" __global__ void __launch_bounds__(256) product_rule(Fr* vectors, unsigned count) {
    const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Fr a = vectors[i].from_montgomery(), b = vectors[i + count];
    const Fr da = vectors[i + 2 * size_t(count)], db = vectors[i + 3 * size_t(count)];
    vectors[i] = a * db + b.from_montgomery() * da;
    vectors[i + count] = a * b;
}
