// One pass of a batch of NTTs: each block loads a tile into shared memory, runs a range of
// butterfly layers on it (see tile.cuh), and stores it. `from` is laid out as `data`, and may be
// it.
//
// The host's prelude defines Element, Prime (an entry of `primes`), Field (the arithmetic that is
// made from a Prime) and the tile's shape. Row r uses prime r % gridDim.y, and that prime's tables.
#include "ntt/scale.cuh"
#include "overlap.cuh"

using Block = Tile<Element, LOG_TILE, LOG_RADIX, THREADS>;
static_assert(Block::bytes <= SHARED_BYTES, "the host must allow for the tile's padding");

// Runs the pass's layers down, then scales, then runs them up. A strided pass scales by a constant
// at most.
template <bool Down, bool Up>
__device__ __forceinline__ void run(Block tile, Element* data, const Element* from, u64 rows,
                                    const Field field, const Element* down, const Element* up,
                                    Scale scale, Pass pass, bool tree) {
    // The contiguous pass takes its tiles in reverse, to start on those that the previous pass left
    // in the L2 cache.
    const u32 number = pass.low == 0 ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
    const Window window = pass.window(number, rows, gridDim.y);
    const Layers layers = pass.layers(number, tree);
    const u64 table = u64(blockIdx.y) << (max(pass.log_size, pass.log_tile) - !tree);
    const u64 row = u64(blockIdx.y) << pass.log_size;
    tile.load(from + row, window);
    if constexpr (Down) tile.template run<false>(field, down + table, layers);
    if (scale.high != nullptr) scale.apply(tile, field, layers.first, 0);
    if constexpr (Up) tile.template run<true>(field, up + table, layers);
    tile.store(data + row, window);
}

#define PASS_KERNEL(name, DOWN, UP)                                                                \
    extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS)                                  \
        name(Element* data, const Element* from, u64 rows, const Prime* primes,                    \
             const Element* down, const Element* up, Scale scale, u32 log_size, u32 first_layer,   \
             u32 end_layer, u32 log_columns, u32 tree) {                                           \
        extern __shared__ __align__(16) char shared[];                                             \
        follow_previous_kernel();                                                                  \
        run<DOWN, UP>(Block(shared), data, from, rows, Field(primes[blockIdx.y]), down, up, scale, \
                      {log_size, LOG_TILE, first_layer, end_layer, log_columns}, tree);            \
    }

PASS_KERNEL(pass_down, true, false)
PASS_KERNEL(pass_up, false, true)
#ifdef EXTENDS
PASS_KERNEL(pass_down_and_up, true, true)
#endif
