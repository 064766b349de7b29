// Logic, shifts and bit fields.
#pragma once

#include "integers.h"

namespace __hipify::ptx {

template <class F, class T> __HIPIFY_DEVICE T bit_and(T a, T b) { return a & b; }
template <class F, class T> __HIPIFY_DEVICE T bit_or(T a, T b) { return a | b; }
template <class F, class T> __HIPIFY_DEVICE T bit_xor(T a, T b) { return a ^ b; }
template <class F, class T> __HIPIFY_DEVICE T bit_not(T a) { return a ^ T(-1); }
template <class F, class T> __HIPIFY_DEVICE T cnot(T a) { return a == 0; }

// With a constant table, all choices but the needed ones fold away.
template <class F, class T> __HIPIFY_DEVICE T lop3(T a, T b, T c, u32 table) {
  const auto choose = [](T by, T if_set, T if_clear) { return (by & if_set) | (~by & if_clear); };
  const auto by_c = [&](int row) { return choose(c, 0 - (table >> (row + 1) & 1), 0 - (table >> row & 1)); };
  return choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)));
}
template <class F, class T> __HIPIFY_DEVICE with_predicate<T> lop3(T a, T b, T c, u32 table, pred q) {
  const T result = lop3<F>(a, b, c, table);
  return {result, combine<F>(result != 0, q)};
}

template <class F, class T> __HIPIFY_DEVICE T shl(T a, u32 count) { return count < width<T> ? T(wrapping(a) << count) : 0; }
template <class F, class T> __HIPIFY_DEVICE T shr(T a, u32 count) {
  return count < width<T> ? a >> count : is_signed<T> ? a >> (width<T> - 1) : 0;
}
template <class F, class T> __HIPIFY_DEVICE T shf(T low, T high, u32 count) {
  if (F::has(dot_l)) return F::has(dot_wrap) ? __funnelshift_l(low, high, count) : __funnelshift_lc(low, high, count);
  return F::has(dot_wrap) ? __funnelshift_r(low, high, count) : __funnelshift_rc(low, high, count);
}

template <class F, class T> __HIPIFY_DEVICE u32 popc(T a) { return __popcll(a); }
template <class F, class T> __HIPIFY_DEVICE u32 clz(T a) { return sizeof a == 4 ? __clz(a) : __clzll(a); }
template <class F, class T> __HIPIFY_DEVICE T brev(T a) { return sizeof a == 4 ? __brev(a) : __brevll(a); }
template <class F, class T> __HIPIFY_DEVICE T fns(T mask, u32 base, s32 offset) { return __fns(mask, base, offset); }

template <class F, class T> __HIPIFY_DEVICE u32 bfind(T a) {
  const u32 zeros = clz<F>(bits(a < 0 ? T(~a) : a));
  return zeros == width<T> ? ~0u : F::has(dot_shiftamt) ? zeros : width<T> - 1 - zeros;
}

template <class T> __HIPIFY_DEVICE raw<T> low_ones(u32 count) { return ~shl<form<>>(~raw<T>(0), count); }

// PTX says that only the lowest byte counts, but NVIDIA's GPUs read all of it for 64-bit fields.
template <class T> __HIPIFY_DEVICE u32 bit_count(u32 operand) { return sizeof(T) == 8 ? operand : operand & 0xff; }

template <class F, class T> __HIPIFY_DEVICE T bfe(T a, u32 start, u32 length) {
  start = bit_count<T>(start), length = bit_count<T>(length);
  const T shifted = shr<F>(a, start);
  const bool is_negative = is_signed<T> && length && (shr<F>(shifted, length - 1) & 1);
  return is_negative ? shifted | ~low_ones<T>(length) : shifted & low_ones<T>(length);
}
template <class F, class T> __HIPIFY_DEVICE T bfi(T inserted, T into, u32 start, u32 length) {
  const T mask = shl<F>(low_ones<T>(bit_count<T>(length)), bit_count<T>(start));
  return (into & ~mask) | (shl<F>(inserted, bit_count<T>(start)) & mask);
}
template <class F, class T> __HIPIFY_DEVICE T bmsk(T start, T length) {
  return F::has(dot_wrap) ? low_ones<T>(length & 31) << (start & 31) : shl<F>(low_ones<T>(length), start);
}
template <class F, class T> __HIPIFY_DEVICE T szext(T a, u32 length) {
  return bfe<F>(a, 0, F::has(dot_wrap) ? length & 31 : length < 32 ? length : 32);
}

// The selector of the plain form that does what a mode does.
template <class F> __HIPIFY_DEVICE u32 byte_selector(u32 c) {
  const auto row = [&](u64 four_selectors) { return u32(four_selectors >> 16 * (c & 3) & 0xffff); };
  if (F::has(dot_f4e)) return row(0x6543'5432'4321'3210);
  if (F::has(dot_b4e)) return row(0x0123'7012'6701'5670);
  if (F::has(dot_rc8)) return row(0x3333'2222'1111'0000);
  if (F::has(dot_ecl)) return row(0x3333'3222'3211'3210);
  if (F::has(dot_ecr)) return row(0x3210'2210'1110'0000);
  if (F::has(dot_rc16)) return row(0x3232'1010'3232'1010);
  return c;
}

// The top bit of a nibble asks for the sign of the byte instead.
template <class F, class T> __HIPIFY_DEVICE T prmt(T a, T b, T c) {
  const u32 selector = byte_selector<F>(c), bytes = __byte_perm(a, b, selector);
  const u32 signs = (bytes >> 7 & 0x01010101) * 0xff;
  const u32 wants_sign = ((selector >> 3 & 1) | (selector << 1 & 0x100) | (selector << 5 & 0x10000) | (selector << 9 & 0x1000000)) * 0xff;
  return (bytes & ~wants_sign) | (signs & wants_sign);
}

} // namespace __hipify::ptx
