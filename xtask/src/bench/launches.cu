// Prints the CPU time, in nanoseconds, of a launch through the shim and of the same launch through HIP itself:
// for the runtime API, the driver API, and the driver API with dynamic shared memory.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <cuda.h>
#include <dlfcn.h>
#include <vector>

const int ROUNDS = 8000, LAUNCHES = 50;

__global__ void nothing(int *, int) {}

double now() {
  timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

// The two take turns at random, since HIP does some of its work periodically. Waiting for the GPU is not counted.
template <class Launch> void compare(Launch launch) {
  std::vector<double> times[2];
  for (int round = 0; round < ROUNDS; round++) {
    int which = rand() % 2;
    double start = now();
    for (int i = 0; i < LAUNCHES; i++)
      if (launch(which)) exit(1);
    times[which].push_back((now() - start) / LAUNCHES);
    if (cudaDeviceSynchronize()) exit(1);
  }
  for (auto &each : times) {
    std::sort(each.begin(), each.end());
    printf("%.0f\n", each[each.size() / 2]);
  }
}

int main() {
  // The shim has loaded one of them.
  void *hip = dlopen("libamdhip64.so.7", RTLD_LAZY | RTLD_NOLOAD);
  if (!hip) hip = dlopen("libamdhip64.so.6", RTLD_LAZY | RTLD_NOLOAD);
  int *pointer = nullptr, number = 0;
  void *arguments[] = {&pointer, &number};
  CUfunction function;
  cudaStream_t stream;
  if (!hip || cudaGetFuncBySymbol(&function, (void *)nothing) || cudaStreamCreate(&stream)) return 1;

  using Runtime = cudaError_t (*)(const void *, dim3, dim3, void **, size_t, cudaStream_t);
  Runtime runtime[] = {cudaLaunchKernel, (Runtime)dlsym(hip, "hipLaunchKernel")};
  compare([&](int which) { return runtime[which]((void *)nothing, 1, 32, arguments, 0, stream); });

  using Driver = decltype(&cuLaunchKernel);
  Driver driver[] = {cuLaunchKernel, (Driver)dlsym(hip, "hipModuleLaunchKernel")};
  for (unsigned shared : {0, 4096})
    compare([&](int which) { return driver[which](function, 1, 1, 1, 32, 1, 1, shared, stream, arguments, nullptr); });
}
