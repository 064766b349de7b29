// Convolutions. The algorithm that a program names is a hint: MIOpen's own choice runs, with no search first.
#pragma once

#include "activation.h"
#include "direct_convolution.h"

enum hipifyDeterminism_t { hipifyNonDeterministic, hipifyDeterministic };

template <class Algorithm> struct hipifyConvAlgoPerf {
  Algorithm algo;
  miopenStatus_t status;
  float time;
  size_t memory;
  hipifyDeterminism_t determinism;
  hipifyMathType_t mathType;
};
typedef hipifyConvAlgoPerf<miopenConvFwdAlgorithm_t> hipifyConvFwdAlgoPerf_t;
typedef hipifyConvAlgoPerf<miopenConvBwdDataAlgorithm_t> hipifyConvBwdDataAlgoPerf_t;
typedef hipifyConvAlgoPerf<miopenConvBwdWeightsAlgorithm_t> hipifyConvBwdWeightsAlgoPerf_t;

enum { hipifyConvolutionFwdAlgoCount = 8, hipifyConvolutionBwdWeightsAlgoCount = 7 };

namespace hipify {
namespace dnn {

// One of the three passes over a convolution of `x` with the filter `w` to `y`. Each pass writes one of them.
class Pass {
public:
  enum Direction { forward, backward_data, backward_weights };

  Job job;
  miopenConvSolution_t solution = {};

  Pass(miopenHandle_t handle, Direction direction, miopenConvolutionDescriptor_t descriptor, miopenTensorDescriptor_t x,
       miopenTensorDescriptor_t w, miopenTensorDescriptor_t y)
      : job(handle), direction(direction), descriptor(descriptor), noted(Notes<Convolution>::get(descriptor)),
        filter(w) {
    const Shape in(x), out(y);
    std::vector<int> sizes(out.sizes.size());
    job.then([&] { return hipifyGetConvolutionNdForwardOutputDim(descriptor, x, w, (int)sizes.size(), sizes.data()); });
    job.require(sizes == out.sizes && filter.size(0) % std::max(in.size(1) / filter.size(1), 1) == 0);
    for (miopenDataType_t type : {in.type, filter.type, out.type})
      if (type != miopenFloat && type != miopenHalf && type != miopenBFloat16 && type != miopenDouble)
        job.then([] { return __HIPIFY_NOT_IN_MIOPEN("convolutions of integers are not translated"); });
    int device = 0;
    job.then([&] { return hipGetDevice(&device) ? miopenStatusNotInitialized : miopenStatusSuccess; });
    problem = {{device, direction, in.type, filter.type, out.type},
               in.sizes,
               filter.sizes,
               noted.pads,
               noted.strides,
               noted.dilations};
    plan = Plans::get(problem);
    if (!plan.is_chosen) {
      job.then([&] { return choose(in, out, device); });
      Plans::set(problem, plan);
    }
    job.type = plan.type;
    if (!plan.solutions.empty()) solution = plan.solutions[0];
  }

  void run(Tensor x, Tensor w, Tensor y, void* workspace, size_t size) {
    const bool is_flipped = noted.mode == hipifyFlippedConvolution;
    const Tensor used = is_flipped ? job.scratch(w.shape()) : w;
    if (is_flipped && direction != backward_weights) flip(w, used);
    while (!job.has_failed() && !plan.solutions.empty() && launch(x, used, y, workspace, size)) {
      plan.solutions.erase(plan.solutions.begin());
      Plans::set(problem, plan);
    }
    if (plan.solutions.empty()) convolve_directly(x, used, y);
    if (is_flipped && direction == backward_weights) flip(used, w);
  }

  miopenStatus_t report_size(size_t* size) {
    if (job.require(size)) *size = solution.workspace_size;
    return job.finish();
  }

  // Past `limit`, the call finds its own workspace.
  template <class Algorithm>
  miopenStatus_t report(int room, int* count, hipifyConvAlgoPerf<Algorithm>* results, size_t limit) {
    job.require(room > 0 && count && results);
    __HIPIFY_TRY(job.finish());
    const size_t memory = solution.workspace_size <= limit ? solution.workspace_size : 0;
    *count = 1, *results = {(Algorithm)solution.algorithm, miopenStatusSuccess, std::fabs(solution.time), memory,
                            hipifyNonDeterministic,        noted.math};
    return miopenStatusSuccess;
  }

private:
  struct Plan {
    bool is_chosen = false;
    miopenDataType_t type = miopenFloat;
    // The first is used, and the others stand by: MIOpen also offers those whose kernels it cannot build.
    std::vector<miopenConvSolution_t> solutions;
  };
  using Plans = Notes<Plan, std::vector<std::vector<int>>>;

  const Direction direction;
  const miopenConvolutionDescriptor_t descriptor;
  const Convolution noted;
  const Shape filter;
  std::vector<std::vector<int>> problem;
  Plan plan;

  miopenStatus_t choose(const Shape& in, const Shape& out, int device) {
    hipDeviceProp_t gpu = {};
    (void)hipGetDeviceProperties(&gpu, device);
    // There MIOpen rounds the halves of a gradient to bfloat16.
    const bool loses_bits =
        in.type == miopenHalf && direction != forward && std::string(gpu.gcnArchName).find("gfx90a") == 0;
    job.type = plan.type = in.type == filter.type && in.type == out.type && !loses_bits ? in.type : in.real();
    plan.is_chosen = true;
    if (plan.type == miopenDouble) return miopenStatusSuccess;
    const miopenTensorDescriptor_t x = job.for_miopen(in), w = job.for_miopen(filter), y = job.for_miopen(out);
    constexpr size_t room = 32;
    miopenConvSolution_t found[room];
    size_t count = 0;
    __HIPIFY_TRY(
        direction == forward ? miopenConvolutionForwardGetSolution(job.handle, w, x, descriptor, y, room, &count, found)
        : direction == backward_data
            ? miopenConvolutionBackwardDataGetSolution(job.handle, y, w, descriptor, x, room, &count, found)
            : miopenConvolutionBackwardWeightsGetSolution(job.handle, y, x, descriptor, w, room, &count, found));
    plan.solutions.assign(found, found + count);
    return miopenStatusSuccess;
  }

  miopenStatus_t launch(Tensor x, Tensor w, Tensor y, void* workspace, size_t size) {
    solution = plan.solutions[0];
    if (!workspace || size < solution.workspace_size) workspace = job.scratch(size = solution.workspace_size);
    // The job reports that memory has run out, which is no fault of this solution.
    if (job.has_failed()) return miopenStatusSuccess;
    const uint64_t id = solution.solution_id;
    if (direction == forward)
      return miopenConvolutionForwardImmediate(job.handle, w.descriptor, w.data, x.descriptor, x.data, descriptor,
                                               y.descriptor, y.data, workspace, size, id);
    if (direction == backward_data)
      return miopenConvolutionBackwardDataImmediate(job.handle, y.descriptor, y.data, w.descriptor, w.data, descriptor,
                                                    x.descriptor, x.data, workspace, size, id);
    return miopenConvolutionBackwardWeightsImmediate(job.handle, y.descriptor, y.data, x.descriptor, x.data, descriptor,
                                                     w.descriptor, w.data, workspace, size, id);
  }

  void convolve_directly(Tensor x, Tensor w, Tensor y) {
    const int groups = x.shape().size(1) / filter.size(1);
    const auto formula = [&](const char* body) { return direct::formula(job, noted, groups, body); };
    if (direction == forward) job.gather(formula(direct::forward), {x, w}, {y});
    if (direction == backward_data) job.gather(formula(direct::backward_data), {y, w}, {x});
    if (direction == backward_weights) job.gather(formula(direct::backward_weights), {x, y}, {w});
  }

  void flip(Tensor from, Tensor to) {
    job.gather({"Position there = here;"
                "for (int axis = 2; axis < axes; axis++) there.at[axis] = a.of.sizes[axis] - 1 - here.at[axis];"
                "return a(there);"},
               {from}, {to});
  }
};

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifyConvolutionForward(miopenHandle_t handle, const void* alpha,
                                               miopenTensorDescriptor_t x_descriptor, const void* x,
                                               miopenTensorDescriptor_t w_descriptor, const void* w,
                                               miopenConvolutionDescriptor_t descriptor, miopenConvFwdAlgorithm_t,
                                               const void* beta, miopenTensorDescriptor_t y_descriptor, void* y,
                                               void* workspace, size_t size) {
  hipify::dnn::Pass pass(handle, hipify::dnn::Pass::forward, descriptor, x_descriptor, w_descriptor, y_descriptor);
  pass.run(pass.job.input({x_descriptor, x}), pass.job.input({w_descriptor, w}),
           pass.job.output(alpha, beta, {y_descriptor, y}), workspace, size);
  return pass.job.finish();
}

inline miopenStatus_t
hipifyConvolutionBackwardData(miopenHandle_t handle, const void* alpha, miopenTensorDescriptor_t dy_descriptor,
                              const void* dy, miopenTensorDescriptor_t w_descriptor, const void* w,
                              miopenConvolutionDescriptor_t descriptor, miopenConvBwdDataAlgorithm_t, const void* beta,
                              miopenTensorDescriptor_t dx_descriptor, void* dx, void* workspace, size_t size) {
  hipify::dnn::Pass pass(handle, hipify::dnn::Pass::backward_data, descriptor, dx_descriptor, w_descriptor,
                         dy_descriptor);
  pass.run(pass.job.output(alpha, beta, {dx_descriptor, dx}), pass.job.input({w_descriptor, w}),
           pass.job.input({dy_descriptor, dy}), workspace, size);
  return pass.job.finish();
}

inline miopenStatus_t hipifyConvolutionBackwardWeights(miopenHandle_t handle, const void* alpha,
                                                       miopenTensorDescriptor_t dy_descriptor, const void* dy,
                                                       miopenTensorDescriptor_t x_descriptor, const void* x,
                                                       miopenConvolutionDescriptor_t descriptor,
                                                       miopenConvBwdWeightsAlgorithm_t, const void* beta,
                                                       miopenTensorDescriptor_t dw_descriptor, void* dw,
                                                       void* workspace, size_t size) {
  hipify::dnn::Pass pass(handle, hipify::dnn::Pass::backward_weights, descriptor, x_descriptor, dw_descriptor,
                         dy_descriptor);
  pass.run(pass.job.input({x_descriptor, x}), pass.job.output(alpha, beta, {dw_descriptor, dw}),
           pass.job.input({dy_descriptor, dy}), workspace, size);
  return pass.job.finish();
}

inline miopenStatus_t hipifyConvolutionBackwardBias(miopenHandle_t handle, const void* alpha,
                                                    miopenTensorDescriptor_t dy_descriptor, const void* dy,
                                                    const void* beta, miopenTensorDescriptor_t db_descriptor,
                                                    void* db) {
  using namespace hipify::dnn;
  Job job(handle);
  const Shape bias(db_descriptor);
  job.require(bias.size(1) == Shape(dy_descriptor).size(1) && bias.elements() == (size_t)bias.size(1));
  job.fold("a(at)", {{dy_descriptor, dy}}, job.target(alpha, beta, {db_descriptor, db}));
  return job.finish();
}

// MIOpen's fused call has only ReLU, and kernels for few problems.
inline miopenStatus_t hipifyConvolutionBiasActivationForward(
    miopenHandle_t handle, const void* alpha1, miopenTensorDescriptor_t x_descriptor, const void* x,
    miopenTensorDescriptor_t w_descriptor, const void* w, miopenConvolutionDescriptor_t descriptor,
    miopenConvFwdAlgorithm_t algorithm, void* workspace, size_t size, const void* alpha2,
    miopenTensorDescriptor_t z_descriptor, const void* z, miopenTensorDescriptor_t bias_descriptor, const void* bias,
    miopenActivationDescriptor_t activation, miopenTensorDescriptor_t y_descriptor, void* y) {
  using namespace hipify::dnn;
  Job job(handle);
  const Shape shape(y_descriptor);
  const Tensor product = job.scratch(Shape(shape.type, shape.sizes));
  job.require(activation);
  job.then([&] {
    return hipifyConvolutionForward(handle, &one, x_descriptor, x, w_descriptor, w, descriptor, algorithm, &zero,
                                    product.descriptor, product.data, workspace, size);
  });
  const double z_factor = job.factor(alpha2, product);
  const Tensor addend = z_factor == 0 ? product : Tensor(z_descriptor, z);
  job.map({"return p * a() + (q == 0 ? 0 : q * b()) + c();", job.factor(alpha1, product), z_factor},
          {product, addend, {bias_descriptor, bias}}, {product});
  job.map(hipify::Notes<Activation>::get(activation).forward(), {product}, {{y_descriptor, y}});
  return job.finish();
}

inline miopenStatus_t hipifyConvolutionForwardGetWorkSpaceSize(miopenHandle_t handle, miopenTensorDescriptor_t w,
                                                               miopenTensorDescriptor_t x,
                                                               miopenConvolutionDescriptor_t descriptor,
                                                               miopenTensorDescriptor_t y, size_t* size) {
  return hipify::dnn::Pass(handle, hipify::dnn::Pass::forward, descriptor, x, w, y).report_size(size);
}

inline miopenStatus_t hipifyConvolutionBackwardDataGetWorkSpaceSize(miopenHandle_t handle, miopenTensorDescriptor_t dy,
                                                                    miopenTensorDescriptor_t w,
                                                                    miopenConvolutionDescriptor_t descriptor,
                                                                    miopenTensorDescriptor_t dx, size_t* size) {
  return hipify::dnn::Pass(handle, hipify::dnn::Pass::backward_data, descriptor, dx, w, dy).report_size(size);
}

inline miopenStatus_t hipifyConvolutionBackwardWeightsGetWorkSpaceSize(miopenHandle_t handle,
                                                                       miopenTensorDescriptor_t dy,
                                                                       miopenTensorDescriptor_t x,
                                                                       miopenConvolutionDescriptor_t descriptor,
                                                                       miopenTensorDescriptor_t dw, size_t* size) {
  return hipify::dnn::Pass(handle, hipify::dnn::Pass::backward_weights, descriptor, x, dw, dy).report_size(size);
}

inline miopenStatus_t hipifyGetConvolutionAlgorithmMaxCount(miopenHandle_t handle, int* count) {
  if (!handle || !count) return miopenStatusBadParm;
  *count = 1;
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyGetConvolutionForwardAlgorithm(miopenHandle_t handle, miopenTensorDescriptor_t x,
                                                           miopenTensorDescriptor_t w,
                                                           miopenConvolutionDescriptor_t descriptor,
                                                           miopenTensorDescriptor_t y, int room, int* count,
                                                           hipifyConvFwdAlgoPerf_t* results, size_t limit = SIZE_MAX) {
  return hipify::dnn::Pass(handle, hipify::dnn::Pass::forward, descriptor, x, w, y).report(room, count, results, limit);
}

inline miopenStatus_t hipifyGetConvolutionBackwardDataAlgorithm(miopenHandle_t handle, miopenTensorDescriptor_t w,
                                                                miopenTensorDescriptor_t dy,
                                                                miopenConvolutionDescriptor_t descriptor,
                                                                miopenTensorDescriptor_t dx, int room, int* count,
                                                                hipifyConvBwdDataAlgoPerf_t* results,
                                                                size_t limit = SIZE_MAX) {
  return hipify::dnn::Pass(handle, hipify::dnn::Pass::backward_data, descriptor, dx, w, dy)
      .report(room, count, results, limit);
}

inline miopenStatus_t hipifyGetConvolutionBackwardWeightsAlgorithm(miopenHandle_t handle, miopenTensorDescriptor_t x,
                                                                   miopenTensorDescriptor_t dy,
                                                                   miopenConvolutionDescriptor_t descriptor,
                                                                   miopenTensorDescriptor_t dw, int room, int* count,
                                                                   hipifyConvBwdWeightsAlgoPerf_t* results,
                                                                   size_t limit = SIZE_MAX) {
  return hipify::dnn::Pass(handle, hipify::dnn::Pass::backward_weights, descriptor, x, dw, dy)
      .report(room, count, results, limit);
}
