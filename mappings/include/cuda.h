#pragma once

#include <stdlib.h>

#include <hipify/api/uuid.h>
#include <hipify/api/cuda.h>

#define __cuda_cuda_h__
#define CUDA_VERSION __HIPIFY_CUDA_VERSION
#define CUDAAPI
#define CUDA_CB
