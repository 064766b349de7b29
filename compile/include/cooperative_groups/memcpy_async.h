// Copies that a group shares.
#pragma once

#include "../cooperative_groups.h"
#include "../hipify/copy.h"

namespace cooperative_groups {

template <class Group> __HIPIFY_DEVICE void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
  __hipify::copy_share(to, from, bytes, group.thread_rank(), group.size());
}

template <class Group, class Value>
__HIPIFY_DEVICE void memcpy_async(const Group& group, Value* to, size_t to_count, const Value* from, size_t from_count) {
  memcpy_async(group, to, from, min(to_count, from_count) * sizeof(Value));
}

template <class Group> __HIPIFY_DEVICE void wait(const Group& group) { group.sync(); }
template <unsigned Stages, class Group> __HIPIFY_DEVICE void wait_prior(const Group& group) { group.sync(); }

} // namespace cooperative_groups
