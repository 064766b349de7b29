/* The parameters of graph nodes, with their fields in CUDA's order, which braces rely on. HIP's are sorted by name. */
#pragma once

typedef struct hipifyKernelNodeParams {
  void* func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
} hipifyKernelNodeParams;

typedef struct hipifyMemsetParams {
  void* dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
} hipifyMemsetParams;

#define __HIPIFY_COPY_KERNEL(to, from)                                                                                 \
  ((to).func = (from).func, (to).gridDim = (from).gridDim, (to).blockDim = (from).blockDim,                            \
   (to).sharedMemBytes = (from).sharedMemBytes, (to).kernelParams = (from).kernelParams, (to).extra = (from).extra)
#define __HIPIFY_COPY_MEMSET(to, from)                                                                                 \
  ((to).dst = (from).dst, (to).pitch = (from).pitch, (to).value = (from).value, (to).elementSize = (from).elementSize, \
   (to).width = (from).width, (to).height = (from).height)

/* The four functions for one `Kind` of node. */
#define __HIPIFY_NODE_FUNCTIONS(Kind, Params, COPY)                                                                    \
  static __inline__ hipError_t hipifyGraphAdd##Kind##Node(hipGraphNode_t* node, hipGraph_t graph,                      \
                                                          const hipGraphNode_t* before, size_t count,                  \
                                                          const hipify##Params* given) {                               \
    hip##Params theirs;                                                                                                \
    return given                                                        ? COPY(theirs, *given),                        \
           hipGraphAdd##Kind##Node(node, graph, before, count, &theirs) : hipErrorInvalidValue;                        \
  }                                                                                                                    \
  static __inline__ hipError_t hipifyGraph##Kind##NodeSetParams(hipGraphNode_t node, const hipify##Params* given) {    \
    hip##Params theirs;                                                                                                \
    return given ? COPY(theirs, *given), hipGraph##Kind##NodeSetParams(node, &theirs) : hipErrorInvalidValue;          \
  }                                                                                                                    \
  static __inline__ hipError_t hipifyGraphExec##Kind##NodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,    \
                                                                    const hipify##Params* given) {                     \
    hip##Params theirs;                                                                                                \
    return given                                                        ? COPY(theirs, *given),                        \
           hipGraphExec##Kind##NodeSetParams(executable, node, &theirs) : hipErrorInvalidValue;                        \
  }                                                                                                                    \
  static __inline__ hipError_t hipifyGraph##Kind##NodeGetParams(hipGraphNode_t node, hipify##Params* wanted) {         \
    hip##Params theirs;                                                                                                \
    const hipError_t status = wanted ? hipGraph##Kind##NodeGetParams(node, &theirs) : hipErrorInvalidValue;            \
    if (status == hipSuccess) COPY(*wanted, theirs);                                                                   \
    return status;                                                                                                     \
  }

__HIPIFY_NODE_FUNCTIONS(Kernel, KernelNodeParams, __HIPIFY_COPY_KERNEL)
__HIPIFY_NODE_FUNCTIONS(Memset, MemsetParams, __HIPIFY_COPY_MEMSET)

typedef struct hipifyGraphExecUpdateResultInfo {
  hipGraphExecUpdateResult result;
  hipGraphNode_t errorNode, errorFromNode;
} hipifyGraphExecUpdateResultInfo;

static __inline__ hipError_t hipifyGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph,
                                                   hipifyGraphExecUpdateResultInfo* info) {
  if (!info) return hipErrorInvalidValue;
  info->errorNode = info->errorFromNode = NULL;
  return hipGraphExecUpdate(executable, graph, &info->errorNode, &info->result);
}

#if defined(__cplusplus)
extern "C++" inline hipError_t hipifyGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t* node,
                                                     hipGraphExecUpdateResult* result) {
  return hipGraphExecUpdate(executable, graph, node, result);
}
#endif
