// Comparison and selection.
#pragma once

#include "floats.h"

namespace __hipify::ptx {

template <class F, class Number> __HIPIFY_DEVICE bool in_order(Number a, Number b) {
  if (F::has(dot_eq, dot_equ)) return a == b;
  if (F::has(dot_ne, dot_neu)) return a < b || a > b;
  if (F::has(dot_lt, dot_ltu, dot_lo)) return a < b;
  if (F::has(dot_le, dot_leu, dot_ls)) return a <= b;
  if (F::has(dot_gt, dot_gtu, dot_hi)) return a > b;
  if (F::has(dot_ge, dot_geu, dot_hs)) return a >= b;
  return F::has(dot_num);
}

template <class F, class T> __HIPIFY_DEVICE bool holds(T a, T b) {
  if constexpr (is_integer<T>) return F::has(dot_lo, dot_ls, dot_hi, dot_hs) ? in_order<F>(bits(a), bits(b)) : in_order<F>(a, b);
  else if (is_nan(a) || is_nan(b)) return F::has(dot_equ, dot_neu, dot_ltu, dot_leu, dot_gtu, dot_geu, dot_nan);
  else return in_order<F>(number(flushed<F>(a)), number(flushed<F>(b)));
}

// The second predicate is the opposite, or the result for the upper halves. Without `c`, its xor changes nothing.
template <class F, class T> __HIPIFY_DEVICE with_predicate<pred> setp(T a, T b, pred c = false) {
  if constexpr (is_packed<T>) return {combine<F>(holds<F>(a.low, b.low), c), combine<F>(holds<F>(a.high, b.high), c)};
  else return {combine<F>(holds<F>(a, b), c), combine<F>(!holds<F>(a, b), c)};
}

template <class T> __HIPIFY_DEVICE T truth(pred value) {
  if constexpr (is_integer<T>) return value ? T(-1) : 0;
  else return value ? one<T>() : T{};
}

template <class F, class D, class T> __HIPIFY_DEVICE D set(T a, T b, pred c = false) {
  const auto [first, second] = setp<F>(a, b, c);
  if constexpr (is_packed<D>) return {truth<typename D::element>(first), truth<typename D::element>(second)};
  else if constexpr (is_packed<T>) return get<D>(u16x2{truth<u16>(first), truth<u16>(second)});
  else return truth<D>(first);
}

template <class F, class T> __HIPIFY_DEVICE T selp(T a, T b, pred c) { return c ? a : b; }

template <class F, class T, class C> __HIPIFY_DEVICE T slct(T a, T b, C c) {
  if constexpr (is_integer<C>) return c >= 0 ? a : b;
  else return flushed<F>(c) >= 0 ? a : b;
}

} // namespace __hipify::ptx
