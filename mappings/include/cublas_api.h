#pragma once

#include <cuComplex.h>
#include <driver_types.h>
#include <library_types.h>
#ifdef __cplusplus
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#else
struct __half;
struct __nv_bfloat16;
#endif

#include <hipify/api/cublas_api.h>

#define CUBLAS_API_H_
#define CUBLASAPI
#define CUBLASWINAPI
#define CUBLAS_VER_MAJOR __HIPIFY_CUDA_MAJOR__
#define CUBLAS_VER_MINOR __HIPIFY_CUDA_MINOR__
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VER_BUILD 0
#define CUBLAS_VERSION (CUBLAS_VER_MAJOR * 10000 + CUBLAS_VER_MINOR * 100 + CUBLAS_VER_PATCH)

#ifdef __cplusplus
/* C++ may still name the compute type with a data type, as cuBLAS 10 did. */
static inline cublasComputeType_t __hipify_compute_type(cudaDataType type) {
  switch (type) {
    case CUDA_R_16F: return CUBLAS_COMPUTE_16F;
    case CUDA_R_32F:
    case CUDA_C_32F: return CUBLAS_COMPUTE_32F;
    case CUDA_R_64F:
    case CUDA_C_64F: return CUBLAS_COMPUTE_64F;
    case CUDA_R_32I: return CUBLAS_COMPUTE_32I;
    default: return cublasComputeType_t();  /* No compute type is 0, so the call is refused. */
  }
}

static inline cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m,
                                          int n, int k, const void *alpha, const void *a, cudaDataType a_type, int lda,
                                          const void *b, cudaDataType b_type, int ldb, const void *beta, void *c,
                                          cudaDataType c_type, int ldc, cudaDataType compute, cublasGemmAlgo_t algo) {
  return cublasGemmEx(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                      __hipify_compute_type(compute), algo);
}

static inline cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                                                 int m, int n, int k, const void *alpha, const void *const *a,
                                                 cudaDataType a_type, int lda, const void *const *b,
                                                 cudaDataType b_type, int ldb, const void *beta, void *const *c,
                                                 cudaDataType c_type, int ldc, int batches, cudaDataType compute,
                                                 cublasGemmAlgo_t algo) {
  return cublasGemmBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                             batches, __hipify_compute_type(compute), algo);
}

static inline cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t op_a,
                                                        cublasOperation_t op_b, int m, int n, int k, const void *alpha,
                                                        const void *a, cudaDataType a_type, int lda, long long a_stride,
                                                        const void *b, cudaDataType b_type, int ldb, long long b_stride,
                                                        const void *beta, void *c, cudaDataType c_type, int ldc,
                                                        long long c_stride, int batches, cudaDataType compute,
                                                        cublasGemmAlgo_t algo) {
  return cublasGemmStridedBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, a_stride, b, b_type, ldb,
                                    b_stride, beta, c, c_type, ldc, c_stride, batches, __hipify_compute_type(compute),
                                    algo);
}
#endif
