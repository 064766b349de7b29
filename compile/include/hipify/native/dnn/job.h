// Most of MIOpen wants packed NCHW tensors, and an alpha of 1 with a beta of 0. Anything else goes through a copy, or
// to a formula.
#pragma once

#include "../formula.h"
#include "tensor.h"

#include <atomic>

namespace hipify {
namespace dnn {

constexpr float one = 1, zero = 0;

struct Tensor {
  miopenTensorDescriptor_t descriptor;
  void* data;

  Tensor(miopenTensorDescriptor_t descriptor, const void* data)
      : descriptor(descriptor), data(const_cast<void*>(data)) {}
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
  // The type of what `input` and `output` give MIOpen.
  miopenDataType_t type = miopenFloat;

  template <class Step> void then(Step step) {
    if (!status) status = step();
  }

  bool has_failed() const { return status; }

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

  // Sums the expression `term`, of the inputs `at` a position of the first, over the axes where `target` has size 1.
  // Each pass shortens one axis, so that no thread has many terms.
  void fold(const std::string& term, std::initializer_list<Tensor> inputs, const Target& target,
            bool is_maximum = false) {
    const Shape from = inputs.begin()->shape(), to = target.tensor.shape();
    if (!require(!from.sizes.empty() && to.broadcasts_to(from))) return;
    size_t axis = 0;
    while (axis + 1 < from.sizes.size() && from.size(axis) == to.size(axis)) axis++;
    std::vector<int> sizes = from.sizes;
    sizes[axis] = std::max(to.size(axis), sizes[axis] / 32);
    const Formula formula = {"const auto term = [&](const Position& at) { return " + term + R"(; };
      Real result = term(here);
      Position at = here;
      while ((at.at[n[0]] += n[2]) < n[1]) result = p ? greater(result, term(at), true) : result + term(at);
      return result;)",
                             double(is_maximum),
                             0,
                             0,
                             {(int)axis, from.size(axis), sizes[axis]}};
    const Shape shorter(from.real(), sizes);
    if (shorter.elements() == to.elements()) return gather(formula, inputs, target);
    const Tensor partial = scratch(shorter);
    gather(formula, inputs, {partial});
    fold("a(at)", {partial}, target, is_maximum);
  }

  // Gives `call` the first tensor's descriptor, with 4 axes, if MIOpen takes all and `target` as they are. Returns
  // whether it worked. Some packages of MIOpen cannot build its kernels, so a call that has failed is not tried again.
  template <class Call> bool by_miopen(std::initializer_list<Tensor> tensors, const Target& target, Call call) {
    static std::atomic<bool> is_broken{false};
    const Shape shape = tensors.begin()->shape();
    const auto suits = [&](const Tensor& tensor) {
      return tensor.data && tensor.shape().type == miopenFloat && tensor.shape().is_packed();
    };
    if (is_broken || !target.is_plain() || !suits(target.tensor) ||
        !std::all_of(tensors.begin(), tensors.end(), suits))
      return false;
    const miopenTensorDescriptor_t descriptor = flat(shape);
    const bool has_worked = status || !call(descriptor);
    if (!has_worked) is_broken = true;
    return has_worked;
  }

  miopenTensorDescriptor_t flat(const Shape& shape) {
    return describe(Shape(shape.type, {shape.size(0), shape.size(1), 1, (int)shape.elements(2)}));
  }

  void require_alike(std::initializer_list<Tensor> tensors) {
    for (const Tensor& tensor : tensors) require(tensor.shape().sizes == tensors.begin()->shape().sizes);
  }

  // How a tensor of this shape is described to MIOpen.
  miopenTensorDescriptor_t for_miopen(const Shape& shape) { return describe(staged(shape)); }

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
  Shape staged(const Shape& shape) const { return Shape(type, shape.sizes); }
  bool is_staged(const Shape& shape) const { return shape.is_packed() && shape.type == type; }

  miopenStatus_t status;
  hipStream_t stream = nullptr;
  std::vector<miopenTensorDescriptor_t> descriptors;
  std::vector<void*> buffers;
  std::vector<std::pair<Tensor, Target>> results;
};

} // namespace dnn
} // namespace hipify
