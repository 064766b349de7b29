// Softmax.
#pragma once

#include "job.h"

namespace hipify {
namespace dnn {

// Room for one value of each softmax over `tensor`.
inline Tensor summary(Job& job, Tensor tensor, miopenSoftmaxMode_t mode) {
  std::vector<int> sizes = tensor.shape().sizes;
  for (size_t axis = 1; axis < sizes.size() && (axis == 1 || mode == MIOPEN_SOFTMAX_MODE_INSTANCE); axis++)
    sizes[axis] = 1;
  return job.scratch(Shape(tensor.shape().real(), sizes));
}

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifySoftmaxForward(miopenHandle_t handle, const void* alpha,
                                           miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                           miopenTensorDescriptor_t y_descriptor, void* y,
                                           miopenSoftmaxAlgorithm_t algorithm, miopenSoftmaxMode_t mode) {
  using namespace hipify::dnn;
  Job job(handle);
  const Tensor in(x_descriptor, x);
  const Target out = job.target(alpha, beta, {y_descriptor, y});
  job.require_alike({in, out.tensor});
  const auto call = [&](miopenTensorDescriptor_t both) {
    return miopenSoftmaxForward_V2(handle, &one, both, x, &zero, both, y, algorithm, mode);
  };
  if (job.by_miopen({in}, out, call)) return job.finish();
  const Tensor most = summary(job, in, mode), sum = summary(job, in, mode);
  job.fold("a(at)", {in}, {most}, true);
  job.fold("exp(a(at) - b(at))", {in, most}, {sum});
  job.map({algorithm == MIOPEN_SOFTMAX_LOG ? "return a() - b() - log(c());" : "return exp(a() - b()) / c();"},
          {in, most, sum}, out);
  return job.finish();
}

inline miopenStatus_t hipifySoftmaxBackward(miopenHandle_t handle, const void* alpha,
                                            miopenTensorDescriptor_t y_descriptor, const void* y,
                                            miopenTensorDescriptor_t dy_descriptor, const void* dy, const void* beta,
                                            miopenTensorDescriptor_t dx_descriptor, void* dx,
                                            miopenSoftmaxAlgorithm_t algorithm, miopenSoftmaxMode_t mode) {
  using namespace hipify::dnn;
  Job job(handle);
  const Tensor out(y_descriptor, y), d_out(dy_descriptor, dy);
  const Target d_in = job.target(alpha, beta, {dx_descriptor, dx});
  job.require_alike({out, d_out, d_in.tensor});
  const auto call = [&](miopenTensorDescriptor_t all) {
    return miopenSoftmaxBackward_V2(handle, &one, all, y, all, dy, &zero, all, dx, algorithm, mode);
  };
  if (job.by_miopen({out, d_out}, d_in, call)) return job.finish();
  const bool is_logarithm = algorithm == MIOPEN_SOFTMAX_LOG;
  const Tensor sum = summary(job, out, mode);
  job.fold(is_logarithm ? "b(at)" : "a(at) * b(at)", {out, d_out}, {sum});
  job.map({is_logarithm ? "return b() - exp(a()) * c();" : "return a() * (b() - c());"}, {out, d_out, sum}, d_in);
  return job.finish();
}
