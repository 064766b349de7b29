// Remembers what clang says of the pass and the GPU, because `as_cuda.h` hides it from programs.
#pragma once

#if defined(__HIP__)
#define __HIPIFY_GPU_COMPILER__ 1
#endif

#if defined(__HIP_DEVICE_COMPILE__) && defined(__HIP__)
#define __HIPIFY_DEVICE_PASS__ 1
#endif

#if defined(__GFX9__)
#define __HIPIFY_GFX_MAJOR__ 9
#elif defined(__GFX10__)
#define __HIPIFY_GFX_MAJOR__ 10
#elif defined(__GFX11__)
#define __HIPIFY_GFX_MAJOR__ 11
#elif defined(__GFX12__)
#define __HIPIFY_GFX_MAJOR__ 12
#else
#define __HIPIFY_GFX_MAJOR__ 0
#endif

#if __HIPIFY_GFX_MAJOR__ >= 10
#define __HIPIFY_WAVEFRONT__ 32
#else
#define __HIPIFY_WAVEFRONT__ 64
#endif

// Programs define some functions themselves for old GPUs, so ours appear only where NVIDIA's do.
#if defined(__CUDA_ARCH__)
#define __HIPIFY_SINCE_SM(version) (__CUDA_ARCH__ >= (version) * 10)
#else
#define __HIPIFY_SINCE_SM(version) 1
#endif
