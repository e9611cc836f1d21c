// sppark's forward transform behind a C interface. It is compiled once for each field.
#if defined(FEATURE_BABY_BEAR)
#include <ff/baby_bear.hpp>
#elif defined(FEATURE_GOLDILOCKS)
#include <ff/goldilocks.hpp>
#else
#include <ff/alt_bn128.hpp>
#endif
#include <ntt/ntt.cuh>

#pragma GCC visibility push(default)

extern "C" cudaStream_t peer_stream() { return select_gpu(0); }

extern "C" void peer_forward(void* data, unsigned log_size, bool natural) {
    static const gpu_t& gpu = select_gpu(0);
    const auto order = natural ? NTT::InputOutputOrder::NN : NTT::InputOutputOrder::NR;
    NTT::Base_dev_ptr(gpu, static_cast<fr_t*>(data), log_size, order, NTT::Direction::forward,
                      NTT::Type::standard);
}
