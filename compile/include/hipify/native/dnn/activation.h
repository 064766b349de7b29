// Activations.
#pragma once

#include "job.h"

#include <cmath>

constexpr miopenActivationMode_t hipifyActivationSwish = __HIPIFY_UNLISTED(miopenActivationMode_t, 6);

namespace hipify {
namespace dnn {

struct Activation {
  miopenActivationMode_t mode = miopenActivationLOGISTIC;
  miopenNanPropagation_t nan = MIOPEN_NOT_PROPAGATE_NAN;
  double coefficient = 0, swish_beta = 1;

  bool clips() const { return mode == miopenActivationRELU || mode == miopenActivationCLIPPEDRELU; }

  double parameter() const {
    return mode == miopenActivationRELU ? INFINITY : mode == hipifyActivationSwish ? swish_beta : coefficient;
  }

  Formula forward() const {
    const char* y = clips()                            ? "lesser(greater(x, 0, r), p, r)"
                    : mode == miopenActivationLOGISTIC ? "sigmoid(x)"
                    : mode == miopenActivationTANH     ? "tanh(x)"
                    : mode == miopenActivationELU      ? "x > 0 ? x : p * expm1(x)"
                    : mode == hipifyActivationSwish    ? "x * sigmoid(p * x)"
                                                       : "x";
    return {std::string("const Real x = a(); return ") + y + ";", parameter(), 0, double(nan == MIOPEN_PROPAGATE_NAN)};
  }

  // Like cuDNN, it reads either the input or the output.
  void backward(Job& job, Tensor x, Tensor y, Tensor dy, const Target& dx) const {
    const bool reads_input = clips() || mode == hipifyActivationSwish;
    const char* body = clips()                            ? "return a() > 0 && a() <= p ? b() : 0;"
                       : mode == miopenActivationLOGISTIC ? "return b() * a() * (1 - a());"
                       : mode == miopenActivationTANH     ? "return b() * (1 - a() * a());"
                       : mode == miopenActivationELU
                           ? "return a() >= 0 ? b() : b() * (a() + p);"
                           : "Real x = p * a(); return b() * sigmoid(x) * (1 + x * sigmoid(-x));";
    job.require(mode != miopenActivationPASTHRU);
    job.require_alike({reads_input ? x : y, dy, dx.tensor});
    job.map({body, parameter()}, {reads_input ? x : y, dy}, dx);
  }
};

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifySetActivationDescriptor(miopenActivationDescriptor_t descriptor,
                                                    miopenActivationMode_t mode, miopenNanPropagation_t nan,
                                                    double coefficient) {
  using hipify::dnn::Activation;
  if (!descriptor) return miopenStatusBadParm;
  const Activation noted = {mode, nan, coefficient, hipify::Notes<Activation>::get(descriptor).swish_beta};
  hipify::Notes<Activation>::set(descriptor, noted);
  // MIOpen's ReLU multiplies by 0 or 1, which makes NaN of minus infinity. Its tanh is `beta * tanh(alpha * x)`.
  return miopenSetActivationDescriptor(descriptor, noted.clips() ? miopenActivationCLIPPEDRELU : mode,
                                       mode == miopenActivationTANH ? 1 : noted.parameter(), 1, 1);
}

inline miopenStatus_t hipifySetActivationDescriptorSwishBeta(miopenActivationDescriptor_t descriptor, double beta) {
  using hipify::dnn::Activation;
  if (!descriptor) return miopenStatusBadParm;
  hipify::Notes<Activation>::change(descriptor, [&](Activation& noted) { noted.swish_beta = beta; });
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyGetActivationDescriptorSwishBeta(miopenActivationDescriptor_t descriptor, double* beta) {
  if (!descriptor || !beta) return miopenStatusBadParm;
  *beta = hipify::Notes<hipify::dnn::Activation>::get(descriptor).swish_beta;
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
  const Activation noted = hipify::Notes<Activation>::get(descriptor);
  Job job(handle);
  const Tensor in(x_descriptor, x);
  const Target out = job.target(alpha, beta, {y_descriptor, y});
  job.require(descriptor && noted.mode != miopenActivationPASTHRU);
  job.require_alike({in, out.tensor});
  const auto call = [&](miopenTensorDescriptor_t both) {
    return miopenActivationForward(handle, descriptor, &one, both, x, &zero, both, y);
  };
  const bool is_in_miopen = noted.nan != MIOPEN_PROPAGATE_NAN && noted.mode != hipifyActivationSwish;
  if (!is_in_miopen || !job.by_miopen({in}, out, call)) job.map(noted.forward(), {in}, out);
  return job.finish();
}

inline miopenStatus_t hipifyActivationBackward(miopenHandle_t handle, miopenActivationDescriptor_t descriptor,
                                               const void* alpha, miopenTensorDescriptor_t y_descriptor, const void* y,
                                               miopenTensorDescriptor_t dy_descriptor, const void* dy,
                                               miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                               miopenTensorDescriptor_t dx_descriptor, void* dx) {
  using namespace hipify::dnn;
  Job job(handle);
  job.require(descriptor);
  hipify::Notes<Activation>::get(descriptor)
      .backward(job, {x_descriptor, x}, {y_descriptor, y}, {dy_descriptor, dy},
                job.target(alpha, beta, {dx_descriptor, dx}));
  return job.finish();
}
