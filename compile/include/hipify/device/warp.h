// Shuffles, votes, matches and reductions on a warp of 32. A wavefront of 64 holds two such warps,
// and each sees only its own half.
#pragma once

#include "../traits.h"

// A lane may pass a value that it never set, if no lane uses it.
#define __HIPIFY_MAYBE_UNSET __attribute__((maybe_undef))

// Where the lanes in `mask` wait for each other, and how they then exchange words and bits. In lockstep they are there
// together already, but `hipify-ptx` takes these over in a kernel whose threads it lets run on their own.
#if defined(__HIPIFY_MEETINGS_EXPOSED__)
extern "C" __device__ void __hipify_meet(unsigned mask);
extern "C" __device__ int __hipify_permute(int source, __HIPIFY_MAYBE_UNSET int word);
extern "C" __device__ unsigned long long __hipify_vote(int predicate);
#else
extern "C" __HIPIFY_DEVICE void __hipify_meet(unsigned) {}
extern "C" __HIPIFY_DEVICE int __hipify_permute(int source, __HIPIFY_MAYBE_UNSET int word) { return __builtin_amdgcn_ds_bpermute(source, word); }
extern "C" __HIPIFY_DEVICE unsigned long long __hipify_vote(int predicate) { return __builtin_amdgcn_ballot_w64(predicate); }
#endif

namespace __hipify {

__HIPIFY_DEVICE unsigned wavefront_lane() {
  const unsigned low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  const unsigned lane = __HIPIFY_WAVEFRONT__ == 64 ? __builtin_amdgcn_mbcnt_hi(~0u, low) : low;
  __builtin_assume(lane < __HIPIFY_WAVEFRONT__);
  return lane;
}
__HIPIFY_DEVICE unsigned warp_lane() { return wavefront_lane() & 31; }
__HIPIFY_DEVICE unsigned lanes_below() { return (1u << warp_lane()) - 1; }

// The `value` of the wavefront's lane `source`. Any type that can be copied bytewise will do.
template <class Value> __HIPIFY_DEVICE Value read_lane(__HIPIFY_MAYBE_UNSET Value value, unsigned source) {
  int words[(sizeof value + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof value);
#pragma unroll
  for (int& word : words) word = __hipify_permute(source << 2, word);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

// The source lane of each kind of shuffle, within segments of `width` lanes.
__HIPIFY_DEVICE unsigned source_at(unsigned index, unsigned width) {
  return (wavefront_lane() & ~(width - 1)) | (index & (width - 1));
}
__HIPIFY_DEVICE unsigned source_up(unsigned delta, unsigned width) {
  const unsigned lane = wavefront_lane();
  return (lane & (width - 1)) >= delta ? lane - delta : lane;
}
__HIPIFY_DEVICE unsigned source_down(unsigned delta, unsigned width) {
  const unsigned lane = wavefront_lane();
  return (lane & (width - 1)) + delta < width ? lane + delta : lane;
}
// A lane may read from an earlier segment, but not from a later one.
__HIPIFY_DEVICE unsigned source_xor(unsigned mask, unsigned width) {
  const unsigned lane = wavefront_lane(), source = lane ^ mask;
  return mask < width || source < lane ? source : lane;
}

// The `value` of this warp's lane `index`.
template <class Value> __HIPIFY_DEVICE Value from_lane(Value value, unsigned index) {
  return read_lane(value, source_at(index, 32));
}

__HIPIFY_DEVICE unsigned own_half(unsigned long long lanes) { return lanes >> (wavefront_lane() & 32); }
__HIPIFY_DEVICE unsigned ballot(bool predicate) { return own_half(__hipify_vote(predicate)); }

// Lanes that did not arrive here, having exited or never existed, take no part.
__HIPIFY_DEVICE unsigned participants(unsigned mask) { return __hipify_meet(mask), mask & ballot(true); }

// Folds the values of the lanes in `mask` and gives each the result. `combine` must commute.
template <class Value, class Combine> __HIPIFY_DEVICE Value reduce_lanes(unsigned mask, Value value, Combine combine) {
  mask = participants(mask);
  if (mask == ~0u) {
#pragma unroll
    for (int distance = 16; distance; distance /= 2) value = combine(value, read_lane(value, source_xor(distance, 32)));
    return value;
  }
  Value result = from_lane(value, __builtin_ctz(mask));
  while (mask &= mask - 1) result = combine(result, from_lane(value, __builtin_ctz(mask)));
  return result;
}

// Each round settles one distinct value. All lanes stay in the loop so that all take part in each vote.
template <class Bits> __HIPIFY_DEVICE unsigned match_any(unsigned mask, Bits bits) {
  unsigned peers = 0;
  for (unsigned open = participants(mask); open;) {
    const bool equal = from_lane(bits, __builtin_ctz(open)) == bits;
    const unsigned group = ballot(equal) & open;
    if (equal) peers = group;
    open &= ~group;
  }
  return peers;
}

template <class Bits> __HIPIFY_DEVICE unsigned match_all(unsigned mask, Bits bits, int* all_equal) {
  *all_equal = (ballot(from_lane(bits, __builtin_ctz(participants(mask))) != bits) & mask) == 0;
  return *all_equal ? mask : 0;
}

} // namespace __hipify

__HIPIFY_DEVICE unsigned __activemask() { return __hipify::own_half(__builtin_amdgcn_ballot_w64(true)); }
__HIPIFY_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) { return __hipify_meet(mask), __hipify::ballot(predicate) & mask; }
__HIPIFY_DEVICE int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
__HIPIFY_DEVICE int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }
__HIPIFY_DEVICE int __uni_sync(unsigned mask, int predicate) { return __all_sync(mask, predicate) | !__any_sync(mask, predicate); }
__HIPIFY_DEVICE unsigned __ballot(int predicate) { return __hipify::ballot(predicate); }
__HIPIFY_DEVICE int __any(int predicate) { return __any_sync(~0u, predicate); }
__HIPIFY_DEVICE int __all(int predicate) { return __all_sync(~0u, predicate); }

// Overloads, not templates, so that arguments convert as they do with nvcc. The forms without a
// mask are those of GPUs before sm_70.
#define __HIPIFY_SHUFFLE(Value, name, Operand, source)                                             \
  __HIPIFY_DEVICE Value name##_sync(unsigned mask, __HIPIFY_MAYBE_UNSET Value value, Operand operand, int width = 32) { \
    __hipify_meet(mask);                                                                           \
    return __hipify::read_lane(value, __hipify::source(operand & 31, width));                      \
  }                                                                                                \
  __HIPIFY_DEVICE Value name(__HIPIFY_MAYBE_UNSET Value value, Operand operand, int width = 32) {  \
    return __hipify::read_lane(value, __hipify::source(operand & 31, width));                      \
  }
#define __HIPIFY_SHUFFLES(Value)                                                                   \
  __HIPIFY_SHUFFLE(Value, __shfl, int, source_at)                                                  \
  __HIPIFY_SHUFFLE(Value, __shfl_up, unsigned, source_up)                                          \
  __HIPIFY_SHUFFLE(Value, __shfl_down, unsigned, source_down)                                      \
  __HIPIFY_SHUFFLE(Value, __shfl_xor, int, source_xor)

#define __HIPIFY_NUMBERS(row)                                                                      \
  row(int) row(unsigned) row(long) row(unsigned long) row(long long) row(unsigned long long) row(float) row(double)
__HIPIFY_NUMBERS(__HIPIFY_SHUFFLES)

#if __HIPIFY_SINCE_SM(70)
#define __HIPIFY_ROW(Value)                                                                        \
  __HIPIFY_DEVICE unsigned __match_any_sync(unsigned mask, Value value) {                          \
    return __hipify::match_any(mask, __hipify::to_bits(value));                                    \
  }                                                                                                \
  __HIPIFY_DEVICE unsigned __match_all_sync(unsigned mask, Value value, int* all_equal) {          \
    return __hipify::match_all(mask, __hipify::to_bits(value), all_equal);                         \
  }
__HIPIFY_NUMBERS(__HIPIFY_ROW)
#undef __HIPIFY_ROW
#endif

#if __HIPIFY_SINCE_SM(80)
#define __HIPIFY_ROW(name, Int, expression)                                                        \
  __HIPIFY_DEVICE Int __reduce_##name##_sync(unsigned mask, Int value) {                           \
    return __hipify::reduce_lanes(mask, value, [](Int a, Int b) -> Int { return expression; });    \
  }
__HIPIFY_ROW(add, int, unsigned(a) + b)
__HIPIFY_ROW(add, unsigned, a + b)
__HIPIFY_ROW(min, int, a < b ? a : b)
__HIPIFY_ROW(min, unsigned, a < b ? a : b)
__HIPIFY_ROW(max, int, a > b ? a : b)
__HIPIFY_ROW(max, unsigned, a > b ? a : b)
__HIPIFY_ROW(and, unsigned, a & b)
__HIPIFY_ROW(or, unsigned, a | b)
__HIPIFY_ROW(xor, unsigned, a ^ b)
#undef __HIPIFY_ROW
#endif
