// `threadIdx`, `blockIdx`, `blockDim`, `gridDim` and `warpSize`.
#pragma once

#include "../../vector_types.h"

extern "C" __device__ __attribute__((const)) size_t __ockl_get_num_groups(unsigned);

// Each member is a property, so reading one reads only its own register.
#define __HIPIFY_AXIS(axis, value)                                                                 \
  __declspec(property(get = get_##axis)) unsigned axis;                                            \
  static __HIPIFY_DEVICE unsigned get_##axis() { return value; }

#define __HIPIFY_VARIABLE(name, along_x, along_y, along_z)                                         \
  struct __hipify_##name {                                                                         \
    __HIPIFY_AXIS(x, along_x) __HIPIFY_AXIS(y, along_y) __HIPIFY_AXIS(z, along_z)                  \
    __HIPIFY_DEVICE operator uint3() const { return uint3{x, y, z}; }                              \
    __HIPIFY_DEVICE operator dim3() const { return dim3(x, y, z); }                                \
  };                                                                                               \
  extern const __device__ __attribute__((weak)) __hipify_##name name;

__HIPIFY_VARIABLE(threadIdx, __builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(),
                  __builtin_amdgcn_workitem_id_z())
__HIPIFY_VARIABLE(blockIdx, __builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(),
                  __builtin_amdgcn_workgroup_id_z())
__HIPIFY_VARIABLE(blockDim, __builtin_amdgcn_workgroup_size_x(), __builtin_amdgcn_workgroup_size_y(),
                  __builtin_amdgcn_workgroup_size_z())
__HIPIFY_VARIABLE(gridDim, __ockl_get_num_groups(0), __ockl_get_num_groups(1), __ockl_get_num_groups(2))
#undef __HIPIFY_VARIABLE
#undef __HIPIFY_AXIS

constexpr int warpSize = 32;
