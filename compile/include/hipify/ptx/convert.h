// `cvt`.
#pragma once

#include "floats.h"

namespace __hipify::ptx {

// E4M3 has no infinity: all codes but the last are numbers.
template <class T> constexpr u32 largest_finite = is_same<T, e4m3> ? 0x7e : layout_of<T>::infinity - 1;

template <class T> __HIPIFY_DEVICE f32 from_8_bits(T x) {
  if (magnitude(x) <= largest_finite<T>) return widen_finite<typename T::layout>(x.bits);
  return magnitude(x) == layout_of<T>::infinity ? (sign(x) ? -__builtin_inff() : __builtin_inff()) : canonical_nan<f32>();
}

template <class F, class T> __HIPIFY_DEVICE T to_8_bits(f32 x) {
  if (is_nan(x)) return canonical_nan<T>();
  if (F::has(dot_relu) && sign(x)) return {};
  const u32 code = narrow_magnitude<typename T::layout>(x, rn);
  return {u8((code < largest_finite<T> ? code : largest_finite<T>) | sign(x) >> 24)};
}

// A float whose lowest 13 bits are zero.
template <class F> __HIPIFY_DEVICE tf32 to_tf32(f32 x) {
  const u32 dropped = 0x1fff, infinity = layout_of<f32>::infinity;
  if (is_nan(x) && !F::has(dot_rna)) return {bits(canonical_nan<f32>()) & ~dropped};
  if (F::has(dot_relu) && sign(x)) return {0};
  const u32 half = F::has(dot_rna) ? 0x1000 : F::has(dot_rn) ? 0xfff + (bits(x) >> 13 & 1) : 0;
  const u32 rounded = (magnitude(x) + (is_nan(x) ? 0 : half)) & ~dropped;
  return {sign(x) | (F::has(dot_satfinite) && rounded >= infinity ? (rounded - 1) & ~dropped : rounded)};
}

template <class T, class Int> __HIPIFY_DEVICE T from_integer(Int value, rounding mode) {
  if constexpr (!__is_floating_point(T)) return {integer_to_16_bits<typename T::layout>(value, mode)};
  else if (mode == rn || value == 0) return T(value);
  else if constexpr (is_same<T, f32>) return add_to_float(high_half(value), low_half(value), mode);
  else return __hipify::add(high_half(value), low_half(value), mode);
}

template <class T, class Float> __HIPIFY_DEVICE T from_number(Float x, rounding mode) {
  if constexpr (__is_floating_point(T) && sizeof(T) >= sizeof(Float)) return x;
  else if constexpr (is_same<T, f32>) return to_float(x, mode);
  else if constexpr (is_same<Float, f32>) return {float_to_16_bits<typename T::layout>(x, mode)};
  else return {u16(narrow<typename T::layout>(x, mode))};
}

// To or from a double, a NaN keeps its sign and as much of its payload as fits.
template <class To, class From> __HIPIFY_DEVICE To converted_nan(From x) {
  const int from_bits_count = layout_of<From>::mantissa_bits, to_bits_count = layout_of<To>::mantissa_bits;
  const u64 payload = u64(bits(x)) << (64 - from_bits_count) >> (64 - to_bits_count) | 1ull << (to_bits_count - 1);
  return from_bits<To>((sign(x) ? layout_of<To>::sign : 0) | layout_of<To>::infinity | payload);
}

// `.ftz` concerns only single precision.
template <class F, class T> __HIPIFY_DEVICE T flushed_if_single(T x) { return is_same<T, f32> ? flushed<F>(x) : x; }

template <class F, class T> __HIPIFY_DEVICE T limited(T x) {
  if (F::has(dot_satfinite) && magnitude(x) == layout_of<T>::infinity) x = from_bits<T>(bits(x) - 1);
  if (F::has(dot_sat)) return finished<form<dot_sat>>(flushed_if_single<F>(x));
  return F::has(dot_relu) ? finished<form<dot_relu>>(x) : finished<form<>>(flushed_if_single<F>(x));
}

template <class F, class To, class From> __HIPIFY_DEVICE To between_floats(From a) {
  constexpr bool to_whole_number = F::has(dot_rni, dot_rzi, dot_rmi, dot_rpi);
  if (is_same<To, From> && !to_whole_number && !F::has(dot_ftz, dot_sat)) return get<To>(a);
  if ((is_same<To, f64> || is_same<From, f64>) && !F::has(dot_sat) && is_nan(a))
    return converted_nan<To>(is_same<From, f32> && F::has(dot_ftz) ? canonical_nan<From>() : a);
  if (is_same<To, f32> && is_same<From, bf16> && !F::has(dot_ftz, dot_sat)) return get<To>(number(a));
  // On the way to a half, NVIDIA's GPUs flush nothing.
  const auto x = number(is_same<To, f16> ? a : flushed_if_single<F>(a));
  return limited<F>(from_number<To>(to_whole_number ? to_whole(x, F::mode) : x, F::mode));
}

template <class F, class To, class From> __HIPIFY_DEVICE To cvt(From a) {
  if constexpr (is_integer<To> && is_integer<From>) return To(F::has(dot_sat) ? saturated<To>(__int128(a)) : a);
  else if constexpr (is_integer<To>) return to_integer<To>(number(flushed_if_single<F>(a)), F::mode);
  else if constexpr (is_integer<From>) return limited<F>(from_integer<To>(a, F::mode));
  else if constexpr (is_same<To, tf32>) return to_tf32<F>(a);
  else if constexpr (sizeof(To) == 1) return to_8_bits<F, To>(number(a));
  else if constexpr (sizeof(From) == 1) return between_floats<F, To>(from_8_bits(a));
  else return between_floats<F, To>(a);
}

template <class F, class To, class From> __HIPIFY_DEVICE To cvt_pair(From high, From low) {
  return {cvt<F, typename To::element>(low), cvt<F, typename To::element>(high)};
}
template <class F, class To, class From> __HIPIFY_DEVICE To cvt_both(From a) { return cvt_pair<F, To>(a.high, a.low); }

template <class F, class T> __HIPIFY_DEVICE u32 cvt_pack(s32 high, s32 low, u32 rest = 0) {
  const auto part = [](s32 value) { return u64(saturated<T>(value) & ((1 << width<T>) - 1)); };
  return u32((u64(rest) << width<T> | part(high)) << width<T> | part(low));
}

} // namespace __hipify::ptx
