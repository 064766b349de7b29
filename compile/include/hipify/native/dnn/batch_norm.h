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

// The scale, the bias and the statistics have one value for each of these.
inline Shape features(const Shape& x, miopenBatchNormMode_t mode) {
  std::vector<int> sizes = x.sizes;
  for (size_t axis = 0; axis < sizes.size(); axis++)
    if (axis == 0 || (axis > 1 && mode != miopenBNPerActivation)) sizes[axis] = 1;
  return Shape(x.real(), sizes);
}

class Batch {
public:
  const Tensor x;
  // How many values each feature has.
  const double samples;

  Batch(Job& job, miopenBatchNormMode_t mode, Tensor x, miopenTensorDescriptor_t parameters, double epsilon)
      : x(x), samples(double(x.shape().elements()) / Shape(parameters).elements()), job(job),
        shape(features(x.shape(), mode)), epsilon(epsilon) {
    job.require(Shape(parameters).sizes == shape.sizes && Shape(parameters).type == shape.type && epsilon >= 0);
  }

  // For what is not given.
  Tensor scratch() const { return job.scratch(shape); }

  // MIOpen's variance comes from the mean of the squares, which loses it when the mean is large.
  void measure(Tensor mean, Tensor variance) const {
    job.fold("a(at)", {x}, {mean, 1 / samples});
    job.fold("(a(at) - b(at)) * (a(at) - b(at))", {x, mean}, {variance, 1 / samples});
  }

  void invert(Tensor variance, Tensor inverse_deviation) const {
    job.map({"return 1 / sqrt(a() + p);", epsilon}, {variance}, {inverse_deviation});
  }

  void normalise(Tensor mean, Tensor variance, Tensor scale, Tensor bias, const Target& y) const {
    job.require_alike({x, y.tensor});
    job.map({"return (a() - b()) / sqrt(c() + p) * d() + e();", epsilon}, {x, mean, variance, scale, bias}, y);
  }

private:
  Job& job;
  const Shape shape;
  const double epsilon;
};

inline Tensor reserved(Job& job, const Shape& x, void* reserve, size_t size) {
  job.require(size >= x.bytes());
  return {job.describe(Shape(x.type, x.sizes)), reserve};
}

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifyDeriveBNTensorDescriptor(miopenTensorDescriptor_t derived,
                                                     miopenTensorDescriptor_t x_descriptor,
                                                     miopenBatchNormMode_t mode) {
  return hipify::dnn::features(hipify::dnn::Shape(x_descriptor), mode).write(derived);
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
  const Batch batch(job, mode, {x_descriptor, x}, parameters, epsilon);
  const Target out = job.target(alpha, beta, {y_descriptor, y});
  job.require_alike({batch.x, out.tensor});
  const auto call = [&](miopenTensorDescriptor_t both) {
    return miopenBatchNormalizationForwardInference(handle, listed(mode), (void*)&one, (void*)&zero, both, x, both, y,
                                                    job.flat(Shape(parameters)), (void*)scale, (void*)bias, (void*)mean,
                                                    (void*)variance, epsilon);
  };
  if (!job.by_miopen({batch.x}, out, call))
    batch.normalise({parameters, mean}, {parameters, variance}, {parameters, scale}, {parameters, bias}, out);
  return job.finish();
}

inline miopenStatus_t hipifyBatchNormalizationForwardTraining(
    miopenHandle_t handle, miopenBatchNormMode_t mode, const void* alpha, const void* beta,
    miopenTensorDescriptor_t x_descriptor, const void* x, miopenTensorDescriptor_t y_descriptor, void* y,
    miopenTensorDescriptor_t parameters, const void* scale, const void* bias, double averaging, void* running_mean,
    void* running_variance, double epsilon, void* saved_mean, void* saved_inverse_deviation) {
  using namespace hipify::dnn;
  Job job(handle);
  const Batch batch(job, mode, {x_descriptor, x}, parameters, epsilon);
  const Tensor mean = saved_mean ? Tensor(parameters, saved_mean) : batch.scratch(), variance = batch.scratch();
  const double unbiased = batch.samples / std::max(batch.samples - 1, 1.0);
  batch.measure(mean, variance);
  if (running_mean) job.copy(mean, {{parameters, running_mean}, averaging, 1 - averaging});
  if (running_variance) job.copy(variance, {{parameters, running_variance}, averaging * unbiased, 1 - averaging});
  if (saved_inverse_deviation) batch.invert(variance, {parameters, saved_inverse_deviation});
  batch.normalise(mean, variance, {parameters, scale}, {parameters, bias}, job.target(alpha, beta, {y_descriptor, y}));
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
  const Batch batch(job, mode, {x_descriptor, x}, parameters, epsilon);
  const Tensor d_out(dy_descriptor, dy);
  const Target d_in = job.target(alpha, beta, {dx_descriptor, dx}),
               d_scale = job.target(parameter_alpha, parameter_beta, {parameters, scale_gradient}),
               d_bias = job.target(parameter_alpha, parameter_beta, {parameters, bias_gradient});
  job.require_alike({batch.x, d_out, d_in.tensor});
  Tensor mean(parameters, saved_mean), inverse(parameters, saved_inverse_deviation);
  if (!saved_mean) {
    mean = batch.scratch(), inverse = batch.scratch();
    batch.measure(mean, inverse);
    batch.invert(inverse, inverse);
  }
  const auto call = [&](miopenTensorDescriptor_t all) {
    return miopenBatchNormalizationBackward(handle, listed(mode), &one, &zero, &one, &zero, all, x, all, dy, all, dx,
                                            job.flat(Shape(parameters)), scale, scale_gradient, bias_gradient, epsilon,
                                            mean.data, inverse.data);
  };
  if (d_scale.is_plain() && job.by_miopen({batch.x, d_out}, d_in, call)) return job.finish();
  const Tensor sum = batch.scratch(), weighted = batch.scratch(), slope = batch.scratch();
  job.fold("a(at)", {d_out}, {sum});
  job.fold("a(at) * (b(at) - c(at)) * d(at)", {d_out, batch.x, mean, inverse}, {weighted});
  job.map({"return a() * b();"}, {weighted, inverse}, {slope});
  job.copy(sum, d_bias);
  job.copy(weighted, d_scale);
  // From here on it holds the factor of the whole gradient.
  job.map({"return a() * b();"}, {{parameters, scale}, inverse}, {weighted});
  job.map({"return (a() - (d() + (b() - c()) * e()) / p) * f();", batch.samples},
          {d_out, batch.x, mean, sum, slope, weighted}, d_in);
  return job.finish();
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
                                            scale_gradient, bias_gradient, epsilon, saved_mean,
                                            saved_inverse_deviation);
  });
}
