// Scans over a tile or a coalesced group.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class Group, class Value, class Combine = plus<Value>>
__HIPIFY_DEVICE Value inclusive_scan(const Group& group, const Value& value, Combine&& combine = {}) {
  return group.__inclusive_scan(value, combine);
}

template <class Group, class Value, class Combine = plus<Value>>
__HIPIFY_DEVICE Value exclusive_scan(const Group& group, const Value& value, Combine&& combine = {}) {
  const Value before = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? Value{} : before;
}

// Folds the group's total into an atomic, and gives every thread the atomic's old value.
template <class Group, class Atomic, class Value, class Combine>
__HIPIFY_DEVICE Value __claim(const Group& group, Atomic& total, Value scanned, Combine& combine) {
  Value old{};
  if (group.thread_rank() == group.size() - 1) old = total.__update([&](Value before) { return combine(before, scanned); });
  return group.shfl(old, group.size() - 1);
}

template <class Group, class Atomic, class Value, class Combine = plus<Value>>
__HIPIFY_DEVICE Value inclusive_scan_update(const Group& group, Atomic&& total, const Value& value, Combine&& combine = {}) {
  const Value scanned = inclusive_scan(group, value, combine);
  return combine(__claim(group, total, scanned, combine), scanned);
}

template <class Group, class Atomic, class Value, class Combine = plus<Value>>
__HIPIFY_DEVICE Value exclusive_scan_update(const Group& group, Atomic&& total, const Value& value, Combine&& combine = {}) {
  const Value scanned = inclusive_scan(group, value, combine);
  const Value old = __claim(group, total, scanned, combine), before = group.shfl_up(scanned, 1);
  return group.thread_rank() == 0 ? old : combine(old, before);
}

} // namespace cooperative_groups
