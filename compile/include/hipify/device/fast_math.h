// The approximate single-precision intrinsics, which `--use_fast_math` also substitutes.
#pragma once

#include "../../host_defines.h"

extern "C" __device__ __attribute__((const)) float __ocml_native_sin_f32(float);
extern "C" __device__ __attribute__((const)) float __ocml_native_cos_f32(float);

#define __HIPIFY_FAST static __HIPIFY_PREFERRED __HIPIFY_DEVICE
__HIPIFY_FAST float __sinf(float x) { return __ocml_native_sin_f32(x); }
__HIPIFY_FAST float __cosf(float x) { return __ocml_native_cos_f32(x); }
__HIPIFY_FAST void __sincosf(float x, float* sine, float* cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__HIPIFY_FAST float __log2f(float x) { return __builtin_log2f(x); }
__HIPIFY_FAST float __logf(float x) { return __log2f(x) * 0.693147180559945f; }
__HIPIFY_FAST float __log10f(float x) { return __log2f(x) * 0.301029995663981f; }
__HIPIFY_FAST float __expf(float x) { return __builtin_exp2f(x * 1.442695040888963f); }
__HIPIFY_FAST float __exp10f(float x) { return __builtin_exp2f(x * 3.321928094887362f); }
__HIPIFY_FAST float __powf(float x, float y) { return __builtin_exp2f(y * __log2f(x)); }
__HIPIFY_FAST float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

// The reciprocal instruction takes a subnormal for zero, hence the scale.
__HIPIFY_FAST float __fdividef(float x, float y) {
  const float scale = __builtin_fabsf(y) < __FLT_MIN__ ? 16777216.0f : 1.0f;
  return (x * scale) * __builtin_amdgcn_rcpf(y * scale);
}
__HIPIFY_FAST float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
#undef __HIPIFY_FAST
