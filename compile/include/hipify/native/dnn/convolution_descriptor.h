// Convolution descriptors.
#pragma once

#include "tensor.h"

// cuDNN's true convolution. MIOpen's only cross-correlates, so the filter is flipped first.
constexpr miopenConvolutionMode_t hipifyFlippedConvolution = __HIPIFY_UNLISTED(miopenConvolutionMode_t, 0);

// These only allow less precision, so MIOpen need not hear of them.
enum hipifyMathType_t { hipifyDefaultMath, hipifyTensorOpMath, hipifyTensorOpMathAllowConversion, hipifyFmaMath };

namespace hipify {
namespace dnn {

struct Convolution {
  std::vector<int> pads, strides, dilations;
  miopenConvolutionMode_t mode = miopenConvolution;
  miopenDataType_t compute = miopenFloat;
  hipifyMathType_t math = hipifyDefaultMath;
};

// How many places a window has along an axis. MIOpen says 1 where it has none.
inline int places(int size, int pad, int window, int stride) {
  return size + 2 * pad < window ? 0 : (size + 2 * pad - window) / stride + 1;
}

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifySetConvolutionNdDescriptor(miopenConvolutionDescriptor_t descriptor, int axes,
                                                       const int* pads, const int* strides, const int* dilations,
                                                       miopenConvolutionMode_t mode, miopenDataType_t compute) {
  if (axes < 1 || !pads || !strides || !dilations || (mode != miopenConvolution && mode != hipifyFlippedConvolution))
    return miopenStatusBadParm;
  for (int axis = 0; axis < axes; axis++)
    if (pads[axis] < 0 || strides[axis] < 1 || dilations[axis] < 1) return miopenStatusBadParm;
  // MIOpen forgets the group count here.
  int groups;
  __HIPIFY_TRY(miopenGetConvolutionGroupCount(descriptor, &groups));
  __HIPIFY_TRY(miopenInitConvolutionNdDescriptor(descriptor, axes, pads, strides, dilations, miopenConvolution));
  hipify::Notes<hipify::dnn::Convolution>::change(descriptor, [&](hipify::dnn::Convolution& noted) {
    noted = {{pads, pads + axes}, {strides, strides + axes}, {dilations, dilations + axes}, mode, compute, noted.math};
  });
  return miopenSetConvolutionGroupCount(descriptor, groups);
}

inline miopenStatus_t hipifySetConvolution2dDescriptor(miopenConvolutionDescriptor_t descriptor, int pad_h, int pad_w,
                                                       int stride_h, int stride_w, int dilation_h, int dilation_w,
                                                       miopenConvolutionMode_t mode, miopenDataType_t compute) {
  const int pads[] = {pad_h, pad_w}, strides[] = {stride_h, stride_w}, dilations[] = {dilation_h, dilation_w};
  return hipifySetConvolutionNdDescriptor(descriptor, 2, pads, strides, dilations, mode, compute);
}

inline miopenStatus_t hipifyGetConvolutionNdDescriptor(miopenConvolutionDescriptor_t descriptor, int room, int* axes,
                                                       int* pads, int* strides, int* dilations,
                                                       miopenConvolutionMode_t* mode, miopenDataType_t* compute) {
  if (!descriptor || !axes || !pads || !strides || !dilations || !mode || !compute) return miopenStatusBadParm;
  const auto noted = hipify::Notes<hipify::dnn::Convolution>::get(descriptor);
  *axes = (int)noted.pads.size(), *mode = noted.mode, *compute = noted.compute;
  for (int axis = 0; axis < *axes && axis < room; axis++)
    pads[axis] = noted.pads[axis], strides[axis] = noted.strides[axis], dilations[axis] = noted.dilations[axis];
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyGetConvolution2dDescriptor(miopenConvolutionDescriptor_t descriptor, int* pad_h, int* pad_w,
                                                       int* stride_h, int* stride_w, int* dilation_h, int* dilation_w,
                                                       miopenConvolutionMode_t* mode, miopenDataType_t* compute) {
  int axes, pads[2] = {}, strides[2] = {}, dilations[2] = {};
  __HIPIFY_TRY(hipifyGetConvolutionNdDescriptor(descriptor, 2, &axes, pads, strides, dilations, mode, compute));
  *pad_h = pads[0], *pad_w = pads[1], *stride_h = strides[0], *stride_w = strides[1], *dilation_h = dilations[0],
  *dilation_w = dilations[1];
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifySetConvolutionMathType(miopenConvolutionDescriptor_t descriptor, hipifyMathType_t math) {
  if (!descriptor) return miopenStatusBadParm;
  hipify::Notes<hipify::dnn::Convolution>::change(descriptor,
                                                  [&](hipify::dnn::Convolution& noted) { noted.math = math; });
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyGetConvolutionMathType(miopenConvolutionDescriptor_t descriptor, hipifyMathType_t* math) {
  if (!descriptor || !math) return miopenStatusBadParm;
  *math = hipify::Notes<hipify::dnn::Convolution>::get(descriptor).math;
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyDestroyConvolutionDescriptor(miopenConvolutionDescriptor_t descriptor) {
  hipify::Notes<hipify::dnn::Convolution>::forget(descriptor);
  return miopenDestroyConvolutionDescriptor(descriptor);
}

inline miopenStatus_t hipifyGetConvolutionNdForwardOutputDim(miopenConvolutionDescriptor_t descriptor,
                                                             miopenTensorDescriptor_t x_descriptor,
                                                             miopenTensorDescriptor_t w_descriptor, int rank,
                                                             int* sizes) {
  const auto noted = hipify::Notes<hipify::dnn::Convolution>::get(descriptor);
  const std::vector<int> x = hipify::dnn::Shape(x_descriptor).sizes, w = hipify::dnn::Shape(w_descriptor).sizes;
  int groups;
  __HIPIFY_TRY(miopenGetConvolutionGroupCount(descriptor, &groups));
  if (!sizes || x.size() != (size_t)rank || w.size() != x.size() || x.size() != noted.pads.size() + 2 ||
      x[1] != w[1] * groups)
    return miopenStatusBadParm;
  sizes[0] = x[0], sizes[1] = w[0];
  for (int axis = 0; axis + 2 < rank; axis++) {
    sizes[axis + 2] = hipify::dnn::places(x[axis + 2], noted.pads[axis], (w[axis + 2] - 1) * noted.dilations[axis] + 1,
                                          noted.strides[axis]);
    if (sizes[axis + 2] == 0) return miopenStatusBadParm;
  }
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyGetConvolutionForwardOutputDim(miopenConvolutionDescriptor_t descriptor,
                                                           miopenTensorDescriptor_t x, miopenTensorDescriptor_t w,
                                                           int* n, int* c, int* height, int* width) {
  int sizes[4];
  __HIPIFY_TRY(hipifyGetConvolutionNdForwardOutputDim(descriptor, x, w, 4, sizes));
  *n = sizes[0], *c = sizes[1], *height = sizes[2], *width = sizes[3];
  return miopenStatusSuccess;
}
