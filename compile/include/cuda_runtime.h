// The runtime API with its C++ overloads and, under our compiler, CUDA's device language.
// Every .cu file begins with this header.
#pragma once
#define __CUDA_RUNTIME_H__

#include "device_types.h"
#include "vector_functions.h"

#if defined(__HIPIFY_GPU_COMPILER__)
#include "hipify/language.h"
#endif

// NVRTC compiles no host code, and a program on HIP's host API has no use for CUDA's.
#if !defined(__CUDACC_RTC__) && !defined(__HIPIFY_HIP_HOST_API__)
#include "channel_descriptor.h"
#include "driver_functions.h"

#if defined(__cplusplus)
#include "hipify/runtime_overloads.h"
#endif
#if defined(__HIPIFY_GPU_COMPILER__)
#include "hipify/launch.h"
#endif

// Programs rely on getting these, as they do from nvcc.
#if defined(__cplusplus)
#include <utility>
#endif
#if defined(__CUDACC_EXTENDED_LAMBDA__)
#include <functional>
#endif
#endif
