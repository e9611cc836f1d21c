// Products of polynomials modulo x^256 + 1 and ML-DSA's prime, each in one block of one kernel.
//
//     nvcc -std=c++17 -arch=native -I crates/cuda/include examples/ntt/product.cu && ./a.out
#include <cstdint>
#include <random>

#include "check.cuh"
#include "snarkjet/ntt.cuh"

using snarkjet::MlDsa;

constexpr unsigned N = 256, BATCH = 100;
using Forward = snarkjet::Ntt<snarkjet::Direction::forward, uint32_t, N, 0, 64>;
using Inverse = Forward::Opposite;

// A shift of order 2N makes the transform negacyclic.
__global__ void make_twiddles(uint32_t* forward, uint32_t* inverse) {
    Forward::make_montgomery_twiddles(forward, MlDsa::modulus(), MlDsa::root<N>,
                                      MlDsa::root<2 * N>);
    Inverse::make_montgomery_twiddles(inverse, MlDsa::modulus(), MlDsa::root<N>,
                                      MlDsa::root<2 * N>);
}

// left *= right. Nothing between the loads and the store leaves the chip.
__global__ void multiply(uint32_t* left, const uint32_t* right, const uint32_t* forward,
                         const uint32_t* inverse, snarkjet::Modulus<uint32_t> modulus) {
    __shared__ __align__(16) char a[Forward::shared_bytes], b[Forward::shared_bytes];

    // A product cancels one factor's Montgomery form, so only one factor is converted.
    Forward::load(a, left + blockIdx.x * N);
    Forward::load_to_montgomery(b, right + blockIdx.x * N, modulus);
    Forward::execute(a, forward, modulus);
    Forward::execute(b, forward, modulus);
    Forward::mul(a, b, modulus);
    Inverse::execute(a, inverse, modulus);
    Inverse::store(a, left + blockIdx.x * N);
}

std::vector<uint32_t> schoolbook(const std::vector<uint32_t>& a, const std::vector<uint32_t>& b) {
    std::vector<uint32_t> product(a.size());
    for (size_t row = 0; row < a.size(); row += N) {
        for (unsigned i = 0; i < N; ++i) {
            for (unsigned j = 0; j < N; ++j) {
                const uint64_t factor = i + j < N ? b[row + j] : MlDsa::p - b[row + j];
                uint32_t& sum = product[row + (i + j) % N];
                sum = (sum + a[row + i] * factor) % MlDsa::p;
            }
        }
    }
    return product;
}

int main() {
    std::mt19937 random;
    std::vector<uint32_t> a(BATCH * N), b(BATCH * N);
    for (auto& coefficient : a) coefficient = random() % MlDsa::p;
    for (auto& coefficient : b) coefficient = random() % MlDsa::p;
    uint32_t *left = upload(a), *right = upload(b);

    uint32_t *forward, *inverse;
    check(cudaMalloc(&forward, N * sizeof(uint32_t)));
    check(cudaMalloc(&inverse, N * sizeof(uint32_t)));
    make_twiddles<<<1, 64>>>(forward, inverse);

    multiply<<<BATCH, Forward::block_dim>>>(left, right, forward, inverse, MlDsa::modulus());
    return compare(left, schoolbook(a, b));
}
