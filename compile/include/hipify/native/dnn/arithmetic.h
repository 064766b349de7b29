// Elementwise arithmetic on tensors.
#pragma once

#include "job.h"

namespace hipify {
namespace dnn {

// `to += factor * addend`, where `addend` may be broadcast.
inline void add(Job& job, Tensor to, float factor, Tensor addend) {
  job.then([&] {
    return miopenOpTensor(job.handle, miopenTensorOpAdd, &one, to.descriptor, to.data, &factor, addend.descriptor,
                          addend.data, &zero, to.descriptor, to.data);
  });
}

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifyTransformTensor(miopenHandle_t handle, const void* alpha,
                                            miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                            miopenTensorDescriptor_t y_descriptor, void* y) {
  hipify::dnn::Job job(handle);
  const hipify::dnn::Shape from(x_descriptor), to(y_descriptor);
  if (from.type != to.type) return __HIPIFY_NOT_IN_MIOPEN("MIOpen does not convert between types");
  job.require(x && y && from.sizes == to.sizes);
  job.blend(job.factor(alpha), {x_descriptor, const_cast<void*>(x)}, job.factor(beta), {y_descriptor, y});
  return job.finish();
}

inline miopenStatus_t hipifyScaleTensor(miopenHandle_t handle, miopenTensorDescriptor_t descriptor, void* y,
                                        const void* alpha) {
  return hipifyTransformTensor(handle, alpha, descriptor, y, &hipify::dnn::zero, descriptor, y);
}

inline miopenStatus_t hipifySetTensor(miopenHandle_t handle, miopenTensorDescriptor_t descriptor, void* y,
                                      const void* value) {
  hipify::dnn::Job job(handle);
  job.fill({descriptor, y}, job.factor(value));
  return job.finish();
}

inline miopenStatus_t hipifyAddTensor(miopenHandle_t handle, const void* alpha, miopenTensorDescriptor_t a_descriptor,
                                      const void* a, const void* beta, miopenTensorDescriptor_t c_descriptor, void* c) {
  using namespace hipify::dnn;
  Job job(handle);
  const Tensor addend = job.input(a_descriptor, a);
  // Adding to what is there needs no copy. Otherwise the sum begins as the copy's zeros.
  const bool is_in_place = job.factor(beta) == 1 && Shape(c_descriptor).is_packed();
  add(job, is_in_place ? job.input(c_descriptor, c) : job.output(&one, beta, c_descriptor, c, true), job.factor(alpha),
      addend);
  return job.finish();
}

struct hipifyOpTensorDescriptor {
  miopenTensorOp_t operation;
  miopenDataType_t type;
  miopenNanPropagation_t nan;
};
typedef hipifyOpTensorDescriptor* hipifyOpTensorDescriptor_t;

inline miopenStatus_t hipifyCreateOpTensorDescriptor(hipifyOpTensorDescriptor_t* descriptor) {
  if (!descriptor) return miopenStatusBadParm;
  *descriptor = new hipifyOpTensorDescriptor{miopenTensorOpAdd, miopenFloat, MIOPEN_NOT_PROPAGATE_NAN};
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyDestroyOpTensorDescriptor(hipifyOpTensorDescriptor_t descriptor) {
  delete descriptor;
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifySetOpTensorDescriptor(hipifyOpTensorDescriptor_t descriptor, miopenTensorOp_t operation,
                                                  miopenDataType_t type, miopenNanPropagation_t nan) {
  if (!descriptor) return miopenStatusBadParm;
  if (nan == MIOPEN_PROPAGATE_NAN && (operation == miopenTensorOpMin || operation == miopenTensorOpMax))
    hipify::dnn::warn_of_nan("minimum or maximum");
  *descriptor = {operation, type, nan};
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyGetOpTensorDescriptor(hipifyOpTensorDescriptor_t descriptor, miopenTensorOp_t* operation,
                                                  miopenDataType_t* type, miopenNanPropagation_t* nan) {
  if (!descriptor || !operation || !type || !nan) return miopenStatusBadParm;
  *operation = descriptor->operation, *type = descriptor->type, *nan = descriptor->nan;
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyOpTensor(miopenHandle_t handle, hipifyOpTensorDescriptor_t descriptor, const void* alpha1,
                                     miopenTensorDescriptor_t a_descriptor, const void* a, const void* alpha2,
                                     miopenTensorDescriptor_t b_descriptor, const void* b, const void* beta,
                                     miopenTensorDescriptor_t c_descriptor, void* c) {
  using namespace hipify::dnn;
  Job job(handle);
  job.require(descriptor && alpha1 && alpha2);
  Tensor left = job.input(a_descriptor, a), right = job.input(b_descriptor, b);
  // MIOpen broadcasts only the second operand. All its operations commute.
  if (Shape(a_descriptor).sizes != Shape(c_descriptor).sizes) std::swap(left, right), std::swap(alpha1, alpha2);
  const Tensor result = job.output(&one, beta, c_descriptor, c, true);
  return job.finish([&] {
    return miopenOpTensor(handle, descriptor->operation, alpha1, left.descriptor, left.data, alpha2, right.descriptor,
                          right.data, &zero, result.descriptor, result.data);
  });
}
