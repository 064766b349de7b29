// Activations and softmax.
#pragma once

#include "arithmetic.h"

#include <cmath>

namespace hipify {
namespace dnn {

struct Activation {
  miopenActivationMode_t mode = miopenActivationLOGISTIC;
  miopenNanPropagation_t nan = MIOPEN_NOT_PROPAGATE_NAN;
  double coefficient = 0;
};

inline void activate(Job& job, miopenActivationDescriptor_t descriptor, Tensor x, Tensor y) {
  job.then([&] {
    return miopenActivationForward(job.handle, descriptor, &one, x.descriptor, x.data, &zero, y.descriptor, y.data);
  });
}

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifySetActivationDescriptor(miopenActivationDescriptor_t descriptor,
                                                    miopenActivationMode_t mode, miopenNanPropagation_t nan,
                                                    double coefficient) {
  // MIOpen's ReLU multiplies by 0 or 1, which makes -0 of a negative number and NaN of minus infinity.
  const bool is_relu = mode == miopenActivationRELU;
  if (nan == MIOPEN_PROPAGATE_NAN && (is_relu || mode == miopenActivationCLIPPEDRELU)) hipify::dnn::warn_of_nan("ReLU");
  // Its tanh is `beta * tanh(alpha * x)`.
  const double alpha = is_relu ? INFINITY : mode == miopenActivationTANH ? 1 : coefficient;
  __HIPIFY_TRY(miopenSetActivationDescriptor(descriptor, is_relu ? miopenActivationCLIPPEDRELU : mode, alpha, 1, 1));
  hipify::Notes<hipify::dnn::Activation>::set(descriptor, {mode, nan, coefficient});
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyGetActivationDescriptor(miopenActivationDescriptor_t descriptor,
                                                    miopenActivationMode_t* mode, miopenNanPropagation_t* nan,
                                                    double* coefficient) {
  if (!descriptor || !mode || !nan || !coefficient) return miopenStatusBadParm;
  const auto noted = hipify::Notes<hipify::dnn::Activation>::get(descriptor);
  *mode = noted.mode, *nan = noted.nan, *coefficient = noted.coefficient;
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyDestroyActivationDescriptor(miopenActivationDescriptor_t descriptor) {
  hipify::Notes<hipify::dnn::Activation>::forget(descriptor);
  return miopenDestroyActivationDescriptor(descriptor);
}

inline miopenStatus_t hipifyActivationForward(miopenHandle_t handle, miopenActivationDescriptor_t descriptor,
                                              const void* alpha, miopenTensorDescriptor_t x_descriptor, const void* x,
                                              const void* beta, miopenTensorDescriptor_t y_descriptor, void* y) {
  using namespace hipify::dnn;
  Job job(handle);
  job.flattens = true;
  job.require(Shape(x_descriptor).sizes == Shape(y_descriptor).sizes);
  const Tensor in = job.input(x_descriptor, x), out = job.output(alpha, beta, y_descriptor, y);
  activate(job, descriptor, in, out);
  return job.finish();
}

inline miopenStatus_t hipifyActivationBackward(miopenHandle_t handle, miopenActivationDescriptor_t descriptor,
                                               const void* alpha, miopenTensorDescriptor_t y_descriptor, const void* y,
                                               miopenTensorDescriptor_t dy_descriptor, const void* dy,
                                               miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                               miopenTensorDescriptor_t dx_descriptor, void* dx) {
  using namespace hipify::dnn;
  Job job(handle);
  job.flattens = true;
  const Tensor out = job.input(y_descriptor, y), d_out = job.input(dy_descriptor, dy);
  Tensor in = job.input(x_descriptor, x);
  // At 0 cuDNN's ELU has the slope of its right side, and MIOpen's that of its left. Only the sign of x counts.
  const Activation noted = hipify::Notes<Activation>::get(descriptor);
  if (noted.mode == miopenActivationELU && noted.coefficient != 1) {
    const Shape shape(x_descriptor);
    const Tensor nudged = job.scratch(shape);
    job.fill(nudged, ldexpf(1, shape.type == miopenHalf ? -24 : -126));
    add(job, nudged, 1, in);
    in = nudged;
  }
  const Tensor d_in = job.output(alpha, beta, dx_descriptor, dx);
  return job.finish([&] {
    return miopenActivationBackward(handle, descriptor, &one, out.descriptor, out.data, d_out.descriptor, d_out.data,
                                    in.descriptor, in.data, &zero, d_in.descriptor, d_in.data);
  });
}

inline miopenStatus_t hipifySoftmaxForward(miopenHandle_t handle, const void* alpha,
                                           miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                           miopenTensorDescriptor_t y_descriptor, void* y,
                                           miopenSoftmaxAlgorithm_t algorithm, miopenSoftmaxMode_t mode) {
  using namespace hipify::dnn;
  Job job(handle);
  job.flattens = true;
  const Tensor in = job.input(x_descriptor, x), out = job.output(alpha, beta, y_descriptor, y);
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
  const Tensor out = job.input(y_descriptor, y), d_out = job.input(dy_descriptor, dy),
               d_in = job.output(alpha, beta, dx_descriptor, dx);
  return job.finish([&] {
    return miopenSoftmaxBackward_V2(handle, &one, out.descriptor, out.data, d_out.descriptor, d_out.data, &zero,
                                    d_in.descriptor, d_in.data, algorithm, mode);
  });
}
