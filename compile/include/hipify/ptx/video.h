// The video instructions: arithmetic on parts of registers.
#pragma once

#include "compare.h"

namespace __hipify::ptx {

// `.b3210` is {8, 4, 0x3210}. Without a selector all is zero.
struct selector { int bits, count; u32 digits; };
struct part { u32 word; selector chosen; bool is_negated; };

template <class T> __HIPIFY_DEVICE s64 selected(part a) {
  const auto [bits, count, index] = a.chosen;
  return bits == 8 ? field<T, 8>(a.word, index) : bits == 16 ? field<T, 16>(a.word, index) : s64(T(a.word));
}

template <class F, class D> __HIPIFY_DEVICE s64 saturated_to(int bits, s64 value) {
  if (!F::has(dot_sat)) return value;
  return bits == 8 ? saturated<sized<1, is_signed<D>>>(value) : bits == 16 ? saturated<sized<2, is_signed<D>>>(value) : saturated<D>(value);
}

__HIPIFY_DEVICE u32 merged(u32 into, s64 value, int bits, int index) {
  const u32 mask = ((1u << bits) - 1) << bits * index;
  return (into & ~mask) | (u32(value) << bits * index & mask);
}

// Saturates, then either combines the result with `c` or merges it into `c`.
template <class F, class D> __HIPIFY_DEVICE u32 scalar_result(selector to, s64 value, u32 c) {
  value = saturated_to<F, D>(32, value);
  if (F::has(dot_add)) return value + c;
  if (F::has(dot_min)) return min<F, s64>(value, D(c));
  if (F::has(dot_max)) return max<F, s64>(value, D(c));
  return to.bits ? merged(c, value, to.bits, to.digits) : u32(value);
}

// The sources decide whether the result has a sign. `.po` adds one, and a minus is a complement and adds one too.
// Against PTX's manual, NVIDIA's GPUs read every whole register as signed here.
template <class F, class D, class A, class B> __HIPIFY_DEVICE u32 vmad(selector, part a, part b, part c) {
  const bool is_negated = a.is_negated != b.is_negated;
  const bool has_sign = is_signed<A> || is_signed<B> || is_negated || c.is_negated;
  const s64 product = s64(s32(selected<A>(a))) * s32(selected<B>(b));
  const s64 sum = (is_negated ? ~product : product) + s32(c.is_negated ? ~c.word : c.word) + (F::has(dot_po) || is_negated || c.is_negated);
  const int shift = F::has(dot_shr7) ? 7 : F::has(dot_shr15) ? 15 : 0;
  const s64 scaled = has_sign ? sum >> shift : s64(u64(sum) >> shift);
  return !F::has(dot_sat) ? scaled : has_sign ? saturated<s32>(scaled) : saturated<u32>(scaled);
}

// The selectors choose among the lanes of both sources.
template <class F, int Lanes, class D, class A, class B, class Operation>
__HIPIFY_DEVICE u32 in_lanes(Operation operation, selector to, part a, part b, u32 c) {
  constexpr int bits = 32 / Lanes;
  const auto source = [&](auto type, selector chosen, int lane, int first) {
    const int index = chosen.count ? chosen.digits >> 4 * lane & 15 : first + lane;
    return field<decltype(type), bits>(index < Lanes ? a.word : b.word, index % Lanes);
  };
  u32 result = c;
#pragma unroll
  for (int lane = 0; lane < Lanes; lane++) {
    bool is_written = to.count == 0;
    for (int digit = 0; digit < to.count; digit++) is_written |= (to.digits >> 4 * digit & 15) == u32(lane);
    const s64 value = saturated_to<F, D>(bits, operation(source(A(), a.chosen, lane, 0), source(B(), b.chosen, lane, Lanes)));
    if (is_written) result = F::has(dot_add) ? result + value : merged(result, value, bits, lane);
  }
  return result;
}

#define __HIPIFY_SCALAR(name, expression)                                                          \
  template <class F, class D, class A, class B> __HIPIFY_DEVICE u32 name(selector to, part a, part b, u32 c = 0) { \
    const s64 x = selected<A>(a), y = selected<B>(b);                                              \
    return scalar_result<F, D>(to, expression, c);                                                 \
  }
#define __HIPIFY_LANES(name, lanes, expression)                                                    \
  template <class F, class D, class A, class B> __HIPIFY_DEVICE u32 name##lanes(selector to, part a, part b, u32 c) { \
    return in_lanes<F, lanes, D, A, B>([](s32 x, s32 y) { return expression; }, to, a, b, c);      \
  }
#define __HIPIFY_PACKED(name, expression) __HIPIFY_LANES(name, 2, expression) __HIPIFY_LANES(name, 4, expression)
#define __HIPIFY_ROW(name, expression) __HIPIFY_SCALAR(name, expression) __HIPIFY_PACKED(name, expression)

template <class F> __HIPIFY_DEVICE int shift_count(s64 count) { return F::has(dot_wrap) ? count & 31 : count < 32 ? count : 32; }

__HIPIFY_ROW(vadd, x + y)
__HIPIFY_ROW(vsub, x - y)
__HIPIFY_ROW(vabsdiff, x < y ? y - x : x - y)
__HIPIFY_ROW(vmin, x < y ? x : y)
__HIPIFY_ROW(vmax, x > y ? x : y)
__HIPIFY_PACKED(vavrg, (x + y + (x + y >= 0)) >> 1)
// The intermediate result has 34 bits.
__HIPIFY_SCALAR(vshl, s64(u64(x) << shift_count<F>(y) << 30) >> 30)
__HIPIFY_SCALAR(vshr, x >> shift_count<F>(y))
__HIPIFY_ROW(compared, s32(in_order<F>(x, y)))
#undef __HIPIFY_ROW
#undef __HIPIFY_PACKED
#undef __HIPIFY_LANES
#undef __HIPIFY_SCALAR

template <class F, class A, class B, class... Operands> __HIPIFY_DEVICE u32 vset(Operands... all) { return compared<F, u32, A, B>(all...); }
template <class F, class A, class B, class... Operands> __HIPIFY_DEVICE u32 vset2(Operands... all) { return compared2<F, u32, A, B>(all...); }
template <class F, class A, class B, class... Operands> __HIPIFY_DEVICE u32 vset4(Operands... all) { return compared4<F, u32, A, B>(all...); }

} // namespace __hipify::ptx
