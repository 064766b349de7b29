// Floating-point arithmetic, with the bits that NVIDIA's GPUs give a NaN.
#pragma once

#include "../device/fast_math.h"
#include "../device/rounded_math.h"
#include "integers.h"

extern "C" __device__ __attribute__((const)) float __ocml_tanh_f32(float);

namespace __hipify::ptx {

template <class T> struct layout_of : T::layout {};
template <> struct layout_of<f32> : format_of<float> {};
template <> struct layout_of<f64> : format_of<double> {};

template <class T> __HIPIFY_DEVICE raw<T> magnitude(T x) { return bits(x) & raw<T>(layout_of<T>::sign - 1); }
template <class T> __HIPIFY_DEVICE raw<T> sign(T x) { return bits(x) & raw<T>(layout_of<T>::sign); }
template <class T> __HIPIFY_DEVICE T canonical_nan() { return from_bits<T>(layout_of<T>::nan); }
template <class T> __HIPIFY_DEVICE bool is_below_normal(T x) { return magnitude(x) >> layout_of<T>::mantissa_bits == 0; }

// The number, exactly, as a float or a double.
template <class T> __HIPIFY_DEVICE auto number(T x) {
  if constexpr (__is_floating_point(T)) return x;
  else return T::layout::to_float(x.bits);
}
template <class T> __HIPIFY_DEVICE bool is_nan(T x) { return __builtin_isnan(number(x)); }

template <class F, class T> __HIPIFY_DEVICE T flushed(T x) { return F::has(dot_ftz) && is_below_normal(x) ? from_bits<T>(sign(x)) : x; }

template <class T> __HIPIFY_DEVICE T one() { return from_bits<T>(raw<T>(layout_of<T>::bias) << layout_of<T>::mantissa_bits); }

// What `.ftz`, `.sat` and `.relu` make of a result. Only a double keeps the payload of a NaN.
template <class F, class T> __HIPIFY_DEVICE T finished(T x) {
  x = flushed<F>(x);
  if (F::has(dot_sat)) return is_nan(x) || sign(x) ? T{} : bits(x) > bits(one<T>()) ? one<T>() : x;
  if (is_nan(x)) return is_same<T, f64> ? x : canonical_nan<T>();
  return F::has(dot_relu) && sign(x) ? T{} : x;
}

__HIPIFY_DEVICE f64 quieted(f64 x) { return from_bits<f64>(bits(x) | 1ull << 51); }

// A double's NaN is that of the first operand here that is one, or else the one of an invalid operation.
__HIPIFY_DEVICE f64 with_payload(f64 result, f64 first, f64 second = 0, f64 third = 0) {
  if (!is_nan(result)) return result;
  return quieted(is_nan(first) ? first : is_nan(second) ? second : is_nan(third) ? third : -__builtin_inf());
}

// Each operation with one rounding, for every type.
template <class T> __HIPIFY_DEVICE auto loaded(T x) { return T::layout::load(x.bits); }

template <class T> __HIPIFY_DEVICE T sum(T a, T b, rounding mode) {
  __HIPIFY_NEVER_FUSE
  if constexpr (is_same<T, f64>) return mode == rn ? a + b : __hipify::add(a, b, mode);
  else if constexpr (is_same<T, f32>) return mode == rn ? a + b : add_to_float(a, b, mode);
  else return {T::layout::store(loaded(a) + loaded(b))};
}
template <class T> __HIPIFY_DEVICE T product(T a, T b, rounding mode) {
  __HIPIFY_NEVER_FUSE
  if constexpr (is_same<T, f64>) return mode == rn ? a * b : multiply(a, b, mode);
  else if constexpr (is_same<T, f32>) return mode == rn ? a * b : to_float(f64(a) * b, mode);
  else if constexpr (is_same<T, f16>) return {T::layout::store(loaded(a) * loaded(b))};
  else return {u16(narrow<typename T::layout>(f64(number(a)) * number(b), rn))};
}
// Rounded to odd, so that rounding it to a narrower type is like rounding the exact value.
__HIPIFY_DEVICE f64 wide_fused(f64 a, f64 b, f64 c) {
  __HIPIFY_NEVER_FUSE
  const f64 exact = a * b, nearest = exact + c;
  return to_odd(nearest, sum_error(exact, c, nearest));
}
template <class T> __HIPIFY_DEVICE T fused(T a, T b, T c, rounding mode) {
  if constexpr (is_same<T, f64>) return mode == rn ? __builtin_fma(a, b, c) : multiply_add(a, b, c, mode);
  else if constexpr (is_same<T, f32>) return mode == rn ? __builtin_fmaf(a, b, c) : add_to_float(f64(a) * b, c, mode);
  else if constexpr (is_same<T, f16>) return {T::layout::store(T::layout::fma(loaded(a), loaded(b), loaded(c)))};
  else return {u16(narrow<typename T::layout>(wide_fused(number(a), number(b), number(c)), rn))};
}

template <class T> __HIPIFY_DEVICE T negated(T x) { return from_bits<T>(bits(x) ^ raw<T>(layout_of<T>::sign)); }

// Applies `operation` to each element, between the flushing of its operands and the finishing of its result.
template <class F, class Operation, class... T> __HIPIFY_DEVICE auto compute(Operation operation, T... operands) {
  return each([&](auto... x) { return finished<F>(operation(flushed<F>(x)...)); }, operands...);
}

// Like `compute`, for a product or quotient of `a` and `b`, plus any `c`. With `.ftz`, it is zero also if only the wider
// spacing of subnormal numbers rounded it up to a normal one. Twice the result shows that.
template <class F, class Operation, class... T> __HIPIFY_DEVICE auto compute_product(Operation operation, T... operands) {
  const auto flushing = [&](auto a, auto b, auto... c) {
    using Element = decltype(a);
    const Element result = operation(a, b, c...);
    const raw<Element> smallest = raw<Element>(1) << layout_of<Element>::mantissa_bits;
    if (!F::has(dot_ftz) || magnitude(result) != smallest) return result;
    return magnitude(operation(sum(a, a, rn), b, sum(c, c, rn)...)) < 2 * smallest ? from_bits<Element>(sign(result)) : result;
  };
  return compute<F>(flushing, operands...);
}

__HIPIFY_FOR_FLOATS T add(T a, T b) {
  if constexpr (is_same<T, f64>) return with_payload(sum(a, b, F::mode), b, a);
  else return compute<F>([](auto x, auto y) { return sum(x, y, F::mode); }, a, b);
}
__HIPIFY_FOR_FLOATS T sub(T a, T b) {
  if constexpr (is_same<T, f64>) return with_payload(sum(a, -b, F::mode), b, a);
  else return compute<F>([](auto x, auto y) { return sum(x, negated(y), F::mode); }, a, b);
}
__HIPIFY_FOR_FLOATS T mul(T a, T b) {
  if constexpr (is_same<T, f64>) return with_payload(product(a, b, F::mode), b, a);
  else return compute_product<F>([](auto x, auto y) { return product(x, y, F::mode); }, a, b);
}
template <class F, class T> __HIPIFY_DEVICE T fma(T a, T b, T c) {
  if constexpr (is_same<T, f64>) return with_payload(fused(a, b, c, F::mode), b, c, a);
  else return compute_product<F>([](auto x, auto y, auto z) { return fused(x, y, z, F::mode); }, a, b, c);
}

__HIPIFY_FOR_FLOATS T neg(T a) {
  if constexpr (is_same<T, f64>) return with_payload(-a, a);
  else return compute<F>([](auto x) { return negated(x); }, a);
}
__HIPIFY_FOR_FLOATS T abs(T a) {
  if constexpr (is_same<T, f64>) return with_payload(__builtin_fabs(a), a);
  else return compute<F>([](auto x) { return from_bits<decltype(x)>(magnitude(x)); }, a);
}
template <class F, class T> __HIPIFY_DEVICE T copysign(T a, T b) { return from_bits<T>(sign(a) | magnitude(b)); }

template <class F, bool WantsLarger, class T> __HIPIFY_DEVICE T extremum(T a, T b) {
  const raw<T> signs = F::has(dot_xorsign) ? sign(a) ^ sign(b) : 0;
  if (F::has(dot_abs)) a = from_bits<T>(magnitude(a)), b = from_bits<T>(magnitude(b));
  if constexpr (is_same<T, f64>) {
    if (is_nan(a) && is_nan(b)) return quieted(b);
  } else if (F::has(dot_NaN) && (is_nan(a) || is_nan(b))) {
    return canonical_nan<T>();
  }
  const bool a_is_larger = number(a) == number(b) ? sign(b) != 0 : number(a) > number(b);
  return from_bits<T>(bits(is_nan(b) || (!is_nan(a) && a_is_larger == WantsLarger) ? a : b) | signs);
}
__HIPIFY_FOR_FLOATS T min(T a, T b) { return compute<F>([](auto x, auto y) { return extremum<F, false>(x, y); }, a, b); }
__HIPIFY_FOR_FLOATS T max(T a, T b) { return compute<F>([](auto x, auto y) { return extremum<F, true>(x, y); }, a, b); }

__HIPIFY_FOR_FLOATS T div(T a, T b) {
  if constexpr (is_same<T, f64>) return with_payload(F::mode == rn ? a / b : divide(a, b, F::mode), a, b);
  else if constexpr (F::has(dot_approx)) return compute<F>([](f32 x, f32 y) { return __fdividef(x, y); }, a, b);
  else return compute_product<F>([](f32 x, f32 y) { return F::mode == rn ? x / y : to_float(f64(x) / y, F::mode); }, a, b);
}
// LLVM drops a choice between a NaN and the root of a negative number, and with it the bits that we chose.
__HIPIFY_DEVICE f32 root(f32 x) { return x >= 0 ? __builtin_copysignf(__builtin_sqrtf(__builtin_fabsf(x)), x) : canonical_nan<f32>(); }

template <class F, class T> __HIPIFY_DEVICE T sqrt(T a) {
  if constexpr (is_same<T, f64>) return with_payload(F::mode == rn ? __builtin_sqrt(a) : square_root(a, F::mode), a);
  else if constexpr (F::has(dot_approx) && F::has(dot_ftz)) return finished<F>(__builtin_amdgcn_sqrtf(flushed<F>(a)));
  else return compute<F>([](f32 x) { return F::mode == rn ? root(x) : to_float(__builtin_sqrt(f64(x)), F::mode); }, a);
}

// The rough forms for doubles read and write only the upper word.
template <class F, class Operation> __HIPIFY_DEVICE f64 roughly(Operation operation, f64 a) {
  const u64 upper = ~0ull << 32;
  const f64 result = flushed<F>(operation(flushed<F>(from_bits<f64>(bits(a) & upper))));
  return from_bits<f64>((is_nan(result) ? layout_of<f64>::nan : bits(result)) & upper);
}
template <class F, class T> __HIPIFY_DEVICE T rcp(T a) {
  if constexpr (!F::has(dot_approx)) return div<F, T>(1, a);
  else if constexpr (is_same<T, f64>) return roughly<F>([](f64 x) { return 1 / x; }, a);
  else return compute<F>([](f32 x) { return F::has(dot_ftz) ? __builtin_amdgcn_rcpf(x) : 1 / x; }, a);
}
template <class F, class T> __HIPIFY_DEVICE T rsqrt(T a) {
  if constexpr (is_same<T, f32>) return compute<F>([](f32 x) { return F::has(dot_ftz) ? __builtin_amdgcn_rsqf(x) : 1 / __builtin_sqrtf(x); }, a);
  else if constexpr (F::has(dot_ftz)) return roughly<F>([](f64 x) { return 1 / __builtin_sqrt(x); }, a);
  else return with_payload(1 / __builtin_sqrt(a), a);
}

// An approximation in single precision, for any type up to that.
template <class F, class T, class Function> __HIPIFY_DEVICE T approximate(Function function, T a) {
  const auto in_own_type = [&](auto x) -> decltype(x) {
    if constexpr (is_same<T, f32>) return function(x);
    else return {decltype(x)::layout::from_float(function(number(x)))};
  };
  return compute<F>(in_own_type, a);
}
template <class F, class T> __HIPIFY_DEVICE T sin(T a) { return approximate<F>([](f32 x) { return __sinf(x); }, a); }
template <class F, class T> __HIPIFY_DEVICE T cos(T a) { return approximate<F>([](f32 x) { return __cosf(x); }, a); }
template <class F, class T> __HIPIFY_DEVICE T tanh(T a) { return approximate<F>([](f32 x) { return __ocml_tanh_f32(x); }, a); }
template <class F, class T> __HIPIFY_DEVICE T ex2(T a) {
  return approximate<F>([](f32 x) { return F::has(dot_ftz) ? __builtin_amdgcn_exp2f(x) : __builtin_exp2f(x); }, a);
}
template <class F, class T> __HIPIFY_DEVICE T lg2(T a) {
  return approximate<F>([](f32 x) { return F::has(dot_ftz) ? __builtin_amdgcn_logf(x) : __builtin_log2f(x); }, a);
}

// PTX counts zero as normal.
template <class F, class T> __HIPIFY_DEVICE pred testp(T a) {
  const bool is_subnormal = is_below_normal(a) && magnitude(a) != 0;
  if (F::has(dot_finite)) return __builtin_isfinite(a);
  if (F::has(dot_infinite)) return __builtin_isinf(a);
  if (F::has(dot_normal)) return __builtin_isfinite(a) && !is_subnormal;
  return F::has(dot_subnormal) ? is_subnormal : is_nan(a) == F::has(dot_notanumber);
}

} // namespace __hipify::ptx
