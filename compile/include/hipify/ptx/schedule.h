// Decides which threads of a wavefront may go on, in a kernel that `hipify-ptx` has cut into pieces.
#pragma once

#include "../device/warp.h"
#include "values.h"

// Where the threads have been brought together, the hooks of `warp.h` do what they do in any kernel.
__HIPIFY_ROUTINE void __hipify_meet(unsigned) {}
__HIPIFY_ROUTINE int __hipify_permute(int source, __HIPIFY_MAYBE_UNSET int word) { return __builtin_amdgcn_ds_bpermute(source, word); }
__HIPIFY_ROUTINE unsigned long long __hipify_vote(int predicate) { return __builtin_amdgcn_ballot_w64(predicate); }

namespace __hipify::ptx {

// What a thread waits for before its next piece. `write` is a round of a spin loop. `join` is the end of a branch,
// where lanes gather as they would in lockstep, unless that may keep others waiting.
enum class wait : u32 { nothing, write, warp, join, block, ended };

__HIPIFY_DEVICE u64 lanes_with(bool predicate) { return __builtin_amdgcn_ballot_w64(predicate); }
__HIPIFY_DEVICE u32 of_first(u64 lanes, u32 value) { return __builtin_amdgcn_readlane(value, __builtin_ctzll(lanes)); }

// Whether all threads in `mask` are at a warp function with the same mask. Those that have ended or stand at a barrier
// will not come.
__HIPIFY_DEVICE bool has_met(wait state, u32 mask) {
  const u32 awaited = mask & ballot(state < wait::block);
  bool met = false;
  for (u64 open = lanes_with(state == wait::warp); open;) {
    const bool is_here = (state == wait::warp) & (mask == of_first(open, mask));
    met |= is_here & ((awaited & ~ballot(is_here)) == 0);
    open &= ~lanes_with(is_here);
  }
  return met;
}

__HIPIFY_DEVICE bool is_at_innermost_join(wait state, u32 depth) {
  u32 innermost = 0;
  while (const u64 deeper = lanes_with((state == wait::join) & (depth > innermost))) innermost = of_first(deeper, depth);
  return (state == wait::join) & (depth == innermost);
}

// All lanes call this together. `detail` is a warp function's mask, or how many branches enclose a join; at a join
// outside any, lanes are known to keep nobody waiting. Returns `piece` to those that may run it, 0 to the others, and -1
// once all have ended.
__HIPIFY_ROUTINE int __hipify_take_turn(wait state, u32 detail, int piece) {
  const bool gives_way = (state == wait::join) & (detail > 0) & (lanes_with(state == wait::write) != 0);
  const bool may_run = (state <= wait::write) | gives_way | has_met(state, detail);
  if (lanes_with(may_run)) return may_run ? piece : 0;
  if (lanes_with(state == wait::join)) return is_at_innermost_join(state, detail) ? piece : 0;
  // Masks that contradict each other are undefined in CUDA. Going on is better than hanging.
  if (lanes_with(state == wait::warp)) return state == wait::warp ? piece : 0;
  if (!lanes_with(state == wait::block)) return -1;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  return state == wait::block ? piece : 0;
}

// The shuffles and votes of lanes that have met from different pieces.
__HIPIFY_ROUTINE void __hipify_exchange(const int* source, const int* word, int* read, int* vote, u64* votes) {
  *read = __hipify_permute(*source, *word);
  *votes = __hipify_vote(*vote);
  *vote = 0;
}

} // namespace __hipify::ptx
