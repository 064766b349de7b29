// Prints the CPU time, in nanoseconds, of a call through the shim and of the same call of ROCm itself.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <vector>

// A function of whichever of these files the shim has loaded.
inline void *rocm(const char *name, std::vector<const char *> files) {
  for (const char *file : files)
    if (void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD)) return dlsym(library, name);
  exit(1);
}

inline double now() {
  timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

// `call(0)` goes through the shim and `call(1)` does not. They take turns at random, since HIP does some of its work
// periodically. Waiting for the GPU is not counted.
template <class Call> void compare(int rounds, int calls, Call call) {
  std::vector<double> times[2];
  for (int round = 0; round < rounds; round++) {
    int which = rand() % 2;
    double start = now();
    for (int i = 0; i < calls; i++)
      if (call(which)) exit(1);
    times[which].push_back((now() - start) / calls);
    if (cudaDeviceSynchronize()) exit(1);
  }
  for (auto &each : times) {
    std::sort(each.begin(), each.end());
    printf("%.0f\n", each[each.size() / 2]);
  }
}
