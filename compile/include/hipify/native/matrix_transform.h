// cuBLASLt's sum of two matrices in any order and type. hipBLASLt's misreads types that differ.
#pragma once

#include "formula.h"

namespace hipify {
namespace lt {

// The matrices of `layout` as a tensor of batches, rows and columns. False if there can be none.
inline bool describe(kernel::Operand& operand, const void* data, hipblasLtMatrixLayout_t layout, bool is_transposed) {
  const Attributes noted = Notes<Attributes>::get(layout);
  const hipDataType types[] = {HIP_R_16F, HIP_R_16BF, HIP_R_32F, HIP_R_64F, HIP_R_8I, HIP_R_32I};
  const auto type = std::find(types, std::end(types), noted.get(HIPBLASLT_MATRIX_LAYOUT_TYPE, HIP_C_32F));
  const long leading = noted.get<int64_t>(HIPBLASLT_MATRIX_LAYOUT_LD, 0);
  std::vector<int> sizes = {noted.get<int32_t>(HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1),
                            (int)noted.get<uint64_t>(HIPBLASLT_MATRIX_LAYOUT_ROWS, 0),
                            (int)noted.get<uint64_t>(HIPBLASLT_MATRIX_LAYOUT_COLS, 0)};
  std::vector<long> strides = {noted.get<int64_t>(HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, 0), 1, leading};
  if (is_in_rows(noted) != is_transposed) std::swap(strides[1], strides[2]);
  if (is_transposed) std::swap(sizes[1], sizes[2]);
  operand = kernel::operand(data, kernel::Element(type - types), sizes, strides);
  return data && type != std::end(types);
}

} // namespace lt
} // namespace hipify

inline hipblasStatus_t hipifyMatrixTransform(hipblasLtHandle_t, hipblasLtMatrixTransformDesc_t transform,
                                             const void* alpha, const void* a, hipblasLtMatrixLayout_t a_layout,
                                             const void* beta, const void* b, hipblasLtMatrixLayout_t b_layout, void* c,
                                             hipblasLtMatrixLayout_t c_layout, hipStream_t stream) {
  using namespace hipify;
  int32_t settings[4];
  size_t written;
  for (int attribute = 0; attribute < 4; attribute++)
    __HIPIFY_TRY(hipblasLtMatrixTransformDescGetAttribute(transform,
                                                          (hipblasLtMatrixTransformDescAttributes_t)attribute,
                                                          settings + attribute, sizeof *settings, &written));
  const hipDataType scale = (hipDataType)settings[HIPBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE];
  const bool is_on_device = settings[HIPBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE] == HIPBLASLT_POINTER_MODE_DEVICE;
  kernel::Arguments arguments = {};
  bool is_known = lt::describe(arguments.output, c, c_layout, false);
  is_known &= scale == HIP_R_16F || scale == HIP_R_32F || scale == HIP_R_64F || scale == HIP_R_32I;
  double factors[2] = {};
  for (int term = 0; term < 2 && is_known; term++) {
    if (!(term ? b : a)) continue;
    __HIPIFY_TRY(lt::read_factor(term ? beta : alpha, scale, is_on_device, stream, factors[term]));
    const bool is_transposed = settings[HIPBLASLT_MATRIX_TRANSFORM_DESC_TRANSA + term] != HIPBLAS_OP_N;
    kernel::Operand& input = arguments.inputs[term];
    is_known &= factors[term] == 0 || lt::describe(input, term ? b : a, term ? b_layout : a_layout, is_transposed);
    if (factors[term] != 0 && !std::equal(input.sizes, input.sizes + 3, arguments.output.sizes))
      return HIPBLAS_STATUS_INVALID_VALUE;
  }
  if (!is_known)
    return __HIPIFY_REFUSE(HIPBLAS_STATUS_NOT_SUPPORTED,
                           "a matrix transform takes only real numbers; build with `--libraries shim`");
  arguments.alpha = 1;
  const Formula sum = {"return (p == 0 ? 0 : p * a()) + (q == 0 ? 0 : q * b());", factors[0], factors[1]};
  return kernel::launch(sum, arguments, stream) ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_EXECUTION_FAILED;
}
