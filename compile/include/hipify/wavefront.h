// What rocPRIM needs of HIP's device language beyond CUDA's. It works on whole wavefronts, so
// `rocm_begin.h` gives it these in place of the functions on a warp of 32.
#pragma once

#include "../cuda_bf16.h"

// HIP's headers bring these along, and rocPRIM counts on it.
#include <algorithm>
#include <chrono>
#include <tuple>

#define HIP_DYNAMIC_SHARED(Element, name) extern __shared__ Element name[];
#define __hip_assert assert

__HIPIFY_DEVICE unsigned __lane_id() { return __hipify::wavefront_lane(); }
__HIPIFY_DEVICE unsigned long long __wavefront_ballot(int predicate) { return __builtin_amdgcn_ballot_w64(predicate); }
__HIPIFY_DEVICE int __wavefront_any(int predicate) { return __wavefront_ballot(predicate) != 0; }
__HIPIFY_DEVICE int __wavefront_all(int predicate) { return __wavefront_ballot(!predicate) == 0; }

#define __HIPIFY_ROW(name, source)                                                                 \
  template <class Value> __HIPIFY_DEVICE Value __wavefront_##name(__HIPIFY_MAYBE_UNSET Value value, unsigned operand, unsigned width) { \
    return __hipify::read_lane(value, __hipify::source(operand, width));                           \
  }
__HIPIFY_ROW(shfl, source_at)
__HIPIFY_ROW(shfl_up, source_up)
__HIPIFY_ROW(shfl_down, source_down)
__HIPIFY_ROW(shfl_xor, source_xor)
#undef __HIPIFY_ROW

__HIPIFY_DEVICE unsigned long long __bitextract_u64(unsigned long long bits, unsigned offset, unsigned width) {
  return bits >> (offset & 63) & ((1ull << (width & 63)) - 1);
}
__HIPIFY_DEVICE unsigned __bitextract_u32(unsigned bits, unsigned offset, unsigned width) { return __builtin_amdgcn_ubfe(bits, offset, width); }
__HIPIFY_DEVICE unsigned __bitinsert_u32(unsigned into, unsigned bits, unsigned offset, unsigned width) {
  const unsigned mask = ((1u << (width & 31)) - 1) << (offset & 31);
  return (into & ~mask) | (bits << (offset & 31) & mask);
}

// Templates, so that they give way to the overloads that programs write because CUDA lacks these.
#define __HIPIFY_ROW(name)                                                                         \
  template <class Word, class... Operands>                                                         \
  __HIPIFY_DEVICE typename __hipify::enable_if<__is_same(Word, unsigned long), Word>::type name(Word* address, Operands... operands) { \
    return name(reinterpret_cast<unsigned long long*>(address), operands...);                      \
  }
__HIPIFY_ROW(atomicAdd)
__HIPIFY_ROW(atomicCAS)
__HIPIFY_ROW(atomicMax)
__HIPIFY_ROW(atomicMin)
#undef __HIPIFY_ROW

namespace __hipify {
// rocPRIM counts in pairs with HIP's `uint2`, which has arithmetic.
struct __align__(8) counter_pair {
  unsigned x, y;
  counter_pair() = default;
  __HIPIFY_BOTH constexpr counter_pair(unsigned both) : x(both), y(both) {}
  __HIPIFY_BOTH constexpr counter_pair(unsigned first, unsigned second) : x(first), y(second) {}
  __HIPIFY_BOTH counter_pair operator+(counter_pair other) const { return {x + other.x, y + other.y}; }
  __HIPIFY_BOTH counter_pair operator-(counter_pair other) const { return {x - other.x, y - other.y}; }
};

template <class Element, unsigned Count> struct vector_of { struct type { Element elements[Count]; }; };
#define __HIPIFY_VECTOR(name, Element, count) template <> struct vector_of<Element, count> { typedef name##count type; };
#define __HIPIFY_ROW(name, Element, ...)                                                           \
  __HIPIFY_VECTOR(name, Element, 1) __HIPIFY_VECTOR(name, Element, 2) __HIPIFY_VECTOR(name, Element, 3) __HIPIFY_VECTOR(name, Element, 4)
__HIPIFY_VECTOR_TYPES(__HIPIFY_ROW)
__HIPIFY_ROW(char, char, )
#undef __HIPIFY_ROW
#undef __HIPIFY_VECTOR
} // namespace __hipify
template <class Element, unsigned Count> using HIP_vector_type = typename __hipify::vector_of<Element, Count>::type;
