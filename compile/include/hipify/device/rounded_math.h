// Arithmetic and conversions with a stated rounding mode, and reinterpreting casts.
#pragma once

#include "../rounding.h"

namespace __hipify {

// Single precision: a double holds the result, or enough of it to round correctly.

__HIPIFY_DEVICE float to_float(double x, rounding mode) {
  return mode == rn ? float(x) : bit_cast<float>(narrow<format_of<float>>(x, mode));
}

// A sum that cancels exactly is -0 when rounding down.
__HIPIFY_DEVICE double cancelled(double a, double b, rounding mode) { return mode == rd ? -(-a - b) : a + b; }

__HIPIFY_DEVICE float add_to_float(double a, double b, rounding mode) {
  __HIPIFY_NEVER_FUSE
  const double sum = a + b;
  return to_float(sum == 0 ? cancelled(a, b, mode) : to_odd(sum, sum_error(a, b, sum)), mode);
}

// Double precision: round to nearest, find the sign of the error, and step if it points the wrong
// way. Errors are computed on mantissas, where they cannot underflow.

struct split {
  int exponent;
  double mantissa;
  __HIPIFY_DEVICE explicit split(double x) { mantissa = __builtin_frexp(x, &exponent); }
};

// `error` has the sign of the exact result, which is finite, minus `nearest`.
__HIPIFY_DEVICE double redirect(double nearest, double error, rounding mode) {
  const bool negative = __builtin_signbit(nearest);
  if (__builtin_isinf(nearest)) error = -nearest;
  if (error == 0) return nearest;
  const bool exact_is_outward = (error < 0) == negative;
  if (exact_is_outward != rounds_outward(mode, negative)) return nearest;
  return bit_cast<double>(to_bits(nearest) + (exact_is_outward ? 1 : -1));
}

__HIPIFY_DEVICE bool is_ordinary(double x) { return x != 0 && __builtin_isfinite(x); }

__HIPIFY_DEVICE double add(double a, double b, rounding mode) {
  __HIPIFY_NEVER_FUSE
  const double sum = a + b;
  if (sum == 0) return cancelled(a, b, mode);
  return is_ordinary(a) && is_ordinary(b) ? redirect(sum, sum_error(a, b, sum), mode) : sum;
}

__HIPIFY_DEVICE double multiply(double a, double b, rounding mode) {
  __HIPIFY_NEVER_FUSE
  const double product = a * b;
  if (!is_ordinary(a) || !is_ordinary(b)) return product;
  const split x(a), y(b);
  return redirect(product, __builtin_fma(x.mantissa, y.mantissa, -__builtin_ldexp(product, -x.exponent - y.exponent)), mode);
}

__HIPIFY_DEVICE double divide(double a, double b, rounding mode) {
  const double quotient = a / b;
  if (!is_ordinary(a) || !is_ordinary(b)) return quotient;
  const split x(a), y(b);
  const double rest = __builtin_fma(-__builtin_ldexp(quotient, y.exponent - x.exponent), y.mantissa, x.mantissa);
  return redirect(quotient, b < 0 ? -rest : rest, mode);
}

__HIPIFY_DEVICE double square_root(double a, rounding mode) {
  const double root = __builtin_sqrt(a);
  if (!is_ordinary(root)) return root;
  const split y(root);
  return redirect(root, __builtin_fma(-y.mantissa, y.mantissa, __builtin_ldexp(a, -2 * y.exponent)), mode);
}

// The leading part of the exact sum, which has its sign. Each term is folded into those before it,
// which stay an exact sum of parts that do not overlap.
template <int Count> __HIPIFY_DEVICE double leading_part(double (&terms)[Count]) {
  __HIPIFY_NEVER_FUSE
  for (int next = 1; next < Count; next++)
    for (int i = 0; i < next; i++) {
      const double sum = terms[next] + terms[i];
      terms[i] = sum_error(terms[next], terms[i], sum);
      terms[next] = sum;
    }
  double leading = 0;
  for (double term : terms) leading = term != 0 ? term : leading;
  return leading;
}

__device__ inline double multiply_add(double a, double b, double c, rounding mode) {
  __HIPIFY_NEVER_FUSE
  const double nearest = __builtin_fma(a, b, c);
  if (!__builtin_isfinite(c)) return nearest;
  if (!is_ordinary(a) || !is_ordinary(b)) return add(a * b, c, mode);
  if (c == 0) return multiply(a, b, mode);
  const split x(a), y(b), z(c);
  const int scale = x.exponent + y.exponent, far = 200;
  const double product = x.mantissa * y.mantissa;
  if (z.exponent - scale > far) return redirect(nearest, product, mode);
  double terms[] = {__builtin_fma(x.mantissa, y.mantissa, -product), product,
                    __builtin_ldexp(z.mantissa, clamp(z.exponent - scale, -far, far)), -__builtin_ldexp(nearest, -scale)};
  const double error = leading_part(terms);
  return nearest == 0 && error == 0 ? cancelled(c, -c, mode) : redirect(nearest, error, mode);
}

// A 64-bit integer is the exact sum of these two. A narrower one is all low half.
template <class Int> __HIPIFY_DEVICE double high_half(Int value) { return double(value - Int(unsigned(value))); }
template <class Int> __HIPIFY_DEVICE double low_half(Int value) { return sizeof value == 8 ? double(unsigned(value)) : double(value); }

} // namespace __hipify

#define __HIPIFY_ROUNDED static __HIPIFY_PREFERRED __HIPIFY_DEVICE

__HIPIFY_ROUNDED float __fadd_rn(float a, float b) { __HIPIFY_NEVER_FUSE return a + b; }
__HIPIFY_ROUNDED float __fmul_rn(float a, float b) { __HIPIFY_NEVER_FUSE return a * b; }
__HIPIFY_ROUNDED float __fmaf_rn(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
__HIPIFY_ROUNDED float __frsqrt_rn(float a) { return 1 / __builtin_sqrt(double(a)); }
__HIPIFY_ROUNDED double __dadd_rn(double a, double b) { __HIPIFY_NEVER_FUSE return a + b; }
__HIPIFY_ROUNDED double __dmul_rn(double a, double b) { __HIPIFY_NEVER_FUSE return a * b; }
__HIPIFY_ROUNDED double __ddiv_rn(double a, double b) { return a / b; }
__HIPIFY_ROUNDED double __dsqrt_rn(double a) { return __builtin_sqrt(a); }
__HIPIFY_ROUNDED double __fma_rn(double a, double b, double c) { return __builtin_fma(a, b, c); }

#define __HIPIFY_ROW(mode, ...)                                                                    \
  __HIPIFY_ROUNDED float __fadd_##mode(float a, float b) { return __hipify::add_to_float(a, b, __hipify::mode); } \
  __HIPIFY_ROUNDED float __fmul_##mode(float a, float b) { return __hipify::to_float(double(a) * b, __hipify::mode); } \
  __HIPIFY_ROUNDED float __fmaf_##mode(float a, float b, float c) { return __hipify::add_to_float(double(a) * b, c, __hipify::mode); } \
  __HIPIFY_ROUNDED double __dadd_##mode(double a, double b) { return __hipify::add(a, b, __hipify::mode); } \
  __HIPIFY_ROUNDED double __dmul_##mode(double a, double b) { return __hipify::multiply(a, b, __hipify::mode); } \
  __HIPIFY_ROUNDED double __ddiv_##mode(double a, double b) { return __hipify::divide(a, b, __hipify::mode); } \
  __HIPIFY_ROUNDED double __dsqrt_##mode(double a) { return __hipify::square_root(a, __hipify::mode); } \
  __HIPIFY_ROUNDED double __fma_##mode(double a, double b, double c) { return __hipify::multiply_add(a, b, c, __hipify::mode); }
__HIPIFY_DIRECTED_MODES(__HIPIFY_ROW, )
#undef __HIPIFY_ROW

#define __HIPIFY_ROW(mode, ...)                                                                    \
  __HIPIFY_ROUNDED float __fsub_##mode(float a, float b) { return __fadd_##mode(a, -b); }          \
  __HIPIFY_ROUNDED float __fdiv_##mode(float a, float b) { return __hipify::to_float(double(a) / b, __hipify::mode); } \
  __HIPIFY_ROUNDED float __frcp_##mode(float a) { return __fdiv_##mode(1, a); }                    \
  __HIPIFY_ROUNDED float __fsqrt_##mode(float a) { return __hipify::to_float(__builtin_sqrt(double(a)), __hipify::mode); } \
  __HIPIFY_ROUNDED float __fmaf_ieee_##mode(float a, float b, float c) { return __fmaf_##mode(a, b, c); } \
  __HIPIFY_ROUNDED double __dsub_##mode(double a, double b) { return __dadd_##mode(a, -b); }       \
  __HIPIFY_ROUNDED double __drcp_##mode(double a) { return __ddiv_##mode(1, a); }                  \
  __HIPIFY_DEVICE float __double2float_##mode(double x) { return __hipify::to_float(x, __hipify::mode); }
__HIPIFY_ALL_MODES(__HIPIFY_ROW, )
#undef __HIPIFY_ROW
#undef __HIPIFY_ROUNDED

#define __HIPIFY_ROW(mode, name, Int)                                                              \
  __HIPIFY_DEVICE Int __float2##name##_##mode(float x) { return __hipify::to_integer<Int>(x, __hipify::mode); } \
  __HIPIFY_DEVICE Int __double2##name##_##mode(double x) { return __hipify::to_integer<Int>(x, __hipify::mode); } \
  __HIPIFY_DEVICE float __##name##2float_##mode(Int value) {                                       \
    using namespace __hipify;                                                                      \
    return mode == rn ? float(value) : value ? add_to_float(high_half(value), low_half(value), mode) : 0; \
  }
__HIPIFY_ALL_MODES(__HIPIFY_ROW, int, int)
__HIPIFY_ALL_MODES(__HIPIFY_ROW, uint, unsigned)
__HIPIFY_ALL_MODES(__HIPIFY_ROW, ll, long long)
__HIPIFY_ALL_MODES(__HIPIFY_ROW, ull, unsigned long long)
#undef __HIPIFY_ROW

#define __HIPIFY_ROW(mode, name, Int)                                                              \
  __HIPIFY_DEVICE double __##name##2double_##mode(Int value) {                                     \
    return value ? __dadd_##mode(__hipify::high_half(value), __hipify::low_half(value)) : 0;       \
  }
__HIPIFY_ALL_MODES(__HIPIFY_ROW, ll, long long)
__HIPIFY_ALL_MODES(__HIPIFY_ROW, ull, unsigned long long)
#undef __HIPIFY_ROW
__HIPIFY_DEVICE double __int2double_rn(int value) { return value; }
__HIPIFY_DEVICE double __uint2double_rn(unsigned value) { return value; }

__HIPIFY_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__HIPIFY_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__HIPIFY_DEVICE float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
__HIPIFY_DEVICE float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
__HIPIFY_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
__HIPIFY_DEVICE double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
__HIPIFY_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__HIPIFY_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }
__HIPIFY_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double((unsigned long long)high << 32 | unsigned(low));
}
