// Batch normalisation, alone or followed by a sum and an activation.
#pragma once

#include "activation.h"

enum hipifyBatchNormOps_t { hipifyBatchNormAlone, hipifyBatchNormActivation, hipifyBatchNormAddActivation };

namespace hipify {
namespace dnn {

// cuDNN's persistent mode, which MIOpen lacks, computes what the spatial one does.
inline miopenBatchNormMode_t listed(miopenBatchNormMode_t mode) {
  return mode == miopenBNPerActivation ? mode : miopenBNSpatial;
}

// MIOpen takes the variance from the mean of the squares, which loses it when the mean is large. So it gets `x` less
// its first sample, which `shift` keeps. The 16-bit types hold too few digits for that to matter.
inline Tensor centred(Job& job, Tensor x, Tensor shift) {
  const Tensor moved = job.scratch(Shape(miopenFloat, x.shape().sizes));
  job.require(shift.shape().broadcasts_to(x.shape()));
  job.gather({"return a();"}, {x}, {shift});
  job.map({"return a() - b();"}, {x, shift}, {moved});
  return moved;
}

inline Tensor reserved(Job& job, const Shape& x, void* reserve, size_t size) {
  job.require(size >= x.bytes());
  return {job.describe(Shape(x.type, x.sizes)), reserve};
}

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifyDeriveBNTensorDescriptor(miopenTensorDescriptor_t derived,
                                                     miopenTensorDescriptor_t x_descriptor,
                                                     miopenBatchNormMode_t mode) {
  const hipify::dnn::Shape x(x_descriptor);
  std::vector<int> sizes = x.sizes;
  for (size_t axis = 0; axis < sizes.size(); axis++)
    if (axis == 0 || (axis > 1 && mode != miopenBNPerActivation)) sizes[axis] = 1;
  return hipify::dnn::Shape(x.real(), sizes).write(derived);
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
  const Tensor in = job.input({x_descriptor, x}), out = job.output(alpha, beta, {y_descriptor, y});
  parameters = job.for_miopen(Shape(parameters));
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
  const bool is_moved = Shape(x_descriptor).type == miopenFloat;
  const Tensor given(x_descriptor, x), shift = job.scratch(Shape(parameters));
  const Tensor in = job.input(is_moved ? centred(job, given, shift) : given),
               out = job.output(alpha, beta, {y_descriptor, y});
  const miopenTensorDescriptor_t flat = job.for_miopen(Shape(parameters));
  job.then([&] {
    return miopenBatchNormalizationForwardTraining(handle, listed(mode), (void*)&one, (void*)&zero, in.descriptor,
                                                   in.data, out.descriptor, out.data, flat, (void*)scale, (void*)bias,
                                                   averaging, running_mean, running_variance, epsilon, saved_mean,
                                                   saved_inverse_deviation);
  });
  if (is_moved && running_mean) job.copy(shift, {{parameters, running_mean}, averaging, 1});
  if (is_moved && saved_mean) job.copy(shift, {{parameters, saved_mean}, 1, 1});
  return job.finish();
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
  const bool is_moved = Shape(x_descriptor).type == miopenFloat && !saved_mean;
  const Tensor given(x_descriptor, x);
  const Tensor in = job.input(is_moved ? centred(job, given, job.scratch(Shape(parameters))) : given),
               d_out = job.input({dy_descriptor, dy}),
               d_in = job.output(alpha, beta, {dx_descriptor, dx});
  const Tensor d_scale = job.output(parameter_alpha, parameter_beta, {parameters, scale_gradient}),
               d_bias = job.output(parameter_alpha, parameter_beta, {parameters, bias_gradient});
  return job.finish([&] {
    return miopenBatchNormalizationBackward(handle, listed(mode), &one, &zero, &one, &zero, in.descriptor, in.data,
                                            d_out.descriptor, d_out.data, d_in.descriptor, d_in.data,
                                            d_scale.descriptor, scale, d_scale.data, d_bias.data, epsilon, saved_mean,
                                            saved_inverse_deviation);
  });
}

inline miopenStatus_t hipifyGetBatchNormalizationWorkspaceSize(miopenHandle_t handle, size_t* size) {
  if (!handle || !size) return miopenStatusBadParm;
  *size = 0;
  return miopenStatusSuccess;
}

// The reserve space keeps what went into the activation.
inline miopenStatus_t hipifyGetBatchNormalizationReserveSpaceSize(miopenHandle_t handle, hipifyBatchNormOps_t ops,
                                                                  miopenTensorDescriptor_t x, size_t* size) {
  __HIPIFY_TRY(hipifyGetBatchNormalizationWorkspaceSize(handle, size));
  if (ops != hipifyBatchNormAlone) *size = hipify::dnn::Shape(x).bytes();
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyBatchNormalizationForwardTrainingEx(
    miopenHandle_t handle, miopenBatchNormMode_t mode, hipifyBatchNormOps_t ops, const void* alpha, const void* beta,
    miopenTensorDescriptor_t x_descriptor, const void* x, miopenTensorDescriptor_t z_descriptor, const void* z,
    miopenTensorDescriptor_t y_descriptor, void* y, miopenTensorDescriptor_t parameters, const void* scale,
    const void* bias, double averaging, void* running_mean, void* running_variance, double epsilon, void* saved_mean,
    void* saved_inverse_deviation, miopenActivationDescriptor_t activation, void*, size_t, void* reserve,
    size_t reserve_size) {
  using namespace hipify::dnn;
  const auto normalise = [&](const void* alpha, const void* beta, Tensor to) {
    return hipifyBatchNormalizationForwardTraining(handle, mode, alpha, beta, x_descriptor, x, to.descriptor, to.data,
                                                   parameters, scale, bias, averaging, running_mean, running_variance,
                                                   epsilon, saved_mean, saved_inverse_deviation);
  };
  if (ops == hipifyBatchNormAlone) return normalise(alpha, beta, {y_descriptor, y});
  Job job(handle);
  const Tensor kept = reserved(job, Shape(x_descriptor), reserve, reserve_size);
  job.require(activation);
  job.then([&] { return normalise(&one, &zero, kept); });
  if (ops == hipifyBatchNormAddActivation) job.copy({z_descriptor, z}, {kept, 1, 1});
  job.map(hipify::Notes<Activation>::get(activation).forward(), {kept}, job.target(alpha, beta, {y_descriptor, y}));
  return job.finish();
}

inline miopenStatus_t hipifyBatchNormalizationBackwardEx(
    miopenHandle_t handle, miopenBatchNormMode_t mode, hipifyBatchNormOps_t ops, const void* alpha, const void* beta,
    const void* parameter_alpha, const void* parameter_beta, miopenTensorDescriptor_t x_descriptor, const void* x,
    miopenTensorDescriptor_t y_descriptor, const void* y, miopenTensorDescriptor_t dy_descriptor, const void* dy,
    miopenTensorDescriptor_t dz_descriptor, void* dz, miopenTensorDescriptor_t dx_descriptor, void* dx,
    miopenTensorDescriptor_t parameters, const void* scale, const void*, void* scale_gradient, void* bias_gradient,
    double epsilon, const void* saved_mean, const void* saved_inverse_deviation,
    miopenActivationDescriptor_t activation, void*, size_t, void* reserve, size_t reserve_size) {
  using namespace hipify::dnn;
  Job job(handle);
  Tensor d_out(dy_descriptor, dy);
  if (ops != hipifyBatchNormAlone) {
    const Tensor kept = reserved(job, Shape(x_descriptor), reserve, reserve_size), d_kept = job.scratch(kept.shape());
    job.require(activation);
    hipify::Notes<Activation>::get(activation).backward(job, kept, {y_descriptor, y}, d_out, {d_kept});
    d_out = d_kept;
  }
  if (ops == hipifyBatchNormAddActivation) job.copy(d_out, job.target(alpha, beta, {dz_descriptor, dz}));
  return job.finish([&] {
    return hipifyBatchNormalizationBackward(handle, mode, alpha, beta, parameter_alpha, parameter_beta, x_descriptor, x,
                                            d_out.descriptor, d_out.data, dx_descriptor, dx, parameters, scale,
                                            scale_gradient, bias_gradient, epsilon, saved_mean, saved_inverse_deviation);
  });
}
