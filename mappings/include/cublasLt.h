#pragma once

#include <cublas_api.h>
#include <stdio.h>

#include <hipify/api/cublasLt.h>

/* These fill a descriptor in the program's own memory. */
static inline cublasStatus_t cublasLtMatrixLayoutInit(cublasLtMatrixLayout_t layout, cudaDataType type, uint64_t rows,
                                                      uint64_t columns, int64_t ld) {
  return cublasLtMatrixLayoutInit_internal(layout, sizeof *layout, type, rows, columns, ld);
}

static inline cublasStatus_t cublasLtMatmulDescInit(cublasLtMatmulDesc_t operation, cublasComputeType_t compute,
                                                    cudaDataType scale) {
  return cublasLtMatmulDescInit_internal(operation, sizeof *operation, compute, scale);
}

static inline cublasStatus_t cublasLtMatmulPreferenceInit(cublasLtMatmulPreference_t preference) {
  return cublasLtMatmulPreferenceInit_internal(preference, sizeof *preference);
}

static inline cublasStatus_t cublasLtMatrixTransformDescInit(cublasLtMatrixTransformDesc_t transform,
                                                             cudaDataType scale) {
  return cublasLtMatrixTransformDescInit_internal(transform, sizeof *transform, scale);
}
