// Softmax.
#pragma once

#include "job.h"

inline miopenStatus_t hipifySoftmaxForward(miopenHandle_t handle, const void* alpha,
                                           miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                           miopenTensorDescriptor_t y_descriptor, void* y,
                                           miopenSoftmaxAlgorithm_t algorithm, miopenSoftmaxMode_t mode) {
  using namespace hipify::dnn;
  Job job(handle);
  job.flattens = true;
  job.require_alike({{x_descriptor, x}, {y_descriptor, y}});
  const Tensor in = job.input({x_descriptor, x}), out = job.output(alpha, beta, {y_descriptor, y});
  return job.finish([&] {
    return miopenSoftmaxForward_V2(handle, &one, in.descriptor, in.data, &zero, out.descriptor, out.data, algorithm,
                                   mode);
  });
}

inline miopenStatus_t hipifySoftmaxBackward(miopenHandle_t handle, const void* alpha,
                                            miopenTensorDescriptor_t y_descriptor, const void* y,
                                            miopenTensorDescriptor_t dy_descriptor, const void* dy, const void* beta,
                                            miopenTensorDescriptor_t dx_descriptor, void* dx,
                                            miopenSoftmaxAlgorithm_t algorithm, miopenSoftmaxMode_t mode) {
  using namespace hipify::dnn;
  Job job(handle);
  job.flattens = true;
  job.require_alike({{y_descriptor, y}, {dy_descriptor, dy}, {dx_descriptor, dx}});
  const Tensor out = job.input({y_descriptor, y}), d_out = job.input({dy_descriptor, dy}),
               d_in = job.output(alpha, beta, {dx_descriptor, dx});
  return job.finish([&] {
    return miopenSoftmaxBackward_V2(handle, &one, out.descriptor, out.data, d_out.descriptor, d_out.data, &zero,
                                    d_in.descriptor, d_in.data, algorithm, mode);
  });
}
