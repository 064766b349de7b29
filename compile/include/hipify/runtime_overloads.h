// The typed C++ overloads of the runtime API.
#pragma once

#include "traits.h"

#include <cuda_runtime_api.h>
#include <utility>

// Memory

inline cudaError_t cudaMallocHost(void** pointer, size_t size, unsigned flags) { return ::cudaHostAlloc(pointer, size, flags); }
inline cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync(pointer, size, pool, stream);
}

// From CUDA 13 on, these are the only forms.
#if CUDART_VERSION < 13000
inline cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, cudaMemLocation location) {
  return ::cudaMemAdvise_v2(pointer, size, advice, location);
}
inline cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation location, unsigned flags, cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync_v2(pointer, size, location, flags, stream);
}
#endif

#define __HIPIFY_TYPED template <class Value> inline cudaError_t
__HIPIFY_TYPED cudaMalloc(Value** pointer, size_t size) { return ::cudaMalloc((void**)pointer, size); }
__HIPIFY_TYPED cudaMallocHost(Value** pointer, size_t size, unsigned flags = 0) { return ::cudaHostAlloc((void**)pointer, size, flags); }
__HIPIFY_TYPED cudaHostAlloc(Value** pointer, size_t size, unsigned flags) { return ::cudaHostAlloc((void**)pointer, size, flags); }
__HIPIFY_TYPED cudaHostGetDevicePointer(Value** pointer, void* host, unsigned flags) { return ::cudaHostGetDevicePointer((void**)pointer, host, flags); }
__HIPIFY_TYPED cudaMallocManaged(Value** pointer, size_t size, unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void**)pointer, size, flags);
}
__HIPIFY_TYPED cudaMallocPitch(Value** pointer, size_t* pitch, size_t width, size_t height) {
  return ::cudaMallocPitch((void**)pointer, pitch, width, height);
}
__HIPIFY_TYPED cudaMallocAsync(Value** pointer, size_t size, cudaStream_t stream) { return ::cudaMallocAsync((void**)pointer, size, stream); }
__HIPIFY_TYPED cudaMallocAsync(Value** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)pointer, size, pool, stream);
}
__HIPIFY_TYPED cudaMallocFromPoolAsync(Value** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)pointer, size, pool, stream);
}
__HIPIFY_TYPED cudaStreamAttachMemAsync(cudaStream_t stream, Value* pointer, size_t size = 0, unsigned flags = cudaMemAttachSingle) {
  return ::cudaStreamAttachMemAsync(stream, (void*)pointer, size, flags);
}

// Variables in device memory

__HIPIFY_TYPED cudaMemcpyToSymbol(const Value& symbol, const void* from, size_t size, size_t offset = 0,
                                  cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol((const void*)&symbol, from, size, offset, kind);
}
__HIPIFY_TYPED cudaMemcpyToSymbolAsync(const Value& symbol, const void* from, size_t size, size_t offset = 0,
                                       cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0) {
  return ::cudaMemcpyToSymbolAsync((const void*)&symbol, from, size, offset, kind, stream);
}
__HIPIFY_TYPED cudaMemcpyFromSymbol(void* to, const Value& symbol, size_t size, size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(to, (const void*)&symbol, size, offset, kind);
}
__HIPIFY_TYPED cudaMemcpyFromSymbolAsync(void* to, const Value& symbol, size_t size, size_t offset = 0,
                                         cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(to, (const void*)&symbol, size, offset, kind, stream);
}
__HIPIFY_TYPED cudaGetSymbolAddress(void** address, const Value& symbol) { return ::cudaGetSymbolAddress(address, (const void*)&symbol); }
__HIPIFY_TYPED cudaGetSymbolSize(size_t* size, const Value& symbol) { return ::cudaGetSymbolSize(size, (const void*)&symbol); }
__HIPIFY_TYPED cudaLibraryGetGlobal(Value** address, size_t* size, cudaLibrary_t library, const char* name) {
  return ::cudaLibraryGetGlobal((void**)address, size, library, name);
}

// A graph's copies to and from a variable. `parameters` come first, and `arguments` passes them on.
#define __HIPIFY_ROW(name, parameters, arguments)                                                  \
  __HIPIFY_TYPED name##ToSymbol(__HIPIFY_LIST parameters, const Value& symbol, const void* from, size_t size, size_t offset, cudaMemcpyKind kind) { \
    return ::name##ToSymbol(__HIPIFY_LIST arguments, (const void*)&symbol, from, size, offset, kind); \
  }                                                                                                \
  __HIPIFY_TYPED name##FromSymbol(__HIPIFY_LIST parameters, void* to, const Value& symbol, size_t size, size_t offset, cudaMemcpyKind kind) { \
    return ::name##FromSymbol(__HIPIFY_LIST arguments, to, (const void*)&symbol, size, offset, kind); \
  }
__HIPIFY_ROW(cudaGraphAddMemcpyNode, (cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count), (node, graph, after, count))
__HIPIFY_ROW(cudaGraphMemcpyNodeSetParams, (cudaGraphNode_t node), (node))
__HIPIFY_ROW(cudaGraphExecMemcpyNodeSetParams, (cudaGraphExec_t executable, cudaGraphNode_t node), (executable, node))
#undef __HIPIFY_ROW

__HIPIFY_TYPED cudaUserObjectCreate(cudaUserObject_t* object, Value* owned, unsigned references, unsigned flags) {
  return ::cudaUserObjectCreate(object, owned, [](void* it) { delete static_cast<Value*>(it); }, references, flags);
}
#undef __HIPIFY_TYPED

// Events and graphs

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) { return ::cudaEventCreateWithFlags(event, flags); }
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, cudaGraphNode_t*, char*, size_t) {
  return ::cudaGraphInstantiateWithFlags(executable, graph, 0);
}
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t* failed_node,
                                       cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo info = {};
  const cudaError_t status = ::cudaGraphExecUpdate(executable, graph, &info);
  if (failed_node) *failed_node = info.errorNode;
  if (result) *result = info.result;
  return status;
}

// Kernels

#define __HIPIFY_TYPED template <class Kernel> inline cudaError_t
__HIPIFY_TYPED cudaLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}
__HIPIFY_TYPED cudaLaunchCooperativeKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes = 0,
                                           cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}
__HIPIFY_TYPED cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel) { return ::cudaFuncGetAttributes(attributes, (const void*)kernel); }
__HIPIFY_TYPED cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
__HIPIFY_TYPED cudaFuncSetCacheConfig(Kernel* kernel, cudaFuncCache config) { return ::cudaFuncSetCacheConfig((const void*)kernel, config); }
__HIPIFY_TYPED cudaFuncSetSharedMemConfig(Kernel* kernel, cudaSharedMemConfig config) { return ::cudaFuncSetSharedMemConfig((const void*)kernel, config); }
__HIPIFY_TYPED cudaFuncGetName(const char** name, Kernel* kernel) { return ::cudaFuncGetName(name, (const void*)kernel); }
__HIPIFY_TYPED cudaGetKernel(cudaKernel_t* handle, Kernel* kernel) { return ::cudaGetKernel(handle, (const void*)kernel); }
__HIPIFY_TYPED cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, Kernel* kernel, int blocks, int threads) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, (const void*)kernel, blocks, threads);
}
__HIPIFY_TYPED cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel kernel, int threads, size_t shared_bytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads, shared_bytes);
}
__HIPIFY_TYPED cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Kernel kernel, int threads, size_t shared_bytes, unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel, threads, shared_bytes, flags);
}

// The largest block size among those that keep the most threads on a multiprocessor.
template <class SharedBytes, class Kernel>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* grid_size, int* block_size, Kernel kernel,
                                                                           SharedBytes shared_bytes, int limit = 0, unsigned flags = 0) {
  if (!grid_size || !block_size) return cudaErrorInvalidValue;
  int device = 0, multiprocessors = 0, most_threads = 0;
  cudaFuncAttributes attributes;
  cudaError_t status = cudaGetDevice(&device);
  if (!status) status = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  if (!status) status = cudaFuncGetAttributes(&attributes, (const void*)kernel);
  if (status) return status;
  if (limit <= 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;
  *grid_size = *block_size = 0;
  for (int threads = limit; threads > 0 && !status; threads = (threads - 1) / 32 * 32) {
    int blocks = 0;
    status = cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, (const void*)kernel, threads, shared_bytes(threads), flags);
    if (blocks * threads > most_threads) most_threads = blocks * threads, *grid_size = blocks * multiprocessors, *block_size = threads;
  }
  return status;
}
template <class SharedBytes, class Kernel>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* grid_size, int* block_size, Kernel kernel, SharedBytes shared_bytes, int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_size, block_size, kernel, shared_bytes, limit);
}
__HIPIFY_TYPED cudaOccupancyMaxPotentialBlockSizeWithFlags(int* grid_size, int* block_size, Kernel kernel, size_t shared_bytes = 0, int limit = 0,
                                                           unsigned flags = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_size, block_size, kernel, [=](int) { return shared_bytes; }, limit, flags);
}
__HIPIFY_TYPED cudaOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, Kernel kernel, size_t shared_bytes = 0, int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeWithFlags(grid_size, block_size, kernel, shared_bytes, limit);
}
#undef __HIPIFY_TYPED

namespace __hipify {
template <class... Parameters> inline cudaError_t launch_converted(const cudaLaunchConfig_t* config, const void* kernel, Parameters... values) {
  void* arguments[] = {(void*)&values..., nullptr};
  return ::cudaLaunchKernelExC(config, kernel, arguments);
}
} // namespace __hipify

template <class... Parameters, class... Arguments>
inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...), Arguments&&... arguments) {
  return __hipify::launch_converted<Parameters...>(config, (const void*)kernel, std::forward<Arguments>(arguments)...);
}
