// Cooperative groups, counted in warps of 32.
#pragma once

#include "host_defines.h"

// Programs rely on getting this, as they do from NVIDIA's header.
#if !defined(__CUDACC_RTC__)
#include <stdint.h>
#endif

#if defined(__HIPIFY_GPU_COMPILER__)
#include "hipify/groups/block_groups.h"

namespace cooperative_groups {

// Large tiles bring their own shared memory, so this holds nothing.
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

__HIPIFY_DEVICE grid_group this_grid() { return {}; }
__HIPIFY_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned MaxBlockSize> __HIPIFY_DEVICE thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) { return {}; }
__HIPIFY_DEVICE thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

template <class Group> __HIPIFY_DEVICE void sync(const Group& group) { group.sync(); }
template <class Group> __HIPIFY_DEVICE void synchronize(const Group& group) { group.sync(); }
template <class Group> __HIPIFY_DEVICE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) { return group.thread_rank(); }
template <class Group> __HIPIFY_DEVICE auto group_size(const Group& group) -> decltype(group.size()) { return group.size(); }

template <class Group, class Function, class... Arguments>
__HIPIFY_DEVICE void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__HIPIFY_DEVICE auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments)
    -> __decay(decltype(function(static_cast<Arguments&&>(arguments)...))) {
  __decay(decltype(function(static_cast<Arguments&&>(arguments)...))) result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

#define __HIPIFY_ROW(name, expression)                                                             \
  template <class Value> struct name {                                                             \
    __HIPIFY_DEVICE Value operator()(Value a, Value b) const { return expression; }                \
  };
__HIPIFY_ROW(plus, a + b)
__HIPIFY_ROW(less, b < a ? b : a)
__HIPIFY_ROW(greater, a < b ? b : a)
__HIPIFY_ROW(bit_and, a & b)
__HIPIFY_ROW(bit_or, a | b)
__HIPIFY_ROW(bit_xor, a ^ b)
#undef __HIPIFY_ROW

class cluster_group : public thread_block {
public:
  __HIPIFY_NO_CLUSTERS static unsigned block_rank(), num_blocks(), query_shared_rank(const void*);
  __HIPIFY_NO_CLUSTERS static dim3 block_index(), dim_blocks();
  template <class Value> __HIPIFY_NO_CLUSTERS static Value* map_shared_rank(Value*, int);
};
__HIPIFY_NO_CLUSTERS cluster_group this_cluster();

} // namespace cooperative_groups
#endif
