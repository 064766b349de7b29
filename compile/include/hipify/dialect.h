// CUDA's device language with HIP's host API, for translated files. It comes before any of ROCm's
// headers, and works with plain hipcc too.
#pragma once

#define __HIPIFY_HIP_HOST_API__
#if !defined(__HIP_PLATFORM_AMD__)
#define __HIP_PLATFORM_AMD__
#endif

// Plain hipcc does not say which CUDA this is.
#if defined(__HIP__) && !defined(__CUDACC__)
#include <hipify/version.h>
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ __HIPIFY_CUDA_MAJOR__
#define __CUDACC_VER_MINOR__ __HIPIFY_CUDA_MINOR__
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_ARCH_LIST__ (__HIPIFY_CAPABILITY__ * 10)
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__CUDA_ARCH__)
#define __CUDA_ARCH__ (__HIPIFY_CAPABILITY__ * 10)
#endif
#endif

#include "hip_device.h"
#if defined(__HIPIFY_GPU_COMPILER__)
#include "device/libc.h"
#endif

// HIP would take these for a sign of its NVIDIA back end.
#pragma push_macro("__NVCC__")
#pragma push_macro("__CUDA_ARCH__")
#undef __NVCC__
#undef __CUDA_ARCH__
#include <hip/hip_runtime.h>
#pragma pop_macro("__CUDA_ARCH__")
#pragma pop_macro("__NVCC__")

#include "../cuda_runtime.h"
