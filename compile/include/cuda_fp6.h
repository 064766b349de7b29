// Six-bit floats, each in a byte.
#pragma once
#define __CUDA_FP6_H__
#define __CUDA_FP6_TYPES_EXIST__

#include "cuda_fp8.h"

typedef __nv_fp8_storage_t __nv_fp6_storage_t;
typedef __nv_fp8x2_storage_t __nv_fp6x2_storage_t;
typedef __nv_fp8x4_storage_t __nv_fp6x4_storage_t;
typedef enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 } __nv_fp6_interpretation_t;

#if defined(__cplusplus)
namespace __hipify {
template <class Float> __HIPIFY_BOTH unsigned char to_fp6(Float x, __nv_fp6_interpretation_t format, cudaRoundMode mode) {
  return format == __NV_E2M3 ? e2m3::encode(x, true, rounding_of(mode)) : e3m2::encode(x, true, rounding_of(mode));
}
__HIPIFY_BOTH float from_fp6(unsigned code, __nv_fp6_interpretation_t format) {
  return format == __NV_E2M3 ? e2m3::decode(code) : e3m2::decode(code);
}
} // namespace __hipify

__HIPIFY_NARROW_FUNCTIONS(fp6, 8, __nv_fp6_interpretation_t, (__nv_fp6_interpretation_t format, cudaRoundMode mode), (format, mode))
__HIPIFY_NARROW_CLASSES(fp6, e2m3)
__HIPIFY_NARROW_CLASSES(fp6, e3m2)
#endif
