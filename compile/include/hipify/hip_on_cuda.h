// The part of HIP's host API that rocPRIM, hipCUB and rocThrust call, in terms of CUDA's. Their
// functions then take CUDA's streams, return CUDA's statuses and need no library but the shim.
#pragma once

#define HIP_INCLUDE_HIP_AMD_DETAIL_HOST_DEFINES_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_PT_API_H

#include "../cuda_runtime.h"

#include <hip/hip_version.h>

#define hipChannelFormatDesc cudaChannelFormatDesc
#define hipCreateChannelDesc cudaCreateChannelDesc
#define hipCreateTextureObject cudaCreateTextureObject
#define hipDestroyTextureObject cudaDestroyTextureObject
#define hipDeviceAttributeCooperativeLaunch cudaDevAttrCooperativeLaunch
#define hipDeviceAttributeMultiprocessorCount cudaDevAttrMultiProcessorCount
#define hipDeviceAttributeWarpSize cudaDevAttrWarpSize
#define hipDeviceAttribute_t cudaDeviceAttr
#define hipDeviceSynchronize cudaDeviceSynchronize
#define hipErrorApiFailureBase cudaErrorApiFailureBase
#define hipErrorAssert cudaErrorAssert
#define hipErrorHostMemoryAlreadyRegistered cudaErrorHostMemoryAlreadyRegistered
#define hipErrorHostMemoryNotRegistered cudaErrorHostMemoryNotRegistered
#define hipErrorInitializationError cudaErrorInitializationError
#define hipErrorInvalidConfiguration cudaErrorInvalidConfiguration
#define hipErrorInvalidDevice cudaErrorInvalidDevice
#define hipErrorInvalidDeviceFunction cudaErrorInvalidDeviceFunction
#define hipErrorInvalidHandle cudaErrorInvalidResourceHandle
#define hipErrorInvalidMemcpyDirection cudaErrorInvalidMemcpyDirection
#define hipErrorInvalidResourceHandle cudaErrorInvalidResourceHandle
#define hipErrorInvalidSymbol cudaErrorInvalidSymbol
#define hipErrorInvalidValue cudaErrorInvalidValue
#define hipErrorLaunchFailure cudaErrorLaunchFailure
#define hipErrorLaunchOutOfResources cudaErrorLaunchOutOfResources
#define hipErrorLaunchTimeOut cudaErrorLaunchTimeout
#define hipErrorMapBufferObjectFailed cudaErrorMapBufferObjectFailed
#define hipErrorMemoryAllocation cudaErrorMemoryAllocation
#define hipErrorMissingConfiguration cudaErrorMissingConfiguration
#define hipErrorNoDevice cudaErrorNoDevice
#define hipErrorNotReady cudaErrorNotReady
#define hipErrorPeerAccessAlreadyEnabled cudaErrorPeerAccessAlreadyEnabled
#define hipErrorPeerAccessNotEnabled cudaErrorPeerAccessNotEnabled
#define hipErrorSetOnActiveProcess cudaErrorSetOnActiveProcess
#define hipErrorSharedObjectInitFailed cudaErrorSharedObjectInitFailed
#define hipErrorSharedObjectSymbolNotFound cudaErrorSharedObjectSymbolNotFound
#define hipErrorTbd cudaErrorUnknown
#define hipErrorUnknown cudaErrorUnknown
#define hipErrorUnsupportedLimit cudaErrorUnsupportedLimit
#define hipError_t cudaError_t
#define hipEventCreateWithFlags cudaEventCreateWithFlags
#define hipEventDestroy cudaEventDestroy
#define hipEventDisableTiming cudaEventDisableTiming
#define hipEventQuery cudaEventQuery
#define hipEventRecord cudaEventRecord
#define hipEventSynchronize cudaEventSynchronize
#define hipEvent_t cudaEvent_t
#define hipFree cudaFree
#define hipGetDevice cudaGetDevice
#define hipGetErrorName cudaGetErrorName
#define hipGetErrorString cudaGetErrorString
#define hipGetLastError cudaGetLastError
#define hipHostFree cudaFreeHost
#define hipHostMalloc cudaMallocHost
#define hipHostMallocMapped cudaHostAllocMapped
#define hipMalloc cudaMalloc
#define hipMallocManaged cudaMallocManaged
#define hipMemAttachGlobal cudaMemAttachGlobal
#define hipMemcpy cudaMemcpy
#define hipMemcpyAsync cudaMemcpyAsync
#define hipMemcpyDeviceToDevice cudaMemcpyDeviceToDevice
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemcpyKind cudaMemcpyKind
#define hipMemset cudaMemset
#define hipMemsetAsync cudaMemsetAsync
#define hipOccupancyMaxActiveBlocksPerMultiprocessor cudaOccupancyMaxActiveBlocksPerMultiprocessor
#define hipOccupancyMaxPotentialBlockSize cudaOccupancyMaxPotentialBlockSize
#define hipPeekAtLastError cudaPeekAtLastError
#define hipPointerAttribute_t cudaPointerAttributes
#define hipPointerGetAttributes cudaPointerGetAttributes
#define hipReadModeElementType cudaReadModeElementType
#define hipResourceDesc cudaResourceDesc
#define hipResourceTypeLinear cudaResourceTypeLinear
#define hipSetDevice cudaSetDevice
#define hipSharedMemBankSizeFourByte cudaSharedMemBankSizeFourByte
#define hipSharedMemConfig cudaSharedMemConfig
#define hipStreamCaptureStatus cudaStreamCaptureStatus
#define hipStreamCaptureStatusActive cudaStreamCaptureStatusActive
#define hipStreamCaptureStatusNone cudaStreamCaptureStatusNone
#define hipStreamCreateWithFlags cudaStreamCreateWithFlags
#define hipStreamDefault cudaStreamDefault
#define hipStreamDestroy cudaStreamDestroy
#define hipStreamIsCapturing cudaStreamIsCapturing
#define hipStreamLegacy cudaStreamLegacy
#define hipStreamNonBlocking cudaStreamNonBlocking
#define hipStreamPerThread cudaStreamPerThread
#define hipStreamQuery cudaStreamQuery
#define hipStreamSynchronize cudaStreamSynchronize
#define hipStreamWaitEvent cudaStreamWaitEvent
#define hipStream_t cudaStream_t
#define hipSuccess cudaSuccess
#define hipTextureDesc cudaTextureDesc
#define hipTextureObject_t cudaTextureObject_t

// The shim's own: writes the device's target, such as "gfx90a".
extern "C" cudaError_t __hipify_hipDeviceTarget(char* name, size_t size, int device);

// These libraries size their work by the real GPU, not by what CUDA's queries say of it.
struct hipDeviceProp_t : cudaDeviceProp {
  char gcnArchName[256];
  int asicRevision;
};

inline cudaError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  *properties = {};
  cudaError_t status = cudaGetDeviceProperties(properties, device);
  if (!status) status = __hipify_hipDeviceTarget(properties->gcnArchName, sizeof properties->gcnArchName, device);
  properties->warpSize = strncmp(properties->gcnArchName, "gfx9", 4) == 0 ? 64 : 32;
  return status;
}

inline cudaError_t hipDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (attribute != cudaDevAttrWarpSize) return cudaDeviceGetAttribute(value, attribute, device);
  hipDeviceProp_t properties;
  const cudaError_t status = hipGetDeviceProperties(&properties, device);
  *value = properties.warpSize;
  return status;
}

// Work can only be launched on a stream of the current device.
inline cudaError_t hipStreamGetDevice(cudaStream_t, int* device) { return cudaGetDevice(device); }
inline int hipGetStreamDeviceId(cudaStream_t stream) {
  int device;
  return hipStreamGetDevice(stream, &device) ? -1 : device;
}
typedef int hipDevice_t;

inline cudaError_t hipMemcpyWithStream(void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  const cudaError_t status = cudaMemcpyAsync(to, from, size, kind, stream);
  return status ? status : cudaStreamSynchronize(stream);
}
