// bfloat16: the upper half of a float.
#pragma once
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#include "cuda_fp16.h"

#define __HIPIFY_ONE __nv_bfloat16
#define __HIPIFY_TWO __nv_bfloat162
#define __HIPIFY_RAW __nv_bfloat16_raw
#define __HIPIFY_RAW2 __nv_bfloat162_raw
#define __HIPIFY_OTHER __half
#define __HIPIFY_FORMAT __hipify::bfloat16_format
#define __HIPIFY_NAME(before, after) before##bfloat16##after
#define __HIPIFY_SPLAT __bfloat162bfloat162
#if !defined(__CUDA_NO_BFLOAT16_CONVERSIONS__)
#define __HIPIFY_HAS_CONVERSIONS 1
#else
#define __HIPIFY_HAS_CONVERSIONS 0
#endif
#if !defined(__CUDA_NO_BFLOAT16_OPERATORS__)
#define __HIPIFY_HAS_OPERATORS 1
#else
#define __HIPIFY_HAS_OPERATORS 0
#endif
#if !defined(__CUDA_NO_BFLOAT162_OPERATORS__)
#define __HIPIFY_HAS_OPERATORS2 1
#else
#define __HIPIFY_HAS_OPERATORS2 0
#endif
#include "hipify/float16_api.h"

#if defined(__cplusplus)
__HIPIFY_BOTH __half::__half(__nv_bfloat16 other) : __x(__half_as_ushort(__float2half(__bfloat162float(other)))) {}
__HIPIFY_BOTH __nv_bfloat16::__nv_bfloat16(__half other) : __x(__bfloat16_as_ushort(__float2bfloat16(__half2float(other)))) {}

#if !defined(CUDA_NO_BFLOAT16)
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif
#endif

#define CUDART_ZERO_BF16 __ushort_as_bfloat16((unsigned short)0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16((unsigned short)0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16((unsigned short)0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16((unsigned short)0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16((unsigned short)0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16((unsigned short)0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16((unsigned short)0x7fff)
