// Conversions between number formats in each of IEEE's rounding modes, for host and device.
// The GPU's mode register stays as it is, so the optimiser can move and fold all of this.
#pragma once

#include "traits.h"

// Keeps a multiplication and an addition in the enclosing block from becoming one operation.
#if defined(__clang__)
#define __HIPIFY_NEVER_FUSE _Pragma("clang fp contract(off)")
#else
#define __HIPIFY_NEVER_FUSE
#endif

// Calls `row` with the suffix of each mode, which is also its name in `rounding`.
#define __HIPIFY_DIRECTED_MODES(row, ...) row(rz, __VA_ARGS__) row(ru, __VA_ARGS__) row(rd, __VA_ARGS__)
#define __HIPIFY_ALL_MODES(row, ...) row(rn, __VA_ARGS__) __HIPIFY_DIRECTED_MODES(row, __VA_ARGS__)

namespace __hipify {

// To nearest even, toward zero, up and down.
enum rounding { rn, rz, ru, rd };

__HIPIFY_BOTH bool rounds_outward(rounding mode, bool negative) {
  return mode == (negative ? rd : ru);
}

// The layout of a binary floating-point format.
template <int ExponentBits, int MantissaBits> struct format {
  static constexpr int mantissa_bits = MantissaBits;
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr unsigned long long sign = 1ull << (ExponentBits + MantissaBits);
  static constexpr unsigned long long infinity = sign - (1ull << MantissaBits);
  static constexpr unsigned long long nan = sign - 1; // The one that NVIDIA's GPUs produce.
};
template <class Float> struct format_of;
template <> struct format_of<float> : format<8, 23> {};
template <> struct format_of<double> : format<11, 52> {};

// The bits of |x| in a narrower format, as if its exponent had no upper limit.
template <class Format, class Float>
__HIPIFY_BOTH bits_of<Float> narrow_magnitude(Float x, rounding mode) {
  typedef format_of<Float> Wide;
  typedef bits_of<Float> Bits;
  const Bits one = 1, leading = one << Wide::mantissa_bits;
  const Bits magnitude = to_bits(x) & Bits(Wide::sign - 1);
  const int field = int(magnitude >> Wide::mantissa_bits);
  const Bits mantissa = field ? (magnitude & (leading - 1)) | leading : magnitude;
  const int exponent = (field ? field : 1) - Wide::bias + Format::bias;
  const int subnormal_shift = clamp(1 - exponent, 0, Format::mantissa_bits + 2);
  const int shift = Wide::mantissa_bits - Format::mantissa_bits + subnormal_shift;
  const Bits kept = mantissa >> shift, lost = mantissa & ((one << shift) - 1);
  const bool outward = mode == rn ? lost + (kept & 1) > one << (shift - 1)
                                  : lost && rounds_outward(mode, magnitude != to_bits(x));
  return (Bits(exponent > 0 ? exponent - 1 : 0) << Format::mantissa_bits) + kept + outward;
}

// From a double, NVIDIA's GPUs make the usual quiet NaN of a half.
template <class Format, class Float> __HIPIFY_BOTH unsigned narrow_nan() {
#if defined(__HIPIFY_DEVICE_PASS__)
  if (sizeof(Float) == 8 && Format::bias == 15) return unsigned(Format::infinity | 1u << (Format::mantissa_bits - 1));
#endif
  return unsigned(Format::nan);
}

// The bits of x in a narrower IEEE format.
template <class Format, class Float> __HIPIFY_BOTH unsigned narrow(Float x, rounding mode) {
  if (x != x) return narrow_nan<Format, Float>();
  const bool negative = to_bits(x) >= format_of<Float>::sign;
  bits_of<Float> magnitude = narrow_magnitude<Format>(x, mode);
  if (magnitude >= Format::infinity) {
    const bool infinite = mode == rn || rounds_outward(mode, negative) || __builtin_isinf(x);
    magnitude = Format::infinity - !infinite;
  }
  return unsigned(magnitude | (negative ? Format::sign : 0));
}

// The value of a finite number in a format of at most seven exponent bits.
template <class Format> __HIPIFY_BOTH float widen_finite(unsigned bits) {
  const unsigned magnitude = bits & unsigned(Format::sign - 1);
  const float quantum = bit_cast<float>((128 - Format::bias - Format::mantissa_bits) << 23);
  const unsigned normal = (magnitude << (23 - Format::mantissa_bits)) + ((127 - Format::bias) << 23);
  const float value = magnitude >> Format::mantissa_bits ? bit_cast<float>(normal) : float(magnitude) * quantum;
  return bits & Format::sign ? -value : value;
}

// What `sum`, the rounded a + b, lacks of the exact sum.
template <class Float> __HIPIFY_BOTH Float sum_error(Float a, Float b, Float sum) {
  __HIPIFY_NEVER_FUSE
  return (a < 0 ? -a : a) >= (b < 0 ? -b : b) ? b - (sum - a) : a - (sum - b);
}

// Rounds `nearest + error` to odd: the last bit then records that it is inexact, so rounding it
// again, to a format at least two bits narrower, equals rounding the exact value once.
template <class Float> __HIPIFY_BOTH Float to_odd(Float nearest, Float error) {
  if (!(error < 0 || error > 0) || !__builtin_isfinite(nearest)) return nearest;
  const bool too_far_out = (error < 0) != (nearest < 0);
  return bit_cast<Float>((to_bits(nearest) - too_far_out) | 1);
}

// An integer as a float that is rounded to odd.
template <class Int> __HIPIFY_BOTH float integer_to_odd(Int value) {
  const unsigned long long magnitude = value < 1 ? 0ull - value : value;
  if (magnitude < 1 << 24) return float(value);
  const int shift = 40 - __builtin_clzll(magnitude);
  const unsigned kept = unsigned(magnitude >> shift) | (magnitude << (64 - shift) != 0);
  const float result = float(kept) * bit_cast<float>((127 + shift) << 23);
  return value < 1 ? -result : result;
}

// Truncates and saturates. Like NVIDIA's GPUs, gives a NaN the top bit if either type is 64 bits wide.
template <class Int, class Float> __HIPIFY_BOTH Int saturate(Float x) {
  typedef integer_range<Int> Range;
  if (x != x) return sizeof(Int) == 8 || sizeof(Float) == 8 ? Int(1ull << (8 * sizeof(Int) - 1)) : Int(0);
  if (x <= Float(Range::lowest)) return Range::lowest;
  if (x >= Float(Range::highest)) return Range::highest;
  return Int(x);
}

__HIPIFY_BOTH float to_whole(float x, rounding mode) {
  return mode == rn ? __builtin_rintf(x) : mode == ru ? __builtin_ceilf(x) : mode == rd ? __builtin_floorf(x) : __builtin_truncf(x);
}
__HIPIFY_BOTH double to_whole(double x, rounding mode) {
  return mode == rn ? __builtin_rint(x) : mode == ru ? __builtin_ceil(x) : mode == rd ? __builtin_floor(x) : __builtin_trunc(x);
}

template <class Int, class Float> __HIPIFY_BOTH Int to_integer(Float x, rounding mode) {
  return saturate<Int>(mode == rz ? x : to_whole(x, mode));
}

} // namespace __hipify
