// Local response and batch normalisation.
#pragma once

#include "job.h"

namespace hipify {
namespace dnn {

// cuDNN's persistent mode, which MIOpen lacks, computes what the spatial one does.
inline miopenBatchNormMode_t listed(miopenBatchNormMode_t mode) {
  return mode == miopenBNPerActivation ? mode : miopenBNSpatial;
}

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifyLRNForward(miopenHandle_t handle, miopenLRNDescriptor_t descriptor, const void* alpha,
                                       miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                       miopenTensorDescriptor_t y_descriptor, void* y) {
  using namespace hipify::dnn;
  Job job(handle);
  job.flattens = true;
  const Tensor in = job.input(x_descriptor, x), out = job.output(alpha, beta, y_descriptor, y);
  return job.finish([&] {
    return miopenLRNForward(handle, descriptor, &one, in.descriptor, in.data, &zero, out.descriptor, out.data, false,
                            nullptr);
  });
}

inline miopenStatus_t hipifyLRNBackward(miopenHandle_t handle, miopenLRNDescriptor_t descriptor, const void* alpha,
                                        miopenTensorDescriptor_t y_descriptor, const void*,
                                        miopenTensorDescriptor_t dy_descriptor, const void* dy,
                                        miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                        miopenTensorDescriptor_t dx_descriptor, void* dx) {
  using namespace hipify::dnn;
  Job job(handle);
  job.flattens = true;
  const Tensor in = job.input(x_descriptor, x), out = job.scratch(Shape(y_descriptor));
  const Tensor d_out = job.input(dy_descriptor, dy), d_in = job.output(alpha, beta, dx_descriptor, dx);
  // MIOpen needs the scales that its forward pass leaves in a workspace.
  size_t size = 0;
  job.then([&] { return miopenLRNGetWorkSpaceSize(out.descriptor, &size); });
  void* scales = job.scratch(size);
  job.then([&] {
    return miopenLRNForward(handle, descriptor, &one, in.descriptor, in.data, &zero, out.descriptor, out.data, true,
                            scales);
  });
  return job.finish([&] {
    return miopenLRNBackward(handle, descriptor, &one, out.descriptor, out.data, d_out.descriptor, d_out.data,
                             in.descriptor, in.data, &zero, d_in.descriptor, d_in.data, scales);
  });
}

inline miopenStatus_t hipifyDeriveBNTensorDescriptor(miopenTensorDescriptor_t derived,
                                                     miopenTensorDescriptor_t x_descriptor,
                                                     miopenBatchNormMode_t mode) {
  const hipify::dnn::Shape x(x_descriptor);
  std::vector<int> sizes = x.sizes;
  for (size_t axis = 0; axis < sizes.size(); axis++)
    if (axis == 0 || (axis > 1 && mode != miopenBNPerActivation)) sizes[axis] = 1;
  return hipify::dnn::Shape(x.type == miopenDouble ? miopenDouble : miopenFloat, sizes).write(derived);
}

inline miopenStatus_t hipifyBatchNormalizationForwardInference(miopenHandle_t handle, miopenBatchNormMode_t mode,
                                                               const void* alpha, const void* beta,
                                                               miopenTensorDescriptor_t x_descriptor, const void* x,
                                                               miopenTensorDescriptor_t y_descriptor, void* y,
                                                               miopenTensorDescriptor_t parameters, const void* scale,
                                                               const void* bias, const void* mean, const void* variance,
                                                               double epsilon) {
  using namespace hipify::dnn;
  Job job(handle);
  job.flattens = true;
  const Tensor in = job.input(x_descriptor, x), out = job.output(alpha, beta, y_descriptor, y);
  parameters = job.packed(Shape(parameters));
  return job.finish([&] {
    return miopenBatchNormalizationForwardInference(handle, listed(mode), (void*)&one, (void*)&zero, in.descriptor,
                                                    in.data, out.descriptor, out.data, parameters, (void*)scale,
                                                    (void*)bias, (void*)mean, (void*)variance, epsilon);
  });
}

inline miopenStatus_t hipifyBatchNormalizationForwardTraining(
    miopenHandle_t handle, miopenBatchNormMode_t mode, const void* alpha, const void* beta,
    miopenTensorDescriptor_t x_descriptor, const void* x, miopenTensorDescriptor_t y_descriptor, void* y,
    miopenTensorDescriptor_t parameters, const void* scale, const void* bias, double averaging, void* running_mean,
    void* running_variance, double epsilon, void* saved_mean, void* saved_inverse_deviation) {
  using namespace hipify::dnn;
  Job job(handle);
  job.flattens = true;
  const Tensor in = job.input(x_descriptor, x), out = job.output(alpha, beta, y_descriptor, y);
  parameters = job.packed(Shape(parameters));
  return job.finish([&] {
    return miopenBatchNormalizationForwardTraining(handle, listed(mode), (void*)&one, (void*)&zero, in.descriptor,
                                                   in.data, out.descriptor, out.data, parameters, (void*)scale,
                                                   (void*)bias, averaging, running_mean, running_variance, epsilon,
                                                   saved_mean, saved_inverse_deviation);
  });
}

inline miopenStatus_t hipifyBatchNormalizationBackward(
    miopenHandle_t handle, miopenBatchNormMode_t mode, const void* alpha, const void* beta, const void* parameter_alpha,
    const void* parameter_beta, miopenTensorDescriptor_t x_descriptor, const void* x,
    miopenTensorDescriptor_t dy_descriptor, const void* dy, miopenTensorDescriptor_t dx_descriptor, void* dx,
    miopenTensorDescriptor_t parameters, const void* scale, void* scale_gradient, void* bias_gradient, double epsilon,
    const void* saved_mean, const void* saved_inverse_deviation) {
  using namespace hipify::dnn;
  Job job(handle);
  job.flattens = true;
  const Tensor in = job.input(x_descriptor, x), d_out = job.input(dy_descriptor, dy),
               d_in = job.output(alpha, beta, dx_descriptor, dx);
  const Tensor d_scale = job.output(parameter_alpha, parameter_beta, parameters, scale_gradient),
               d_bias = job.output(parameter_alpha, parameter_beta, parameters, bias_gradient);
  return job.finish([&] {
    return miopenBatchNormalizationBackward(handle, listed(mode), &one, &zero, &one, &zero, in.descriptor, in.data,
                                            d_out.descriptor, d_out.data, d_in.descriptor, d_in.data,
                                            d_scale.descriptor, scale, d_scale.data, d_bias.data, epsilon, saved_mean,
                                            saved_inverse_deviation);
  });
}
