#pragma once

/* The API from before cuBLAS had handles is not provided. Its types and constants are those of version 2. */
#include <cublas_api.h>
#include <cuda_runtime.h>

typedef cublasStatus_t cublasStatus;
