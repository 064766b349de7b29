// Asynchronous copies by one thread. Ours are done on return, so there is nothing to wait for.
#pragma once

#include "cuda_awbarrier_primitives.h"

// `bytes` is 4, 8 or 16 and both addresses are aligned to it. The last `zeros` bytes are not read.
__HIPIFY_DEVICE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), bytes - zeros);
  __builtin_memset(static_cast<char*>(to) + (bytes - zeros), 0, zeros);
}
__HIPIFY_DEVICE void __pipeline_commit() {}
__HIPIFY_DEVICE void __pipeline_wait_prior(size_t) {}
__HIPIFY_DEVICE void __pipeline_arrive_on(__mbarrier_t*) {}
