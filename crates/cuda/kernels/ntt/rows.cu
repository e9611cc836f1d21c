// What surrounds the passes: tables, the change of order, and pointwise arithmetic.
//
// The prelude names Element, Prime and the sizes. Rows take turns among gridDim.y primes.
#include "overlap.cuh"
#include "snarkjet/detail/tile.cuh"

using namespace snarkjet::detail;

// One table of `length` entries for each prime, from its three seeds: the first entry, a ratio
// and a shift. It is a tree of twiddles, or else powers of the ratio in bit-reversed order.
extern "C" __global__ void __launch_bounds__(THREADS)
    tabulate(Element* tables, u64 length, const Prime* primes, const Element* seeds, u32 bits,
             u32 log_copies, u32 tree) {
    const Prime field = primes[blockIdx.y];
    tables += blockIdx.y * length;
    seeds += 3 * blockIdx.y;
    if (tree) {
        fill_tree(field, tables, bits, log_copies, seeds[0], seeds[1], seeds[2], Team::grid());
    } else {
        fill_powers(field, tables, bits, log_copies, seeds[0], seeds[1], Team::grid());
    }
}

// Swaps each element with the one at its bit-reversed position, a thread to an element.
extern "C" __global__ void __launch_bounds__(THREADS)
    reverse_short(Element* data, u64 count, u32 log_size) {
    follow_previous_kernel();
    const u64 i = u64(blockIdx.x) * THREADS + threadIdx.x;
    const u32 position = u32(i) & ((1u << log_size) - 1);
    const u64 j = i - position + reverse_bits(position, log_size);
    if (i < count && i < j) {
        const Element held = data[i];
        data[i] = data[j];
        data[j] = held;
    }
}

// The same by squares, so that memory is read in runs. A position is (row, middle, column), and its
// reverse is (column, middle, row) with each part reversed. A block has one value of `middle`.
extern "C" __global__ void __launch_bounds__(THREADS) reverse_long(Element* data, u32 log_size) {
    constexpr u32 SIDE = 1u << LOG_SIDE, ROUNDS = SIDE * SIDE / THREADS;
    __shared__ Element squares[2][SIDE][SIDE + 1];
    follow_previous_kernel();
    const u32 log_middles = log_size - 2 * LOG_SIDE;
    const u32 own = blockIdx.x & ((1u << log_middles) - 1);
    const u32 middles[2] = {own, reverse_bits(own, log_middles)};
    if (middles[0] > middles[1]) return;

    data += u64(blockIdx.x >> log_middles) << log_size;
    const u32 column = threadIdx.x % SIDE;
    const auto row = [](u32 k) { return threadIdx.x / SIDE + k / 2 * (THREADS / SIDE); };
    const auto at = [&](u32 k) -> Element& {
        return data[row(k) << (log_size - LOG_SIDE) | middles[k % 2] << LOG_SIDE | column];
    };
    Element held[2 * ROUNDS];
#pragma unroll
    for (u32 k = 0; k < 2 * ROUNDS; ++k) held[k] = at(k);
#pragma unroll
    for (u32 k = 0; k < 2 * ROUNDS; ++k) {
        squares[1 - k % 2][reverse_bits(column, LOG_SIDE)][reverse_bits(row(k), LOG_SIDE)] =
            held[k];
    }
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < 2 * ROUNDS; ++k) at(k) = squares[k % 2][row(k)][column];
}

// Swaps each line with the one at its bit-reversed position, a thread to each of `count` elements.
extern "C" __global__ void reverse_lines(Element* data, u64 count, u32 log_size, u32 columns) {
    follow_previous_kernel();
    const u64 i = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    const u32 line = u32(i / columns) & ((1u << log_size) - 1);
    const u32 partner = reverse_bits(line, log_size);
    if (i < count && line < partner) {
        const u64 j = i + u64(partner - line) * columns;
        const Element held = data[i];
        data[i] = data[j];
        data[j] = held;
    }
}

enum Operation : u32 { ADD, SUBTRACT, MULTIPLY, MULTIPLY_MONTGOMERY };

// The right side of one step: an element for each position, or with a stride of 0 one for all.
struct Step {
    const Element* operand;
    Operation operation;
    u32 stride;
};

struct Steps {
    Step each[MOST_STEPS];
};

// out = ((first step) step) and so on, on the `count` elements that each prime has. The running
// value stays in registers, so each operand is read once. `out` may be `first`.
extern "C" __global__ void __launch_bounds__(THREADS)
    pointwise(Element* out, const Element* first, u64 count, const Prime* primes, Steps steps,
              u32 step_count, u32 log_size) {
    const Prime field = primes[blockIdx.y];
    const auto index = [](u32 k) { return (u64(blockIdx.x) * EACH + k) * THREADS + threadIdx.x; };
    const auto place = [&](u32 k) {
        return index(k) + (((index(k) >> log_size) * (gridDim.y - 1) + blockIdx.y) << log_size);
    };
    Element a[EACH] = {}, b[EACH] = {};
#pragma unroll
    for (u32 k = 0; k < EACH; ++k) {
        if (index(k) < count) a[k] = first[place(k)];
    }
#pragma unroll 1
    for (u32 s = 0; s < step_count; ++s) {
        const Step step = steps.each[s];
#pragma unroll
        for (u32 k = 0; k < EACH; ++k) {
            if (index(k) < count) b[k] = step.operand[step.stride == 0 ? 0 : place(k)];
        }
#pragma unroll
        for (u32 k = 0; k < EACH; ++k) {
            if (step.operation == MULTIPLY) b[k] = field.to_montgomery(b[k]);
            a[k] = step.operation == ADD        ? field.add(a[k], b[k])
                   : step.operation == SUBTRACT ? field.sub(a[k], b[k])
                                                : field.mul(a[k], b[k]);
        }
    }
#pragma unroll
    for (u32 k = 0; k < EACH; ++k) {
        if (index(k) < count) out[place(k)] = a[k];
    }
}

// Fills the `count` elements of `out` with the lines of `in`, each followed by 2^log_factor - 1
// lines of zeros.
extern "C" __global__ void __launch_bounds__(THREADS)
    spread(Element* out, const Element* in, u64 count, u32 log_factor, u32 columns) {
    const u64 i = u64(blockIdx.x) * THREADS + threadIdx.x;
    if (i >= count) return;
    const u64 line = columns == 1 ? i : i / columns, source = line >> log_factor;
    out[i] = source << log_factor == line ? in[i - (line - source) * columns] : Element{};
}

// Multiplies each of `count` lines of two columns by that of `right`, as polynomials modulo x^2
// less the first column of `points`. `right` may be `left`.
extern "C" __global__ void multiply_pairs(Element* left, const Element* right,
                                          const Element* points, u64 count, const Prime* prime,
                                          u32 log_size, u32 is_standard) {
    const u64 i = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Prime field = *prime;
    const Element a0 = left[2 * i], a1 = left[2 * i + 1];
    const Element point = points[2 * (i & ((1u << log_size) - 1))];
    Element b0 = right[2 * i], b1 = right[2 * i + 1];
    if (is_standard) b0 = field.to_montgomery(b0), b1 = field.to_montgomery(b1);
    left[2 * i] = field.add(field.mul(a0, b0), field.mul(field.mul(a1, b1), point));
    left[2 * i + 1] = field.add(field.mul(a0, b1), field.mul(a1, b0));
}
