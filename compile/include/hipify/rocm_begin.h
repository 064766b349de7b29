// From here to `rocm_end.h` the compiler is HIP's again, for including ROCm's template libraries.
// No include guard: such pairs may follow each other and nest.

#include "hip_device.h"
#include "rocm_macros.h"
#if defined(__HIPIFY_GPU_COMPILER__)
#include "wavefront.h"
#endif
#if !defined(__HIPIFY_HIP_HOST_API__)
#include "hip_on_cuda.h"
#endif

__HIPIFY_EACH_ROCM_MACRO(push_macro)

#undef __CUDACC__
#undef __NVCC__
#undef __CUDA_ARCH__
#undef __CUDA_ARCH_LIST__
#undef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1

#if defined(__HIPIFY_GPU_COMPILER__)
#define __HIP__ 1
#define __HIPCC__ 1
#define __AMDGCN_WAVEFRONT_SIZE __HIPIFY_WAVEFRONT__
#endif
#if defined(__HIPIFY_DEVICE_PASS__)
#define __HIP_DEVICE_COMPILE__ 1
#define __AMDGCN__ 1
#if __HIPIFY_GFX_MAJOR__ == 9
#define __GFX9__ 1
#elif __HIPIFY_GFX_MAJOR__ == 10
#define __GFX10__ 1
#elif __HIPIFY_GFX_MAJOR__ == 11
#define __GFX11__ 1
#elif __HIPIFY_GFX_MAJOR__ == 12
#define __GFX12__ 1
#endif
#endif

// These libraries size their work by the real GPU, which the wrappers of `native/runtime.h` hide.
#if defined(__HIPIFY_HIP_HOST_API__)
#undef hipDeviceGetAttribute
#undef hipGetDeviceProperties
#define hipGetDeviceProperties hipGetDevicePropertiesR0600
#endif

#define __all(...) __wavefront_all(__VA_ARGS__)
#define __any(...) __wavefront_any(__VA_ARGS__)
#define __ballot(...) __wavefront_ballot(__VA_ARGS__)
#define __shfl(...) __wavefront_shfl(__VA_ARGS__)
#define __shfl_down(...) __wavefront_shfl_down(__VA_ARGS__)
#define __shfl_up(...) __wavefront_shfl_up(__VA_ARGS__)
#define __shfl_xor(...) __wavefront_shfl_xor(__VA_ARGS__)
#define uint2 __hipify::counter_pair

// Its namespace becomes CUB's, so that programs can specialise its templates.
#define hipcub cub

// Their deprecations are not CUB's or Thrust's.
#define deprecated(...)
