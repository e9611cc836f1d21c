// Kernels over the public header, as a user would write them.
#include "snarkjet/ntt.cuh"

using namespace snarkjet;

// Converts where asked. A stage's blocks are blockIdx.x, and the polynomials blockIdx.y.
template <class Pass, class Word, class... Block>
__device__ void pass(char* shared, Word* polynomial, const Word* twiddles, Modulus<Word> modulus,
                     bool enters, bool leaves, Block... block) {
    if (enters) {
        Pass::load_to_montgomery(shared, polynomial, modulus, block...);
    } else {
        Pass::load(shared, polynomial, block...);
    }
    Pass::execute(shared, twiddles, modulus, block...);
    if (leaves) {
        Pass::store_from_montgomery(shared, polynomial, modulus, block...);
    } else {
        Pass::store(shared, polynomial, block...);
    }
}

template <class T, class Word>
__device__ void step(char* shared, unsigned step, Word* data, Word* twiddles, Modulus<Word> modulus,
                     Word root, Word shift) {
    constexpr bool converts = T::direction == Direction::forward;
    data += blockIdx.y * T::size;
    if (step == 0) {
        converts ? T::make_twiddles(twiddles, modulus, root, shift)
                 : T::make_montgomery_twiddles(twiddles, modulus, root, shift);
    } else if (step == 1) {
        if (converts) T::twiddles_to_montgomery(twiddles, modulus);
    } else if constexpr (T::sub_size == 0) {
        if (step == 2) pass<T>(shared, data, twiddles, modulus, converts, converts);
    } else if (step == 2) {
        static_assert(T::Stage1::grid == (converts ? T::sub_size : T::size / T::sub_size));
        static_assert(T::Stage1::position(1, 1) == (converts ? 1 + T::sub_size : T::sub_size + 1));
        pass<typename T::Stage1>(shared, data, twiddles, modulus, converts, false, blockIdx.x);
    } else {
        pass<typename T::Stage2>(shared, data, twiddles, modulus, false, converts, blockIdx.x);
    }
}

// Steps 0 and 1 make the twiddles, and steps 2 and 3 are the passes.
#define TRANSFORM(name, Word, ...)                                                          \
    extern "C" __global__ void __launch_bounds__(1024)                                      \
        name(Word* data, Word* twiddles, unsigned long long p, unsigned long long root,     \
             unsigned long long shift, unsigned inverse, unsigned number) {                 \
        extern __shared__ __align__(16) char shared[];                                      \
        using T = Ntt<Direction::forward, Word, __VA_ARGS__>;                               \
        (inverse ? step<T::Opposite, Word> : step<T, Word>)(shared, number, data, twiddles, \
                                                            Modulus<Word>(p), root, shift); \
    }

// rows = (a + b, a - b, a * b), from the rows (a, b, anything).
extern "C" __global__ void pointwise(unsigned* rows) {
    using T = Ntt<Direction::forward, unsigned, 512, 0, 32>;
    __shared__ __align__(16) char left[3][T::shared_bytes];
    __shared__ __align__(16) char right[T::shared_bytes];
    constexpr auto modulus = BabyBear::modulus();
    for (char* workspace : left) T::load(workspace, rows);
    T::load(right, rows + T::size);
    T::add(left[0], right, modulus);
    T::sub(left[1], right, modulus);
    T::load_to_montgomery(right, rows + T::size, modulus);
    T::mul(left[2], right, modulus);
    for (unsigned i = threadIdx.x; i < 3 * T::size; i += T::block_dim) {
        rows[i] = T::at(left[i / T::size], i % T::size);
    }
}

template <class Prime, unsigned long long Largest>
__device__ void describe(unsigned long long* out) {
    out[0] = Prime::p;
    out[1] = Prime::template root<Largest>;
    out[2] = Prime::template root<256>;
    out[3] = Prime::template size_inverse<256>;
}

extern "C" __global__ void built_in(unsigned long long* out) {
    describe<KoalaBear, 1ull << 24>(out);
    describe<BabyBear, 1ull << 27>(out + 4);
    describe<MlDsa, 1ull << 13>(out + 8);
    describe<Goldilocks, 1ull << 32>(out + 12);
}
