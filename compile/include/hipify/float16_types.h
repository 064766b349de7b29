// The types and conversions of a 16-bit float. No include guard: `float16_api.h` says how it is used.

typedef struct __align__(2) { unsigned short x; } __HIPIFY_RAW;
typedef struct __align__(4) { unsigned short x, y; } __HIPIFY_RAW2;

#if defined(__cplusplus)

#define __HIPIFY_BUILTIN_INTEGERS(row)                                                             \
  row(short) row(unsigned short) row(int) row(unsigned) row(long) row(unsigned long) row(long long) row(unsigned long long)

struct __half;
struct __nv_bfloat16;

struct __align__(2) __HIPIFY_ONE {
protected:
  unsigned short __x;

public:
  __HIPIFY_ONE() = default;
  __HIPIFY_BOTH constexpr __HIPIFY_ONE(const __HIPIFY_RAW& raw) : __x(raw.x) {}
  // A template, so that `= {}` stays unambiguous.
  template <class Raw, typename __hipify::enable_if<__hipify::is_same<Raw, __HIPIFY_RAW>::value, int>::type = 0>
  __HIPIFY_BOTH __HIPIFY_ONE& operator=(const Raw& raw) { return __x = raw.x, *this; }
  __HIPIFY_BOTH volatile __HIPIFY_ONE& operator=(const __HIPIFY_RAW& raw) volatile { return __x = raw.x, *this; }
  __HIPIFY_BOTH volatile __HIPIFY_ONE& operator=(const volatile __HIPIFY_RAW& raw) volatile { return __x = raw.x, *this; }
  __HIPIFY_BOTH operator __HIPIFY_RAW() const { return __HIPIFY_RAW{__x}; }
  __HIPIFY_BOTH operator __HIPIFY_RAW() const volatile { return __HIPIFY_RAW{__x}; }

  // Defined by cuda_bf16.h, which knows both types.
  explicit __HIPIFY_BOTH __HIPIFY_ONE(__HIPIFY_OTHER other);

#if __HIPIFY_HAS_CONVERSIONS
#define __HIPIFY_FROM(Source, bits) __HIPIFY_BOTH __HIPIFY_ONE(Source value) : __x((unsigned short)(bits)) {}
#define __HIPIFY_FROM_INTEGER(Int) __HIPIFY_FROM(Int, __hipify::integer_to_16_bits<__HIPIFY_FORMAT>(value, __hipify::rn))
#define __HIPIFY_TO_INTEGER(Int)                                                                   \
  __HIPIFY_BOTH operator Int() const { return __hipify::saturate<Int>(__HIPIFY_FORMAT::to_float(__x)); }
  __HIPIFY_FROM(float, __HIPIFY_FORMAT::from_float(value))
  __HIPIFY_FROM(double, __hipify::narrow<__HIPIFY_FORMAT>(value, __hipify::rn))
  __HIPIFY_BUILTIN_INTEGERS(__HIPIFY_FROM_INTEGER)
  __HIPIFY_BUILTIN_INTEGERS(__HIPIFY_TO_INTEGER)
  __HIPIFY_TO_INTEGER(char)
  __HIPIFY_TO_INTEGER(signed char)
  __HIPIFY_TO_INTEGER(unsigned char)
  // For a class that converts to a number.
  template <class Number, class = decltype(&Number::operator float)>
  __HIPIFY_BOTH __HIPIFY_ONE& operator=(const Number& number) { return *this = __HIPIFY_ONE(number.operator float()); }
  __HIPIFY_BOTH operator float() const { return __HIPIFY_FORMAT::to_float(__x); }
  __HIPIFY_BOTH constexpr operator bool() const { return (__x & 0x7fff) != 0; }
#undef __HIPIFY_TO_INTEGER
#undef __HIPIFY_FROM_INTEGER
#undef __HIPIFY_FROM
#endif
};

struct __align__(4) __HIPIFY_TWO {
  __HIPIFY_ONE x, y;

  __HIPIFY_TWO() = default;
  __HIPIFY_BOTH constexpr __HIPIFY_TWO(const __HIPIFY_ONE& low, const __HIPIFY_ONE& high) : x(low), y(high) {}
  __HIPIFY_BOTH __HIPIFY_TWO(const __HIPIFY_RAW2& raw) : x(__HIPIFY_RAW{raw.x}), y(__HIPIFY_RAW{raw.y}) {}
  __HIPIFY_BOTH operator __HIPIFY_RAW2() const { return __hipify::bit_cast<__HIPIFY_RAW2>(*this); }
};

namespace __hipify {
__HIPIFY_BOTH float as_float(__HIPIFY_ONE a) { return __HIPIFY_FORMAT::to_float(to_bits(a)); }
__HIPIFY_BOTH __HIPIFY_FORMAT::number operand(__HIPIFY_ONE a) { return __HIPIFY_FORMAT::load(to_bits(a)); }
__HIPIFY_BOTH __HIPIFY_FORMAT::pair operand(__HIPIFY_TWO a) { return __HIPIFY_FORMAT::load2(to_bits(a)); }
} // namespace __hipify

// Shorthands for the rest of the API: a value from its bits, from a float, and from arithmetic on operands.
#define __HIPIFY_BITS(bits) __HIPIFY_ONE(__HIPIFY_RAW{(unsigned short)(bits)})
#define __HIPIFY_ROUND(x) __HIPIFY_BITS(__HIPIFY_FORMAT::from_float(x))
#define __HIPIFY_RESULT(x) __HIPIFY_BITS(__HIPIFY_FORMAT::store(x))
#define __HIPIFY_RESULT2(x) __hipify::bit_cast<__HIPIFY_TWO>(__HIPIFY_FORMAT::store2(x))

__HIPIFY_BOTH short __HIPIFY_NAME(__, _as_short)(__HIPIFY_ONE a) { return (short)__hipify::to_bits(a); }
__HIPIFY_BOTH unsigned short __HIPIFY_NAME(__, _as_ushort)(__HIPIFY_ONE a) { return __hipify::to_bits(a); }
__HIPIFY_BOTH __HIPIFY_ONE __HIPIFY_NAME(__short_as_, )(short bits) { return __HIPIFY_BITS(bits); }
__HIPIFY_BOTH __HIPIFY_ONE __HIPIFY_NAME(__ushort_as_, )(unsigned short bits) { return __HIPIFY_BITS(bits); }

__HIPIFY_BOTH float __HIPIFY_NAME(__, 2float)(__HIPIFY_ONE a) { return __hipify::as_float(a); }
__HIPIFY_BOTH __HIPIFY_ONE __HIPIFY_NAME(__float2, )(float x) { return __HIPIFY_ROUND(x); }
__HIPIFY_BOTH __HIPIFY_ONE __HIPIFY_NAME(__double2, )(double x) { return __HIPIFY_BITS(__hipify::narrow<__HIPIFY_FORMAT>(x, __hipify::rn)); }
__HIPIFY_BOTH signed char __HIPIFY_NAME(__, 2char_rz)(__HIPIFY_ONE a) { return __hipify::saturate<signed char>(__hipify::as_float(a)); }
__HIPIFY_BOTH unsigned char __HIPIFY_NAME(__, 2uchar_rz)(__HIPIFY_ONE a) { return __hipify::saturate<unsigned char>(__hipify::as_float(a)); }

#define __HIPIFY_ROW(mode, ...)                                                                    \
  __HIPIFY_BOTH __HIPIFY_ONE __HIPIFY_NAME(__float2, _##mode)(float x) {                           \
    return __HIPIFY_BITS(__hipify::float_to_16_bits<__HIPIFY_FORMAT>(x, __hipify::mode));          \
  }
__HIPIFY_ALL_MODES(__HIPIFY_ROW, )
#undef __HIPIFY_ROW

#define __HIPIFY_ROW(mode, name, Int)                                                              \
  __HIPIFY_BOTH Int __HIPIFY_NAME(__, 2##name##_##mode)(__HIPIFY_ONE a) {                          \
    return __hipify::to_integer<Int>(__hipify::as_float(a), __hipify::mode);                       \
  }                                                                                                \
  __HIPIFY_BOTH __HIPIFY_ONE __HIPIFY_NAME(__##name##2, _##mode)(Int value) {                      \
    return __HIPIFY_BITS(__hipify::integer_to_16_bits<__HIPIFY_FORMAT>(value, __hipify::mode));    \
  }
__HIPIFY_ALL_MODES(__HIPIFY_ROW, short, short)
__HIPIFY_ALL_MODES(__HIPIFY_ROW, ushort, unsigned short)
__HIPIFY_ALL_MODES(__HIPIFY_ROW, int, int)
__HIPIFY_ALL_MODES(__HIPIFY_ROW, uint, unsigned)
__HIPIFY_ALL_MODES(__HIPIFY_ROW, ll, long long)
__HIPIFY_ALL_MODES(__HIPIFY_ROW, ull, unsigned long long)
#undef __HIPIFY_ROW

__HIPIFY_BOTH __HIPIFY_TWO __HIPIFY_NAME(make_, 2)(__HIPIFY_ONE low, __HIPIFY_ONE high) { return {low, high}; }
__HIPIFY_BOTH __HIPIFY_TWO __HIPIFY_NAME(__halves2, 2)(__HIPIFY_ONE low, __HIPIFY_ONE high) { return {low, high}; }
__HIPIFY_BOTH __HIPIFY_TWO __HIPIFY_SPLAT(__HIPIFY_ONE a) { return {a, a}; }
__HIPIFY_BOTH __HIPIFY_TWO __HIPIFY_NAME(__floats2, 2_rn)(float low, float high) { return {__HIPIFY_ROUND(low), __HIPIFY_ROUND(high)}; }
__HIPIFY_BOTH __HIPIFY_TWO __HIPIFY_NAME(__float22, 2_rn)(float2 v) { return {__HIPIFY_ROUND(v.x), __HIPIFY_ROUND(v.y)}; }
__HIPIFY_BOTH __HIPIFY_TWO __HIPIFY_NAME(__float2, 2_rn)(float x) { return __HIPIFY_SPLAT(__HIPIFY_ROUND(x)); }
__HIPIFY_BOTH float __low2float(__HIPIFY_TWO a) { return __hipify::as_float(a.x); }
__HIPIFY_BOTH float __high2float(__HIPIFY_TWO a) { return __hipify::as_float(a.y); }
__HIPIFY_BOTH float2 __HIPIFY_NAME(__, 22float2)(__HIPIFY_TWO a) { return make_float2(__low2float(a), __high2float(a)); }
__HIPIFY_BOTH __HIPIFY_ONE __HIPIFY_NAME(__low2, )(__HIPIFY_TWO a) { return a.x; }
__HIPIFY_BOTH __HIPIFY_ONE __HIPIFY_NAME(__high2, )(__HIPIFY_TWO a) { return a.y; }
__HIPIFY_BOTH __HIPIFY_TWO __HIPIFY_NAME(__low2, 2)(__HIPIFY_TWO a) { return {a.x, a.x}; }
__HIPIFY_BOTH __HIPIFY_TWO __HIPIFY_NAME(__high2, 2)(__HIPIFY_TWO a) { return {a.y, a.y}; }
__HIPIFY_BOTH __HIPIFY_TWO __HIPIFY_NAME(__lows2, 2)(__HIPIFY_TWO a, __HIPIFY_TWO b) { return {a.x, b.x}; }
__HIPIFY_BOTH __HIPIFY_TWO __HIPIFY_NAME(__highs2, 2)(__HIPIFY_TWO a, __HIPIFY_TWO b) { return {a.y, b.y}; }
__HIPIFY_BOTH __HIPIFY_TWO __lowhigh2highlow(__HIPIFY_TWO a) { return {a.y, a.x}; }

#endif
