/* HIP's counterpart of the driver API. Modules load from what our nvcc and NVRTC give in place of PTX. */
#pragma once

#include "module_text.h"
#include "runtime.h"

#define CUDAAPI
#define CUDA_CB

/* HIP declares it only for C++. */
typedef struct textureReference* hipTexRef;

static __inline__ hipError_t hipifyDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  const hipError_t status = hipDeviceGetAttribute(major, hipDeviceAttributeComputeCapabilityMajor, device);
  return status != hipSuccess ? status : hipDeviceGetAttribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

static __inline__ hipError_t hipifyMemAllocPitch(uintptr_t* address, size_t* pitch, size_t width, size_t height,
                                                 unsigned element_size) {
  if (element_size != 4 && element_size != 8 && element_size != 16) return hipErrorInvalidValue;
  return hipifyMallocPitch((void**)address, pitch, width, height);
}

static __inline__ hipError_t hipifyModuleLoadData(hipModule_t* module, const void* image) {
  const char* text = (const char*)image;
  if (!text || text[0] == 0x7f || !strncmp(text, "__CLANG_OFFLOAD", 15) || !strncmp(text, "CCOB", 4))
    return hipModuleLoadData(module, image);
  void* code = __hipify_decode_module(text);
  if (!code)
    return __HIPIFY_REFUSE(hipErrorInvalidImage,
                           "this module is not AMD code; compile its CUDA source with `cargo hipify nvcc`");
  const hipError_t status = hipModuleLoadData(module, code);
  free(code);
  return status;
}

/* The options tune NVIDIA's compiler for PTX, and the code is compiled already. */
static __inline__ hipError_t hipifyModuleLoadDataEx(hipModule_t* module, const void* image, unsigned count,
                                                    hipJitOption* options, void** values) {
  (void)count, (void)options, (void)values;
  return hipifyModuleLoadData(module, image);
}

static __inline__ hipError_t hipifyModuleLoad(hipModule_t* module, const char* path) {
  FILE* file = path ? fopen(path, "rb") : NULL;
  if (!file) return hipErrorFileNotFound;
  const long size = fseek(file, 0, SEEK_END) ? -1 : ftell(file);
  char* image = size < 0 ? NULL : (char*)calloc((size_t)size + 1, 1);
  rewind(file);
  const int is_read = image && fread(image, 1, (size_t)size, file) == (size_t)size;
  const hipError_t status = is_read ? hipifyModuleLoadData(module, image) : hipErrorFileNotFound;
  free(image);
  fclose(file);
  return status;
}

/* A kernel needs no leave to use all of the GPU's shared memory, and the other attributes are hints. */
static __inline__ hipError_t hipifyFuncSetAttribute(hipFunction_t function, hipFunction_attribute attribute,
                                                    int value) {
  int device = 0, limit = 0, used = 0;
  if (attribute != HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    return attribute == HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT ? hipSuccess : hipErrorInvalidValue;
  hipError_t status = hipFuncGetAttribute(&used, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
  if (status == hipSuccess) status = hipGetDevice(&device);
  if (status == hipSuccess) status = hipDeviceGetAttribute(&limit, hipDeviceAttributeMaxSharedMemoryPerBlock, device);
  if (status != hipSuccess || value <= limit - used) return status;
  return __HIPIFY_REFUSE(hipErrorInvalidValue, "a kernel asks for %d bytes of shared memory, and the GPU has %d",
                         value + used, limit);
}

static __inline__ hipError_t hipifyModuleOccupancyMaxPotentialBlockSize(int* grid, int* block, hipFunction_t function,
                                                                        size_t (*shared_bytes_for)(int),
                                                                        size_t shared_bytes, int limit) {
  if (shared_bytes_for)
    return __HIPIFY_REFUSE(hipErrorNotSupported, "HIP finds a block size only for a fixed size of shared memory");
  return hipModuleOccupancyMaxPotentialBlockSize(grid, block, function, shared_bytes, limit);
}

#define hipDeviceComputeCapability hipifyDeviceComputeCapability
#define hipModuleLoad hipifyModuleLoad
#define hipModuleLoadData hipifyModuleLoadData
#define hipModuleLoadDataEx hipifyModuleLoadDataEx

#if defined(HIPIFY_CUDA_NAMES)
#include <hipify/names/driver.h>
#endif
