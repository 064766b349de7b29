// Tensor and filter descriptors. A layout is given to MIOpen as strides.
#pragma once

#include "../notes.h"

#include <algorithm>
#include <vector>

#define __HIPIFY_NOT_IN_MIOPEN(what, ...)                                                                              \
  __HIPIFY_REFUSE(miopenStatusUnsupportedOp, what "; build with `--libraries shim`", ##__VA_ARGS__)

namespace hipify {
namespace dnn {

struct Shape {
  miopenDataType_t type = miopenFloat;
  std::vector<int> sizes, strides;

  // It has no sizes if the descriptor is null or was never set.
  explicit Shape(miopenTensorDescriptor_t descriptor) {
    int rank = 0;
    if (!descriptor || miopenGetTensorDescriptorSize(descriptor, &rank) || rank == 0) return;
    sizes.resize(rank), strides.resize(rank);
    miopenGetTensorDescriptor(descriptor, &type, sizes.data(), strides.data());
  }

  Shape(miopenDataType_t type, std::vector<int> of, miopenTensorLayout_t layout = miopenTensorNCHW)
      : type(type), sizes(std::move(of)), strides(sizes.size()) {
    const bool channels_last = layout == miopenTensorNHWC && sizes.size() > 1;
    size_t stride = channels_last ? sizes[1] : 1;
    for (size_t axis = sizes.size(); axis-- > 0;) {
      if (channels_last && axis == 1)
        strides[axis] = 1;
      else
        strides[axis] = (int)stride, stride *= sizes[axis];
    }
  }

  int size(size_t axis) const { return axis < sizes.size() ? sizes[axis] : 1; }

  bool broadcasts_to(const Shape& other) const {
    for (size_t axis = 0; axis < sizes.size(); axis++)
      if (sizes[axis] != 1 && sizes[axis] != other.size(axis)) return false;
    return true;
  }

  // The type that sums and statistics of it have.
  miopenDataType_t real() const { return type == miopenDouble ? type : miopenFloat; }

  size_t elements(size_t first_axis = 0) const {
    size_t count = 1;
    for (size_t axis = first_axis; axis < sizes.size(); axis++) count *= sizes[axis];
    return count;
  }

  size_t element_bytes() const {
    return type == miopenInt8                             ? 1
           : type == miopenHalf || type == miopenBFloat16 ? 2
           : type == miopenDouble || type == miopenInt64  ? 8
                                                          : 4;
  }
  size_t bytes() const { return elements() * element_bytes(); }

  bool is_packed() const {
    for (size_t axis = 0; axis < sizes.size(); axis++)
      if (sizes[axis] > 1 && (size_t)strides[axis] != elements(axis + 1)) return false;
    return true;
  }

  miopenStatus_t write(miopenTensorDescriptor_t descriptor) const {
    if (type > miopenInt64) return __HIPIFY_NOT_IN_MIOPEN("MIOpen lacks this data type");
    if (!descriptor || sizes.empty() || sizes.size() > 8) return miopenStatusBadParm;
    // MIOpen refuses a stride of 0 even where there is no second element.
    std::vector<int> steps = strides;
    for (size_t axis = 0; axis < sizes.size(); axis++) steps[axis] += sizes[axis] == 1 && steps[axis] == 0;
    return miopenSetTensorDescriptor(descriptor, type, (int)sizes.size(), sizes.data(), steps.data());
  }
};

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifySetTensorNdDescriptorEx(miopenTensorDescriptor_t descriptor, miopenTensorLayout_t layout,
                                                    miopenDataType_t type, int rank, const int* sizes) {
  if (layout != miopenTensorNCHW && layout != miopenTensorNHWC)
    return __HIPIFY_NOT_IN_MIOPEN("only the layouts NCHW and NHWC are translated");
  if (rank < 1 || !sizes) return miopenStatusBadParm;
  double elements = 1;
  for (int axis = 0; axis < rank; axis++) elements *= sizes[axis];
  if (!(elements > 0 && elements / sizes[0] <= INT32_MAX)) return miopenStatusBadParm;
  return hipify::dnn::Shape(type, {sizes, sizes + rank}, layout).write(descriptor);
}

inline miopenStatus_t hipifySetTensor4dDescriptor(miopenTensorDescriptor_t descriptor, miopenTensorLayout_t layout,
                                                  miopenDataType_t type, int n, int c, int h, int w) {
  const int sizes[] = {n, c, h, w};
  return hipifySetTensorNdDescriptorEx(descriptor, layout, type, 4, sizes);
}

inline miopenStatus_t hipifySetTensorNdDescriptor(miopenTensorDescriptor_t descriptor, miopenDataType_t type, int rank,
                                                  const int* sizes, const int* strides) {
  if (rank < 1 || !sizes || !strides) return miopenStatusBadParm;
  hipify::dnn::Shape shape(type, {sizes, sizes + rank});
  shape.strides.assign(strides, strides + rank);
  return shape.write(descriptor);
}

inline miopenStatus_t hipifySet4dTensorDescriptorEx(miopenTensorDescriptor_t descriptor, miopenDataType_t type, int n,
                                                    int c, int h, int w, int n_stride, int c_stride, int h_stride,
                                                    int w_stride) {
  const int sizes[] = {n, c, h, w}, strides[] = {n_stride, c_stride, h_stride, w_stride};
  return hipifySetTensorNdDescriptor(descriptor, type, 4, sizes, strides);
}

inline miopenStatus_t hipifyGetTensorNdDescriptor(miopenTensorDescriptor_t descriptor, int room, miopenDataType_t* type,
                                                  int* rank, int* sizes, int* strides) {
  if (!descriptor || room < 0 || !type || !rank || !sizes) return miopenStatusBadParm;
  const hipify::dnn::Shape shape(descriptor);
  *type = shape.type, *rank = (int)shape.sizes.size();
  std::copy_n(shape.sizes.begin(), std::min(room, *rank), sizes);
  if (strides) std::copy_n(shape.strides.begin(), std::min(room, *rank), strides);
  return miopenStatusSuccess;
}

// Where both layouts give the same order in memory, this says NCHW.
inline miopenStatus_t hipifyGetFilterNdDescriptor(miopenTensorDescriptor_t descriptor, int room, miopenDataType_t* type,
                                                  miopenTensorLayout_t* layout, int* rank, int* sizes) {
  if (!layout) return miopenStatusBadParm;
  *layout = hipify::dnn::Shape(descriptor).is_packed() ? miopenTensorNCHW : miopenTensorNHWC;
  return hipifyGetTensorNdDescriptor(descriptor, room, type, rank, sizes, nullptr);
}

inline miopenStatus_t hipifyGetFilter4dDescriptor(miopenTensorDescriptor_t descriptor, miopenDataType_t* type,
                                                  miopenTensorLayout_t* layout, int* k, int* c, int* h, int* w) {
  int rank, sizes[4] = {};
  __HIPIFY_TRY(hipifyGetFilterNdDescriptor(descriptor, 4, type, layout, &rank, sizes));
  *k = sizes[0], *c = sizes[1], *h = sizes[2], *w = sizes[3];
  return miopenStatusSuccess;
}
