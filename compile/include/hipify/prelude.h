// What every .cu file sees before its first line, as with nvcc.
#pragma once

#ifdef __HIPIFY_NATIVE__
#include "native/runtime.h"
#else
#include "../cuda_runtime.h"
#endif

// NVRTC's `-default-device`: a function without a qualifier runs on the GPU.
#if defined(__HIPIFY_DEVICE_BY_DEFAULT__)
#pragma clang force_cuda_host_device begin
#endif
