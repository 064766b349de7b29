// The formats of at most eight bits, in OCP's encodings, and the classes that hold them.
// All in software: the fp8 instructions of gfx942 use another encoding.
#pragma once

#include "../cuda_bf16.h"
#include "../device_types.h"

namespace __hipify {

__HIPIFY_BOTH rounding rounding_of(cudaRoundMode mode) {
  return mode == cudaRoundZero ? rz : mode == cudaRoundPosInf ? ru : mode == cudaRoundMinInf ? rd : rn;
}

// A format whose largest finite magnitude is `Largest`. Codes above that are infinity or NaN.
template <int ExponentBits, int MantissaBits, unsigned Largest> struct narrow_format : format<ExponentBits, MantissaBits> {
  typedef format<ExponentBits, MantissaBits> Layout;
  static constexpr int storage_bits = ExponentBits + MantissaBits < 4 ? 4 : 8;

  // In eight bits, a double's NaN keeps its sign and as much of its payload as fits.
  static __HIPIFY_BOTH unsigned from_nan(double x) {
    return unsigned(to_bits(x) >> 56 & 0x80) | (MantissaBits == 2 ? 0x7e | unsigned(to_bits(x) >> 50 & 1) : 0x7f);
  }

  template <class Float> static __HIPIFY_BOTH unsigned char encode(Float x, bool saturate = true, rounding mode = rn) {
    if (x != x) return (unsigned char)(sizeof x == 8 && Layout::sign == 0x80 ? from_nan(x) : Layout::nan);
    const bits_of<Float> magnitude = narrow_magnitude<Layout>(x, mode);
    const unsigned limited = magnitude <= Largest ? unsigned(magnitude) : saturate ? Largest : Largest + 1;
    return (unsigned char)(limited | (__builtin_signbit(x) ? Layout::sign : 0));
  }

  static __HIPIFY_BOTH float decode(unsigned code) {
    const unsigned magnitude = code & unsigned(Layout::nan);
    if (magnitude <= Largest) return widen_finite<Layout>(code);
    if (magnitude != Layout::infinity) return bit_cast<float>(unsigned(format_of<float>::nan));
    return code & Layout::sign ? -__builtin_inff() : __builtin_inff();
  }
};
typedef narrow_format<4, 3, 0x7e> e4m3;
typedef narrow_format<5, 2, 0x7b> e5m2;
typedef narrow_format<2, 3, 0x1f> e2m3;
typedef narrow_format<3, 2, 0x1f> e3m2;
typedef narrow_format<2, 1, 0x07> e2m1;

// A power of two without sign or zero, used as a scale.
struct e8m0 {
  static constexpr int storage_bits = 8;

  template <class Float> static __HIPIFY_BOTH unsigned char encode(Float value, bool saturate = true, rounding mode = ru) {
    if (value != value) return 0xff;
    const unsigned long long bits = to_bits(__builtin_fabs(double(value))) + (mode == ru ? (1ull << 52) - 1 : 0);
    return (unsigned char)clamp(int(bits >> 52) - 1023 + 127, 0, saturate ? 0xfe : 0xff);
  }

  static __HIPIFY_BOTH float decode(unsigned code) {
    code &= 0xff;
    return bit_cast<float>(code == 0xff ? unsigned(format_of<float>::nan) : code ? code << 23 : 1u << 22);
  }
};

template <class Format> __HIPIFY_BOTH unsigned pack(unsigned low, unsigned high, int codes_in_low = 1) {
  return low | high << (Format::storage_bits * codes_in_low);
}
template <class Format, class Pair> __HIPIFY_BOTH unsigned encode2(Pair v) {
  return pack<Format>(Format::encode(v.x), Format::encode(v.y));
}
template <class Format, class Quad> __HIPIFY_BOTH unsigned encode4(Quad v) {
  return pack<Format>(encode2<Format>(v), pack<Format>(Format::encode(v.z), Format::encode(v.w)), 2);
}
template <class Format> __HIPIFY_BOTH float decode_at(unsigned codes, int index) {
  return Format::decode(codes >> (Format::storage_bits * index));
}

} // namespace __hipify

// Defines the conversion functions of one kind, for each source type, from the one for `double`.
// `parameters` follow the value, and `arguments` passes them on.
#define __HIPIFY_NARROW_SOURCE(one, two, kind, storage, bits, One, Two, widen, parameters, arguments) \
  __HIPIFY_BOTH __nv_##storage##_storage_t __nv_cvt_##one##_to_##kind(One x, __HIPIFY_LIST parameters) { \
    return __hipify::to_##kind(widen(x), __HIPIFY_LIST arguments);                                 \
  }                                                                                                \
  __HIPIFY_BOTH __nv_##storage##x2_storage_t __nv_cvt_##two##_to_##kind##x2(Two pair, __HIPIFY_LIST parameters) { \
    return __nv_##storage##x2_storage_t(__nv_cvt_##one##_to_##kind(One{pair.x}, __HIPIFY_LIST arguments) | \
                                        __nv_cvt_##one##_to_##kind(One{pair.y}, __HIPIFY_LIST arguments) << bits); \
  }
#define __HIPIFY_NARROW_FUNCTIONS(kind, bits, Interpretation, parameters, arguments)               \
  __HIPIFY_NARROW_SOURCE(double, double2, kind, kind, bits, double, double2, , parameters, arguments) \
  __HIPIFY_NARROW_SOURCE(float, float2, kind, kind, bits, float, float2, , parameters, arguments)  \
  __HIPIFY_NARROW_SOURCE(halfraw, halfraw2, kind, kind, bits, __half_raw, __half2_raw, __half2float, parameters, arguments) \
  __HIPIFY_NARROW_SOURCE(bfloat16raw, bfloat16raw2, kind, kind, bits, __nv_bfloat16_raw, __nv_bfloat162_raw, \
                         __bfloat162float, parameters, arguments)                                  \
  __HIPIFY_BOTH __half_raw __nv_cvt_##kind##_to_halfraw(__nv_##kind##_storage_t code, Interpretation format) { \
    return __float2half(__hipify::from_##kind(code, format));                                      \
  }                                                                                                \
  __HIPIFY_BOTH __half2_raw __nv_cvt_##kind##x2_to_halfraw2(__nv_##kind##x2_storage_t codes, Interpretation format) { \
    return __floats2half2_rn(__hipify::from_##kind(codes, format), __hipify::from_##kind(codes >> bits, format)); \
  }

// The classes of one, two and four values of a format. Their conversions saturate.
#define __HIPIFY_NARROW_INTEGER(Int)                                                               \
  explicit __HIPIFY_BOTH operator Int() const { return __hipify::saturate<Int>(float(*this)); }
#define __HIPIFY_NARROW_CLASSES(kind, format)                                                      \
  __HIPIFY_NARROW_CLASSES_NAMED(__nv_##kind##_##format, __nv_##kind##x2_##format, __nv_##kind##x4_##format, kind, __hipify::format)
#define __HIPIFY_NARROW_CLASSES_NAMED(One, Two, Four, kind, Format)                                \
  struct One {                                                                                     \
    __nv_##kind##_storage_t __x;                                                                   \
    One() = default;                                                                               \
    explicit __HIPIFY_BOTH One(float x) : __x(Format::encode(x)) {}                                \
    explicit __HIPIFY_BOTH One(double x) : __x(Format::encode(x)) {}                               \
    explicit __HIPIFY_BOTH One(__half x) : One(__half2float(x)) {}                                 \
    explicit __HIPIFY_BOTH One(__nv_bfloat16 x) : One(__bfloat162float(x)) {}                      \
    template <class Int, class = typename __hipify::enable_if<!__is_class(Int), decltype(Int() % 1)>::type>                      \
    explicit __HIPIFY_BOTH One(Int value) : One(__hipify::integer_to_odd(+value)) {}               \
    explicit __HIPIFY_BOTH operator float() const { return Format::decode(__x); }                  \
    explicit __HIPIFY_BOTH operator double() const { return float(*this); }                        \
    explicit __HIPIFY_BOTH operator __half() const { return __float2half(float(*this)); }          \
    explicit __HIPIFY_BOTH operator __nv_bfloat16() const { return __float2bfloat16(float(*this)); } \
    explicit __HIPIFY_BOTH operator bool() const { return float(*this) != 0; }                     \
    __HIPIFY_BUILTIN_INTEGERS(__HIPIFY_NARROW_INTEGER)                                             \
    __HIPIFY_NARROW_INTEGER(char) __HIPIFY_NARROW_INTEGER(signed char) __HIPIFY_NARROW_INTEGER(unsigned char) \
  };                                                                                               \
  struct Two {                                                                                     \
    __nv_##kind##x2_storage_t __x;                                                                 \
    Two() = default;                                                                               \
    explicit __HIPIFY_BOTH Two(float2 v) : __x(decltype(__x)(__hipify::encode2<Format>(v))) {}     \
    explicit __HIPIFY_BOTH Two(double2 v) : __x(decltype(__x)(__hipify::encode2<Format>(v))) {}    \
    explicit __HIPIFY_BOTH Two(__half2 v) : Two(__half22float2(v)) {}                              \
    explicit __HIPIFY_BOTH Two(__nv_bfloat162 v) : Two(__bfloat1622float2(v)) {}                   \
    explicit __HIPIFY_BOTH operator float2() const {                                               \
      return make_float2(__hipify::decode_at<Format>(__x, 0), __hipify::decode_at<Format>(__x, 1)); \
    }                                                                                              \
    explicit __HIPIFY_BOTH operator __half2() const { return __float22half2_rn(operator float2()); } \
    explicit __HIPIFY_BOTH operator __nv_bfloat162() const { return __float22bfloat162_rn(operator float2()); } \
  };                                                                                               \
  struct Four {                                                                                    \
    __nv_##kind##x4_storage_t __x;                                                                 \
    Four() = default;                                                                              \
    explicit __HIPIFY_BOTH Four(float4 v) : __x(decltype(__x)(__hipify::encode4<Format>(v))) {}    \
    explicit __HIPIFY_BOTH Four(double4 v) : __x(decltype(__x)(__hipify::encode4<Format>(v))) {}   \
    explicit __HIPIFY_BOTH Four(__half2 low, __half2 high) : Four(Two(low), Two(high)) {}          \
    explicit __HIPIFY_BOTH Four(__nv_bfloat162 low, __nv_bfloat162 high) : Four(Two(low), Two(high)) {} \
    explicit __HIPIFY_BOTH operator float4() const {                                               \
      return make_float4(__hipify::decode_at<Format>(__x, 0), __hipify::decode_at<Format>(__x, 1), \
                         __hipify::decode_at<Format>(__x, 2), __hipify::decode_at<Format>(__x, 3)); \
    }                                                                                              \
                                                                                                   \
  private:                                                                                         \
    __HIPIFY_BOTH Four(Two low, Two high) : __x(decltype(__x)(__hipify::pack<Format>(low.__x, high.__x, 2))) {} \
  };
