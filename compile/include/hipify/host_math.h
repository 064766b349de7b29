// The math functions that CUDA adds to the host's library.
#pragma once

#include "traits.h"

#include <math.h>

namespace __hipify {
// sin(pi * (x + quarter_turns / 2)), reduced exactly first so that whole numbers give zero.
inline double sin_of_half_turns(double x, int quarter_turns) {
  int quadrant = 0;
  const double rest = remquo(x, 0.5, &quadrant);
  quadrant += quarter_turns;
  const double value = quadrant & 1 ? cos(rest * M_PI) : sin(rest * M_PI);
  return quadrant & 2 ? 0 - value : value;
}

// Solves `function(x) = y` for a function that rises or falls, by bisection over the doubles in [0, 28].
inline double invert(double (*function)(double), double y, bool rises) {
  unsigned long long low = 0, high = to_bits(28.0);
  while (low < high) {
    const unsigned long long middle = low + (high - low) / 2;
    const double value = function(bit_cast<double>(middle));
    if (rises ? value < y : value > y) low = middle + 1;
    else high = middle;
  }
  return bit_cast<double>(low);
}
} // namespace __hipify

#define __HIPIFY_HOST_MATH(name, expression)                                                       \
  inline double name(double x) { return expression; }                                              \
  inline float name##f(float x) { return float(name(double(x))); }                                 \
  inline float name(float x) { return name##f(x); }

// Newer C libraries have these.
#if !defined(__GLIBC__) || __GLIBC__ * 100 + __GLIBC_MINOR__ < 241
__HIPIFY_HOST_MATH(sinpi, __hipify::sin_of_half_turns(x, 0))
__HIPIFY_HOST_MATH(cospi, __hipify::sin_of_half_turns(x, 1))
#endif
#if !defined(__GLIBC__) || __GLIBC__ * 100 + __GLIBC_MINOR__ < 242
__HIPIFY_HOST_MATH(rsqrt, 1 / sqrt(x))
#endif

inline double erfinv(double);
__HIPIFY_HOST_MATH(erfcinv, !(x >= 0 && x <= 2) ? NAN
                            : x > 1             ? -erfcinv(2 - x)
                            : x > 0.5           ? erfinv(1 - x)
                            : x == 0            ? HUGE_VAL
                                                : __hipify::invert(erfc, x, false))
__HIPIFY_HOST_MATH(erfinv, copysign(fabs(x) < 0.5 ? __hipify::invert(erf, fabs(x), true) : erfcinv(1 - fabs(x)), x))
__HIPIFY_HOST_MATH(erfcx, x < 100 ? double(expl((long double)x * x) * erfcl(x))
                                  : M_2_SQRTPI / 2 / (x + 0.5 / (x + 1 / (x + 1.5 / (x + 2 / x)))))
__HIPIFY_HOST_MATH(normcdf, double(erfcl(-x * 0.707106781186547524401L) / 2))
__HIPIFY_HOST_MATH(normcdfinv, -M_SQRT2 * erfcinv(2 * x))
__HIPIFY_HOST_MATH(rcbrt, 1 / cbrt(x))
#undef __HIPIFY_HOST_MATH

inline void sincospi(double x, double* sine, double* cosine) { *sine = sinpi(x), *cosine = cospi(x); }
inline void sincospif(float x, float* sine, float* cosine) { *sine = sinpif(x), *cosine = cospif(x); }
