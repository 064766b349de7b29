// Stands in for HIP's device-side headers, which would define the device language a second time.
// Their include guards are taken here, and the few names that ROCm's libraries need of them follow.
#pragma once

#define HIP_INCLUDE_HIP_AMD_DETAIL_DEVICE_FUNCTIONS_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP16_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_RUNTIME_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_VECTOR_TYPES_H
#define _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_
#define _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BFLOAT16_H_
#define _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP8_H_

#include "../vector_functions.h"

#if defined(__cplusplus)
struct __half;
typedef struct __nv_bfloat16 hip_bfloat16, __hip_bfloat16;
typedef struct __nv_bfloat162 __hip_bfloat162;
#endif

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(symbol) symbol
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...) __HIPIFY_LAUNCH((kernel), grid, block, shared_bytes, stream, __VA_ARGS__)
#define __HIPIFY_LAUNCH(kernel, grid, block, shared_bytes, stream, ...) kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__)
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
