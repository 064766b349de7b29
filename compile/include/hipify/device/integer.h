// Integer intrinsics.
#pragma once

#include "../../vector_types.h"
#include "../traits.h"

__HIPIFY_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__HIPIFY_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__HIPIFY_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__HIPIFY_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__HIPIFY_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__HIPIFY_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__HIPIFY_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__HIPIFY_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__HIPIFY_BOTH unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
__HIPIFY_BOTH unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__HIPIFY_BOTH unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

// The position of the `offset`th set bit, counting from bit `base` upward, or downward if negative.
__device__ inline unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return base < 32 && mask >> base & 1 ? base : ~0u;
  const int step = offset > 0 ? 1 : -1;
  for (unsigned bit = base; bit < 32; bit += step)
    if (mask >> bit & 1 && (offset -= step) == 0) return bit;
  return ~0u;
}

__HIPIFY_DEVICE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__HIPIFY_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
__HIPIFY_DEVICE long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
__HIPIFY_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
__HIPIFY_DEVICE int __mul24(int a, int b) { return unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8); }
__HIPIFY_DEVICE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }

__HIPIFY_DEVICE int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__HIPIFY_DEVICE int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__HIPIFY_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__HIPIFY_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
__HIPIFY_DEVICE unsigned __sad(int a, int b, unsigned sum) { return sum + (a > b ? unsigned(a) - b : unsigned(b) - a); }
__HIPIFY_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }

// CUDA selects with four nibbles, AMD's instruction with four bytes.
__HIPIFY_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const unsigned pairs = (selector & 0x77) | (selector & 0x7700) << 8;
  return __builtin_amdgcn_perm(high, low, (pairs | pairs << 4) & 0x07070707);
}

__HIPIFY_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return ((unsigned long long)high << 32 | low) << (shift & 31) >> 32;
}
__HIPIFY_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_amdgcn_alignbit(high, low, shift);
}
__HIPIFY_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
__HIPIFY_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

#if __HIPIFY_SINCE_SM(61)
// The device library uses the target's dot-product instruction where there is one.
namespace __hipify {
typedef char signed_bytes __attribute__((ext_vector_type(4)));
typedef unsigned char unsigned_bytes __attribute__((ext_vector_type(4)));
extern "C" __device__ __attribute__((const)) int __ockl_sdot4(signed_bytes, signed_bytes, int, bool saturate);
extern "C" __device__ __attribute__((const)) unsigned __ockl_udot4(unsigned_bytes, unsigned_bytes, unsigned, bool saturate);
} // namespace __hipify

#define __HIPIFY_DOT(Int, Bytes, Shorts, Vector, dot4)                                             \
  __HIPIFY_DEVICE Int __dp4a(Int a, Int b, Int sum) {                                              \
    using namespace __hipify;                                                                      \
    return dot4(bit_cast<Vector>(a), bit_cast<Vector>(b), sum, false);                             \
  }                                                                                                \
  __HIPIFY_DEVICE Int __dp4a(Bytes a, Bytes b, Int sum) {                                          \
    return __dp4a(__hipify::bit_cast<Int>(a), __hipify::bit_cast<Int>(b), sum);                    \
  }                                                                                                \
  __HIPIFY_DEVICE Int __dp2a_lo(Shorts a, Bytes b, Int sum) { return unsigned(sum) + a.x * b.x + a.y * b.y; } \
  __HIPIFY_DEVICE Int __dp2a_hi(Shorts a, Bytes b, Int sum) { return unsigned(sum) + a.x * b.z + a.y * b.w; } \
  __HIPIFY_DEVICE Int __dp2a_lo(Int a, Int b, Int sum) {                                           \
    return __dp2a_lo(__hipify::bit_cast<Shorts>(a), __hipify::bit_cast<Bytes>(b), sum);            \
  }                                                                                                \
  __HIPIFY_DEVICE Int __dp2a_hi(Int a, Int b, Int sum) {                                           \
    return __dp2a_hi(__hipify::bit_cast<Shorts>(a), __hipify::bit_cast<Bytes>(b), sum);            \
  }
__HIPIFY_DOT(int, char4, short2, signed_bytes, __ockl_sdot4)
__HIPIFY_DOT(unsigned, uchar4, ushort2, unsigned_bytes, __ockl_udot4)
#undef __HIPIFY_DOT
#endif
