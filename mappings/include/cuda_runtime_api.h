#pragma once

#include <driver_types.h>
#include <library_types.h>
#include <surface_types.h>
#include <texture_types.h>

#include <hipify/api/cuda_runtime_api.h>

#define __CUDA_RUNTIME_API_H__
#define CUDART_VERSION __HIPIFY_CUDA_VERSION
#define __CUDART_API_VERSION CUDART_VERSION
