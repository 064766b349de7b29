// Pooling.
#pragma once

#include "convolution_descriptor.h"
#include "job.h"

namespace hipify {
namespace dnn {

struct Pooling {
  std::vector<int> windows, pads, strides;
  miopenPoolingMode_t mode = miopenPoolingMax;
  miopenNanPropagation_t nan = MIOPEN_NOT_PROPAGATE_NAN;
};

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifySetPoolingNdDescriptor(miopenPoolingDescriptor_t descriptor, miopenPoolingMode_t mode,
                                                   miopenNanPropagation_t nan, int axes, const int* windows,
                                                   const int* pads, const int* strides) {
  if (axes < 1 || !windows || !pads || !strides) return miopenStatusBadParm;
  for (int axis = 0; axis < axes; axis++)
    if (windows[axis] < 1 || pads[axis] < 0 || strides[axis] < 1) return miopenStatusBadParm;
  // MIOpen's maximum is the deterministic one too.
  const bool is_maximum = mode != miopenPoolingAverage && mode != miopenPoolingAverageInclusive;
  if (is_maximum && nan == MIOPEN_PROPAGATE_NAN) hipify::dnn::warn_of_nan("max pooling");
  __HIPIFY_TRY(
      miopenSetNdPoolingDescriptor(descriptor, is_maximum ? miopenPoolingMax : mode, axes, windows, pads, strides));
  hipify::Notes<hipify::dnn::Pooling>::set(
      descriptor, {{windows, windows + axes}, {pads, pads + axes}, {strides, strides + axes}, mode, nan});
  // The default of 8 bits overflows.
  __HIPIFY_TRY(miopenSetPoolingIndexType(descriptor, miopenIndexUint32));
  return miopenSetPoolingWorkSpaceIndexMode(descriptor, miopenPoolingWorkspaceIndexImage);
}

inline miopenStatus_t hipifySetPooling2dDescriptor(miopenPoolingDescriptor_t descriptor, miopenPoolingMode_t mode,
                                                   miopenNanPropagation_t nan, int height, int width, int pad_h,
                                                   int pad_w, int stride_h, int stride_w) {
  const int windows[] = {height, width}, pads[] = {pad_h, pad_w}, strides[] = {stride_h, stride_w};
  return hipifySetPoolingNdDescriptor(descriptor, mode, nan, 2, windows, pads, strides);
}

inline miopenStatus_t hipifyGetPoolingNdDescriptor(miopenPoolingDescriptor_t descriptor, int room,
                                                   miopenPoolingMode_t* mode, miopenNanPropagation_t* nan, int* axes,
                                                   int* windows, int* pads, int* strides) {
  if (!descriptor || !mode || !nan || !axes || !windows || !pads || !strides) return miopenStatusBadParm;
  const auto noted = hipify::Notes<hipify::dnn::Pooling>::get(descriptor);
  *mode = noted.mode, *nan = noted.nan, *axes = (int)noted.windows.size();
  for (int axis = 0; axis < *axes && axis < room; axis++)
    windows[axis] = noted.windows[axis], pads[axis] = noted.pads[axis], strides[axis] = noted.strides[axis];
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyGetPooling2dDescriptor(miopenPoolingDescriptor_t descriptor, miopenPoolingMode_t* mode,
                                                   miopenNanPropagation_t* nan, int* height, int* width, int* pad_h,
                                                   int* pad_w, int* stride_h, int* stride_w) {
  int axes, windows[2] = {}, pads[2] = {}, strides[2] = {};
  __HIPIFY_TRY(hipifyGetPoolingNdDescriptor(descriptor, 2, mode, nan, &axes, windows, pads, strides));
  *height = windows[0], *width = windows[1], *pad_h = pads[0], *pad_w = pads[1], *stride_h = strides[0],
  *stride_w = strides[1];
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyDestroyPoolingDescriptor(miopenPoolingDescriptor_t descriptor) {
  hipify::Notes<hipify::dnn::Pooling>::forget(descriptor);
  return miopenDestroyPoolingDescriptor(descriptor);
}

inline miopenStatus_t hipifyGetPoolingNdForwardOutputDim(miopenPoolingDescriptor_t descriptor,
                                                         miopenTensorDescriptor_t x_descriptor, int rank, int* sizes) {
  const auto noted = hipify::Notes<hipify::dnn::Pooling>::get(descriptor);
  const std::vector<int> x = hipify::dnn::Shape(x_descriptor).sizes;
  if (!sizes || x.size() != (size_t)rank || x.size() != noted.windows.size() + 2) return miopenStatusBadParm;
  sizes[0] = x[0], sizes[1] = x[1];
  for (int axis = 0; axis + 2 < rank; axis++) {
    sizes[axis + 2] = hipify::dnn::places(x[axis + 2], noted.pads[axis], noted.windows[axis], noted.strides[axis]);
    if (sizes[axis + 2] == 0) return miopenStatusBadParm;
  }
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyGetPoolingForwardOutputDim(miopenPoolingDescriptor_t descriptor, miopenTensorDescriptor_t x,
                                                       int* n, int* c, int* height, int* width) {
  int sizes[4];
  __HIPIFY_TRY(hipifyGetPoolingNdForwardOutputDim(descriptor, x, 4, sizes));
  *n = sizes[0], *c = sizes[1], *height = sizes[2], *width = sizes[3];
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyPoolingForward(miopenHandle_t handle, miopenPoolingDescriptor_t descriptor,
                                           const void* alpha, miopenTensorDescriptor_t x_descriptor, const void* x,
                                           const void* beta, miopenTensorDescriptor_t y_descriptor, void* y) {
  using namespace hipify::dnn;
  Job job(handle);
  const Tensor in = job.input(x_descriptor, x), out = job.output(alpha, beta, y_descriptor, y);
  return job.finish([&] {
    return miopenPoolingForward(handle, descriptor, &one, in.descriptor, in.data, &zero, out.descriptor, out.data,
                                false, nullptr, 0);
  });
}

inline miopenStatus_t hipifyPoolingBackward(miopenHandle_t handle, miopenPoolingDescriptor_t descriptor,
                                            const void* alpha, miopenTensorDescriptor_t, const void*,
                                            miopenTensorDescriptor_t dy_descriptor, const void* dy,
                                            miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                            miopenTensorDescriptor_t dx_descriptor, void* dx) {
  using namespace hipify::dnn;
  Job job(handle);
  const Tensor d_out = job.input(dy_descriptor, dy), d_in = job.output(alpha, beta, dx_descriptor, dx);
  const miopenPoolingMode_t mode = hipify::Notes<Pooling>::get(descriptor).mode;
  void* indices = nullptr;
  // Only a forward pass tells MIOpen where each maximum was.
  if (mode != miopenPoolingAverage && mode != miopenPoolingAverageInclusive) {
    const Tensor in = job.input(x_descriptor, x), out = job.scratch(Shape(dy_descriptor));
    size_t size = 0;
    job.then([&] { return miopenPoolingGetWorkSpaceSizeV2(descriptor, out.descriptor, &size); });
    indices = job.scratch(size);
    job.then([&] {
      return miopenPoolingForward(handle, descriptor, &one, in.descriptor, in.data, &zero, out.descriptor, out.data,
                                  true, indices, size);
    });
  }
  // It reads neither x nor y.
  return job.finish([&] {
    return miopenPoolingBackward(handle, descriptor, &one, d_out.descriptor, d_out.data, d_out.descriptor, d_out.data,
                                 d_in.descriptor, d_in.data, &zero, d_in.descriptor, d_in.data, indices);
  });
}
