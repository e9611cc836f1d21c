// What both examples need on the host.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        std::exit(2);
    }
}

template <class Word>
Word* upload(const std::vector<Word>& words) {
    Word* device;
    check(cudaMalloc(&device, words.size() * sizeof(Word)));
    check(cudaMemcpy(device, words.data(), words.size() * sizeof(Word), cudaMemcpyDefault));
    return device;
}

// Prints how many words on the device differ from `wanted`, and returns an exit code.
template <class Word>
int compare(const Word* device, const std::vector<Word>& wanted) {
    check(cudaGetLastError());
    std::vector<Word> got(wanted.size());
    check(cudaMemcpy(got.data(), device, got.size() * sizeof(Word), cudaMemcpyDefault));
    size_t mismatches = 0;
    for (size_t i = 0; i < got.size(); ++i) mismatches += got[i] != wanted[i];
    std::printf("%zu mismatches in %zu\n", mismatches, got.size());
    return mismatches != 0;
}
