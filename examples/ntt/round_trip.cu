// A staged round trip of 4 KoalaBear polynomials, with N = 16384 = M x K = 256 x 64.
//
//     nvcc -std=c++17 -arch=native -I crates/cuda/include examples/ntt/round_trip.cu && ./a.out
#include <cstdint>
#include <numeric>

#include "check.cuh"
#include "snarkjet/ntt.cuh"

using snarkjet::KoalaBear;

constexpr unsigned N = 16384, M = 256, BATCH = 4;
using Forward = snarkjet::Ntt<snarkjet::Direction::forward, uint32_t, N, M, 64>;
using Inverse = Forward::Opposite;

static_assert(Forward::Stage1::grid == M && Forward::Stage1::points == 64);
static_assert(KoalaBear::size_inverse<N> == 2130576385);

template <class Transform>
__global__ void make_twiddles(uint32_t* table) {
    Transform::make_montgomery_twiddles(table, KoalaBear::modulus(), KoalaBear::root<N>);
}

// The data enters Montgomery form at the first load, and leaves it at the last store.
enum Conversion { ON_LOAD, NONE, ON_STORE };

// blockIdx.x is the stage's block, and blockIdx.y the polynomial.
template <class Stage, Conversion conversion>
__global__ void run_stage(uint32_t* data, const uint32_t* twiddles) {
    __shared__ __align__(16) char shared[Stage::shared_bytes];
    constexpr auto modulus = KoalaBear::modulus();
    uint32_t* polynomial = data + blockIdx.y * N;

    if (conversion == ON_LOAD) {
        Stage::load_to_montgomery(shared, polynomial, modulus, blockIdx.x);
    } else {
        Stage::load(shared, polynomial, blockIdx.x);
    }
    Stage::execute(shared, twiddles, modulus, blockIdx.x);
    if (conversion == ON_STORE) {
        Stage::store_from_montgomery(shared, polynomial, modulus, blockIdx.x);
    } else {
        Stage::store(shared, polynomial, blockIdx.x);
    }
}

template <class Stage, Conversion conversion>
void launch(uint32_t* data, const uint32_t* twiddles) {
    run_stage<Stage, conversion><<<dim3(Stage::grid, BATCH), Forward::block_dim>>>(data, twiddles);
}

int main() {
    std::vector<uint32_t> input(BATCH * N);
    std::iota(input.begin(), input.end(), 0);
    uint32_t* data = upload(input);

    uint32_t *forward, *inverse;
    check(cudaMalloc(&forward, N * sizeof(uint32_t)));
    check(cudaMalloc(&inverse, N * sizeof(uint32_t)));
    make_twiddles<Forward><<<4, 128>>>(forward);
    make_twiddles<Inverse><<<4, 128>>>(inverse);

    launch<Forward::Stage1, ON_LOAD>(data, forward);   // 256 strided blocks of 64 points
    launch<Forward::Stage2, NONE>(data, forward);      // 64 contiguous blocks of 256 points
    launch<Inverse::Stage1, NONE>(data, inverse);      // 64 contiguous blocks of 256 points
    launch<Inverse::Stage2, ON_STORE>(data, inverse);  // 256 strided blocks, and 1/N

    std::printf("1/N = %u\n", KoalaBear::size_inverse<N>);
    return compare(data, input);
}
