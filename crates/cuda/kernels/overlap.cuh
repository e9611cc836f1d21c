// Programmatic dependent launch, which hides the gap between two kernels on sm_90 and later.
#pragma once

// Waits until the previous kernel has ended and its writes are visible. A kernel that the host
// makes `starting_early` calls this before it touches global memory. In any other it does nothing.
__device__ __forceinline__ void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
