// Transforms of the columns of row-major matrices, with no transposition. The prelude is that of
// passes.cu, and there is one prime.
//
// To a pass whose lowest layer is b, the memory is lines of `pitch` = columns * 2^b elements, all
// of which take the same twiddles. A tile is a strip of 2^log_columns of them, down adjacent lines.
#include "ntt/scale.cuh"
#include "overlap.cuh"

using Block = Tile<Element, LOG_TILE, LOG_RADIX, THREADS, Layout::columns>;
static_assert(Block::bytes <= SHARED_BYTES, "the host must allow for the tile's padding");

// A tile's place. At the right edge it has fewer columns, and at the end of a batch fewer lines.
struct Strip {
    u64 start;
    u32 pitch, log_columns, columns, lines;

    template <bool Load>
    __device__ __forceinline__ void move(Block tile, Element* data) const {
        const u32 whole = 1u << log_columns;
        const bool is_aligned = u64(pitch) * sizeof(Element) % 16 == 0;
        if (columns == whole && (pitch == whole || is_aligned)) {
            const Window window = pitch == whole
                                      ? Window{start, LOG_TILE, Block::size, lines << log_columns}
                                      : Window{start, log_columns, pitch, lines << log_columns};
            return Load ? tile.load(data, window) : tile.store(data, window);
        }
#pragma unroll 4
        for (u32 i = threadIdx.x; i < Block::size; i += THREADS) {
            const u32 line = i >> log_columns, column = i & (whole - 1);
            const bool exists = line < lines && column < columns;
            const u64 far = start + u64(line) * pitch + column;
            if constexpr (Load) {
                tile[i] = exists ? data[far] : Element{};
            } else if (exists) {
                data[far] = tile[i];
            }
        }
        __syncthreads();
    }
};

// To this pass, a matrix has 2^log_lines lines. It runs `depth` layers.
struct Job {
    u32 log_lines, depth, pitch, log_columns, tree;
};

template <bool Up>
__device__ __forceinline__ void run(Block tile, Element* data, u64 lines, const Field field,
                                    const Element* twiddles, Scale scale, Job job) {
    const u32 strips = ((job.pitch - 1) >> job.log_columns) + 1, band = blockIdx.x / strips;
    const u32 column = blockIdx.x % strips << job.log_columns;
    const u64 height = Block::size >> job.log_columns, line = band * height;
    const Strip strip = {line * job.pitch + column, job.pitch, job.log_columns,
                         min(job.pitch - column, 1u << job.log_columns),
                         u32(min(lines - line, height))};
    // A matrix shorter than the tile has twiddles for as many copies as fill the tile.
    const u32 span = 1u << max(job.log_lines + job.log_columns, LOG_TILE);
    const Layers layers = {job.log_columns, job.log_columns + job.depth, band << LOG_TILE, span - 1,
                           job.tree ? span : 0};
    strip.move<true>(tile, data);
    if constexpr (!Up) tile.template run<false>(field, twiddles, layers);
    if (scale.high != nullptr) scale.apply(tile, field, layers.first, layers.low);
    if constexpr (Up) tile.template run<true>(field, twiddles, layers);
    strip.move<false>(tile, data);
}

#define PASS_KERNEL(name, UP)                                                                    \
    extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS)                                \
        name(Element* data, u64 lines, const Prime* prime, const Element* twiddles, Scale scale, \
             Job job) {                                                                          \
        extern __shared__ __align__(16) char shared[];                                           \
        follow_previous_kernel();                                                                \
        run<UP>(Block(shared), data, lines, Field(*prime), twiddles, scale, job);                \
    }

PASS_KERNEL(pass_down, false)
PASS_KERNEL(pass_up, true)
