// A launch through the runtime API, the driver API, and the driver API with dynamic shared memory.
#include <cuda.h>

#include "turns.h"

const int ROUNDS = 8000, LAUNCHES = 50;

__global__ void nothing(int *, int) {}

void *hip(const char *name) { return rocm(name, {"libamdhip64.so.7", "libamdhip64.so.6"}); }

int main() {
  int *pointer = nullptr, number = 0;
  void *arguments[] = {&pointer, &number};
  CUfunction function;
  cudaStream_t stream;
  if (cudaGetFuncBySymbol(&function, (void *)nothing) || cudaStreamCreate(&stream)) return 1;

  using Runtime = cudaError_t (*)(const void *, dim3, dim3, void **, size_t, cudaStream_t);
  Runtime runtime[] = {cudaLaunchKernel, (Runtime)hip("hipLaunchKernel")};
  compare(ROUNDS, LAUNCHES, [&](int which) { return runtime[which]((void *)nothing, 1, 32, arguments, 0, stream); });

  using Driver = decltype(&cuLaunchKernel);
  Driver driver[] = {cuLaunchKernel, (Driver)hip("hipModuleLaunchKernel")};
  for (unsigned shared : {0, 4096})
    compare(ROUNDS, LAUNCHES,
            [&](int which) { return driver[which](function, 1, 1, 1, 32, 1, 1, shared, stream, arguments, nullptr); });
}
