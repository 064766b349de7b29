// Four-bit floats, two to a byte.
#pragma once
#define __CUDA_FP4_H__
#define __CUDA_FP4_TYPES_EXIST__

#include "cuda_fp6.h"

typedef __nv_fp8_storage_t __nv_fp4_storage_t;
typedef __nv_fp8_storage_t __nv_fp4x2_storage_t;
typedef __nv_fp8x2_storage_t __nv_fp4x4_storage_t;
typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;

#if defined(__cplusplus)
namespace __hipify {
template <class Float> __HIPIFY_BOTH unsigned char to_fp4(Float x, __nv_fp4_interpretation_t, cudaRoundMode mode) {
  return e2m1::encode(x, true, rounding_of(mode));
}
__HIPIFY_BOTH float from_fp4(unsigned code, __nv_fp4_interpretation_t) { return e2m1::decode(code); }
} // namespace __hipify

__HIPIFY_NARROW_FUNCTIONS(fp4, 4, __nv_fp4_interpretation_t, (__nv_fp4_interpretation_t format, cudaRoundMode mode), (format, mode))
__HIPIFY_NARROW_CLASSES(fp4, e2m1)
#endif
