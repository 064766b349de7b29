// The macros that differ between a program's code and ROCm's headers.
#pragma once

#define __HIPIFY_PRAGMA(text) _Pragma(#text)
#define __HIPIFY_EACH_ROCM_MACRO(action) \
  __HIPIFY_PRAGMA(action("__CUDACC__")) \
  __HIPIFY_PRAGMA(action("__NVCC__")) \
  __HIPIFY_PRAGMA(action("__CUDA_ARCH__")) \
  __HIPIFY_PRAGMA(action("__CUDA_ARCH_LIST__")) \
  __HIPIFY_PRAGMA(action("__HIP__")) \
  __HIPIFY_PRAGMA(action("__HIPCC__")) \
  __HIPIFY_PRAGMA(action("__HIP_PLATFORM_AMD__")) \
  __HIPIFY_PRAGMA(action("__HIP_DEVICE_COMPILE__")) \
  __HIPIFY_PRAGMA(action("__AMDGCN__")) \
  __HIPIFY_PRAGMA(action("__AMDGCN_WAVEFRONT_SIZE")) \
  __HIPIFY_PRAGMA(action("__GFX9__")) \
  __HIPIFY_PRAGMA(action("__GFX10__")) \
  __HIPIFY_PRAGMA(action("__GFX11__")) \
  __HIPIFY_PRAGMA(action("__GFX12__")) \
  __HIPIFY_PRAGMA(action("__all")) \
  __HIPIFY_PRAGMA(action("__any")) \
  __HIPIFY_PRAGMA(action("__ballot")) \
  __HIPIFY_PRAGMA(action("__shfl")) \
  __HIPIFY_PRAGMA(action("__shfl_down")) \
  __HIPIFY_PRAGMA(action("__shfl_up")) \
  __HIPIFY_PRAGMA(action("__shfl_xor")) \
  __HIPIFY_PRAGMA(action("uint2")) \
  __HIPIFY_PRAGMA(action("deprecated")) \
  __HIPIFY_PRAGMA(action("hipDeviceGetAttribute")) \
  __HIPIFY_PRAGMA(action("hipGetDeviceProperties")) \
  __HIPIFY_PRAGMA(action("hipcub"))
