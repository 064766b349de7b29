// Local response normalisation across channels.
#pragma once

#include "job.h"

namespace hipify {
namespace dnn {

// `body` can use `scale()`, from the squares of `a` around this channel, and `around`, which sums over other windows.
inline Formula local_response(Job& job, miopenLRNDescriptor_t descriptor, const char* body) {
  miopenLRNMode_t mode;
  unsigned width = 1;
  double alpha = 0, beta = 0, k = 0;
  job.then([&] { return miopenGetLRNDescriptor(descriptor, &mode, &width, &alpha, &beta, &k); });
  const std::string sums = R"(
    const int width = n[0];
    const auto around = [&](int behind, auto term) {
      Real sum = 0;
      Position there = here;
      const int first = here.at[1] - behind, end = least(first + width, a.of.sizes[1]);
      for (there.at[1] = most(first, 0); there.at[1] < end; there.at[1]++) sum += term(there);
      return sum;
    };
    const auto scale = [&] { return p + q * around((width - 1) / 2, [&](auto& there) { return a(there) * a(there); }); };
  )";
  return {sums + body, k, alpha / width, beta, {(int)width}};
}

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifySetLRNDescriptor(miopenLRNDescriptor_t descriptor, miopenLRNMode_t mode, unsigned width,
                                             double alpha, double beta, double k) {
  if (width < 1 || width > 16 || k < 1e-5 || beta < 0.01) return miopenStatusBadParm;
  return miopenSetLRNDescriptor(descriptor, mode, width, alpha, beta, k);
}

// cuDNN's descriptor can be used as it is created.
inline miopenStatus_t hipifyCreateLRNDescriptor(miopenLRNDescriptor_t* descriptor) {
  __HIPIFY_TRY(miopenCreateLRNDescriptor(descriptor));
  return miopenSetLRNDescriptor(*descriptor, miopenLRNCrossChannel, 5, 1e-4, 0.75, 2);
}

inline miopenStatus_t hipifyLRNForward(miopenHandle_t handle, miopenLRNDescriptor_t descriptor, const void* alpha,
                                       miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                       miopenTensorDescriptor_t y_descriptor, void* y) {
  using namespace hipify::dnn;
  Job job(handle);
  const Shape shape(x_descriptor);
  const Target target = job.target(alpha, beta, {y_descriptor, y});
  const hipify::Formula formula = local_response(job, descriptor, "return a() * pow(scale(), -r);");
  job.require_alike({{x_descriptor, x}, target.tensor});
  const auto call = [&](miopenTensorDescriptor_t both) {
    return miopenLRNForward(handle, descriptor, &one, both, x, &zero, both, y, false, nullptr);
  };
  // MIOpen reads a whole window before it looks for the last channel.
  if (shape.size(1) < formula.n[0] || !job.by_miopen({{x_descriptor, x}}, target, call))
    job.gather(formula, {{x_descriptor, x}}, target);
  return job.finish();
}

// MIOpen's needs a workspace that its forward call has filled, which cuDNN's callers do not keep.
inline miopenStatus_t hipifyLRNBackward(miopenHandle_t handle, miopenLRNDescriptor_t descriptor, const void* alpha,
                                        miopenTensorDescriptor_t y_descriptor, const void* y,
                                        miopenTensorDescriptor_t dy_descriptor, const void* dy,
                                        miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                        miopenTensorDescriptor_t dx_descriptor, void* dx) {
  using namespace hipify::dnn;
  Job job(handle);
  const Shape shape(x_descriptor);
  const Tensor in(x_descriptor, x), out(y_descriptor, y), d_out(dy_descriptor, dy), d_in(dx_descriptor, dx);
  const Tensor shares = job.scratch(Shape(shape.real(), shape.sizes));
  job.require_alike({in, out, d_out, d_in});
  job.gather(local_response(job, descriptor, "return b() * c() / scale();"), {in, d_out, out}, {shares});
  job.gather(local_response(job, descriptor, "return b() * pow(scale(), -r) - 2 * q * r * a() * around(width / 2, c);"),
             {in, d_out, shares}, job.target(alpha, beta, d_in));
  return job.finish();
}
