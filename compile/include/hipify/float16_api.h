// CUDA's API for a 16-bit float, which is the same for half and bfloat16. No include guard:
// cuda_fp16.h and cuda_bf16.h each include it, with these macros set.
//
//   __HIPIFY_ONE, __HIPIFY_TWO     the type and its pair
//   __HIPIFY_RAW, __HIPIFY_RAW2    their bits, as C structs
//   __HIPIFY_OTHER                 the other 16-bit type
//   __HIPIFY_FORMAT                its entry in float16_formats.h
//   __HIPIFY_NAME(before, after)   a function name around the type's word
//   __HIPIFY_SPLAT                 the function that makes a pair of one value
//   __HIPIFY_HAS_CONVERSIONS, __HIPIFY_HAS_OPERATORS, __HIPIFY_HAS_OPERATORS2   what the program has not turned off

#include "float16_types.h"

#if defined(__cplusplus)

// Defines the pair function `name` as `scalar` on each element.
#define __HIPIFY_EACH1(where, name, scalar) where __HIPIFY_TWO name(__HIPIFY_TWO a) { return {scalar(a.x), scalar(a.y)}; }
#define __HIPIFY_EACH2(where, name, scalar)                                                        \
  where __HIPIFY_TWO name(__HIPIFY_TWO a, __HIPIFY_TWO b) { return {scalar(a.x, b.x), scalar(a.y, b.y)}; }
#define __HIPIFY_EACH3(where, name, scalar)                                                        \
  where __HIPIFY_TWO name(__HIPIFY_TWO a, __HIPIFY_TWO b, __HIPIFY_TWO c) { return {scalar(a.x, b.x, c.x), scalar(a.y, b.y, c.y)}; }

// Classification and comparison

__HIPIFY_BOTH bool __hisnan(__HIPIFY_ONE a) { return (__hipify::to_bits(a) & 0x7fffu) > __HIPIFY_FORMAT::infinity; }
__HIPIFY_BOTH int __hisinf(__HIPIFY_ONE a) {
  return (__hipify::to_bits(a) & 0x7fffu) != __HIPIFY_FORMAT::infinity ? 0 : __hipify::to_bits(a) >> 15 ? -1 : 1;
}
__HIPIFY_BOTH __HIPIFY_TWO __hisnan2(__HIPIFY_TWO a) { return __HIPIFY_NAME(__floats2, 2_rn)(__hisnan(a.x), __hisnan(a.y)); }

#define __HIPIFY_ROW(name, test)                                                                   \
  __HIPIFY_BOTH bool __h##name(__HIPIFY_ONE left, __HIPIFY_ONE right) {                            \
    const __HIPIFY_FORMAT::number a = __hipify::operand(left), b = __hipify::operand(right);       \
    return test;                                                                                   \
  }                                                                                                \
  __HIPIFY_BOTH bool __hb##name##2(__HIPIFY_TWO a, __HIPIFY_TWO b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
  __HIPIFY_BOTH unsigned __h##name##2_mask(__HIPIFY_TWO a, __HIPIFY_TWO b) {                       \
    return (__h##name(a.x, b.x) ? 0xffffu : 0) | (__h##name(a.y, b.y) ? 0xffff0000u : 0);          \
  }                                                                                                \
  __HIPIFY_BOTH __HIPIFY_TWO __h##name##2(__HIPIFY_TWO a, __HIPIFY_TWO b) {                        \
    return __hipify::bit_cast<__HIPIFY_TWO>(__h##name##2_mask(a, b) & __HIPIFY_FORMAT::from_float(1) * 0x10001u); \
  }
__HIPIFY_ROW(eq, a == b) __HIPIFY_ROW(equ, !(a < b || a > b))
__HIPIFY_ROW(ne, a < b || a > b) __HIPIFY_ROW(neu, a != b)
__HIPIFY_ROW(lt, a < b) __HIPIFY_ROW(ltu, !(a >= b))
__HIPIFY_ROW(le, a <= b) __HIPIFY_ROW(leu, !(a > b))
__HIPIFY_ROW(gt, a > b) __HIPIFY_ROW(gtu, !(a <= b))
__HIPIFY_ROW(ge, a >= b) __HIPIFY_ROW(geu, !(a < b))
#undef __HIPIFY_ROW

#define __HIPIFY_ROW(name, pick)                                                                   \
  __HIPIFY_BOTH __HIPIFY_ONE name(__HIPIFY_ONE a, __HIPIFY_ONE b) {                                \
    return __HIPIFY_ROUND(__hipify::pick(__hipify::as_float(a), __hipify::as_float(b)));           \
  }                                                                                                \
  __HIPIFY_EACH2(__HIPIFY_BOTH, name##2, name)
__HIPIFY_ROW(__hmax, larger)
__HIPIFY_ROW(__hmin, smaller)
#undef __HIPIFY_ROW

// CUDA 12.2 gave these to older GPUs too. Programs for earlier versions bring their own.
#if __HIPIFY_SINCE_SM(80) || __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1202
#define __HIPIFY_ROW(name)                                                                         \
  __HIPIFY_BOTH __HIPIFY_ONE name##_nan(__HIPIFY_ONE a, __HIPIFY_ONE b) {                          \
    return __hisnan(a) || __hisnan(b) ? __HIPIFY_BITS(__HIPIFY_FORMAT::nan) : name(a, b);          \
  }                                                                                                \
  __HIPIFY_EACH2(__HIPIFY_BOTH, name##2_nan, name##_nan)
__HIPIFY_ROW(__hmax)
__HIPIFY_ROW(__hmin)
#undef __HIPIFY_ROW
#endif

// Arithmetic

namespace __hipify {
// Clamps to [0, 1], with NaN as 0.
__HIPIFY_BOTH __HIPIFY_ONE to_unit_range(__HIPIFY_ONE a) {
  return as_float(a) >= 1 ? __HIPIFY_ROUND(1) : as_float(a) > 0 ? a : __HIPIFY_BITS(0);
}
} // namespace __hipify

#define __HIPIFY_ROW(name, op)                                                                     \
  __HIPIFY_BOTH __HIPIFY_ONE name(__HIPIFY_ONE a, __HIPIFY_ONE b) { return __HIPIFY_RESULT(__hipify::operand(a) op __hipify::operand(b)); } \
  __HIPIFY_BOTH __HIPIFY_TWO name##2(__HIPIFY_TWO a, __HIPIFY_TWO b) { return __HIPIFY_RESULT2(__hipify::operand(a) op __hipify::operand(b)); } \
  __HIPIFY_BOTH __HIPIFY_ONE name##_rn(__HIPIFY_ONE a, __HIPIFY_ONE b) {                           \
    __HIPIFY_NEVER_FUSE return __HIPIFY_RESULT(__hipify::operand(a) op __hipify::operand(b));      \
  }                                                                                                \
  __HIPIFY_BOTH __HIPIFY_TWO name##2_rn(__HIPIFY_TWO a, __HIPIFY_TWO b) {                          \
    __HIPIFY_NEVER_FUSE return __HIPIFY_RESULT2(__hipify::operand(a) op __hipify::operand(b));     \
  }                                                                                                \
  __HIPIFY_BOTH __HIPIFY_ONE name##_sat(__HIPIFY_ONE a, __HIPIFY_ONE b) { return __hipify::to_unit_range(name(a, b)); } \
  __HIPIFY_EACH2(__HIPIFY_BOTH, name##2_sat, name##_sat)
__HIPIFY_ROW(__hadd, +)
__HIPIFY_ROW(__hsub, -)
__HIPIFY_ROW(__hmul, *)
#undef __HIPIFY_ROW

__HIPIFY_BOTH __HIPIFY_ONE __hdiv(__HIPIFY_ONE a, __HIPIFY_ONE b) { return __HIPIFY_ROUND(__hipify::as_float(a) / __hipify::as_float(b)); }
__HIPIFY_EACH2(__HIPIFY_BOTH, __h2div, __hdiv)
__HIPIFY_BOTH __HIPIFY_ONE __hneg(__HIPIFY_ONE a) { return __HIPIFY_BITS(__hipify::to_bits(a) ^ 0x8000); }
__HIPIFY_BOTH __HIPIFY_ONE __habs(__HIPIFY_ONE a) { return __HIPIFY_BITS(__hipify::to_bits(a) & 0x7fff); }
__HIPIFY_BOTH __HIPIFY_TWO __hneg2(__HIPIFY_TWO a) { return __hipify::bit_cast<__HIPIFY_TWO>(__hipify::to_bits(a) ^ 0x80008000u); }
__HIPIFY_BOTH __HIPIFY_TWO __habs2(__HIPIFY_TWO a) { return __hipify::bit_cast<__HIPIFY_TWO>(__hipify::to_bits(a) & 0x7fff7fffu); }

// Operators

#define __HIPIFY_ARITHMETIC(Value, op, function)                                                   \
  __HIPIFY_BOTH Value operator op(const Value& a, const Value& b) { return function(a, b); }       \
  __HIPIFY_BOTH Value& operator op##=(Value& a, const Value& b) { return a = function(a, b); }
#define __HIPIFY_STEP(Value, op, function, one)                                                    \
  __HIPIFY_BOTH Value& operator op(Value& a) { return a = function(a, one); }                      \
  __HIPIFY_BOTH Value operator op(Value& a, int) { const Value old = a; op a; return old; }
#define __HIPIFY_RELATION(Value, op, function)                                                     \
  __HIPIFY_BOTH bool operator op(const Value& a, const Value& b) { return function(a, b); }
#define __HIPIFY_OPERATORS(Value, all, two, divide, one)                                           \
  __HIPIFY_ARITHMETIC(Value, +, __hadd##two) __HIPIFY_ARITHMETIC(Value, -, __hsub##two)            \
  __HIPIFY_ARITHMETIC(Value, *, __hmul##two) __HIPIFY_ARITHMETIC(Value, /, divide)                 \
  __HIPIFY_STEP(Value, ++, __hadd##two, one) __HIPIFY_STEP(Value, --, __hsub##two, one)            \
  __HIPIFY_RELATION(Value, ==, all##eq##two) __HIPIFY_RELATION(Value, !=, all##neu##two)           \
  __HIPIFY_RELATION(Value, <, all##lt##two) __HIPIFY_RELATION(Value, <=, all##le##two)             \
  __HIPIFY_RELATION(Value, >, all##gt##two) __HIPIFY_RELATION(Value, >=, all##ge##two)             \
  __HIPIFY_BOTH Value operator+(const Value& a) { return a; }                                      \
  __HIPIFY_BOTH Value operator-(const Value& a) { return __hneg##two(a); }
#if __HIPIFY_HAS_OPERATORS
__HIPIFY_OPERATORS(__HIPIFY_ONE, __h, , __hdiv, __HIPIFY_ROUND(1))
#endif
#if __HIPIFY_HAS_OPERATORS2
__HIPIFY_OPERATORS(__HIPIFY_TWO, __hb, 2, __h2div, __HIPIFY_SPLAT(__HIPIFY_ROUND(1)))
#endif
#undef __HIPIFY_OPERATORS
#undef __HIPIFY_RELATION
#undef __HIPIFY_STEP
#undef __HIPIFY_ARITHMETIC

// Device code only

#if defined(__HIPIFY_GPU_COMPILER__)
__HIPIFY_DEVICE __HIPIFY_ONE __hfma(__HIPIFY_ONE a, __HIPIFY_ONE b, __HIPIFY_ONE c) {
  return __HIPIFY_RESULT(__HIPIFY_FORMAT::fma(__hipify::operand(a), __hipify::operand(b), __hipify::operand(c)));
}
__HIPIFY_DEVICE __HIPIFY_TWO __hfma2(__HIPIFY_TWO a, __HIPIFY_TWO b, __HIPIFY_TWO c) {
  return __HIPIFY_RESULT2(__HIPIFY_FORMAT::fma(__hipify::operand(a), __hipify::operand(b), __hipify::operand(c)));
}
__HIPIFY_DEVICE __HIPIFY_ONE __hfma_sat(__HIPIFY_ONE a, __HIPIFY_ONE b, __HIPIFY_ONE c) { return __hipify::to_unit_range(__hfma(a, b, c)); }
__HIPIFY_DEVICE __HIPIFY_ONE __hfma_relu(__HIPIFY_ONE a, __HIPIFY_ONE b, __HIPIFY_ONE c) {
  const __HIPIFY_ONE sum = __hfma(a, b, c);
  return __hisnan(sum) ? __HIPIFY_BITS(__HIPIFY_FORMAT::nan) : __hmax(sum, __HIPIFY_BITS(0));
}
__HIPIFY_EACH3(__HIPIFY_DEVICE, __hfma2_sat, __hfma_sat)
__HIPIFY_EACH3(__HIPIFY_DEVICE, __hfma2_relu, __hfma_relu)
__HIPIFY_DEVICE __HIPIFY_TWO __hcmadd(__HIPIFY_TWO a, __HIPIFY_TWO b, __HIPIFY_TWO c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define __HIPIFY_ROW(name, function)                                                               \
  __HIPIFY_DEVICE __HIPIFY_ONE h##name(__HIPIFY_ONE a) { return __HIPIFY_ROUND(function(__hipify::as_float(a))); } \
  __HIPIFY_EACH1(__HIPIFY_DEVICE, h2##name, h##name)
__HIPIFY_ROW(ceil, ceilf) __HIPIFY_ROW(floor, floorf) __HIPIFY_ROW(rint, rintf) __HIPIFY_ROW(trunc, truncf)
__HIPIFY_ROW(sqrt, sqrtf) __HIPIFY_ROW(rsqrt, rsqrtf) __HIPIFY_ROW(rcp, __frcp_rn)
__HIPIFY_ROW(exp, expf) __HIPIFY_ROW(exp2, exp2f) __HIPIFY_ROW(exp10, exp10f)
__HIPIFY_ROW(log, logf) __HIPIFY_ROW(log2, log2f) __HIPIFY_ROW(log10, log10f)
__HIPIFY_ROW(sin, sinf) __HIPIFY_ROW(cos, cosf)
#undef __HIPIFY_ROW

#define __HIPIFY_ROW(name)                                                                         \
  __HIPIFY_UNLESS_OWN __HIPIFY_ONE h##name(__HIPIFY_ONE a) { return __HIPIFY_ROUND(tanhf(__hipify::as_float(a))); } \
  __HIPIFY_EACH1(__HIPIFY_UNLESS_OWN, h2##name, h##name)
__HIPIFY_ROW(tanh) __HIPIFY_ROW(tanh_approx)
#undef __HIPIFY_ROW

__HIPIFY_SHUFFLES(__HIPIFY_ONE)
__HIPIFY_SHUFFLES(__HIPIFY_TWO)

#if __HIPIFY_SINCE_SM(70)
__HIPIFY_DEVICE __HIPIFY_ONE atomicAdd(__HIPIFY_ONE* address, __HIPIFY_ONE value) {
  return __hipify::atomic_update(address, [=](__HIPIFY_ONE old) { return __hadd_rn(old, value); });
}
#endif
#if __HIPIFY_SINCE_SM(60)
__HIPIFY_DEVICE __HIPIFY_TWO atomicAdd(__HIPIFY_TWO* address, __HIPIFY_TWO value) {
  return __hipify::atomic_update(address, [=](__HIPIFY_TWO old) { return __hadd2_rn(old, value); });
}
#endif
#endif

#undef __HIPIFY_EACH1
#undef __HIPIFY_EACH2
#undef __HIPIFY_EACH3
#endif

#undef __HIPIFY_ONE
#undef __HIPIFY_TWO
#undef __HIPIFY_RAW
#undef __HIPIFY_RAW2
#undef __HIPIFY_OTHER
#undef __HIPIFY_FORMAT
#undef __HIPIFY_NAME
#undef __HIPIFY_SPLAT
#undef __HIPIFY_HAS_CONVERSIONS
#undef __HIPIFY_HAS_OPERATORS
#undef __HIPIFY_HAS_OPERATORS2
