// Cooperative groups of several warps: large tiles, the block and the grid.
#pragma once

#include "warp_groups.h"

extern "C" __device__ void __ockl_grid_sync();
extern "C" __device__ __attribute__((const)) int __ockl_grid_is_valid();

namespace cooperative_groups {

// `barrier_arrive` does nothing and `barrier_wait` the whole barrier, which is one way to keep their promise.
template <class Group> struct __split_barrier {
  struct arrival_token {};
  __HIPIFY_DEVICE arrival_token barrier_arrive() const { return {}; }
  __HIPIFY_DEVICE void barrier_wait(arrival_token&&) const { Group::sync(); }
};

class thread_block : public thread_group, public __split_barrier<thread_block> {
public:
  __HIPIFY_DEVICE thread_block() : thread_group(__kind::block, size(), thread_rank()) {}
  static __HIPIFY_DEVICE void sync() { __syncthreads(); }
  static __HIPIFY_DEVICE unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static __HIPIFY_DEVICE unsigned num_threads() { return size(); }
  static __HIPIFY_DEVICE unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  static __HIPIFY_DEVICE dim3 group_index() { return blockIdx; }
  static __HIPIFY_DEVICE dim3 thread_index() { return threadIdx; }
  static __HIPIFY_DEVICE dim3 group_dim() { return blockDim; }
  static __HIPIFY_DEVICE dim3 dim_threads() { return blockDim; }
};

class grid_group : public thread_group, public __split_barrier<grid_group> {
public:
  __HIPIFY_DEVICE grid_group() : thread_group(__kind::grid, size(), thread_rank()) {}
  // Only a cooperative launch has all its blocks running at once.
  static __HIPIFY_DEVICE bool is_valid() { return __ockl_grid_is_valid(); }
  static __HIPIFY_DEVICE void sync() {
    if (!is_valid()) __trap();
    __ockl_grid_sync();
  }
  static __HIPIFY_DEVICE unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  static __HIPIFY_DEVICE unsigned long long block_rank() { return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  static __HIPIFY_DEVICE unsigned long long size() { return num_blocks() * thread_block::size(); }
  static __HIPIFY_DEVICE unsigned long long num_threads() { return size(); }
  static __HIPIFY_DEVICE unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static __HIPIFY_DEVICE dim3 group_dim() { return gridDim; }
  static __HIPIFY_DEVICE dim3 dim_blocks() { return gridDim; }
  static __HIPIFY_DEVICE dim3 block_index() { return blockIdx; }
  static __HIPIFY_DEVICE dim3 dim_threads() { return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z); }
  static __HIPIFY_DEVICE dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z);
  }
};

__HIPIFY_DEVICE void thread_group::sync() const {
  if (__kind_ == __kind::warp) __syncwarp(__lanes);
  else if (__kind_ == __kind::block) thread_block::sync();
  else grid_group::sync();
}

// A tile of 64 threads or more is whole wavefronts, so they can wait for each other in shared memory.
template <unsigned Size> class __large_tile {
  static __HIPIFY_DEVICE unsigned* arrivals() {
    __shared__ unsigned counts[1024 / Size];
    return counts + thread_block::thread_rank() / Size;
  }

  // Each warp that `writes` leaves a value, and `read` gets those of the tile's warps.
  template <class Value, class Read> static __HIPIFY_DEVICE Value exchange(Value value, bool writes, Read read) {
    __shared__ __align__(16) unsigned char bytes[32 * sizeof(Value)];
    Value* slots = reinterpret_cast<Value*>(bytes) + thread_block::thread_rank() / Size * (Size / 32);
    if (writes) slots[thread_rank() / 32] = value;
    sync();
    const Value result = read(slots);
    sync();
    return result;
  }

public:
  static __host__ __device__ constexpr unsigned size() { return Size; }
  static __host__ __device__ constexpr unsigned num_threads() { return Size; }
  static __HIPIFY_DEVICE unsigned thread_rank() { return thread_block::thread_rank() % Size; }

  static __HIPIFY_DEVICE void sync() {
    const unsigned round = __scoped_atomic_fetch_add(arrivals(), 1, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_WRKGRP) / Size;
    __syncwarp();
    while (__scoped_atomic_load_n(arrivals(), __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP) / Size == round) __builtin_amdgcn_s_sleep(1);
  }
  template <class Value> __HIPIFY_DEVICE Value shfl(Value value, int rank) const {
    const unsigned source = unsigned(rank) % Size;
    return exchange(value, thread_rank() == source, [=](Value* slots) { return slots[source / 32]; });
  }
  __HIPIFY_DEVICE int any(int predicate) const { return __reduce(int(predicate != 0), [](int a, int b) { return a | b; }); }
  __HIPIFY_DEVICE int all(int predicate) const { return !any(!predicate); }

  // Every thread of the block comes here, when it makes the tiles.
  static __HIPIFY_DEVICE void __prepare() {
    __syncthreads();
    if (thread_rank() == 0) *arrivals() = 0;
    __syncthreads();
  }
  template <class Value, class Combine> __HIPIFY_DEVICE Value __reduce(Value value, Combine combine) const {
    return exchange(__warp_tile<32>().__reduce(value, combine), thread_rank() % 32 == 0, [&](Value* slots) {
      Value total = slots[0];
      for (unsigned warp = 1; warp < Size / 32; warp++) total = combine(total, slots[warp]);
      return total;
    });
  }
  template <class Value, class Combine> __HIPIFY_DEVICE Value __inclusive_scan(Value value, Combine combine) const {
    value = __warp_tile<32>().__inclusive_scan(value, combine);
    return exchange(value, thread_rank() % 32 == 31, [&](Value* slots) {
      for (unsigned warp = thread_rank() / 32; warp > 0; warp--) value = combine(slots[warp - 1], value);
      return value;
    });
  }
  // Only the scans use this, and only to look one thread back.
  template <class Value> __HIPIFY_DEVICE Value shfl_up(Value value, unsigned) const {
    const Value in_warp = __warp_tile<32>().shfl_up(value, 1);
    return exchange(value, thread_rank() % 32 == 31, [&](Value* slots) {
      return thread_rank() % 32 || thread_rank() == 0 ? in_warp : slots[thread_rank() / 32 - 1];
    });
  }
};

template <unsigned Size, bool = (Size <= 32)> struct __tile_of { typedef __warp_tile<Size> type; };
template <unsigned Size> struct __tile_of<Size, false> { typedef __large_tile<Size> type; };

template <unsigned Size, class Parent = void> class thread_block_tile : public thread_block_tile<Size> {
public:
  using thread_block_tile<Size>::thread_block_tile;
};

template <unsigned Size> class thread_block_tile<Size, void> : public __tile_of<Size>::type, public __place_in_parent {
  static_assert(Size > 0 && Size <= 1024 && (Size & (Size - 1)) == 0, "a tile's size is a power of two, up to 1024");

public:
  __HIPIFY_DEVICE thread_block_tile(unsigned rank, unsigned count) : __place_in_parent(rank, count) {}
};

template <unsigned Size, class Parent> __HIPIFY_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  __tile_of<Size>::type::__prepare();
  return {unsigned(parent.thread_rank() / Size), unsigned((parent.size() + Size - 1) / Size)};
}

// A size that is known only at run time is at most 32.
__HIPIFY_DEVICE thread_group tiled_partition(const thread_group& parent, unsigned size) {
  const unsigned rank = parent.thread_rank() % size, left = parent.size() - (parent.thread_rank() - rank);
  const unsigned count = left < size ? left : size;
  return {thread_group::__kind::warp, count, rank, ~0u >> (32 - count) << (__hipify::warp_lane() - rank)};
}

} // namespace cooperative_groups
