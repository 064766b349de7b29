// Most of MIOpen wants packed NCHW tensors, and an alpha of 1 with a beta of 0. Anything else goes through a copy.
#pragma once

#include "../half_bits.h"
#include "tensor.h"

namespace hipify {
namespace dnn {

constexpr float one = 1, zero = 0;

struct Tensor {
  miopenTensorDescriptor_t descriptor;
  void* data;
};

// One call. After a step fails, the later ones do nothing and `finish` gives its status.
class Job {
public:
  explicit Job(miopenHandle_t handle) : handle(handle) {
    status = handle ? miopenGetStream(handle, &stream) : miopenStatusBadParm;
  }
  Job(const Job&) = delete;

  ~Job() {
    for (miopenTensorDescriptor_t descriptor : descriptors) miopenDestroyTensorDescriptor(descriptor);
    for (void* buffer : buffers) (void)hipFreeAsync(buffer, stream);
  }

  const miopenHandle_t handle;
  hipStream_t stream = nullptr;
  // Whether the tensors that it gives have 4 axes, the last of which takes all beyond the channels.
  bool flattens = false;

  template <class Step> void then(Step step) {
    if (!status) status = step();
  }

  template <class Step> miopenStatus_t finish(Step last) {
    then(last);
    return finish();
  }

  miopenStatus_t finish() {
    for (const Result& result : results) blend(result.alpha, result.from, result.beta, result.to);
    return status;
  }

  miopenTensorDescriptor_t describe(const Shape& shape) {
    miopenTensorDescriptor_t descriptor = nullptr;
    then([&] { return miopenCreateTensorDescriptor(&descriptor); });
    if (descriptor) descriptors.push_back(descriptor);
    then([&] { return shape.write(descriptor); });
    return descriptor;
  }

  miopenTensorDescriptor_t packed(const Shape& shape) {
    if (shape.type == miopenDouble)
      then([] { return __HIPIFY_NOT_IN_MIOPEN("MIOpen does not compute this in double precision"); });
    if (!flattens || shape.sizes.size() < 2) return describe(Shape(shape.type, shape.sizes));
    return describe(Shape(shape.type, {shape.sizes[0], shape.sizes[1], 1, (int)shape.elements(2)}));
  }

  // Zeroed memory, until the job's work on the stream is done.
  void* scratch(size_t bytes) {
    void* buffer = nullptr;
    if (bytes == 0) return buffer;
    then([&] { return hipMallocAsync(&buffer, bytes, stream) ? miopenStatusAllocFailed : miopenStatusSuccess; });
    if (buffer) buffers.push_back(buffer);
    then([&] { return checked(hipMemsetAsync(buffer, 0, bytes, stream)); });
    return buffer;
  }

  Tensor scratch(const Shape& shape) { return {packed(shape), scratch(shape.bytes())}; }

  Tensor input(miopenTensorDescriptor_t descriptor, const void* data) {
    const Shape shape(descriptor);
    require(data);
    if (shape.is_packed()) return {packed(shape), const_cast<void*>(data)};
    const Tensor copy = scratch(shape);
    blend(1, {descriptor, const_cast<void*>(data)}, 0, {describe(Shape(shape.type, shape.sizes)), copy.data});
    return copy;
  }

  // Where to put a result. `finish` makes the tensor `alpha * result + beta * tensor`.
  Tensor output(const void* alpha, const void* beta, miopenTensorDescriptor_t descriptor, void* data,
                bool needs_copy = false) {
    const Shape shape(descriptor);
    require(data);
    const float result_factor = factor(alpha), old_factor = factor(beta);
    if (shape.is_packed() && result_factor == 1 && old_factor == 0 && !needs_copy) return {packed(shape), data};
    const Tensor copy = scratch(shape);
    results.push_back(
        {result_factor, old_factor, {describe(Shape(shape.type, shape.sizes)), copy.data}, {descriptor, data}});
    return copy;
  }

  void blend(float alpha, Tensor from, float beta, Tensor to) {
    const Scalar first = scalar(alpha, to), second = scalar(beta, to);
    then([&] {
      return miopenTransformTensor(handle, &first, from.descriptor, from.data, &second, to.descriptor, to.data);
    });
  }

  void fill(Tensor to, float value) {
    const Scalar typed = scalar(value, to);
    then([&] { return miopenSetTensor(handle, to.descriptor, to.data, &typed); });
  }

  float factor(const void* alpha_or_beta) { return require(alpha_or_beta) ? *(const float*)alpha_or_beta : 0; }

  bool require(bool condition) {
    then([&] { return condition ? miopenStatusSuccess : miopenStatusBadParm; });
    return condition;
  }

  static miopenStatus_t checked(hipError_t error) { return error ? miopenStatusInternalError : miopenStatusSuccess; }

private:
  struct Result {
    float alpha, beta;
    Tensor from, to;
  };

  union Scalar {
    float single;
    uint16_t half;
  };

  // To fill or to transform, MIOpen takes numbers of the tensor's own type. cuDNN takes floats.
  Scalar scalar(float value, Tensor tensor) {
    const miopenDataType_t type = Shape(tensor.descriptor).type;
    if (type != miopenFloat && type != miopenHalf)
      then([] { return __HIPIFY_NOT_IN_MIOPEN("MIOpen fills, scales and reorders only float and half tensors"); });
    Scalar scalar = {value};
    if (type == miopenHalf) scalar.half = narrowed(value);
    return scalar;
  }

  miopenStatus_t status;
  std::vector<miopenTensorDescriptor_t> descriptors;
  std::vector<void*> buffers;
  std::vector<Result> results;
};

// For what differs only where a tensor holds NaN, which no check before the call can see.
inline void warn_of_nan(const char* operation) {
  static std::once_flag once;
  std::call_once(once, [&] {
    (void)__HIPIFY_REFUSE(0, "warning: MIOpen's %s does not pass NaN on; `--libraries shim` does", operation);
  });
}

} // namespace dnn
} // namespace hipify
