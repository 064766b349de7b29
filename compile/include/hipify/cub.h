// CUB is hipCUB, corrected where that counts in wavefronts instead of warps of 32. Each correction
// renames hipCUB's version while its header is read, and then defines the name anew.
#pragma once

#if !__has_include(<hipcub/config.hpp>)
#error "CUB needs ROCm's hipCUB; install it (the package is hipcub-dev or libhipcub-dev)."
#endif

#include "../cuda/functional"
#include "../cuda/std/limits"
#include "radix_rank.h"
#include "rocm_begin.h"

// hipCUB's own would put it in an inline namespace, where ours could not replace a name.
#define HIPCUB_DISABLE_INLINE_NAMESPACE
#include <hipcub/config.hpp>
#include <rocprim/block/block_load.hpp>
#include <rocprim/block/block_store.hpp>

#undef HIPCUB_DEVICE_WARP_THREADS
#define HIPCUB_DEVICE_WARP_THREADS 32u

#define CUB_VERSION 200700
#define CUB_MAJOR_VERSION 2
#define CUB_MINOR_VERSION 7
#define CUB_SUBMINOR_VERSION 0
#define CUB_PTX_WARP_THREADS 32
#define CUB_WARP_THREADS(architecture) 32
#define CUB_RUNTIME_FUNCTION __host__
#define CUB_NS_QUALIFIER ::cub
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#define CubDebug(status) (status)
#define CubDebugExit(status) if (status) { exit(1); }

#define LaneId __wavefront_LaneId
#define WarpId __wavefront_WarpId
#define WarpMask __wavefront_WarpMask
#define LaneMaskLt __wavefront_LaneMaskLt
#define LaneMaskLe __wavefront_LaneMaskLe
#define LaneMaskGt __wavefront_LaneMaskGt
#define LaneMaskGe __wavefront_LaneMaskGe
#define WARP_ANY __wavefront_WARP_ANY
#define WARP_ALL __wavefront_WARP_ALL
#define WARP_BALLOT __wavefront_WARP_BALLOT
#define ShuffleUp __wavefront_ShuffleUp
#define ShuffleDown __wavefront_ShuffleDown
#include <hipcub/util_ptx.hpp>
#undef LaneId
#undef WarpId
#undef WarpMask
#undef LaneMaskLt
#undef LaneMaskLe
#undef LaneMaskGt
#undef LaneMaskGe
#undef WARP_ANY
#undef WARP_ALL
#undef WARP_BALLOT
#undef ShuffleUp
#undef ShuffleDown

namespace cub {
__HIPIFY_DEVICE unsigned LaneId() { return __hipify::warp_lane(); }
__HIPIFY_DEVICE unsigned WarpId() { return RowMajorTid(blockDim.x, blockDim.y, blockDim.z) / 32; }
__HIPIFY_DEVICE unsigned LaneMaskLt() { return __hipify::lanes_below(); }
__HIPIFY_DEVICE unsigned LaneMaskLe() { return LaneMaskLt() * 2 + 1; }
__HIPIFY_DEVICE unsigned LaneMaskGt() { return ~LaneMaskLe(); }
__HIPIFY_DEVICE unsigned LaneMaskGe() { return ~LaneMaskLt(); }
template <int Threads, int = 0> __HIPIFY_BOTH unsigned WarpMask(unsigned warp) {
  return ~0u >> (32 - Threads) << (Threads < 32 && 32 % Threads == 0 ? warp * Threads : 0);
}
__HIPIFY_DEVICE int WARP_ANY(int predicate, unsigned mask) { return __any_sync(mask, predicate); }
__HIPIFY_DEVICE int WARP_ALL(int predicate, unsigned mask) { return __all_sync(mask, predicate); }
__HIPIFY_DEVICE int WARP_BALLOT(int predicate, unsigned mask) { return __ballot_sync(mask, predicate); }
template <int Threads, class Value> __HIPIFY_DEVICE Value ShuffleUp(Value value, int distance, int first, unsigned mask) {
  __hipify_meet(mask);
  return __hipify::read_lane(value, __hipify::source_up(int(LaneId() % Threads) - distance >= first ? distance : 0, Threads));
}
template <int Threads, class Value> __HIPIFY_DEVICE Value ShuffleDown(Value value, int distance, int last, unsigned mask) {
  __hipify_meet(mask);
  return __hipify::read_lane(value, __hipify::source_down(int(LaneId() % Threads) + distance <= last ? distance : 0, Threads));
}
} // namespace cub

namespace rocprim {
__HIPIFY_DEVICE unsigned __warp_lane() { return __hipify::warp_lane(); }

// Logical warps of these sizes start anew in each warp of 32.
#define __HIPIFY_ROW(size) template <> __HIPIFY_DEVICE unsigned detail::logical_lane_id<size>() { return __warp_lane() % size; }
#define __HIPIFY_THREE(first) __HIPIFY_ROW(first) __HIPIFY_ROW((first + 1)) __HIPIFY_ROW((first + 2))
__HIPIFY_ROW(3) __HIPIFY_THREE(5) __HIPIFY_THREE(9) __HIPIFY_THREE(12) __HIPIFY_ROW(15)
__HIPIFY_THREE(17) __HIPIFY_THREE(20) __HIPIFY_THREE(23) __HIPIFY_THREE(26) __HIPIFY_THREE(29)
#undef __HIPIFY_THREE
#undef __HIPIFY_ROW
} // namespace rocprim

// Transposing through the whole block gives the same result, and works for any number of warps.
#define block_load_warp_transpose block_load_transpose
#define block_store_warp_transpose block_store_transpose
#define block_load_direct_warp_striped block_load_direct_warp_striped<32>
#define block_store_direct_warp_striped block_store_direct_warp_striped<32>
#define BlockExchange __wavefront_BlockExchange
#include <hipcub/block/block_exchange.hpp>
#include <hipcub/block/block_load.hpp>
#include <hipcub/block/block_store.hpp>
#undef block_load_warp_transpose
#undef block_store_warp_transpose
#undef block_load_direct_warp_striped
#undef block_store_direct_warp_striped
#undef BlockExchange

// The first three are what the others include, which must see the real `lane_id`.
#include <hipcub/block/block_merge_sort.hpp>
#include <hipcub/iterator/cache_modified_input_iterator.hpp>
#include <hipcub/warp/warp_exchange.hpp>
#define lane_id __warp_lane
#include <hipcub/warp/warp_load.hpp>
#include <hipcub/warp/warp_merge_sort.hpp>
#include <hipcub/warp/warp_store.hpp>
#undef lane_id

namespace cub {
template <class Value, int Width, int Items, bool TimeSliced = false, int Height = 1, int Depth = 1, int = 0>
class BlockExchange : public __wavefront_BlockExchange<Value, Width, Items, TimeSliced, Height, Depth> {
  static __HIPIFY_DEVICE int warp_start() { return WarpId() * 32 * Items; }

public:
  using __wavefront_BlockExchange<Value, Width, Items, TimeSliced, Height, Depth>::__wavefront_BlockExchange;

  template <class Output> __HIPIFY_DEVICE void BlockedToWarpStriped(Value (&input)[Items], Output (&output)[Items]) {
    int ranks[Items];
    for (int i = 0; i < Items; i++) ranks[i] = warp_start() + (LaneId() * Items + i) % 32 * Items + (LaneId() * Items + i) / 32;
    this->ScatterToBlocked(input, output, ranks);
  }
  template <class Output> __HIPIFY_DEVICE void WarpStripedToBlocked(Value (&input)[Items], Output (&output)[Items]) {
    int ranks[Items];
    for (int i = 0; i < Items; i++) ranks[i] = warp_start() + i * 32 + LaneId();
    this->ScatterToBlocked(input, output, ranks);
  }
  __HIPIFY_DEVICE void BlockedToWarpStriped(Value (&items)[Items]) { BlockedToWarpStriped(items, items); }
  __HIPIFY_DEVICE void WarpStripedToBlocked(Value (&items)[Items]) { WarpStripedToBlocked(items, items); }
};
} // namespace cub

#include "rocm_end.h"
