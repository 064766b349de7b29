// Elementwise arithmetic on tensors. MIOpen's reads its factors as other types, broadcasts less and drops NaN.
#pragma once

#include "job.h"

inline miopenStatus_t hipifyAddTensor(miopenHandle_t handle, const void* alpha, miopenTensorDescriptor_t a_descriptor,
                                      const void* a, const void* beta, miopenTensorDescriptor_t c_descriptor, void* c) {
  hipify::dnn::Job job(handle);
  job.copy({a_descriptor, a}, job.target(alpha, beta, {c_descriptor, c}));
  return job.finish();
}

inline miopenStatus_t hipifyTransformTensor(miopenHandle_t handle, const void* alpha,
                                            miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                            miopenTensorDescriptor_t y_descriptor, void* y) {
  if (hipify::dnn::Shape(x_descriptor).sizes != hipify::dnn::Shape(y_descriptor).sizes) return miopenStatusBadParm;
  return hipifyAddTensor(handle, alpha, x_descriptor, x, beta, y_descriptor, y);
}

inline miopenStatus_t hipifyScaleTensor(miopenHandle_t handle, miopenTensorDescriptor_t descriptor, void* y,
                                        const void* alpha) {
  hipify::dnn::Job job(handle);
  const hipify::dnn::Tensor tensor(descriptor, y);
  job.copy(tensor, {tensor, job.factor(alpha, tensor)});
  return job.finish();
}

inline miopenStatus_t hipifySetTensor(miopenHandle_t handle, miopenTensorDescriptor_t descriptor, void* y,
                                      const void* value) {
  hipify::dnn::Job job(handle);
  const hipify::dnn::Tensor tensor(descriptor, y);
  job.map({"return p;", job.factor(value, tensor)}, {}, {tensor});
  return job.finish();
}

constexpr miopenTensorOp_t hipifyTensorOpSqrt = __HIPIFY_UNLISTED(miopenTensorOp_t, 4),
                           hipifyTensorOpNot = __HIPIFY_UNLISTED(miopenTensorOp_t, 5);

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
  if (!descriptor) return miopenStatusBadParm;
  const miopenTensorOp_t operation = descriptor->operation;
  const bool is_unary = operation == hipifyTensorOpSqrt || operation == hipifyTensorOpNot;
  const char* body = operation == miopenTensorOpAdd    ? "return p * a() + q * b();"
                     : operation == miopenTensorOpMul  ? "return p * a() * (q * b());"
                     : operation == miopenTensorOpMin  ? "return lesser(p * a(), q * b(), r);"
                     : operation == miopenTensorOpMax  ? "return greater(p * a(), q * b(), r);"
                     : operation == hipifyTensorOpSqrt ? "return sqrt(p * a());"
                                                       : "return 1 - p * a();";
  Job job(handle);
  const Tensor left(a_descriptor, a), right = is_unary ? left : Tensor(b_descriptor, b), result(c_descriptor, c);
  const hipify::Formula formula = {body, job.factor(alpha1, result), is_unary ? 0 : job.factor(alpha2, result),
                                   double(descriptor->nan == MIOPEN_PROPAGATE_NAN)};
  job.map(formula, {left, right}, {result, 1, job.factor(beta, result)});
  return job.finish();
}
