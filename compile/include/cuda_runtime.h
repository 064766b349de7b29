// The runtime API with its C++ overloads and, under our compiler, CUDA's device language.
// Every .cu file begins with this header.
#pragma once
#define __CUDA_RUNTIME_H__

#include "host_defines.h"

#if defined(__HIPIFY_GPU_COMPILER__)
#include "hipify/language.h"
#endif

#if !defined(__CUDACC_RTC__)
#include "cuda_runtime_api.h"
#include "library_types.h"
#include "vector_functions.h"
#endif

#if defined(__HIPIFY_GPU_COMPILER__) && !defined(__CUDACC_RTC__)
#include "hipify/launch.h"
#endif
