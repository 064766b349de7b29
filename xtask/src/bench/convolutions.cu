// A small convolution, forward and backward, through cuDNN and through MIOpen's immediate mode.
#include <cudnn.h>

#include "turns.h"

const int ROUNDS = 3000, CALLS = 5, CHANNELS = 2, SIDE = 4, TAPS = 1;
const float ONE = 1, ZERO = 0;

// MIOpen's numbers and layout.
const int MIOPEN_FLOAT = 1, MIOPEN_CONVOLUTION = 0, MIOPEN_DETERMINISTIC = 1;
struct Solution {
  float time;
  size_t workspace_bytes;
  uint64_t id;
  int algorithm;
};

using Immediate = int (*)(void *, void *, void *, void *, void *, void *, void *, void *, void *, size_t, uint64_t);

void *function(const char *name) { return rocm(name, {"libMIOpen.so.1"}); }

template <class... Arguments> void miopen(const char *name, Arguments... arguments) {
  if (((int (*)(Arguments...))function(name))(arguments...)) exit(1);
}

int main() {
  const size_t bytes = 1 << 16;
  void *x, *w, *y, *workspace;
  for (void **memory : {&x, &w, &y, &workspace})
    if (cudaMalloc(memory, bytes) || cudaMemset(*memory, 0, bytes)) return 1;

  cudaStream_t stream;
  cudnnHandle_t handle;
  cudnnTensorDescriptor_t image;
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t convolution;
  size_t needed;
  const auto forward = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
  if (cudaStreamCreate(&stream) || cudnnCreate(&handle) || cudnnSetStream(handle, stream) ||
      cudnnCreateTensorDescriptor(&image) || cudnnCreateFilterDescriptor(&filter) ||
      cudnnCreateConvolutionDescriptor(&convolution) ||
      cudnnSetTensor4dDescriptor(image, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, CHANNELS, SIDE, SIDE) ||
      cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, CHANNELS, CHANNELS, TAPS, TAPS) ||
      cudnnSetConvolution2dDescriptor(convolution, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT) ||
      cudnnGetConvolutionForwardWorkspaceSize(handle, image, filter, convolution, image, forward, &needed))
    return 1;

  // The same problem for MIOpen, which then suggests the solution that the shim takes.
  void *h, *i, *f, *c;
  miopen("miopenCreateWithStream", &h, stream);
  miopen("miopenCreateTensorDescriptor", &i);
  miopen("miopenCreateTensorDescriptor", &f);
  miopen("miopenCreateConvolutionDescriptor", &c);
  miopen("miopenSet4dTensorDescriptor", i, MIOPEN_FLOAT, 1, CHANNELS, SIDE, SIDE);
  miopen("miopenSet4dTensorDescriptor", f, MIOPEN_FLOAT, CHANNELS, CHANNELS, TAPS, TAPS);
  miopen("miopenInitConvolutionDescriptor", c, MIOPEN_CONVOLUTION, 0, 0, 1, 1, 1, 1);
  miopen("miopenSetConvolutionAttribute", c, MIOPEN_DETERMINISTIC, 1);
  Solution solution;
  size_t count;

  miopen("miopenConvolutionForwardGetSolution", h, f, i, c, i, size_t(1), &count, &solution);
  Immediate direct = (Immediate)function("miopenConvolutionForwardImmediate");
  compare(ROUNDS, CALLS, [&](int which) -> int {
    if (which) return direct(h, f, w, i, x, c, i, y, workspace, solution.workspace_bytes, solution.id);
    return cudnnConvolutionForward(handle, &ONE, image, x, filter, w, convolution, forward, workspace, bytes, &ZERO, image, y);
  });

  miopen("miopenConvolutionBackwardDataGetSolution", h, i, f, c, i, size_t(1), &count, &solution);
  direct = (Immediate)function("miopenConvolutionBackwardDataImmediate");
  compare(ROUNDS, CALLS, [&](int which) -> int {
    if (which) return direct(h, i, y, f, w, c, i, x, workspace, solution.workspace_bytes, solution.id);
    return cudnnConvolutionBackwardData(handle, &ONE, filter, w, image, y, convolution, CUDNN_CONVOLUTION_BWD_DATA_ALGO_1,
                                        workspace, bytes, &ZERO, image, x);
  });
}
