// Prints how many microseconds one small kernel takes to compile at run time.
#include <cuda_runtime.h>
#include <nvrtc.h>

#include <chrono>
#include <cstdio>

int main() {
  const char *source = "extern \"C\" __global__ void k(float *p) { p[threadIdx.x] = expf(p[threadIdx.x]); }";
  nvrtcProgram program;
  if (cudaFree(nullptr) || nvrtcCreateProgram(&program, source, "k.cu", 0, nullptr, nullptr)) return 1;
  const auto start = std::chrono::steady_clock::now();
  if (nvrtcCompileProgram(program, 0, nullptr)) return 1;
  printf("%ld\n", long((std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1)));
}
