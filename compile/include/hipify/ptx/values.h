// PTX's types and modifiers, and how values enter and leave registers, which hold plain bits.
#pragma once

#include "../float16_formats.h"

#define __HIPIFY_ROUTINE extern "C" __device__ __attribute__((always_inline))

namespace __hipify::ptx {

// clang-format off
enum modifier {
  dot_rn, dot_rz, dot_rm, dot_rp, dot_rna, dot_rni, dot_rzi, dot_rmi, dot_rpi, dot_approx, dot_full,
  dot_ftz, dot_sat, dot_satfinite, dot_relu, dot_NaN, dot_xorsign, dot_abs,
  dot_cc, dot_lo, dot_hi, dot_wide, dot_l, dot_r, dot_clamp, dot_wrap, dot_shiftamt, dot_po, dot_shr7, dot_shr15,
  dot_f4e, dot_b4e, dot_rc8, dot_ecl, dot_ecr, dot_rc16,
  dot_eq, dot_ne, dot_lt, dot_le, dot_gt, dot_ge, dot_ls, dot_hs,
  dot_equ, dot_neu, dot_ltu, dot_leu, dot_gtu, dot_geu, dot_num, dot_nan,
  dot_finite, dot_infinite, dot_number, dot_notanumber, dot_normal, dot_subnormal,
  dot_and, dot_or, dot_xor, dot_add, dot_min, dot_max, dot_inc, dot_dec, dot_exch, dot_cas, dot_popc,
  dot_global, dot_shared, dot_local, dot_const, dot_to, dot_v2, dot_v4,
  dot_weak, dot_volatile, dot_relaxed, dot_acquire, dot_release, dot_acq_rel, dot_sc,
  dot_cta, dot_cluster, dot_gpu, dot_gl, dot_sys,
  dot_ca, dot_cg, dot_cs, dot_lu, dot_cv, dot_wb, dot_wt, dot_nc,
  dot_up, dot_down, dot_bfly, dot_idx, dot_all, dot_any, dot_uni, dot_ballot,
  dot_arrive, dot_arrive_drop, dot_noinc, dot_parity,
  dot_x1, dot_x2, dot_x4, dot_trans, dot_row, dot_col,
};
// clang-format on

// The modifiers of one instruction, in the order of the table's form.
template <modifier... All> struct form {
  static constexpr modifier in_order[] = {All..., dot_rn};
  template <class... Wanted> static constexpr bool has(Wanted... wanted) { return (count(wanted) + ...) > 0; }
  static constexpr int count([[maybe_unused]] modifier wanted) { return (0 + ... + (All == wanted)); }
  static constexpr rounding mode = has(dot_rz, dot_rzi) ? rz : has(dot_rp, dot_rpi) ? ru : has(dot_rm, dot_rmi) ? rd : rn;
  static constexpr int length = has(dot_v4, dot_x4) ? 4 : has(dot_v2, dot_x2) ? 2 : 1;
};

using pred = bool;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using s8 = signed char;
using s16 = short;
using s32 = int;
using s64 = long long;
using b8 = u8;
using b16 = u16;
using b32 = u32;
using b64 = u64;
using b128 = unsigned __int128;
using f32 = float;
using f64 = double;
using pointer = const volatile void*;

// A float of 16 bits or fewer.
template <class Format, class Bits = u16> struct small_float {
  using layout = Format;
  Bits bits;
};
using f16 = small_float<half_format>;
using bf16 = small_float<bfloat16_format>;
using e4m3 = small_float<format<4, 3>, u8>;
using e5m2 = small_float<format<5, 2>, u8>;
struct tf32 { u32 bits; };

template <class Element> struct packed {
  using element = Element;
  Element low, high;
};
using f16x2 = packed<f16>;
using bf16x2 = packed<bf16>;
using u16x2 = packed<u16>;
using s16x2 = packed<s16>;
using e4m3x2 = packed<e4m3>;
using e5m2x2 = packed<e5m2>;

// Integers narrower than a byte, which exist only side by side in a register.
template <int Bits, bool Signed> struct narrow_integer {};
using b1 = narrow_integer<1, false>;
using u2 = narrow_integer<2, false>;
using s2 = narrow_integer<2, true>;
using u4 = narrow_integer<4, false>;
using s4 = narrow_integer<4, true>;

template <class Element, int Length> struct vec {
  Element elements[Length];
  __HIPIFY_DEVICE Element& operator[](int index) { return elements[index]; }
};

template <class First> struct with_predicate {
  First first;
  pred second;
};

template <class A, class B> constexpr bool is_same = __is_same(A, B);
template <class T> constexpr bool is_integer = __is_integral(T);
template <class T> constexpr bool is_packed = false;
template <class Element> constexpr bool is_packed<packed<Element>> = true;
template <class T> constexpr bool is_signed = __is_signed(T);
template <int Bits, bool Signed> constexpr bool is_signed<narrow_integer<Bits, Signed>> = Signed;
template <class T> constexpr int width = 8 * sizeof(T);
template <int Bits, bool Signed> constexpr int width<narrow_integer<Bits, Signed>> = Bits;

template <int Bytes, bool Signed> __HIPIFY_BOTH auto integer_of_size() {
  if constexpr (Bytes == 1) { if constexpr (Signed) return s8(); else return u8(); }
  else if constexpr (Bytes == 2) { if constexpr (Signed) return s16(); else return u16(); }
  else if constexpr (Bytes == 4) { if constexpr (Signed) return s32(); else return u32(); }
  else if constexpr (Bytes == 8) { if constexpr (Signed) return s64(); else return u64(); }
  else { if constexpr (Signed) return __int128(); else return b128(); }
}
template <int Bytes, bool Signed = false> using sized = decltype(integer_of_size<Bytes, Signed>());
template <class T> using raw = sized<sizeof(T)>;
template <class T> using twice = sized<2 * sizeof(T), is_signed<T>>;

template <class T> __HIPIFY_DEVICE raw<T> bits(T value) { return __builtin_bit_cast(raw<T>, value); }
template <class T> __HIPIFY_DEVICE T from_bits(raw<T> value) { return __builtin_bit_cast(T, value); }

// A register as a T. Only constant operands are ever narrower than their use.
template <class T, class Register> __HIPIFY_DEVICE T get(Register value) {
  if constexpr (is_same<T, pred>) return bits(value) != 0;
  else if constexpr (is_same<T, pointer> && __is_pointer(Register)) return pointer(value);
  else if constexpr (is_signed<T> && is_integer<T>) return T(sized<sizeof value, true>(bits(value)));
  else return from_bits<T>(raw<T>(bits(value)));
}

// A register that is wider than the value gets its sign, or zeros.
template <class Register, class T> __HIPIFY_DEVICE void put(Register& destination, T value) {
  if constexpr (is_same<T, pointer> && __is_pointer(Register)) destination = Register(value);
  else if constexpr (is_integer<T>) destination = from_bits<Register>(raw<Register>(value));
  else destination = from_bits<Register>(raw<Register>(bits(value)));
}

// Literals.
template <class T> __HIPIFY_DEVICE T integer(u64 value) {
  if constexpr (__is_floating_point(T)) return T(s64(value));
  else return get<T>(value);
}
template <class T, class Float> __HIPIFY_DEVICE T real(Float value) {
  if constexpr (__is_floating_point(T)) return T(value);
  else return get<T>(value);
}

// Applies `operation` to both halves of packed values, or to plain ones.
template <class Operation, class T, class... More> __HIPIFY_DEVICE T each(Operation operation, T first, More... more) {
  if constexpr (is_packed<T>) return {operation(first.low, more.low...), operation(first.high, more.high...)};
  else return operation(first, more...);
}

// `value`, held within the range of a T.
template <class T, class Wide> __HIPIFY_DEVICE Wide saturated(Wide value) {
  const Wide highest = (Wide(1) << (width<T> - is_signed<T>)) - 1;
  return clamp<Wide>(value, is_signed<T> ? ~highest : 0, highest);
}

// The operation that `.and`, `.or` or `.xor` names.
template <class F, class T> __HIPIFY_DEVICE T combine(T a, T b) { return F::has(dot_and) ? a & b : F::has(dot_or) ? a | b : a ^ b; }

template <class F, class T, int Length> __HIPIFY_DEVICE vec<T, Length> mov(vec<T, Length> value) { return value; }
template <class F, class T, class Parts> __HIPIFY_DEVICE T pack(Parts parts) { return __builtin_bit_cast(T, parts); }
template <class F, class T> __HIPIFY_DEVICE auto unpack_halves(T value) { return __builtin_bit_cast(vec<sized<sizeof(T) / 2>, 2>, value); }
template <class F, class T> __HIPIFY_DEVICE auto unpack_quarters(T value) { return __builtin_bit_cast(vec<sized<sizeof(T) / 4>, 4>, value); }

// An instruction that changes no result.
template <class F, class... Operands> __HIPIFY_DEVICE void hint(Operands...) {}

} // namespace __hipify::ptx
