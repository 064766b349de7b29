// Reductions.
#pragma once

#include "job.h"

constexpr miopenReduceTensorOp_t hipifyReduceTensorMulNoZeros = __HIPIFY_UNLISTED(miopenReduceTensorOp_t, 8);

namespace hipify {
namespace dnn {

struct Reduction {
  bool skips_zeros = false;
};

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifySetReduceTensorDescriptor(miopenReduceTensorDescriptor_t descriptor,
                                                      miopenReduceTensorOp_t operation, miopenDataType_t type,
                                                      miopenNanPropagation_t nan, miopenReduceTensorIndices_t indices,
                                                      miopenIndicesType_t index_type) {
  const bool skips_zeros = operation == hipifyReduceTensorMulNoZeros;
  hipify::Notes<hipify::dnn::Reduction>::set(descriptor, {skips_zeros});
  return miopenSetReduceTensorDescriptor(descriptor, skips_zeros ? MIOPEN_REDUCE_TENSOR_MUL : operation, type, nan,
                                         indices, index_type);
}

inline miopenStatus_t hipifyGetReduceTensorDescriptor(miopenReduceTensorDescriptor_t descriptor,
                                                      miopenReduceTensorOp_t* operation, miopenDataType_t* type,
                                                      miopenNanPropagation_t* nan, miopenReduceTensorIndices_t* indices,
                                                      miopenIndicesType_t* index_type) {
  __HIPIFY_TRY(miopenGetReduceTensorDescriptor(descriptor, operation, type, nan, indices, index_type));
  if (hipify::Notes<hipify::dnn::Reduction>::get(descriptor).skips_zeros) *operation = hipifyReduceTensorMulNoZeros;
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyDestroyReduceTensorDescriptor(miopenReduceTensorDescriptor_t descriptor) {
  hipify::Notes<hipify::dnn::Reduction>::forget(descriptor);
  return miopenDestroyReduceTensorDescriptor(descriptor);
}

inline miopenStatus_t hipifyReduceTensor(miopenHandle_t handle, miopenReduceTensorDescriptor_t descriptor,
                                         void* indices, size_t indices_size, void* workspace, size_t size,
                                         const void* alpha, miopenTensorDescriptor_t a_descriptor, const void* a,
                                         const void* beta, miopenTensorDescriptor_t c_descriptor, void* c) {
  using namespace hipify::dnn;
  Job job(handle);
  job.type = Shape(a_descriptor).real();
  job.require(Shape(c_descriptor).broadcasts_to(Shape(a_descriptor)));
  Tensor in = job.input({a_descriptor, a});
  const Tensor out = job.output(alpha, beta, {c_descriptor, c});
  if (hipify::Notes<Reduction>::get(descriptor).skips_zeros) {
    const Tensor factors = job.scratch(in.shape());
    job.map({"return a() == 0 ? 1 : a();"}, {in}, {factors});
    in = factors;
  }
  size_t needed = 0;
  job.then([&] { return miopenGetReductionWorkspaceSize(handle, descriptor, in.descriptor, out.descriptor, &needed); });
  if (size < needed) workspace = job.scratch(size = needed);
  const double wide[] = {1, 0};
  const bool is_wide = job.type == miopenDouble;
  return job.finish([&] {
    return miopenReduceTensor(handle, descriptor, indices, indices_size, workspace, size,
                              is_wide ? (const void*)wide : &one, in.descriptor, in.data,
                              is_wide ? (const void*)(wide + 1) : &zero, out.descriptor, out.data);
  });
}
