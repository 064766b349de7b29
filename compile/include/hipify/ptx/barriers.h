// Named barriers and `mbarrier`. AMD's one barrier is for the whole block, so the others count in shared memory.
#pragma once

#include "memory.h"
#include "warp.h"

namespace __hipify::ptx {

// Only one barrier at a time can wait for all threads, so its name does not matter.
template <class F> __HIPIFY_DEVICE void block_sync(u32) { __syncthreads(); }

// `.and` counts the threads that say no, and the others those that say yes.
template <class F> __HIPIFY_DEVICE bool counts(pred a) { return a != F::has(dot_and); }
template <class F, class T> __HIPIFY_DEVICE T verdict(u32 count) { return F::has(dot_and) ? count == 0 : T(count); }

template <class F, class T> __HIPIFY_DEVICE T block_reduce(u32, pred a) { return verdict<F, T>(__syncthreads_count(counts<F>(a))); }

template <class State> __HIPIFY_DEVICE State load_state(State* at) {
  return acquired<form<dot_acquire, dot_cta>>(load_coherent<__MEMORY_SCOPE_WRKGRP>(at));
}
template <class State, class Update> __HIPIFY_DEVICE State update_state(State* at, Update update) {
  release<form<dot_release, dot_cta>>();
  return atomic_update(at, update);
}

struct alignas(8) named_barrier {
  u16 warps, votes;
  // Of the round that ended last.
  u16 result, round;
};

constexpr u32 barrier_count = 16;

__HIPIFY_DEVICE named_barrier* barrier_named(u32 name) {
  __shared__ named_barrier barriers[barrier_count];
  return barriers + name % barrier_count;
}

// A kernel with such barriers starts with this.
__HIPIFY_DEVICE void clear_barriers() {
  for (u32 name = 0; name < barrier_count && thread_rank() == 0; name++) *barrier_named(name) = {};
  __syncthreads();
}

// A warp counts as 32 threads however many it has. Returns the round that it arrived in.
__HIPIFY_DEVICE u16 arrive(u32 name, u32 threads, bool vote) {
  __syncwarp();
  const u32 votes = __popc(ballot(vote)), leader = __builtin_ctz(ballot(true));
  const auto with_this_warp = [&](named_barrier old) {
    const u16 warps = old.warps + 1, all_votes = old.votes + votes;
    return warps * 32u < threads ? named_barrier{warps, all_votes, old.result, old.round} : named_barrier{0, 0, all_votes, u16(old.round + 1)};
  };
  const u16 round = lane() == leader ? update_state(barrier_named(name), with_this_warp).round : 0;
  return from_lane(round, leader);
}

__HIPIFY_DEVICE u32 arrive_and_wait(u32 name, u32 threads, bool vote) {
  const u16 round = arrive(name, threads, vote);
  named_barrier state;
  while ((state = load_state(barrier_named(name))).round == round) __builtin_amdgcn_s_sleep(1);
  return state.result;
}

template <class F> __HIPIFY_DEVICE void counted_arrive(u32 name, u32 threads) { arrive(name, threads, false); }
template <class F> __HIPIFY_DEVICE void counted_sync(u32 name, u32 threads) { arrive_and_wait(name, threads, false); }
template <class F, class T> __HIPIFY_DEVICE T counted_reduce(u32 name, u32 threads, pred a) {
  return verdict<F, T>(arrive_and_wait(name, threads, counts<F>(a)));
}

struct alignas(8) memory_barrier {
  u32 pending;
  u32 expected : 31, phase : 1;
};

template <class F> __HIPIFY_DEVICE void mbarrier_init(void* at, u32 count) { *static_cast<memory_barrier*>(at) = {count, count, 0}; }

// Returns the state before the arrival, which programs cannot look into.
template <class F> __HIPIFY_DEVICE u64 mbarrier_arrive(void* at, u32 count = 1) {
  return bits(update_state(static_cast<memory_barrier*>(at), [&](memory_barrier old) {
    const u32 expected = old.expected - (F::has(dot_arrive_drop) ? count : 0);
    return old.pending == count ? memory_barrier{expected, expected, !old.phase} : memory_barrier{old.pending - count, expected, old.phase};
  }));
}

// It never waits, so a time limit does not matter.
template <class F> __HIPIFY_DEVICE pred mbarrier_test(void* at, u64 state, u32 = 0) {
  const u32 phase = F::has(dot_parity) ? state & 1 : from_bits<memory_barrier>(state).phase;
  return load_state(static_cast<memory_barrier*>(at)).phase != phase;
}
template <class F> __HIPIFY_DEVICE u32 mbarrier_pending(u64 state) { return from_bits<memory_barrier>(state).pending; }

// The copies are done already. Without `.noinc`, the arrival cancels the increment that comes with it.
template <class F> __HIPIFY_DEVICE void mbarrier_copies_done(void* at) {
  if (F::has(dot_noinc)) mbarrier_arrive<F>(at);
}

} // namespace __hipify::ptx
