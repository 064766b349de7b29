// Decides which threads of a wavefront may go on, in a kernel that `hipify-ptx` has cut into pieces.
#pragma once

#include "../device/warp.h"
#include "values.h"

namespace __hipify::ptx {

// What a thread waits for before its next piece.
enum class wait : u32 { nothing, warp, block, ended };

__HIPIFY_DEVICE bool in_any_lane(bool predicate) { return __builtin_amdgcn_ballot_w64(predicate) != 0; }

// Whether all threads in `mask` are at a warp function with the same mask. Those that have ended or stand at a barrier
// will not come.
__HIPIFY_DEVICE bool has_met(wait state, u32 mask) {
  const u32 awaited = mask & ballot(state == wait::nothing || state == wait::warp);
  bool met = false;
  for (u64 open = __builtin_amdgcn_ballot_w64(state == wait::warp); open;) {
    const bool is_here = (state == wait::warp) & (mask == u32(__builtin_amdgcn_readlane(mask, __builtin_ctzll(open))));
    met |= is_here & ((awaited & ~ballot(is_here)) == 0);
    open &= ~__builtin_amdgcn_ballot_w64(is_here);
  }
  return met;
}

// All lanes call this together. Returns `piece` to those that may run it, 0 to the others, and -1 once all have ended.
__HIPIFY_ROUTINE int __hipify_take_turn(wait state, u32 mask, int piece) {
  const bool may_run = (state == wait::nothing) | has_met(state, mask);
  if (in_any_lane(may_run)) return may_run ? piece : 0;
  // Masks that contradict each other are undefined in CUDA. Going on is better than hanging.
  if (in_any_lane(state == wait::warp)) return state == wait::warp ? piece : 0;
  if (!in_any_lane(state == wait::block)) return -1;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  return state == wait::block ? piece : 0;
}

} // namespace __hipify::ptx
