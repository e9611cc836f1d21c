// When blocks start. Programmatic dependent launch hides the gap between two kernels on sm_90 and
// later.
#pragma once

// Waits until the previous kernel has ended and its writes are visible. A kernel that the host
// makes `starting_early` calls this before it touches what a kernel may write. In any other it does
// nothing.
__device__ __forceinline__ void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Once every block has called this, the next kernel's take the places that come free, and wait.
__device__ __forceinline__ void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ __forceinline__ void pause_for([[maybe_unused]] unsigned cycles) {
#ifdef __CUDA_ARCH__
    for (const long long end = clock64() + cycles; clock64() < end;) __nanosleep(200);
#endif
}
