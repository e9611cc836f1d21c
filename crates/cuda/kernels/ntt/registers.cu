// Passes over words, in which a thread keeps 2^LOG_RADIX points in registers from its load to its
// store, and shared memory only exchanges them. tile.cuh explains the algorithm, and passes.cu
// serves the shapes that these kernels do not.
//
// A tile's layers go in steps of LOG_RADIX from the top. The LOG_BOTTOM lowest of a row are one
// step, and in a strided pass those bits number columns. The prelude defines these sizes, Element,
// Prime and Field. Row r uses prime r % gridDim.y.
#include "ntt/butterflies.cuh"
#include "ntt/points.cuh"
#include "ntt/scale.cuh"
#include "overlap.cuh"

static_assert(LOG_RUN <= LOG_BOTTOM && LOG_BOTTOM <= LOG_SIDE && LOG_SIDE <= 5 && TOP >= 5);

using Top = Across<TOP>;
using Coalesced = Across<5>;

constexpr u32 LINE_POINTS = CACHE_LINE / sizeof(Element);

struct Tables {
    const Prime* primes;
    // Without those of the bottom step, unless the transform is of columns.
    const Element* twiddles;
    // The twiddles of a cyclic transform of up to 2^LOG_SIDE points.
    const Element* roots;
    // The shift of the bottom step, for each group of 2^LOG_BOTTOM points.
    Scale shifts;
    Scale scale;
};

struct Job {
    u32 log_size, log_twiddles, is_tree;
    // The pass has the layers low..high.
    u32 low, high;
    // To a strided pass, memory is lines of `pitch` elements, which layer `base` pairs.
    u32 base, pitch;
    // Whether the pass changes the order. If so, it is a row's only one or its `squares`.
    u32 reorders;
    // Taking the tiles from the end starts on those that the previous pass left in the L2 cache.
    u32 backwards;

    __device__ u32 block(u32 later = 0) const {
        return backwards ? gridDim.x - 1 - blockIdx.x - later : blockIdx.x + later;
    }
};

// All 0, unless there are several passes over more than the L2 cache holds.
struct Pacing {
    // The multiprocessors.
    u32 ahead;
    // Whether a narrow strip prefetches for the block that is `ahead` places after it.
    u32 prefetches;
    u32 evicts_first;
    // The cycles in which a tile is loaded.
    u32 stagger;

    // Whether this block prefetches its own tile, while the previous kernel ends.
    __device__ bool is_leading() const { return blockIdx.x < ahead; }

    // The blocks that first share a multiprocessor start in turn, so that one computes while
    // another loads.
    __device__ void await_turn() const {
        follow_previous_kernel();
        if (ahead > 0) admit_next_kernel();
        if (blockIdx.y == 0 && blockIdx.x < BLOCKS * ahead) {
            pause_for(blockIdx.x / ahead * stagger);
        }
    }
};

struct alignas(16) Shared {
    Twiddle roots[1u << (LOG_SIDE - 1)];
    // The tile's own twiddles, in which node i has the children 2i and 2i + 1.
    Twiddle tree[TILE >> LOG_RUN];
    Element points[padded(TILE)];
};
static_assert(sizeof(Shared) <= SHARED_BYTES, "the host must allow for the tile's padding");

// What a block works with. It is made before the previous kernel ends, so it reads only the primes,
// which no kernel writes.
struct Context {
    const Tables& tables;
    const Job& job;
    const Pacing& pacing;
    Shared& shared;
    const Arithmetic field = {Field(tables.primes[blockIdx.y])};
    const Global global = Global(pacing.evicts_first);
    // The scale, if it is the same for every point.
    const Element* const factor =
        tables.scale.is_constant() ? tables.scale.high + blockIdx.y : nullptr;

    __device__ bool scales_each() const {
        return tables.scale.high != nullptr && factor == nullptr;
    }

    __device__ void fetch_roots() const {
        const u32 count = 1u << (min(job.log_size, LOG_SIDE) - 1);
        if (threadIdx.x < count) {
            shared.roots[threadIdx.x] =
                field.prepare(tables.roots[blockIdx.y * count + threadIdx.x]);
        }
    }

    // All at once, or else each layer would wait for memory in turn.
    template <u32 Floor>
    __device__ void fetch_twiddles(Layers layers) const {
        const Element* const table = tables.twiddles + (u64(blockIdx.y) << job.log_twiddles);
#pragma unroll
        for (u32 first = 0; first < TILE >> Floor; first += THREADS) {
            const u32 node = first + threadIdx.x, at = LOG_TILE + __clz(node) - 32;
            if (Floor <= at && layers.low <= at && at < layers.high) {
                shared.tree[node] =
                    field.prepare(table[layers.node((node << (at + 1)) - TILE, at)]);
            }
        }
    }
};

// Those of the layers Low..High that are in `layers`.
template <bool Up, u32 Low, u32 High, u32 Done = 0>
__device__ __forceinline__ void step(const Context& context, Points& x, Layers layers) {
    if constexpr (Low + Done < High) {
        constexpr u32 at = Up ? Low + Done : High - 1 - Done;
        if (layers.low <= at && at < layers.high) {
            const u32 node = (Low == TOP ? TILE : TILE | Across<Low>::first()) >> (at + 1);
            layer<Up, LOG_RADIX, at - Low>(context.field, x, context.shared.tree + node);
        }
        step<Up, Low, High, Done + 1>(context, x, layers);
    }
}

// The steps from the top one down to the one at Floor, or back up. Each takes the points in its own
// layout.
template <bool Up, u32 Floor, u32 Low = TOP, u32 High = LOG_TILE>
__device__ __forceinline__ void upper_steps(const Context& context, Points& x, Layers layers) {
    constexpr u32 next = Low < Floor + LOG_RADIX ? Floor : Low - LOG_RADIX;
    if constexpr (Up && Low > Floor) {
        upper_steps<true, Floor, next, Low>(context, x, layers);
        exchange<Across<next>, Across<Low>, (Low <= 5)>(x, context.shared.points);
    }
    if (Low == TOP && layers.low <= TOP && layers.high == LOG_TILE && layers.node(0, TOP) == 0) {
        cyclic<Up, LOG_RADIX>(context.field, x, context.shared.tree + RADIX / 2);
    } else {
        step<Up, Low, High>(context, x, layers);
    }
    if constexpr (!Up && Low > Floor) {
        exchange<Across<Low>, Across<next>, (Low <= 5)>(x, context.shared.points);
        upper_steps<false, Floor, next, Low>(context, x, layers);
    }
}

// Scales the points by their positions, whose lowest `log_width` bits number columns. They pass
// through their own slots in the tile, so that this is a loop.
template <class Layout>
__device__ __forceinline__ void scale_each(const Context& context, Points& x, u32 first,
                                           u32 log_width) {
    move_shared<false, Layout>(x, context.shared.points);
#pragma unroll 2
    for (u32 i = 0; i < RADIX; ++i) {
        const u32 index = Layout::first() + Layout::offset(i),
                  position = (first + index) >> log_width;
        Element& point = context.shared.points[padded(index)];
        point = context.field.mul(point, context.tables.scale.at(context.field, position));
    }
    move_shared<true, Layout>(x, context.shared.points);
}

template <bool Up>
__device__ __forceinline__ void bottom_step(const Context& context, Points& x,
                                            const Element (&shifts)[RADIX >> LOG_BOTTOM],
                                            u32 first) {
    if (Up && context.scales_each()) scale_each<Groups>(context, x, first, 0);
#pragma unroll
    for (u32 i = 0; i < RADIX; i += 1u << LOG_BOTTOM) {
        bottom_layers<Up, LOG_BOTTOM>(context.field, x + i, context.shared.roots,
                                      shifts[i >> LOG_BOTTOM], context.factor);
    }
    if (!Up && context.scales_each()) scale_each<Groups>(context, x, first, 0);
}

// The pass that has layer 0, on `count` rows.
template <bool Up>
__device__ __forceinline__ void contiguous(const Context& context, Element* data, u64 count) {
    using Lowest = Across<LOG_BOTTOM>;
    const Job& job = context.job;
    const Pass pass = {job.log_size, LOG_TILE, 0, job.high, 0};
    const Window window = pass.window(job.block(), count, gridDim.y);
    const Layers layers = pass.layers(job.block(), job.is_tree);
    Element* const tile = context.shared.points;
    data += u64(blockIdx.y) << job.log_size;
    if (const u32 at = threadIdx.x * LINE_POINTS; context.pacing.is_leading() && at < TILE) {
        prefetch_line(data + window.start + at);
    }
    context.pacing.await_turn();

    Points x;
    Up ? move_window<true, Coalesced>(x, data, window, context.global)
       : move_window<true, Top>(x, data, window, context.global);
    Element shifts[RADIX >> LOG_BOTTOM];
#pragma unroll
    for (u32 i = 0; i < RADIX >> LOG_BOTTOM; ++i) {
        const u32 index = Groups::first() + Groups::offset(i << LOG_BOTTOM);
        shifts[i] = context.tables.shifts.at(context.field, (layers.first + index) >> LOG_BOTTOM);
    }
    context.fetch_twiddles<LOG_BOTTOM>(layers);
    context.fetch_roots();
    if constexpr (Up) {
        job.reorders ? move_reversed<false, Coalesced>(x, tile, job.log_size)
                     : move_shared<false, Coalesced>(x, tile);
        __syncthreads();
        move_shared<true, Groups>(x, tile);
        bottom_step<true>(context, x, shifts, layers.first);
        exchange<Groups, Lowest, true>(x, tile);
        upper_steps<true, LOG_BOTTOM>(context, x, layers);
        move_window<false, Top>(x, data, window, context.global);
    } else {
        __syncthreads();
        upper_steps<false, LOG_BOTTOM>(context, x, layers);
        exchange<Lowest, Groups, true>(x, tile);
        bottom_step<false>(context, x, shifts, layers.first);
        if (job.reorders) {
            move_shared<false, Groups>(x, tile);
            __syncthreads();
            move_reversed<true, Coalesced>(x, tile, job.log_size);
        } else {
            exchange<Groups, Coalesced, true>(x, tile);
        }
        move_window<false, Coalesced>(x, data, window, context.global);
    }
}

// A tile of a strided pass: 2^LogRun elements of each line of a band.
template <u32 LogRun>
struct Strip {
    u32 band, column;
    // Where the band starts.
    u64 start;

    __device__ Strip(const Job& job, u32 number) {
        const u32 strips = job.pitch >> LogRun, log_lines = job.log_size - job.base;
        band = number / strips;
        column = number % strips << LogRun;
        const u64 line = u64(band) << (LOG_TILE - LogRun);
        const u64 others = ((line >> log_lines) * (gridDim.y - 1) + blockIdx.y) << log_lines;
        start = (line + others) * job.pitch;
    }

    // Memory is slow in short runs, so neighbouring strips share out the lines, and each fetches
    // its share for all of them.
    __device__ void prefetch(const Element* data, u32 pitch) const {
        constexpr u32 width = (sizeof(Element) == 4 ? 4 : 2) * LINE_POINTS;
        const u32 index = column % width * (TILE >> LogRun) + threadIdx.x * LINE_POINTS;
        const u32 at = column / width * width + index % width;
        if (threadIdx.x * LINE_POINTS < TILE && at < pitch) {
            prefetch_line(data + start + u64(index / width) * pitch + at);
        }
    }
};

// Any other pass, on a strip. Only columns are scaled here.
template <bool Up, u32 LogRun>
__device__ __forceinline__ void strided(const Context& context, Element* all, u64) {
    using Lowest = Across<LogRun>;
    const Job& job = context.job;
    const Strip<LogRun> strip(job, job.block());
    const u32 span = 1u << (job.log_size - job.base + LogRun);
    Element* const data = all + strip.start + strip.column;
    const Layers layers = {LogRun + job.low - job.base, LogRun + job.high - job.base,
                           strip.band << LOG_TILE, span - 1, job.is_tree ? span : 0};
    if (context.pacing.is_leading()) strip.prefetch(all, job.pitch);
    context.pacing.await_turn();

    Points x;
    Up ? move_strided<true, Lowest, LogRun>(x, data, job.pitch, context.global)
       : move_strided<true, Top, LogRun>(x, data, job.pitch, context.global);
    context.fetch_twiddles<LogRun>(layers);
    __syncthreads();
    const u32 ahead = context.pacing.ahead;
    if (1u << LogRun < LINE_POINTS && context.pacing.prefetches && blockIdx.x + ahead < gridDim.x) {
        Strip<LogRun>(job, job.block(ahead)).prefetch(all, job.pitch);
    }
    if constexpr (!Up) upper_steps<false, LogRun>(context, x, layers);
    if (context.factor != nullptr) {
        const Twiddle factor = context.field.prepare(*context.factor);
#pragma unroll
        for (u32 i = 0; i < RADIX; ++i) x[i] = context.field.times(x[i], factor);
    } else if (context.scales_each()) {
        scale_each<Lowest>(context, x, layers.first, LogRun);
    } else if (!Up) {
#pragma unroll
        for (u32 i = 0; i < RADIX; ++i) x[i] = context.field.reduce(x[i]);
    }
    if constexpr (Up) upper_steps<true, LogRun>(context, x, layers);
    Up ? move_strided<false, Top, LogRun>(x, data, job.pitch, context.global)
       : move_strided<false, Lowest, LogRun>(x, data, job.pitch, context.global);
}

// A number of `bits` bits and its reverse, in some row.
struct Pair {
    u32 row, own, other;

    // With halves (reverse of a, b), the reverse has (reverse of b, a). So the pairs are the
    // triangle a <= b, which is folded into a rectangle here. Neighbours in it are neighbours in
    // memory.
    __device__ static Pair numbered(u32 number, u32 bits) {
        const u32 half = bits / 2, last = (1u << half) - 1, count = (last + 1) * (last + 2) / 2;
        const u32 i = number % count / (last + 2), j = number % count % (last + 2);
        const u32 a = j > i ? i : last - i, b = j > i ? j - 1 : last - j;
        const u32 centre = number / count & (bits % 2);
        const u32 own = reverse_bits(a, half) << (bits - half) | centre << half | b;
        return {number / count >> (bits % 2), own, reverse_bits(own, bits)};
    }
};

// The layers 0..LOG_SIDE of rows that are longer than a tile, and the change of order, in place. A
// position is (row, middle, column), and its reverse is (column, middle, row) with each part
// reversed. A block has the two squares that trade places, and a thread has one row.
template <bool Up>
__device__ __forceinline__ void squares(const Context& context, Element* data, u64) {
    constexpr u32 SIDE = 1u << LOG_SIDE;
    const Job& job = context.job;
    const u32 log_middles = job.log_size - 2 * LOG_SIDE, side = threadIdx.x / SIDE;
    const Pair pair = Pair::numbered(job.block(), log_middles);
    const u32 middle = side ? pair.other : pair.own, mirror = side ? pair.own : pair.other;
    const u32 lane = threadIdx.x % SIDE, stride = 1u << (job.log_size - LOG_SIDE);
    data += ((u64(pair.row) * gridDim.y + blockIdx.y) << job.log_size) + lane;
    follow_previous_kernel();
    Element x[SIDE];
    Element* at = data + ((Up ? mirror : middle) << LOG_SIDE);
#pragma unroll
    for (u32 i = 0; i < SIDE; ++i, at += stride) {
        context.global.move<true>(x[reversed(i, LOG_SIDE)], at);
    }

    const u32 row = reverse_bits(lane, LOG_SIDE) << log_middles | middle;
    const Element shift = context.tables.shifts.at(context.field, row << (LOG_SIDE - LOG_BOTTOM));
    const Twiddle* const roots = context.shared.roots;
    context.fetch_roots();
    if constexpr (Up) {
        __syncthreads();
        bottom_layers<true, LOG_SIDE>(context.field, x, roots, shift, context.factor);
    }
    // There is no tree here, and a block asks only for this much memory.
    Element* const square =
        reinterpret_cast<Element*>(context.shared.tree) + side * SIDE * (SIDE + 1);
#pragma unroll
    for (u32 i = 0; i < SIDE; ++i) square[i * (SIDE + 1) + lane] = x[i];
    __syncthreads();
#pragma unroll
    for (u32 i = 0; i < SIDE; ++i) x[i] = square[lane * (SIDE + 1) + i];
    if constexpr (!Up)
        bottom_layers<false, LOG_SIDE>(context.field, x, roots, shift, context.factor);
    at = data + ((Up ? middle : mirror) << LOG_SIDE);
#pragma unroll
    for (u32 i = 0; i < SIDE; ++i, at += stride) {
        context.global.move<false>(x[reversed(i, LOG_SIDE)], at);
    }
}

// Going up, long words take more registers.
constexpr u32 DOWN_THREADS = BLOCKS * THREADS;
constexpr u32 UP_THREADS =
    sizeof(Element) == 8 && BLOCKS > 1 ? DOWN_THREADS - THREADS : DOWN_THREADS;

// A kernel of `threads` threads to a block, of which a multiprocessor should hold `resident`.
#define PASS_KERNEL(name, threads, resident, ...)                                           \
    extern "C" __global__ void __launch_bounds__(threads, (resident) / (threads))           \
        name(Element* data, u64 count, Tables tables, Job job, Pacing pacing) {             \
        extern __shared__ __align__(16) char shared[];                                      \
        __VA_ARGS__(Context{tables, job, pacing, *reinterpret_cast<Shared*>(shared)}, data, \
                    count);                                                                 \
    }

PASS_KERNEL(contiguous_down, THREADS, DOWN_THREADS, contiguous<false>)
PASS_KERNEL(contiguous_up, THREADS, UP_THREADS, contiguous<true>)
PASS_KERNEL(strided_down, THREADS, DOWN_THREADS, strided<false, LOG_BOTTOM>)
PASS_KERNEL(strided_up, THREADS, UP_THREADS, strided<true, LOG_BOTTOM>)
PASS_KERNEL(squares_down, 2 << LOG_SIDE, DOWN_THREADS, squares<false>)
PASS_KERNEL(squares_up, 2 << LOG_SIDE, DOWN_THREADS, squares<true>)
#ifdef DEEPER
// Narrower strips, which take more layers in a pass.
PASS_KERNEL(deep_down, THREADS, DOWN_THREADS, strided<false, LOG_RUN>)
PASS_KERNEL(deep_up, THREADS, UP_THREADS, strided<true, LOG_RUN>)
#endif
