// Integer arithmetic. `floats.h` has the other types of the instructions that take both.
#pragma once

#include "../device/integer.h"
#include "values.h"

// Declares a routine for the integer types, packed or not, or for all other types.
#define __HIPIFY_FOR_INTEGERS template <class F, class T, exactly<typename enable_if<holds_integers<T>, int>::type> = 0> __HIPIFY_DEVICE
#define __HIPIFY_FOR_FLOATS template <class F, class T, exactly<typename enable_if<!holds_integers<T>, long>::type> = 0> __HIPIFY_DEVICE

namespace __hipify::ptx {

template <class T> constexpr bool holds_integers = is_integer<T> || is_same<T, u16x2> || is_same<T, s16x2>;

// Wraps around without the undefined cases of signed and of promoted arithmetic.
template <class T> __HIPIFY_DEVICE auto wrapping(T value) { return sized<(sizeof(T) < 4 ? 4 : sizeof(T))>(value); }

__HIPIFY_FOR_INTEGERS T add(T a, T b) {
  if constexpr (F::has(dot_sat)) return __builtin_elementwise_add_sat(a, b);
  else return each([](auto x, auto y) { return decltype(x)(wrapping(x) + wrapping(y)); }, a, b);
}
__HIPIFY_FOR_INTEGERS T sub(T a, T b) { return F::has(dot_sat) ? __builtin_elementwise_sub_sat(a, b) : T(wrapping(a) - wrapping(b)); }
__HIPIFY_FOR_INTEGERS T neg(T a) { return T(0 - wrapping(a)); }
__HIPIFY_FOR_INTEGERS T abs(T a) { return a < 0 ? neg<F, T>(a) : a; }

template <class F, class T> __HIPIFY_DEVICE twice<T> mul_wide(T a, T b) { return twice<T>(a) * twice<T>(b); }
template <class F, class T> __HIPIFY_DEVICE twice<T> mad_wide(T a, T b, twice<T> c) { return add<F, twice<T>>(mul_wide<F>(a, b), c); }

__HIPIFY_FOR_INTEGERS T mul(T a, T b) { return T(mul_wide<F>(a, b) >> (F::has(dot_hi) ? width<T> : 0)); }
template <class F, class T> __HIPIFY_DEVICE T mad(T a, T b, T c) { return add<F, T>(mul<F, T>(a, b), c); }

template <class F, class T> __HIPIFY_DEVICE T mul24(T a, T b) {
  const auto low_24 = [](T x) { return T(u32(x) << 8) >> 8; };
  return T(mul_wide<F>(low_24(a), low_24(b)) >> (F::has(dot_hi) ? 16 : 0));
}
template <class F, class T> __HIPIFY_DEVICE T mad24(T a, T b, T c) { return add<F, T>(mul24<F>(a, b), c); }

template <class F, class T> __HIPIFY_DEVICE T sad(T a, T b, T c) { return add<F, T>(c, a < b ? sub<F, T>(b, a) : sub<F, T>(a, b)); }

// PTX leaves a division by zero open. These are the results of NVIDIA's GPUs.
__HIPIFY_FOR_INTEGERS T div(T a, T b) { return b == 0 ? T(-1) : is_signed<T> && b == T(-1) ? neg<F, T>(a) : T(a / b); }
template <class F, class T> __HIPIFY_DEVICE T rem(T a, T b) { return b == 0 ? T(-1) : is_signed<T> && b == T(-1) ? 0 : T(a % b); }

template <class F, class Int> __HIPIFY_DEVICE Int rectified(Int value) { return F::has(dot_relu) && value < 0 ? 0 : value; }
__HIPIFY_FOR_INTEGERS T min(T a, T b) { return each([](auto x, auto y) { return rectified<F>(x < y ? x : y); }, a, b); }
__HIPIFY_FOR_INTEGERS T max(T a, T b) { return each([](auto x, auto y) { return rectified<F>(x > y ? x : y); }, a, b); }

// LLVM turns these into its add-with-carry instructions. A subtraction is an addition of the complement, as on NVIDIA's
// GPUs: it leaves the flag set if it did not borrow, which shows when a program mixes the two.
template <class T> __HIPIFY_DEVICE T add_with_carry(T a, T b, pred carry_in, pred& carry_out) {
  raw<T> sum;
  const bool first = __builtin_add_overflow(bits(a), bits(b), &sum);
  carry_out = first | __builtin_add_overflow(sum, raw<T>(carry_in), &sum);
  return T(sum);
}
template <class T> __HIPIFY_DEVICE T subtract_with_carry(T a, T b, pred carry_in, pred& carry_out) {
  raw<T> difference;
  const bool first = __builtin_sub_overflow(bits(a), bits(b), &difference);
  carry_out = !(first | __builtin_sub_overflow(difference, raw<T>(!carry_in), &difference));
  return T(difference);
}

template <class F, class T> __HIPIFY_DEVICE T add_cc(T a, T b, pred& carry) { return add_with_carry(a, b, false, carry); }
template <class F, class T> __HIPIFY_DEVICE T sub_cc(T a, T b, pred& carry) { return subtract_with_carry(a, b, true, carry); }
template <class F, class T> __HIPIFY_DEVICE T addc(T a, T b, pred& carry) {
  pred unused;
  return add_with_carry(a, b, carry, F::has(dot_cc) ? carry : unused);
}
template <class F, class T> __HIPIFY_DEVICE T subc(T a, T b, pred& carry) {
  pred unused;
  return subtract_with_carry(a, b, carry, F::has(dot_cc) ? carry : unused);
}

// Long multiplication needs both halves of each product, and one instruction gives both. The empty statement keeps LLVM
// from narrowing the product of a `.lo` before it has seen the `.hi` of the same factors.
template <class F, class T> __HIPIFY_DEVICE T half_of_product(T a, T b) {
  twice<T> product = mul_wide<F>(a, b);
  if constexpr (sizeof(T) == 4) asm("" : "+v"(product));
  return T(product >> (F::has(dot_hi) ? width<T> : 0));
}
template <class F, class T> __HIPIFY_DEVICE T mad_cc(T a, T b, T c, pred& carry) { return add_cc<F>(half_of_product<F>(a, b), c, carry); }
template <class F, class T> __HIPIFY_DEVICE T madc(T a, T b, T c, pred& carry) { return addc<F>(half_of_product<F>(a, b), c, carry); }

// The integer of `Bits` bits at `index` in a register, with the signedness of T.
template <class T, int Bits> __HIPIFY_DEVICE s32 field(u32 word, int index) {
  return sized<4, is_signed<T>>(word << (32 - Bits - Bits * index)) >> (32 - Bits);
}

template <class F, class A, class B> __HIPIFY_DEVICE u32 dp4a(A a, B b, u32 sum) {
  if constexpr (is_same<A, B>) return __dp4a(a, b, A(sum));
  for (int i = 0; i < 4; i++) sum += field<A, 8>(a, i) * field<B, 8>(b, i);
  return sum;
}
template <class F, class A, class B> __HIPIFY_DEVICE u32 dp2a(A a, B b, u32 sum) {
  for (int i = 0; i < 2; i++) sum += field<A, 16>(a, i) * field<B, 8>(b, i + 2 * F::has(dot_hi));
  return sum;
}

} // namespace __hipify::ptx
