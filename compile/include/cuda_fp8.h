// Eight-bit floats, in OCP's encodings on every GPU.
#pragma once
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#if defined(__cplusplus)
#include "hipify/narrow_floats.h"

namespace __hipify {
template <class Float> __HIPIFY_BOTH unsigned char to_fp8(Float x, __nv_saturation_t saturate, __nv_fp8_interpretation_t format) {
  return format == __NV_E4M3 ? e4m3::encode(x, saturate == __NV_SATFINITE) : e5m2::encode(x, saturate == __NV_SATFINITE);
}
__HIPIFY_BOTH float from_fp8(unsigned code, __nv_fp8_interpretation_t format) {
  return format == __NV_E4M3 ? e4m3::decode(code) : e5m2::decode(code);
}
template <class Float> __HIPIFY_BOTH unsigned char to_e8m0(Float x, __nv_saturation_t saturate, cudaRoundMode mode) {
  return e8m0::encode(x, saturate == __NV_SATFINITE, rounding_of(mode));
}
} // namespace __hipify

__HIPIFY_NARROW_FUNCTIONS(fp8, 8, __nv_fp8_interpretation_t, (__nv_saturation_t saturate, __nv_fp8_interpretation_t format), (saturate, format))
__HIPIFY_NARROW_CLASSES(fp8, e4m3)
__HIPIFY_NARROW_CLASSES(fp8, e5m2)
__HIPIFY_NARROW_CLASSES(fp8, e8m0)

#define __HIPIFY_ROW(one, two, One, Two, widen)                                                    \
  __HIPIFY_NARROW_SOURCE(one, two, e8m0, fp8, 8, One, Two, widen, (__nv_saturation_t saturate, cudaRoundMode mode), (saturate, mode))
__HIPIFY_ROW(double, double2, double, double2, )
__HIPIFY_ROW(float, float2, float, float2, )
__HIPIFY_ROW(bfloat16raw, bfloat162raw, __nv_bfloat16_raw, __nv_bfloat162_raw, __bfloat162float)
#undef __HIPIFY_ROW

__HIPIFY_BOTH __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t code) { return __float2bfloat16(__hipify::e8m0::decode(code)); }
__HIPIFY_BOTH __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t codes) {
  return __floats2bfloat162_rn(__hipify::e8m0::decode(codes), __hipify::e8m0::decode(codes >> 8));
}
#endif
