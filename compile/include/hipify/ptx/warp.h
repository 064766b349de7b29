// Special registers, and the instructions that a warp of 32 executes together.
#pragma once

#include "../device/builtin_variables.h"
#include "../device/synchronization.h"
#include "../device/warp.h"
#include "integers.h"

// `hipify-ptx` turns a call of this into a return from the kernel.
extern "C" __device__ __attribute__((noreturn)) void __hipify_exit();

namespace __hipify::ptx {

__HIPIFY_DEVICE u32 lane() { return warp_lane(); }
__HIPIFY_DEVICE u32 thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
__HIPIFY_DEVICE u64 cycles() { return clock64(); }

__HIPIFY_DEVICE u64 nanoseconds() {
#if defined(__gfx908__) || defined(__gfx90a__)
  const u64 tick = 40;
#else
  const u64 tick = 10;
#endif
  return __builtin_readsteadycounter() * tick;
}

__HIPIFY_DEVICE u32 dynamic_shared_bytes() {
  const int group_segment_size = 7; // In words of the dispatch packet.
  return ((const u32*)__builtin_amdgcn_dispatch_ptr())[group_segment_size] - __builtin_amdgcn_groupstaticsize();
}

template <class F> __HIPIFY_DEVICE void trap() { __builtin_trap(); }
template <class F> __HIPIFY_DEVICE void exit_thread() { __hipify_exit(); }
template <class F, class T> __HIPIFY_DEVICE void nanosleep(T time) { __nanosleep(time); }

template <class F> __HIPIFY_DEVICE void sync_warp(u32 mask) { __syncwarp(mask); }
template <class F, class T> __HIPIFY_DEVICE T activemask() { return __activemask(); }

// `bounds` has the last lane of a segment (for `.up` the first) in its low bits, and the bits that tell segments apart
// above them.
template <class F, class T> __HIPIFY_DEVICE with_predicate<T> shfl(T value, u32 operand, u32 bounds, u32 mask = ~0u) {
  __hipify_meet(mask);
  const int own = lane(), b = operand & 31, segment = bounds >> 8 & 31;
  const int limit = (own & segment) | (bounds & 31 & ~segment);
  const int source = F::has(dot_up) ? own - b : F::has(dot_down) ? own + b : F::has(dot_bfly) ? own ^ b : (own & segment) | (b & ~segment);
  const bool is_inside = F::has(dot_up) ? source >= limit : source <= limit;
  return {from_lane(value, is_inside ? source : own), is_inside};
}

template <class F, class T> __HIPIFY_DEVICE T vote(pred a, u32 mask = ~0u) {
  if (F::has(dot_ballot)) return __ballot_sync(mask, a);
  return F::has(dot_all) ? __all_sync(mask, a) : F::has(dot_any) ? __any_sync(mask, a) : __uni_sync(mask, a);
}

template <class F, class T> __HIPIFY_DEVICE u32 match_any(T a, u32 mask) { return __match_any_sync(mask, a); }
template <class F, class T> __HIPIFY_DEVICE with_predicate<u32> match_all(T a, u32 mask) {
  int are_equal;
  const u32 lanes = __match_all_sync(mask, a, &are_equal);
  return {lanes, are_equal != 0};
}

template <class F, class T> __HIPIFY_DEVICE T redux(T a, u32 mask) {
  return reduce_lanes(mask, a, [](T x, T y) {
    return F::has(dot_add) ? add<F, T>(x, y) : F::has(dot_min) ? min<F, T>(x, y) : F::has(dot_max) ? max<F, T>(x, y) : combine<F>(x, y);
  });
}

template <class F> __HIPIFY_DEVICE with_predicate<u32> elect(u32 mask) {
  const u32 leader = __builtin_ctz(__ballot_sync(mask, true));
  return {leader, lane() == leader};
}

} // namespace __hipify::ptx
