// How half and bfloat16 are stored and computed. `float16_api.h` builds CUDA's functions on this.
#pragma once

#include "../vector_functions.h"
#include "rounding.h"

namespace __hipify {

typedef float float_pair __attribute__((vector_size(8)));

// Arithmetic in float: it has over twice the precision, so rounding a sum, product or quotient
// again is harmless. A `number` is what one value is computed as, and a `pair` what two are.
template <class Format> struct computed_in_float {
  typedef float number;
  typedef float_pair pair;
  static __HIPIFY_BOTH number load(unsigned short bits) { return Format::to_float(bits); }
  static __HIPIFY_BOTH unsigned short store(number x) { return Format::from_float(x); }
  static __HIPIFY_BOTH pair load2(unsigned bits) { return pair{load((unsigned short)bits), load((unsigned short)(bits >> 16))}; }
  static __HIPIFY_BOTH unsigned store2(pair x) { return store(x[0]) | unsigned(store(x[1])) << 16; }

  // A fused sum may need more bits than float has, so it is rounded to odd.
  static __HIPIFY_BOTH number fma(number a, number b, number c) {
    __HIPIFY_NEVER_FUSE
    const float sum = __builtin_fmaf(a, b, c), product = sum - c;
    return to_odd(sum, (c - (sum - product)) + __builtin_fmaf(a, b, -product));
  }
  static __HIPIFY_BOTH pair fma(pair a, pair b, pair c) { return pair{fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])}; }
};

struct bfloat16_format : format<8, 7>, computed_in_float<bfloat16_format> {
  static __HIPIFY_BOTH float to_float(unsigned short bits) { return bit_cast<float>(unsigned(bits) << 16); }
  static __HIPIFY_BOTH unsigned short from_float(float x) {
    return (unsigned short)(x != x ? nan : (to_bits(x) + 0x7fff + (to_bits(x) >> 16 & 1)) >> 16);
  }
};

#if defined(__HIPIFY_DEVICE_PASS__)
struct half_format : format<5, 10> {
  typedef _Float16 number;
  typedef _Float16 pair __attribute__((ext_vector_type(2)));
  static __HIPIFY_BOTH number load(unsigned short bits) { return bit_cast<number>(bits); }
  static __HIPIFY_BOTH unsigned short store(number x) { return to_bits(x); }
  static __HIPIFY_BOTH pair load2(unsigned bits) { return bit_cast<pair>(bits); }
  static __HIPIFY_BOTH unsigned store2(pair x) { return to_bits(x); }
  static __HIPIFY_BOTH number fma(number a, number b, number c) { return __builtin_fmaf16(a, b, c); }
  static __HIPIFY_BOTH pair fma(pair a, pair b, pair c) { return __builtin_elementwise_fma(a, b, c); }
  static __HIPIFY_BOTH float to_float(unsigned short bits) { return load(bits); }
  static __HIPIFY_BOTH unsigned short from_float(float x) { return x != x ? nan : store(number(x)); }
};
#else
// In software, because the host's `_Float16` needs a runtime library that a link may not have.
struct half_format : format<5, 10>, computed_in_float<half_format> {
  static __HIPIFY_BOTH float to_float(unsigned short bits) {
    if ((bits & nan) > infinity) return bit_cast<float>(unsigned(format_of<float>::nan));
    if ((bits & nan) == infinity) return bits & sign ? -__builtin_inff() : __builtin_inff();
    return widen_finite<half_format>(bits);
  }
  static __HIPIFY_BOTH unsigned short from_float(float x) { return (unsigned short)narrow<half_format>(x, rn); }
};
#endif

template <class Format> __HIPIFY_BOTH unsigned short float_to_16_bits(float x, rounding mode) {
  return mode == rn ? Format::from_float(x) : (unsigned short)narrow<Format>(x, mode);
}

// Half overflows long before float has to round an integer.
template <class Format, class Int> __HIPIFY_BOTH unsigned short integer_to_16_bits(Int value, rounding mode) {
  return float_to_16_bits<Format>(Format::bias < 24 ? float(value) : integer_to_odd(value), mode);
}

// The larger or smaller number, with -0 below +0. A NaN loses.
__HIPIFY_BOTH float larger(float a, float b) {
#if !defined(__HIPIFY_DEVICE_PASS__)
  if (a == b) return bit_cast<float>(to_bits(a) & to_bits(b));
  return a > b || b != b ? a : b;
#else
  return __builtin_fmaxf(__builtin_canonicalizef(a), __builtin_canonicalizef(b));
#endif
}
__HIPIFY_BOTH float smaller(float a, float b) { return -larger(-a, -b); }

} // namespace __hipify
