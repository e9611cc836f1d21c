// Times sppark's BN254 G1 MSM, with resident bases and pinned scalars.
// Usage: msm FOLDER, where `cargo bench --bench msm` left its bases, scalars and sum.
#include <ff/alt_bn128.hpp>
// The curve's templates need the field first.
#include <ec/jacobian_t.hpp>
#include <ec/xyzz_t.hpp>

using point_t = jacobian_t<fp_t>;
using bucket_t = xyzz_t<fp_t>;
using affine_t = bucket_t::affine_t;
using scalar_t = fr_t;

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <msm/pippenger.cuh>
#include <utility>

#ifndef __CUDA_ARCH__
constexpr int REPS = 9;

template <class Item>
std::vector<Item> read_all(const std::filesystem::path& path) {
    std::vector<Item> items(std::filesystem::file_size(path) / sizeof(Item));
    std::ifstream(path, std::ios::binary)
        .read(reinterpret_cast<char*>(items.data()), items.size() * sizeof(Item));
    return items;
}

int main(int, char** arguments) {
    const std::filesystem::path folder = arguments[1];
    const auto bases = read_all<affine_t>(folder / "bases"),
               sum = read_all<affine_t>(folder / "sum");
    auto scalars = read_all<scalar_t>(folder / "scalars");
    msm_t<bucket_t, point_t, affine_t, scalar_t> msm(bases.data(), bases.size());
    CUDA_OK(cudaHostRegister(scalars.data(), scalars.size() * sizeof(scalar_t), 0));

    const affine_t* const resident = nullptr;
    std::vector<std::chrono::duration<double, std::milli>> times;
    for (int rep = 0; rep <= REPS; rep++) {
        point_t found;
        const auto start = std::chrono::steady_clock::now();
        msm.invoke(found, resident, scalars.size(), std::as_const(scalars).data(), false);
        times.push_back(std::chrono::steady_clock::now() - start);
        const affine_t affine = found;
        if (memcmp(&affine, sum.data(), sizeof affine) != 0) return puts("the sum is wrong"), 1;
    }
    std::sort(times.begin() + 1, times.end());
    printf("2^%d, sppark: %.2fms\n", __builtin_ctzll(bases.size()), times[1 + REPS / 2].count());
}
#endif
