// Complex numbers as pairs, for C and C++.
#pragma once

#include "vector_types.h"

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

// `f` is the suffix of the single-precision names. Division and magnitude scale their operands so
// that the squares cannot overflow.
#define __HIPIFY_COMPLEX(C, T, f)                                                                  \
  __HIPIFY_BOTH C make_##C(T real, T imaginary) { C z = {real, imaginary}; return z; }             \
  __HIPIFY_BOTH T cuCreal##f(C z) { return z.x; }                                                  \
  __HIPIFY_BOTH T cuCimag##f(C z) { return z.y; }                                                  \
  __HIPIFY_BOTH C cuConj##f(C z) { return make_##C(z.x, -z.y); }                                   \
  __HIPIFY_BOTH C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }                   \
  __HIPIFY_BOTH C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }                   \
  __HIPIFY_BOTH C cuCmul##f(C a, C b) {                                                            \
    return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                 \
  }                                                                                                \
  __HIPIFY_BOTH C cuCfma##f(C a, C b, C c) {                                                       \
    return make_##C((a.x * b.x + c.x) - a.y * b.y, a.y * b.x + (a.x * b.y + c.y));                 \
  }                                                                                                \
  __HIPIFY_BOTH C cuCdiv##f(C a, C b) {                                                            \
    T scale = 1 / (__builtin_fabs##f(b.x) + __builtin_fabs##f(b.y));                               \
    C n = make_##C(a.x * scale, a.y * scale), d = make_##C(b.x * scale, b.y * scale);              \
    T inverse = 1 / (d.x * d.x + d.y * d.y);                                                       \
    return make_##C((n.x * d.x + n.y * d.y) * inverse, (n.y * d.x - n.x * d.y) * inverse);         \
  }                                                                                                \
  __HIPIFY_BOTH T cuCabs##f(C z) {                                                                 \
    T x = __builtin_fabs##f(z.x), y = __builtin_fabs##f(z.y);                                      \
    T large = x > y ? x : y, small = x > y ? y : x, ratio = small / large;                         \
    if (large == 0 || __builtin_isinf(large) || __builtin_isinf(small)) return large + small;      \
    return large * __builtin_sqrt##f(1 + ratio * ratio);                                           \
  }
__HIPIFY_COMPLEX(cuFloatComplex, float, f)
__HIPIFY_COMPLEX(cuDoubleComplex, double, )
#undef __HIPIFY_COMPLEX

__HIPIFY_BOTH cuComplex make_cuComplex(float real, float imaginary) {
  return make_cuFloatComplex(real, imaginary);
}
__HIPIFY_BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
  return make_cuDoubleComplex(z.x, z.y);
}
__HIPIFY_BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}
