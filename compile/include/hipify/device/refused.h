// Built-in functions that AMD GPUs have no counterpart for.
#pragma once

#include "../../vector_types.h"

#define __HIPIFY_NO_CLUSTERS_TEXT                                                                  \
  "AMD GPUs have no thread block clusters; set compute-capability to 8.9 or lower to take the code's older path"
#define __HIPIFY_NO_CLUSTERS __HIPIFY_NO_COUNTERPART(__HIPIFY_NO_CLUSTERS_TEXT)
__HIPIFY_NO_CLUSTERS dim3 __clusterDim(), __clusterGridDimInClusters(), __clusterIdx(), __clusterRelativeBlockIdx();
__HIPIFY_NO_CLUSTERS unsigned __clusterDimIsSpecified(), __clusterRelativeBlockRank(), __clusterSizeInBlocks(),
    __cluster_query_shared_rank(const void*), __isClusterShared(const void*);
__HIPIFY_NO_CLUSTERS void __cluster_barrier_arrive(), __cluster_barrier_arrive_relaxed(), __cluster_barrier_wait(),
    __threadfence_cluster(), *__cluster_map_shared_rank(const void*, unsigned);

#undef __cluster_dims__
#if defined(__HIPIFY_DEVICE_PASS__)
#define __cluster_dims__(...) _Pragma("GCC error \"AMD GPUs have no thread block clusters; build this kernel without __cluster_dims__\"")
#else
#define __cluster_dims__(...)
#endif

__HIPIFY_NO_COUNTERPART("constant memory is global memory on AMD GPUs, so a pointer does not tell them apart; pass that fact along instead")
unsigned __isConstant(const void*), __isGridConstant(const void*);
