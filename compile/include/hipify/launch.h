// What clang needs for `kernel<<<...>>>()`. It emits calls to HIP's entry points by name; the
// assembler renames them to the shim's, so that a program links against the shim alone.
#pragma once

#include "../vector_types.h"

struct CUstream_st;

extern "C" {
int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0, CUstream_st* stream = 0);
int hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes, CUstream_st* stream);
int hipLaunchKernel_spt(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes, CUstream_st* stream);
}

#if !defined(__HIPIFY_DEVICE_PASS__)
#define __HIPIFY_TO_SHIM(name) ".set " #name ", __hipify_" #name "\n"
__asm__(__HIPIFY_TO_SHIM(__hipRegisterFatBinary)
        __HIPIFY_TO_SHIM(__hipUnregisterFatBinary)
        __HIPIFY_TO_SHIM(__hipRegisterFunction)
        __HIPIFY_TO_SHIM(__hipRegisterVar)
        __HIPIFY_TO_SHIM(__hipRegisterManagedVar)
        __HIPIFY_TO_SHIM(__hipRegisterTexture)
        __HIPIFY_TO_SHIM(__hipRegisterSurface)
        __HIPIFY_TO_SHIM(__hipPushCallConfiguration)
        __HIPIFY_TO_SHIM(__hipPopCallConfiguration)
        __HIPIFY_TO_SHIM(hipLaunchKernel_spt)
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
        ".set hipLaunchKernel, __hipify_hipLaunchKernel_spt\n"
#else
        __HIPIFY_TO_SHIM(hipLaunchKernel)
#endif
);
#undef __HIPIFY_TO_SHIM
#endif
