// A small product through cublasSgemm, cublasGemmEx and cublasLtMatmul.
#include <cublasLt.h>
#include <cublas_v2.h>

#include "turns.h"

const int ROUNDS = 400, CALLS = 50, SIZE = 16;
const float ONE = 1, ZERO = 0;

// ROCm's numbers.
const int HIPBLAS_OP_N = 111, HIPBLAS_COMPUTE_32F = 2, HIPBLAS_GEMM_DEFAULT = 160;

void *a, *b, *c;
cudaStream_t stream;

template <class... Arguments> void hipblaslt(const char *name, Arguments... arguments) {
  if (((int (*)(Arguments...))rocm(name, {"libhipblaslt.so.1", "libhipblaslt.so.0"}))(arguments...)) exit(1);
}

// The shim's handle is hipBLAS's own.
void classic() {
  cublasHandle_t handle;
  if (cublasCreate(&handle) || cublasSetStream(handle, stream)) exit(1);
  const cublasOperation_t plain[] = {CUBLAS_OP_N, cublasOperation_t(HIPBLAS_OP_N)};

  using Sgemm = decltype(&cublasSgemm);
  const Sgemm sgemm[] = {cublasSgemm, (Sgemm)rocm("hipblasSgemm", {"libhipblas.so.3", "libhipblas.so.2"})};
  compare(ROUNDS, CALLS, [&](int which) {
    return sgemm[which](handle, plain[which], plain[which], SIZE, SIZE, SIZE, &ONE, (float *)a, SIZE, (float *)b, SIZE,
                        &ZERO, (float *)c, SIZE);
  });

  using Mixed = decltype(&cublasGemmEx_64);
  const char *name = dlopen("libhipblas.so.2", RTLD_LAZY | RTLD_NOLOAD) ? "hipblasGemmEx_v2_64" : "hipblasGemmEx_64";
  const Mixed mixed[] = {cublasGemmEx_64, (Mixed)rocm(name, {"libhipblas.so.3", "libhipblas.so.2"})};
  const cublasComputeType_t as[] = {CUBLAS_COMPUTE_32F, cublasComputeType_t(HIPBLAS_COMPUTE_32F)};
  const cublasGemmAlgo_t any[] = {CUBLAS_GEMM_DEFAULT, cublasGemmAlgo_t(HIPBLAS_GEMM_DEFAULT)};
  compare(ROUNDS, CALLS, [&](int which) {
    return mixed[which](handle, plain[which], plain[which], SIZE, SIZE, SIZE, &ONE, a, CUDA_R_16F, SIZE, b, CUDA_R_16F,
                        SIZE, &ZERO, c, CUDA_R_16F, SIZE, as[which], any[which]);
  });
}

// hipBLASLt is given the algorithm that its heuristic chose beforehand.
void light() {
  cublasLtHandle_t handle[2];
  cublasLtMatmulDesc_t product[2];
  cublasLtMatrixLayout_t layout[2];
  cublasLtMatmulHeuristicResult_t chosen;
  void *preference;
  int found = 0;
  if (cublasLtCreate(handle) || cublasLtMatmulDescCreate(product, CUBLAS_COMPUTE_32F, CUDA_R_32F) ||
      cublasLtMatrixLayoutCreate(layout, CUDA_R_16F, SIZE, SIZE, SIZE))
    exit(1);
  hipblaslt("hipblasLtCreate", handle + 1);
  hipblaslt("hipblasLtMatmulDescCreate", product + 1, HIPBLAS_COMPUTE_32F, CUDA_R_32F);
  hipblaslt("hipblasLtMatrixLayoutCreate", layout + 1, CUDA_R_16F, int64_t(SIZE), int64_t(SIZE), int64_t(SIZE));
  hipblaslt("hipblasLtMatmulPreferenceCreate", &preference);
  hipblaslt("hipblasLtMatmulAlgoGetHeuristic", handle[1], product[1], layout[1], layout[1], layout[1], layout[1],
            preference, 1, &chosen, &found);
  if (!found) exit(1);

  using Matmul = decltype(&cublasLtMatmul);
  const Matmul matmul[] = {cublasLtMatmul, (Matmul)rocm("hipblasLtMatmul", {"libhipblaslt.so.1", "libhipblaslt.so.0"})};
  compare(ROUNDS, CALLS, [&](int which) {
    const cublasLtMatrixLayout_t square = layout[which];
    return matmul[which](handle[which], product[which], &ONE, a, square, b, square, &ZERO, c, square, c, square,
                         which ? &chosen.algo : nullptr, nullptr, 0, stream);
  });
}

int main() {
  for (void **matrix : {&a, &b, &c})
    if (cudaMalloc(matrix, SIZE * SIZE * sizeof(float)) || cudaMemset(*matrix, 0, SIZE * SIZE * sizeof(float))) return 1;
  if (cudaStreamCreate(&stream)) return 1;
  classic();
  light();
}
