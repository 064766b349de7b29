// CTC loss.
#pragma once

#include "tensor.h"

// As a `bool`, whether MIOpen applies softmax.
enum hipifyLossNormalizationMode_t { hipifyLossNormalizationNone, hipifyLossNormalizationSoftmax };

// For labels that are longer than their sequence allows, which MIOpen refuses.
enum hipifyCTCGradMode_t { hipifyCTCZeroGradients, hipifyCTCSkipGradients };

inline miopenStatus_t hipifyCTCLoss(miopenHandle_t handle, miopenTensorDescriptor_t x_descriptor, const void* x,
                                    const int* labels, const int* label_lengths, const int* input_lengths, void* losses,
                                    miopenTensorDescriptor_t dx_descriptor, void* dx, miopenCTCLossAlgo_t algorithm,
                                    miopenCTCLossDescriptor_t descriptor, void* workspace, size_t size) {
  miopenDataType_t type;
  int blank;
  bool applies_softmax;
  __HIPIFY_TRY(miopenGetCTCLossDescriptor(descriptor, &type, &blank, &applies_softmax));
  if (!applies_softmax)
    return __HIPIFY_NOT_IN_MIOPEN(
        "without CUDNN_LOSS_NORMALIZATION_SOFTMAX, cuDNN's CTC loss takes probabilities and MIOpen's their logarithms");
  const int sequences = hipify::dnn::Shape(x_descriptor).size(1);
  if (label_lengths && std::count(label_lengths, label_lengths + sequences, 0))
    return __HIPIFY_NOT_IN_MIOPEN("MIOpen gives a sequence without labels another CTC loss than cuDNN does");
  return miopenCTCLoss(handle, x_descriptor, x, labels, label_lengths, input_lengths, losses, dx_descriptor, dx,
                       algorithm, descriptor, workspace, size);
}
