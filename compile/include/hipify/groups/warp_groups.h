// Cooperative groups within one warp: tiles of at most 32 threads and coalesced groups.
#pragma once

#include "../language.h"

namespace cooperative_groups {

// Any group, by what it takes to synchronise it. The others derive from it and hide its members with quicker ones.
class thread_group {
public:
  enum class __kind { warp, block, grid };
  __HIPIFY_DEVICE thread_group(__kind kind, unsigned long long size, unsigned long long rank, unsigned lanes = ~0u)
      : __kind_(kind), __lanes(lanes), __size(size), __rank(rank) {}
  __HIPIFY_DEVICE unsigned long long size() const { return __size; }
  __HIPIFY_DEVICE unsigned long long num_threads() const { return __size; }
  __HIPIFY_DEVICE unsigned long long thread_rank() const { return __rank; }
  __HIPIFY_DEVICE void sync() const;
  __HIPIFY_DEVICE unsigned __mask() const { return __lanes; }

private:
  __kind __kind_;
  unsigned __lanes;
  unsigned long long __size, __rank;
};

// The collectives of a group of lanes. `Group` maps a rank to its lane with `__lane_of`.
template <class Group> class __lane_collectives : public thread_group {
  __HIPIFY_DEVICE const Group& self() const { return *static_cast<const Group*>(this); }

public:
  __HIPIFY_DEVICE explicit __lane_collectives(unsigned lanes)
      : thread_group(__kind::warp, __popc(lanes), __popc(lanes & __hipify::lanes_below()), lanes) {}

  __HIPIFY_DEVICE void sync() const { __syncwarp(self().__mask()); }
  __HIPIFY_DEVICE int any(int predicate) const { return __any_sync(self().__mask(), predicate); }
  __HIPIFY_DEVICE int all(int predicate) const { return __all_sync(self().__mask(), predicate); }
  __HIPIFY_DEVICE unsigned ballot(int predicate) const { return self().__by_rank(__ballot_sync(self().__mask(), predicate)); }

  template <class Value> __HIPIFY_DEVICE Value shfl(Value value, int rank) const {
    __hipify_meet(self().__mask());
    return __hipify::from_lane(value, self().__lane_of(unsigned(rank) % self().size()));
  }
  template <class Value> __HIPIFY_DEVICE Value shfl_up(Value value, unsigned delta) const {
    const unsigned rank = self().thread_rank();
    return shfl(value, rank >= delta ? rank - delta : rank);
  }
  template <class Value> __HIPIFY_DEVICE Value shfl_down(Value value, unsigned delta) const {
    const unsigned rank = self().thread_rank();
    return shfl(value, delta < self().size() - rank ? rank + delta : rank);
  }
  template <class Value> __HIPIFY_DEVICE unsigned match_any(Value value) const {
    return self().__by_rank(__hipify::match_any(self().__mask(), __hipify::to_bits(value)));
  }
  template <class Value> __HIPIFY_DEVICE unsigned match_all(Value value, int& all_equal) const {
    return self().__by_rank(__hipify::match_all(self().__mask(), __hipify::to_bits(value), &all_equal));
  }

  template <class Value, class Combine> __HIPIFY_DEVICE Value __inclusive_scan(Value value, Combine combine) const {
    for (unsigned distance = 1; distance < self().size(); distance *= 2) {
      const Value before = shfl_up(value, distance);
      if (self().thread_rank() >= distance) value = combine(before, value);
    }
    return value;
  }
};

// A group's place among those that its parent was split into.
class __place_in_parent {
  unsigned __rank, __count;

public:
  __HIPIFY_DEVICE __place_in_parent(unsigned rank, unsigned count) : __rank(rank), __count(count) {}
  __HIPIFY_DEVICE unsigned meta_group_rank() const { return __rank; }
  __HIPIFY_DEVICE unsigned meta_group_size() const { return __count; }
};

class coalesced_group : public __lane_collectives<coalesced_group>, public __place_in_parent {
public:
  __HIPIFY_DEVICE explicit coalesced_group(unsigned lanes, unsigned rank = 0, unsigned count = 1)
      : __lane_collectives(lanes), __place_in_parent(rank, count) {}
  __HIPIFY_DEVICE unsigned size() const { return thread_group::size(); }
  __HIPIFY_DEVICE unsigned num_threads() const { return size(); }
  __HIPIFY_DEVICE unsigned thread_rank() const { return thread_group::thread_rank(); }

  __HIPIFY_DEVICE unsigned __lane_of(unsigned rank) const {
    unsigned lane = 0;
    for (unsigned step = 16; step; step /= 2)
      if (unsigned(__popc(__mask() << (32 - lane - step))) <= rank) lane += step;
    return lane;
  }
  __HIPIFY_DEVICE unsigned __by_rank(unsigned lanes) const {
    unsigned ranks = 0;
    for (; lanes; lanes &= lanes - 1) ranks |= 1u << __popc(__mask() & (lanes ^ (lanes - 1)) >> 1);
    return ranks;
  }
  template <class Value, class Combine> __HIPIFY_DEVICE Value __reduce(Value value, Combine combine) const {
    return shfl(__inclusive_scan(value, combine), size() - 1);
  }
};

template <unsigned Size> class __warp_tile : public __lane_collectives<__warp_tile<Size>> {
  static __HIPIFY_DEVICE unsigned first_lane() { return __hipify::warp_lane() & ~(Size - 1); }

public:
  __HIPIFY_DEVICE __warp_tile() : __lane_collectives<__warp_tile>(__mask()) {}
  static __host__ __device__ constexpr unsigned size() { return Size; }
  static __host__ __device__ constexpr unsigned num_threads() { return Size; }
  static __HIPIFY_DEVICE unsigned thread_rank() { return __hipify::warp_lane() % Size; }
  template <class Value> __HIPIFY_DEVICE Value shfl_xor(Value value, unsigned mask) const {
    __hipify_meet(this->__mask());
    return __hipify::read_lane(value, __hipify::source_xor(mask, Size));
  }

  static __HIPIFY_DEVICE void __prepare() {}
  static __HIPIFY_DEVICE unsigned __mask() { return ~0u >> (32 - Size) << first_lane(); }
  static __HIPIFY_DEVICE unsigned __lane_of(unsigned rank) { return first_lane() | rank; }
  static __HIPIFY_DEVICE unsigned __by_rank(unsigned lanes) { return lanes >> first_lane(); }
  template <class Value, class Combine> __HIPIFY_DEVICE Value __reduce(Value value, Combine combine) const {
#pragma unroll
    for (unsigned distance = Size / 2; distance; distance /= 2) value = combine(value, shfl_xor(value, distance));
    return value;
  }
};

__HIPIFY_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <class Group> __HIPIFY_DEVICE coalesced_group binary_partition(const Group& parent, bool predicate) {
  const unsigned set = __ballot_sync(parent.__mask(), predicate), clear = __ballot_sync(parent.__mask(), !predicate);
  return coalesced_group(predicate ? set : clear, set && clear && predicate, set && clear ? 2 : 1);
}

template <class Group, class Label> __HIPIFY_DEVICE coalesced_group labeled_partition(const Group& parent, Label label) {
  const unsigned peers = __hipify::match_any(parent.__mask(), __hipify::to_bits(label));
  const unsigned leaders = __ballot_sync(parent.__mask(), (peers & __hipify::lanes_below()) == 0);
  return coalesced_group(peers, __popc(leaders & ((peers & -peers) - 1)), __popc(leaders));
}

__HIPIFY_DEVICE coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  const unsigned rank = parent.thread_rank() / size;
  return coalesced_group(__hipify::match_any(parent.__mask(), rank), rank, (parent.size() + size - 1) / size);
}

} // namespace cooperative_groups
