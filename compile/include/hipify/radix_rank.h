// rocPRIM's radix rank takes `threadIdx.x` for a thread's place in the block, which breaks
// `BlockRadixSort` in a block of two or three dimensions. CUB and Thrust both read this first.
#pragma once

#include "rocm_begin.h"

#if defined(__HIPIFY_GPU_COMPILER__)
// What that header includes, which must see the real `block_thread_id`.
#include <rocprim/block/block_scan.hpp>
#include <rocprim/intrinsics.hpp>

namespace rocprim {
namespace detail {
template <unsigned> __HIPIFY_DEVICE unsigned __place_in_block() { return flat_block_thread_id(); }
} // namespace detail
} // namespace rocprim

#define block_thread_id __place_in_block
#include <rocprim/block/detail/block_radix_rank_match.hpp>
#undef block_thread_id
#endif

#include "rocm_end.h"
