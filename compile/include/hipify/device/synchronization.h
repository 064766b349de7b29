// Barriers, fences, the clock and sleeping.
#pragma once

#include "warp.h"

__HIPIFY_DEVICE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__HIPIFY_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__HIPIFY_DEVICE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

__HIPIFY_DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// A wavefront runs in lockstep, so only the compiler and the memory pipeline need holding back.
__HIPIFY_DEVICE void __syncwarp(unsigned mask = ~0u) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __hipify_meet(mask);
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Every thread clears the count, because any one of them may have exited.
__HIPIFY_DEVICE int __syncthreads_count(int predicate) {
  __shared__ int count;
  __scoped_atomic_store_n(&count, 0, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  __syncthreads();
  if (predicate) __scoped_atomic_fetch_add(&count, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  __syncthreads();
  const int result = count;
  __syncthreads();
  return result;
}
__HIPIFY_DEVICE int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
__HIPIFY_DEVICE int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }
__HIPIFY_UNLESS_OWN int syncthreads_count(bool predicate) { return __syncthreads_count(predicate); }
__HIPIFY_UNLESS_OWN bool syncthreads_or(bool predicate) { return __syncthreads_or(predicate); }
__HIPIFY_UNLESS_OWN bool syncthreads_and(bool predicate) { return __syncthreads_and(predicate); }

// Named barriers are lowered with the program's own inline PTX.
__HIPIFY_DEVICE void __barrier_sync(unsigned) { __syncthreads(); }
__HIPIFY_DEVICE void __barrier_sync_count(unsigned name, unsigned threads) {
  __asm__ volatile("barrier.sync %0, %1;" : : "r"(name), "r"(threads) : "memory");
}

// From gfx11 on the cycle counter is too short to time anything, so the steady clock stands in.
__HIPIFY_DEVICE long long clock64() {
  return __HIPIFY_GFX_MAJOR__ >= 11 ? __builtin_readsteadycounter() : __builtin_readcyclecounter();
}

#if __HIPIFY_SINCE_SM(70)
// CUDA promises between no time and twice the time. One step is at most 64 cycles.
__HIPIFY_DEVICE void __nanosleep(unsigned nanoseconds) {
  const unsigned longest = 1000000, step = 64;
  for (unsigned slept = 0; slept < nanoseconds && slept < longest; slept += step) __builtin_amdgcn_s_sleep(1);
}
#endif

// Kernels in a stream never overlap here, so there is nothing to wait for or to release early.
__HIPIFY_DEVICE void cudaGridDependencySynchronize() {}
__HIPIFY_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {}
