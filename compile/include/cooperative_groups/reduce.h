// Reductions over a tile or a coalesced group.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class Group, class Value, class Combine>
__HIPIFY_DEVICE auto reduce(const Group& group, const Value& value, Combine&& combine) -> __decay(decltype(combine(value, value))) {
  return group.template __reduce<__decay(decltype(combine(value, value)))>(value, combine);
}

// `Atomic` is a `cuda::atomic` or `cuda::atomic_ref`.
template <class Group, class Atomic, class Value, class Combine>
__HIPIFY_DEVICE void reduce_update_async(const Group& group, Atomic&& total, const Value& value, Combine&& combine) {
  const auto sum = reduce(group, value, combine);
  if (group.thread_rank() == 0) total.__update([&](decltype(sum) old) { return combine(old, sum); });
}

template <class Group, class Atomic, class Value, class Combine>
__HIPIFY_DEVICE void reduce_store_async(const Group& group, Atomic&& total, const Value& value, Combine&& combine) {
  const auto sum = reduce(group, value, combine);
  if (group.thread_rank() != 0) return;
  if constexpr (__is_pointer(__decay(Atomic))) *total = sum;
  else total.store(sum);
}

} // namespace cooperative_groups
