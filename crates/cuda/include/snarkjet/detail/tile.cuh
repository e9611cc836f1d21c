// The NTT layers that one block runs on a tile in shared memory. Internal: see ../ntt.cuh.
//
// Layer b pairs the positions that differ in bit b. Going down, from the top layer to layer 0,
// turns natural order into bit-reversed order by the Cooley-Tukey butterfly (x + wy, x - wy). Going
// up undoes that, up to a factor of N, by the Gentleman-Sande butterfly (x + y, (x - y)w) with the
// inverse twiddles. Either way w depends only on the bits above b, so passes need no twiddle
// correction between them and a coset costs nothing.
//
// A Field has add, sub and Montgomery's mul. Twiddles are in Montgomery form.
#pragma once

#include "snarkjet/modulus.cuh"

namespace snarkjet::detail {

__host__ __device__ constexpr u32 log2(u64 n) { return n < 2 ? 0 : 1 + log2(n / 2); }

// The low `bits` bits of `index`, back to front.
__device__ __forceinline__ u32 reverse_bits(u32 index, u32 bits) {
    return bits == 0 ? 0 : __brev(index) >> (32 - bits);
}

// The first index of a group, whose members differ in the `bits` bits from `low` up.
__device__ __forceinline__ u32 group_start(u32 group, u32 low, u32 bits) {
    return (group >> low << (low + bits)) | (group & ((1u << low) - 1));
}

// Elements aligned for one vectorised load or store.
template <class Element, u32 Count>
struct alignas(sizeof(Element) * Count < 16 ? sizeof(Element) * Count : 16) Pack {
    Element values[Count];
};

// The threads that share some work, and this one's place among them.
struct Team {
    u32 size, member;

    __device__ static Team grid() {
        return {gridDim.x * blockDim.x, blockIdx.x * blockDim.x + threadIdx.x};
    }
};

// Sets out[reverse_bits(e)] = first * ratio^e for all e < 2^bits, and repeats that 2^log_copies
// times.
template <class Field, class Element>
__device__ void fill_powers(const Field& field, Element* out, u32 bits, u32 log_copies,
                            Element first, Element ratio, Team team) {
    const u32 log_run = bits < 4 ? bits : 4, log_runs = bits - log_run;
    const u32 jobs = 1u << (log_runs + log_copies);
    for (u32 job = team.member; job < jobs; job += team.size) {
        const u32 run = job & ((1u << log_runs) - 1);
        Element* const column = out + (job >> log_runs << bits) + run;
        Element power = times_power(field, first, ratio, reverse_bits(run, log_runs) << log_run);
#pragma unroll 1
        for (u32 e = 0; e >> log_run == 0; ++e, power = field.mul(power, ratio)) {
            column[reverse_bits(e, log_run) << log_runs] = power;
        }
    }
}

// Fills the tree of twiddles for 2^log_copies adjacent rows, in which node i has the children 2i
// and 2i + 1. The entries below 2^log_copies are left alone. `root` and `shift` are in Montgomery
// form, and the table gets the form of `one`.
template <class Field, class Element>
__device__ void fill_tree(const Field& field, Element* table, u32 log_size, u32 log_copies,
                          Element one, Element root, Element shift, Team team) {
#pragma unroll 1
    for (u32 level = log_size; level-- > 0;) {
        Element* const out = table + (1u << (level + log_copies));
        fill_powers(field, out, level, log_copies, field.mul(one, shift), root, team);
        root = field.mul(root, root);
        shift = field.mul(shift, shift);
    }
}

// Where a tile lies in memory: in runs of 2^log_run elements that start `stride` apart.
struct Window {
    u64 start;
    u32 log_run;
    u32 stride;
    u32 count;  // Less than the tile only at the end of a batch of short rows.
};

// The layers that a tile runs, counted in its own index bits, and its place in their twiddles.
struct Layers {
    u32 low, high;
    u32 first;   // The index bits above the tile, shifted to follow its own.
    u32 mask;    // Keeps the bits that the twiddles span.
    u32 origin;  // mask + 1 for a tree. A cyclic transform's levels all start at entry 0.

    __device__ __forceinline__ u32 node(u32 index, u32 layer) const {
        return (((first + index) & mask) | origin) >> (layer + 1);
    }
};

// The layers low..high of rows of 2^log_size elements, on tiles of 2^log_columns columns.
struct Pass {
    u32 log_size, log_tile, low, high, log_columns;

    // A row shorter than the tile has twiddles for as many copies as fill the tile.
    __device__ __forceinline__ Layers layers(u32 tile, bool tree) const {
        const u32 gap = low - log_columns;
        const u32 span = 1u << (log_size < log_tile ? log_tile : log_size - gap);
        return {log_columns, high - gap, tile >> gap << log_tile, span - 1, tree ? span : 0};
    }

    // The tile's window in `rows` rows, of which each is followed by `interleave - 1` others.
    __device__ __forceinline__ Window window(u32 tile, u64 rows, u32 interleave) const {
        const u32 gap = low - log_columns, size = 1u << log_tile;
        const u64 index = u64(tile >> gap) << (log_tile + gap) | (tile & ((1u << gap) - 1))
                                                                     << log_columns;
        const u64 start = index + ((index >> log_size) * (interleave - 1) << log_size);
        const u64 left = (rows << log_size) - index;
        const u32 count = left < size ? u32(left) : size;
        if (gap != 0) return {start, log_columns, 1u << low, size};
        if (log_size < log_tile && interleave > 1) {
            return {start, log_size, interleave << log_size, count};
        }
        return {start, log_tile, size, count};
    }
};

// What a tile may assume of its memory.
enum class Layout {
    // It is padded. It and the twiddles are aligned to 16 bytes.
    rows,
    // The same, but the layers below those that are run may have no twiddles.
    columns,
    // It is a plain array. It and the twiddles are aligned only as an element is.
    plain,
};

// 2^LogSize elements in shared memory, worked on by a block of exactly Threads threads. A thread
// takes up to LogRadix layers at a time in registers; with 1, the layers share one loop body.
// Every function ends with a barrier.
template <class Element, u32 LogSize, u32 LogRadix, u32 Threads, Layout L = Layout::rows>
class Tile {
    // The step that includes layer 0 reads whole packs, and has at most 4 layers to avoid bank
    // conflicts.
    static constexpr u32 bottom_bits = LogRadix < 4 ? LogRadix : 4;

    // Padding keeps every step free of bank conflicts. If a and b share no bits,
    // padded(a + b) = padded(a) + padded(b).
    __host__ __device__ static constexpr u32 padded(u32 byte) {
        if (L == Layout::plain) return byte;
        const u32 turn = sizeof(Element) == 4 ? byte >> (bottom_bits + LogRadix + 2) << 6 : 0;
        return byte + (byte >> 7 << 4) + (LogRadix < 4 ? 0 : turn);
    }

    // How many of `count` elements move together.
    __host__ __device__ static constexpr u32 pack_width(u32 count) {
        if (L == Layout::plain || sizeof(Element) >= 16) return 1;
        return sizeof(Element) * count < 16 ? count : 16 / sizeof(Element);
    }

    char* shared_;

public:
    static constexpr u32 size = 1u << LogSize;
    static constexpr u32 bytes =
        (padded((size - 1) * sizeof(Element)) + sizeof(Element) + 15) & ~15u;

    __device__ explicit Tile(void* shared) : shared_(static_cast<char*>(shared)) {}

    __device__ __forceinline__ Element& operator[](u32 index) const {
        return *reinterpret_cast<Element*>(shared_ + padded(index * sizeof(Element)));
    }

    __device__ __forceinline__ void load(const Element* data, Window window) const {
        move<true>(const_cast<Element*>(data), window);
    }

    __device__ __forceinline__ void store(Element* data, Window window) const {
        move<false>(data, window);
    }

    // Replaces each element by change(element, index).
    template <class Change>
    __device__ __forceinline__ void map(Change change) const {
        constexpr u32 width = pack_width(size);
        share<size / width>([&](u32 number) {
            const u32 index = number * width;
            auto& slot = reinterpret_cast<Pack<Element, width>&>((*this)[index]);
            Pack<Element, width> pack = slot;
#pragma unroll
            for (u32 i = 0; i < width; ++i) pack.values[i] = change(pack.values[i], index + i);
            slot = pack;
        });
    }

    // Runs the layers, up or down. The twiddles are aligned to 16 bytes.
    template <bool Up, class Field>
    __device__ __forceinline__ void run(const Field& field, const Element* twiddles,
                                        Layers layers) const {
        if constexpr (LogRadix == 1) {
            single_layers<Up>(field, twiddles, layers);
        } else {
            steps<Up, 0>(field, twiddles, layers);
            __syncthreads();
        }
    }

    // The same with the fastest Field for `modulus`. One that is known at compile time leaves no
    // branch.
    template <bool Up, class Word>
    __device__ __forceinline__ void run_modulo(const Modulus<Word>& modulus,
                                               const Element* twiddles, Layers layers) const {
        if constexpr (sizeof(Element) == 4) {
            if (modulus.p >> 31 == 0) return run<Up>(SpareBitField(modulus), twiddles, layers);
        } else if constexpr (sizeof(Element) == 8) {
            if (modulus.p == Goldilocks::p)
                return run<Up>(GoldilocksField(modulus), twiddles, layers);
        }
        run<Up>(modulus, twiddles, layers);
    }

private:
    // Calls work(i) for each i below Count, spread over the block.
    template <u32 Count, class Work>
    __device__ __forceinline__ static void share(Work work) {
#pragma unroll 1
        for (u32 first = 0; first < Count; first += Threads) {
            if (Count % Threads == 0 || first + threadIdx.x < Count) work(first + threadIdx.x);
        }
        __syncthreads();
    }

    template <bool Load>
    __device__ __forceinline__ void move(Element* data, Window window) const {
        constexpr u32 log_bytes = log2(sizeof(Element)), chunks = size * sizeof(Element) / 16;
        data += window.start;
        if constexpr (L != Layout::plain && chunks >= Threads && chunks % Threads == 0) {
            if (window.count == size && window.log_run + log_bytes >= 4 &&
                reinterpret_cast<u64>(data) % 16 == 0) {
                const u32 stride = u32(u64(window.stride) << log_bytes >> 4);
                return move_chunks<Load, chunks / Threads>(data, window.log_run + log_bytes - 4,
                                                           stride);
            }
        }
        const u32 skip = window.stride - (1u << window.log_run);
        share<size>([&](u32 i) {
            const u32 far = i + (i >> window.log_run) * skip;
            if constexpr (Load) {
                (*this)[i] = i < window.count ? data[far] : Element{};
            } else if (i < window.count) {
                data[far] = (*this)[i];
            }
        });
    }

    // Moves 16 bytes at a time, which is also the unit of `log_run` and `stride`. The loads of a
    // batch are all in flight before its first store. Longer batches stall the other blocks.
    template <bool Load, u32 Rounds>
    __device__ __forceinline__ void move_chunks(void* data, u32 log_run, u32 stride) const {
        using Chunk = Pack<u32, 4>;
        constexpr u32 most = Load ? 8 : 4, batch = Rounds < most ? Rounds : most;
        const u32 skip = stride - (1u << log_run);
        const auto spaced = [=](u32 chunk) { return chunk + (chunk >> log_run) * skip; };
#pragma unroll 1
        for (u32 round = 0; round < Rounds; round += batch) {
            const u32 first = round * Threads + threadIdx.x;
            char* const near = shared_ + padded(first * 16);
            Chunk* const far = static_cast<Chunk*>(data) + spaced(first);
            Chunk held[batch];
#pragma unroll
            for (u32 k = 0; k < 2 * batch; ++k) {
                const u32 chunk = k % batch * Threads;
                Chunk& inner = *reinterpret_cast<Chunk*>(near + padded(chunk * 16));
                Chunk& outer = far[spaced(chunk)];
                if (k < batch) {
                    held[k % batch] = Load ? outer : inner;
                } else {
                    (Load ? inner : outer) = held[k % batch];
                }
            }
        }
        __syncthreads();
    }

    template <bool Up, class Field>
    __device__ __forceinline__ static void butterfly(const Field& field, Element& x, Element& y,
                                                     const Element& twiddle, bool unit = false) {
        if (!Up && !unit) y = field.mul(y, twiddle);
        const Element difference = field.sub(x, y);
        x = field.add(x, y);
        y = difference;
        if (Up && !unit) y = field.mul(y, twiddle);
    }

    template <bool Up, class Field>
    __device__ __forceinline__ void single_layers(const Field& field, const Element* twiddles,
                                                  Layers layers) const {
#pragma unroll 1
        for (u32 done = 0; done < layers.high - layers.low; ++done) {
            const u32 layer = Up ? layers.low + done : layers.high - 1 - done;
            share<size / 2>([&](u32 pair) {
                const u32 i = group_start(pair, layer, 1), j = i | 1u << layer;
                const u32 node = layers.node(i, layer);
                const Element twiddle = twiddles[node];
                Element x = (*this)[i], y = (*this)[j];
                butterfly<Up>(field, x, y, twiddle, node == 0);
                (*this)[i] = x;
                (*this)[j] = y;
            });
        }
    }

    template <bool Up, u32 Low, class Field>
    __device__ __forceinline__ void steps(const Field& field, const Element* twiddles,
                                          Layers layers) const {
        if constexpr (Low < LogSize) {
            constexpr u32 most = Low == 0 ? bottom_bits : LogRadix;
            constexpr u32 bits = most < LogSize - Low ? most : LogSize - Low;
            if constexpr (!Up) steps<Up, Low + bits>(field, twiddles, layers);
            if (layers.low < Low + bits && Low < layers.high) {
                step<Up, Low, bits>(field, twiddles, layers);
            }
            if constexpr (Up) steps<Up, Low + bits>(field, twiddles, layers);
        }
    }

    // Copies the subtree under `node` to w, from Depth on. Only `depths` of it are needed.
    template <u32 Depth, u32 Bits>
    __device__ __forceinline__ static void read_subtree(Element (&w)[1 << Bits],
                                                        const Element* twiddles, u32 node,
                                                        u32 depths) {
        if constexpr (Depth < Bits) {
            if (L == Layout::columns && Depth >= depths) return;
            constexpr u32 count = 1u << Depth, width = pack_width(count);
            const auto* packs = reinterpret_cast<const Pack<Element, width>*>(twiddles) +
                                u64(node) * (count / width);
#pragma unroll
            for (u32 i = 0; i < count; i += width) {
                const Pack<Element, width> pack = packs[i / width];
#pragma unroll
                for (u32 k = 0; k < width; ++k) w[count + i + k] = pack.values[k];
            }
            read_subtree<Depth + 1, Bits>(w, twiddles, node, depths);
        }
    }

    // One radix-2^Bits step: those of the layers Low..Low + Bits that are in `layers`. The first
    // twiddles are read before the barrier, which hides their latency. In the top step, all groups
    // have the same twiddles.
    template <bool Up, u32 Low, u32 Bits, class Field>
    __device__ __forceinline__ void step(const Field& field, const Element* twiddles,
                                         Layers layers) const {
        constexpr u32 groups = size >> Bits;
        const auto start = [](u32 first) {
            return group_start((first + threadIdx.x) % groups, Low, Bits);
        };
        Element w[1 << Bits];
        const u32 depths = Low + Bits - layers.low;
        read_subtree<0, Bits>(w, twiddles, layers.node(start(0), Low + Bits - 1), depths);
        __syncthreads();
#pragma unroll 1
        for (u32 first = 0; first < groups; first += Threads) {
            if (groups % Threads == 0 || first + threadIdx.x < groups) {
                run_group<Up, Low, Bits>(field, w, layers, start(first));
            }
            if (Low + Bits < LogSize && first + Threads < groups) {
                const u32 node = layers.node(start(first + Threads), Low + Bits - 1);
                read_subtree<0, Bits>(w, twiddles, node, depths);
            }
        }
    }

    template <bool Up, u32 Low, u32 Bits, class Field>
    __device__ __forceinline__ void run_group(const Field& field, const Element (&w)[1 << Bits],
                                              Layers layers, u32 start) const {
        constexpr u32 radix = 1u << Bits, width = Low == 0 ? pack_width(radix) : 1;
        using Slot = Pack<Element, width>;
        char* const base = shared_ + padded(start * sizeof(Element));
        const auto slot = [base](u32 i) -> Slot& {
            return *reinterpret_cast<Slot*>(base + padded((i * width << Low) * sizeof(Element)));
        };
        Slot x[radix / width];
#pragma unroll
        for (u32 i = 0; i < radix / width; ++i) x[i] = slot(i);
#pragma unroll
        for (u32 done = 0; done < Bits; ++done) {
            const u32 bit = Up ? done : Bits - 1 - done;
            if (Low + bit < layers.low || Low + bit >= layers.high) continue;
#pragma unroll
            for (u32 pair = 0; pair < radix / 2; ++pair) {
                const u32 i = group_start(pair, bit, 1), j = i | 1u << bit;
                butterfly<Up>(field, x[i / width].values[i % width], x[j / width].values[j % width],
                              w[(radix | i) >> (bit + 1)]);
            }
        }
#pragma unroll
        for (u32 i = 0; i < radix / width; ++i) slot(i) = x[i];
    }
};

}  // namespace snarkjet::detail
