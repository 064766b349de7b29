/* HIP's runtime API, which tells the program the versions and the GPU that it was built for. */
#pragma once

#include "common.h"

/* A host file must agree with the .cu files on the vector types. */
#if defined(__HIPIFY_NATIVE__)
/* Nor is a program to blame for what HIP alone warns of: an unchecked status, or the use of contexts. */
#define nodiscard maybe_unused
#define deprecated(why)
#include <hipify/dialect.h>
#undef deprecated
#undef nodiscard
#elif defined(__HIP__)
#include <hip/hip_runtime.h>
#else
#include <hip/hip_runtime_api.h>
#endif
#include <hip/library_types.h>

#include "graph_nodes.h"

#define CUDART_VERSION (__HIPIFY_CUDA_MAJOR__ * 1000 + __HIPIFY_CUDA_MINOR__ * 10)
#define CUDA_VERSION CUDART_VERSION
#define CUDARTAPI
#define CUDART_CB

static __inline__ hipError_t hipifyGetVersion(int* version) {
  if (!version) return hipErrorInvalidValue;
  *version = CUDART_VERSION;
  return hipSuccess;
}

static __inline__ hipError_t hipifyDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  const hipError_t status = hipDeviceGetAttribute(value, attribute, device);
  if (status != hipSuccess) return status;
  if (attribute == hipDeviceAttributeWarpSize) *value = 32;
  if (attribute == hipDeviceAttributeComputeCapabilityMajor) *value = __HIPIFY_CAPABILITY__ / 10;
  if (attribute == hipDeviceAttributeComputeCapabilityMinor) *value = __HIPIFY_CAPABILITY__ % 10;
  return hipSuccess;
}

static __inline__ hipError_t hipifyGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  const hipError_t status = hipGetDeviceProperties(properties, device);
  if (status != hipSuccess) return status;
  properties->warpSize = 32;
  properties->major = __HIPIFY_CAPABILITY__ / 10;
  properties->minor = __HIPIFY_CAPABILITY__ % 10;
  return hipSuccess;
}

/* HIP takes the pitch from the texture units, and crashes on a GPU that has none. This is NVIDIA's pitch. */
static __inline__ hipError_t hipifyMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  size_t size;
  if (!pitch) return hipErrorInvalidValue;
  *pitch = (width + 511) / 512 * 512;
  return *pitch < width || __builtin_mul_overflow(*pitch, height, &size) ? hipErrorOutOfMemory
                                                                         : hipMalloc(pointer, size);
}

static __inline__ hipError_t hipifyMalloc3D(hipPitchedPtr* memory, hipExtent extent) {
  size_t rows;
  if (!memory) return hipErrorInvalidValue;
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) return hipErrorOutOfMemory;
  memory->xsize = extent.width, memory->ysize = extent.height;
  return hipifyMallocPitch(&memory->ptr, &memory->pitch, extent.width, rows);
}

#if defined(__cplusplus)
extern "C++" template <class Value>
hipError_t hipifyMallocPitch(Value** pointer, size_t* pitch, size_t width, size_t height) {
  return hipifyMallocPitch((void**)pointer, pitch, width, height);
}

/* CUDA's have defaults for the offset and the direction. */
extern "C++" template <class Value>
hipError_t hipMemcpyToSymbolAsync(const Value& symbol, const void* from, size_t size, size_t offset = 0) {
  return hipMemcpyToSymbolAsync((const void*)&symbol, from, size, offset, hipMemcpyHostToDevice, 0);
}

extern "C++" template <class Value>
hipError_t hipMemcpyFromSymbolAsync(void* to, const Value& symbol, size_t size, size_t offset = 0) {
  return hipMemcpyFromSymbolAsync(to, (const void*)&symbol, size, offset, hipMemcpyDeviceToHost, 0);
}
#endif

#undef hipGetDeviceProperties
#define hipGetDeviceProperties hipifyGetDeviceProperties
#define hipDeviceGetAttribute hipifyDeviceGetAttribute
#define hipDriverGetVersion hipifyGetVersion
#define hipMalloc3D hipifyMalloc3D
#define hipMallocPitch hipifyMallocPitch
#define hipRuntimeGetVersion hipifyGetVersion

#if defined(HIPIFY_CUDA_NAMES)
#include <hipify/names/runtime.h>
#if defined(__cplusplus)
#include <hipify/names/runtime_overloads.h>
#endif
#endif
