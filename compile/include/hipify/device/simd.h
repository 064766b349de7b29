// SIMD in a word: two 16-bit or four 8-bit lanes in an `unsigned`, and the DPX family.
#pragma once

#include "../traits.h"

namespace __hipify {
typedef short s2 __attribute__((ext_vector_type(2)));
typedef unsigned short u2 __attribute__((ext_vector_type(2)));
typedef signed char s4 __attribute__((ext_vector_type(4)));
typedef unsigned char u4 __attribute__((ext_vector_type(4)));

// The top bit of each lane.
constexpr unsigned tops2 = 0x80008000, tops4 = 0x80808080;

// Byte lanes have no instructions of their own; working on the whole word beats unpacking it.
__HIPIFY_DEVICE unsigned add_lanes(unsigned a, unsigned b, unsigned tops) { return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops); }
__HIPIFY_DEVICE unsigned subtract_lanes(unsigned a, unsigned b, unsigned tops) { return ((a | tops) - (b & ~tops)) ^ (~(a ^ b) & tops); }
__HIPIFY_DEVICE unsigned sum_lanes2(unsigned a) { return (a & 0xffff) + (a >> 16); }
__HIPIFY_DEVICE unsigned sum_lanes4(unsigned a) { return sum_lanes2((a & 0xff00ff) + (a >> 8 & 0xff00ff)); }
} // namespace __hipify

// Defines `name` as `expression` of the lane vectors `a` and `b`.
#define __HIPIFY_LANES(name, Lanes, expression)                                                    \
  __HIPIFY_DEVICE unsigned name(unsigned left, unsigned right) {                                   \
    const __hipify::Lanes a = __builtin_bit_cast(__hipify::Lanes, left), b = __builtin_bit_cast(__hipify::Lanes, right); \
    return __builtin_bit_cast(unsigned, expression);                                               \
  }
#define __HIPIFY_COMPARE(name, Lanes, op, count)                                                   \
  __HIPIFY_LANES(__vcmp##name, Lanes, a op b)                                                      \
  __HIPIFY_DEVICE unsigned __vset##name(unsigned a, unsigned b) {                                  \
    return __vcmp##name(a, b) & (count == 2 ? 0x00010001 : 0x01010101);                            \
  }
#define __HIPIFY_EACH_SIGN(sign, count)                                                            \
  __HIPIFY_LANES(__vadd##sign##s##count, sign##count, __builtin_elementwise_add_sat(a, b))         \
  __HIPIFY_LANES(__vsub##sign##s##count, sign##count, __builtin_elementwise_sub_sat(a, b))         \
  __HIPIFY_LANES(__vmax##sign##count, sign##count, __builtin_elementwise_max(a, b))                \
  __HIPIFY_LANES(__vmin##sign##count, sign##count, __builtin_elementwise_min(a, b))                \
  __HIPIFY_COMPARE(ge##sign##count, sign##count, >=, count)                                        \
  __HIPIFY_COMPARE(gt##sign##count, sign##count, >, count)                                         \
  __HIPIFY_COMPARE(le##sign##count, sign##count, <=, count)                                        \
  __HIPIFY_COMPARE(lt##sign##count, sign##count, <, count)                                         \
  __HIPIFY_DEVICE unsigned __vabsdiff##sign##count(unsigned a, unsigned b) {                       \
    return __vsub##count(__vmax##sign##count(a, b), __vmin##sign##count(a, b));                    \
  }                                                                                                \
  __HIPIFY_DEVICE unsigned __vsad##sign##count(unsigned a, unsigned b) {                           \
    return __hipify::sum_lanes##count(__vabsdiff##sign##count(a, b));                              \
  }
#define __HIPIFY_EACH_WIDTH(count)                                                                 \
  __HIPIFY_DEVICE unsigned __vadd##count(unsigned a, unsigned b) { return __hipify::add_lanes(a, b, __hipify::tops##count); } \
  __HIPIFY_DEVICE unsigned __vsub##count(unsigned a, unsigned b) { return __hipify::subtract_lanes(a, b, __hipify::tops##count); } \
  __HIPIFY_EACH_SIGN(s, count)                                                                     \
  __HIPIFY_EACH_SIGN(u, count)                                                                     \
  __HIPIFY_COMPARE(eq##count, u##count, ==, count)                                                 \
  __HIPIFY_COMPARE(ne##count, u##count, !=, count)                                                 \
  __HIPIFY_LANES(__vhaddu##count, u##count, (a & b) + ((a ^ b) >> 1))                              \
  __HIPIFY_LANES(__vavgu##count, u##count, (a | b) - ((a ^ b) >> 1))                               \
  /* An odd sum rounds away from zero: up unless the halved sum is negative. */                    \
  __HIPIFY_LANES(__vavgs##count, s##count,                                                         \
                 (a & b) + ((a ^ b) >> 1) + ((a ^ b) & 1 & ~(((a & b) + ((a ^ b) >> 1)) >> (32 / count - 1)))) \
  __HIPIFY_DEVICE unsigned __vneg##count(unsigned a) { return __vsub##count(0, a); }               \
  __HIPIFY_DEVICE unsigned __vnegss##count(unsigned a) { return __vsubss##count(0, a); }           \
  __HIPIFY_DEVICE unsigned __vabs##count(unsigned a) { return __vabsdiffs##count(a, 0); }          \
  __HIPIFY_DEVICE unsigned __vabsss##count(unsigned a) { return __vmaxs##count(a, __vnegss##count(a)); }
__HIPIFY_EACH_WIDTH(2)
__HIPIFY_EACH_WIDTH(4)
#undef __HIPIFY_EACH_WIDTH
#undef __HIPIFY_EACH_SIGN
#undef __HIPIFY_COMPARE
#undef __HIPIFY_LANES

// DPX. `pick` is the lanewise maximum or minimum and `plus` the wrapping sum.
#define __HIPIFY_DPX(which, type, Int, pick, plus)                                                 \
  __HIPIFY_DEVICE Int __vi##which##3_##type(Int a, Int b, Int c) { return pick(pick(a, b), c); }   \
  __HIPIFY_DEVICE Int __viadd##which##_##type(Int a, Int b, Int c) { return pick(Int(plus(a, b)), c); }
#define __HIPIFY_DPX_RELU(which, type, Int, pick, largest)                                         \
  __HIPIFY_DEVICE Int __vi##which##_##type##_relu(Int a, Int b) { return largest(pick(a, b), 0); } \
  __HIPIFY_DEVICE Int __vi##which##3_##type##_relu(Int a, Int b, Int c) { return largest(__vi##which##3_##type(a, b, c), 0); } \
  __HIPIFY_DEVICE Int __viadd##which##_##type##_relu(Int a, Int b, Int c) { return largest(__viadd##which##_##type(a, b, c), 0); }
#define __HIPIFY_DPX_SIGN(which, sign, Int)                                                        \
  __HIPIFY_DPX(which, sign##32, Int, __builtin_elementwise_##which, __HIPIFY_WRAPPING_SUM)         \
  __HIPIFY_DPX(which, sign##16x2, unsigned, __v##which##sign##2, __vadd2)                          \
  __HIPIFY_DEVICE Int __vib##which##_##sign##32(Int a, Int b, bool* is_first) {                    \
    *is_first = __builtin_elementwise_##which(a, b) == a;                                          \
    return *is_first ? a : b;                                                                      \
  }                                                                                                \
  __HIPIFY_DEVICE unsigned __vib##which##_##sign##16x2(unsigned a, unsigned b, bool* high_is_first, bool* low_is_first) { \
    const unsigned picked = __v##which##sign##2(a, b);                                             \
    *high_is_first = (picked ^ a) >> 16 == 0, *low_is_first = (picked ^ a) << 16 == 0;             \
    return picked;                                                                                 \
  }
#define __HIPIFY_DPX_ALL(which)                                                                    \
  __HIPIFY_DPX_SIGN(which, s, int)                                                                 \
  __HIPIFY_DPX_SIGN(which, u, unsigned)                                                            \
  __HIPIFY_DPX_RELU(which, s32, int, __builtin_elementwise_##which, __builtin_elementwise_max)     \
  __HIPIFY_DPX_RELU(which, s16x2, unsigned, __v##which##s2, __vmaxs2)
#define __HIPIFY_WRAPPING_SUM(a, b) (unsigned(a) + unsigned(b))
__HIPIFY_DPX_ALL(max)
__HIPIFY_DPX_ALL(min)
#undef __HIPIFY_WRAPPING_SUM
#undef __HIPIFY_DPX_ALL
#undef __HIPIFY_DPX_SIGN
#undef __HIPIFY_DPX_RELU
#undef __HIPIFY_DPX
