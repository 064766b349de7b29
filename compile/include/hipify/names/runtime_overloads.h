// The C++ overloads of the runtime API that HIP lacks.
#pragma once

extern "C++" {

inline hipError_t cudaEventCreate(hipEvent_t* event, unsigned flags) { return hipEventCreateWithFlags(event, flags); }

inline hipError_t cudaGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t* node, char* log,
                                       size_t size) {
  return hipGraphInstantiate(executable, graph, node, log, size);
}

template <class Value> hipError_t cudaMallocHost(Value** pointer, size_t size, unsigned flags = 0) {
  return hipHostMalloc((void**)pointer, size, flags);
}

template <class Value> hipError_t cudaHostGetDevicePointer(Value** pointer, void* host, unsigned flags) {
  return hipHostGetDevicePointer((void**)pointer, host, flags);
}

template <class Kernel> hipError_t cudaFuncGetAttributes(hipFuncAttributes* attributes, Kernel* kernel) {
  return hipFuncGetAttributes(attributes, (const void*)kernel);
}

template <class Kernel> hipError_t cudaFuncSetAttribute(Kernel* kernel, hipFuncAttribute attribute, int value) {
  return hipFuncSetAttribute((const void*)kernel, attribute, value);
}

template <class Kernel> hipError_t cudaFuncSetCacheConfig(Kernel* kernel, hipFuncCache_t config) {
  return hipFuncSetCacheConfig((const void*)kernel, config);
}

template <class Kernel> hipError_t cudaFuncSetSharedMemConfig(Kernel* kernel, hipSharedMemConfig config) {
  return hipFuncSetSharedMemConfig((const void*)kernel, config);
}

template <class Kernel>
hipError_t cudaLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes = 0,
                            hipStream_t stream = 0) {
  return hipLaunchKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}

template <class Kernel>
hipError_t cudaLaunchCooperativeKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes = 0,
                                       hipStream_t stream = 0) {
  return hipLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}

} // extern "C++"
