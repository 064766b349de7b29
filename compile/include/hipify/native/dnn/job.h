// Most of MIOpen wants packed NCHW tensors, and an alpha of 1 with a beta of 0. Anything else goes through a copy.
#pragma once

#include "../formula.h"
#include "tensor.h"

namespace hipify {
namespace dnn {

constexpr float one = 1, zero = 0;

struct Tensor {
  miopenTensorDescriptor_t descriptor;
  void* data;

  Tensor(miopenTensorDescriptor_t descriptor, const void* data) : descriptor(descriptor), data(const_cast<void*>(data)) {}
  Shape shape() const { return Shape(descriptor); }
};

// A tensor that becomes `alpha * result + beta * tensor`.
struct Target {
  Tensor tensor;
  double alpha = 1, beta = 0;

  bool is_plain() const { return alpha == 1 && beta == 0; }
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
  // Whether MIOpen gets tensors with 4 axes, the last of which takes all beyond the channels.
  bool flattens = false;
  // What MIOpen can do this call in, beside float and half. Otherwise bfloat16 goes through float.
  miopenDataType_t also_takes = miopenFloat;

  template <class Step> void then(Step step) {
    if (!status) status = step();
  }

  bool require(bool condition) {
    then([&] { return condition ? miopenStatusSuccess : miopenStatusBadParm; });
    return condition;
  }

  template <class Step> miopenStatus_t finish(Step last) {
    then(last);
    return finish();
  }

  miopenStatus_t finish() {
    for (const auto& result : results) copy(result.first, result.second);
    return status;
  }

  // Memory until the job's work on the stream is done.
  void* scratch(size_t bytes) {
    void* buffer = nullptr;
    if (bytes == 0) return buffer;
    then([&] { return hipMallocAsync(&buffer, bytes, stream) ? miopenStatusAllocFailed : miopenStatusSuccess; });
    if (buffer) buffers.push_back(buffer);
    return buffer;
  }

  Tensor scratch(const Shape& shape) { return {describe(shape), scratch(shape.bytes())}; }

  miopenTensorDescriptor_t describe(const Shape& shape) {
    miopenTensorDescriptor_t descriptor = nullptr;
    then([&] { return miopenCreateTensorDescriptor(&descriptor); });
    if (descriptor) descriptors.push_back(descriptor);
    then([&] { return shape.write(descriptor); });
    return descriptor;
  }

  // An alpha or a beta for `tensor`.
  double factor(const void* value, Tensor tensor) {
    if (!require(value)) return 0;
    return tensor.shape().type == miopenDouble ? *(const double*)value : *(const float*)value;
  }

  Target target(const void* alpha, const void* beta, Tensor tensor) {
    return {tensor, factor(alpha, tensor), factor(beta, tensor)};
  }

  // `formula` may read its inputs anywhere, so the caller has checked their sizes.
  void gather(const Formula& formula, std::initializer_list<Tensor> inputs, const Target& target) {
    const auto operand = [&](Tensor tensor) {
      const Shape shape = tensor.shape();
      require(tensor.data && !shape.sizes.empty());
      const miopenDataType_t types[] = {miopenHalf, miopenBFloat16, miopenFloat, miopenDouble, miopenInt8, miopenInt32};
      const auto element = kernel::Element(std::find(types, types + kernel::is_int64, shape.type) - types);
      return kernel::operand(tensor.data, element, shape.sizes, shape.strides);
    };
    kernel::Arguments arguments = {};
    std::transform(inputs.begin(), inputs.end(), arguments.inputs, operand);
    arguments.output = operand(target.tensor), arguments.alpha = target.alpha, arguments.beta = target.beta;
    then([&] { return kernel::launch(formula, arguments, stream) ? miopenStatusSuccess : miopenStatusInternalError; });
  }

  // `formula` reads its inputs only at the place of its result.
  void map(const Formula& formula, std::initializer_list<Tensor> inputs, const Target& target) {
    for (const Tensor& input : inputs) require(input.shape().broadcasts_to(target.tensor.shape()));
    gather(formula, inputs, target);
  }

  void copy(Tensor from, const Target& to) { map({"return a();"}, {from}, to); }

  void require_alike(std::initializer_list<Tensor> tensors) {
    for (const Tensor& tensor : tensors) require(tensor.shape().sizes == tensors.begin()->shape().sizes);
  }

  // How a tensor of this shape is described to MIOpen.
  miopenTensorDescriptor_t for_miopen(const Shape& given) {
    const Shape shape = staged(given);
    if (shape.type != miopenFloat && shape.type != miopenHalf && shape.type != also_takes)
      then([] { return __HIPIFY_NOT_IN_MIOPEN("MIOpen does not compute this in double precision or in integers"); });
    return describe(flattens ? Shape(shape.type, {shape.size(0), shape.size(1), 1, (int)shape.elements(2)}) : shape);
  }

  // What MIOpen is to read for `tensor`.
  Tensor input(Tensor tensor) {
    const Shape shape = tensor.shape();
    require(tensor.data);
    if (is_staged(shape)) return {for_miopen(shape), tensor.data};
    const Tensor packed = scratch(staged(shape));
    copy(tensor, {packed});
    return {for_miopen(shape), packed.data};
  }

  // Where MIOpen is to write for `target`, which has the result after `finish`.
  Tensor output(const Target& target) {
    const Shape shape = target.tensor.shape();
    require(target.tensor.data);
    if (is_staged(shape) && target.is_plain()) return {for_miopen(shape), target.tensor.data};
    results.push_back({scratch(staged(shape)), target});
    return {for_miopen(shape), results.back().first.data};
  }

  Tensor output(const void* alpha, const void* beta, Tensor tensor) { return output(target(alpha, beta, tensor)); }

private:
  Shape staged(const Shape& shape) const {
    return Shape(shape.type == miopenBFloat16 && also_takes != miopenBFloat16 ? miopenFloat : shape.type, shape.sizes);
  }
  bool is_staged(const Shape& shape) const { return shape.is_packed() && staged(shape).type == shape.type; }

  miopenStatus_t status;
  hipStream_t stream = nullptr;
  std::vector<miopenTensorDescriptor_t> descriptors;
  std::vector<void*> buffers;
  std::vector<std::pair<Tensor, Target>> results;
};

} // namespace dnn
} // namespace hipify
