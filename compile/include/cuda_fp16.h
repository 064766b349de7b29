// IEEE half precision.
#pragma once
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#if defined(__cplusplus) && !defined(__CUDACC_RTC__)
#include <cstring>
#include <utility>
#endif

#include "vector_functions.h"
#if defined(__cplusplus)
#include "hipify/float16_formats.h"
#endif
#if defined(__HIPIFY_GPU_COMPILER__)
#include "hipify/language.h"
#endif

#define __HIPIFY_ONE __half
#define __HIPIFY_TWO __half2
#define __HIPIFY_RAW __half_raw
#define __HIPIFY_RAW2 __half2_raw
#define __HIPIFY_OTHER __nv_bfloat16
#define __HIPIFY_FORMAT __hipify::half_format
#define __HIPIFY_NAME(before, after) before##half##after
#define __HIPIFY_SPLAT __half2half2
#if !defined(__CUDA_NO_HALF_CONVERSIONS__)
#define __HIPIFY_HAS_CONVERSIONS 1
#else
#define __HIPIFY_HAS_CONVERSIONS 0
#endif
#if !defined(__CUDA_NO_HALF_OPERATORS__)
#define __HIPIFY_HAS_OPERATORS 1
#else
#define __HIPIFY_HAS_OPERATORS 0
#endif
#if !defined(__CUDA_NO_HALF2_OPERATORS__)
#define __HIPIFY_HAS_OPERATORS2 1
#else
#define __HIPIFY_HAS_OPERATORS2 0
#endif
#include "hipify/float16_api.h"

#if defined(__cplusplus) && !defined(CUDA_NO_HALF)
typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
#endif

#define CUDART_ZERO_FP16 __ushort_as_half((unsigned short)0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half((unsigned short)0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half((unsigned short)0x0001)
#define CUDART_ONE_FP16 __ushort_as_half((unsigned short)0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half((unsigned short)0x7bff)
#define CUDART_INF_FP16 __ushort_as_half((unsigned short)0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half((unsigned short)0x7fff)
