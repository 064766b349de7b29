/* hipBLAS, whose results repeat from run to run as cuBLAS's do. */
#pragma once

#include "runtime.h"

/* Without it, ROCm 6 takes other codes for the data types. */
#if !defined(HIPBLAS_V2)
#define HIPBLAS_V2
#endif
#include <hipblas/hipblas.h>

/* cuBLAS's header brings these types. */
#if defined(__HIPIFY_HIP_HOST_API__)
#include <cuComplex.h>
#if defined(__cplusplus)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif
#else
typedef hipComplex cuComplex;
typedef hipDoubleComplex cuDoubleComplex;
#endif
typedef struct __half __half;

#define CUBLAS_VER_MAJOR __HIPIFY_CUDA_MAJOR__
#define CUBLAS_VER_MINOR __HIPIFY_CUDA_MINOR__
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VER_BUILD 0
#define CUBLAS_VERSION (CUBLAS_VER_MAJOR * 10000 + CUBLAS_VER_MINOR * 100)

static __inline__ hipblasStatus_t hipifyBlasCreate(hipblasHandle_t* handle) {
  const hipblasStatus_t status = hipblasCreate(handle);
  return status ? status : hipblasSetAtomicsMode(*handle, HIPBLAS_ATOMICS_NOT_ALLOWED);
}

static __inline__ hipblasStatus_t hipifyBlasGetVersion(hipblasHandle_t handle, int* version) {
  (void)handle;
  if (!version) return HIPBLAS_STATUS_INVALID_VALUE;
  *version = CUBLAS_VERSION;
  return HIPBLAS_STATUS_SUCCESS;
}

#if defined(__cplusplus)
extern "C++" {
namespace hipify {
// C++ may still name the compute type with a data type, as in cuBLAS 10.
struct ComputeType {
  hipblasComputeType_t type;
  ComputeType(hipblasComputeType_t type) : type(type) {}
  ComputeType(hipDataType data)
      : type(data == HIP_R_16F                        ? HIPBLAS_COMPUTE_16F
             : data == HIP_R_32I                      ? HIPBLAS_COMPUTE_32I
             : data == HIP_R_64F || data == HIP_C_64F ? HIPBLAS_COMPUTE_64F
                                                      : HIPBLAS_COMPUTE_32F) {}
};
} // namespace hipify

inline hipblasStatus_t hipifyGemmEx(hipblasHandle_t handle, hipblasOperation_t op_a, hipblasOperation_t op_b, int m,
                                    int n, int k, const void* alpha, const void* a, hipDataType a_type, int lda,
                                    const void* b, hipDataType b_type, int ldb, const void* beta, void* c,
                                    hipDataType c_type, int ldc, hipify::ComputeType compute, hipblasGemmAlgo_t) {
  return hipblasGemmEx(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                       compute.type, HIPBLAS_GEMM_DEFAULT);
}

inline hipblasStatus_t hipifyGemmBatchedEx(hipblasHandle_t handle, hipblasOperation_t op_a, hipblasOperation_t op_b,
                                           int m, int n, int k, const void* alpha, const void* const* a,
                                           hipDataType a_type, int lda, const void* const* b, hipDataType b_type,
                                           int ldb, const void* beta, void* const* c, hipDataType c_type, int ldc,
                                           int batches, hipify::ComputeType compute, hipblasGemmAlgo_t) {
  return hipblasGemmBatchedEx(handle, op_a, op_b, m, n, k, alpha, (const void**)a, a_type, lda, (const void**)b, b_type,
                              ldb, beta, (void**)c, c_type, ldc, batches, compute.type, HIPBLAS_GEMM_DEFAULT);
}

inline hipblasStatus_t hipifyGemmStridedBatchedEx(hipblasHandle_t handle, hipblasOperation_t op_a,
                                                  hipblasOperation_t op_b, int m, int n, int k, const void* alpha,
                                                  const void* a, hipDataType a_type, int lda, long long a_stride,
                                                  const void* b, hipDataType b_type, int ldb, long long b_stride,
                                                  const void* beta, void* c, hipDataType c_type, int ldc,
                                                  long long c_stride, int batches, hipify::ComputeType compute,
                                                  hipblasGemmAlgo_t) {
  return hipblasGemmStridedBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, a_stride, b, b_type, ldb,
                                     b_stride, beta, c, c_type, ldc, c_stride, batches, compute.type,
                                     HIPBLAS_GEMM_DEFAULT);
}
} // extern "C++"

#undef hipblasGemmEx
#undef hipblasGemmBatchedEx
#undef hipblasGemmStridedBatchedEx
#define hipblasGemmEx hipifyGemmEx
#define hipblasGemmBatchedEx hipifyGemmBatchedEx
#define hipblasGemmStridedBatchedEx hipifyGemmStridedBatchedEx
#endif

#define hipblasCreate hipifyBlasCreate

#if defined(HIPIFY_CUDA_NAMES)
#include <hipify/names/cublas.h>
#endif
