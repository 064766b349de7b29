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

  bool is_maximum() const { return mode != miopenPoolingAverage && mode != miopenPoolingAverageInclusive; }

  // Pools `large` to `small`, whose size is the caller's: its last windows may hang over the edge. `body` can use what
  // is defined here.
  Formula formula(Job& job, const Shape& large, const Shape& small, const char* body) const {
    job.require(large.sizes.size() == windows.size() + 2 && small.sizes.size() == large.sizes.size());
    job.require(large.size(0) == small.size(0) && large.size(1) == small.size(1) && windows.size() <= 3);
    std::vector<int> numbers = {1, 1, 1, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    for (size_t axis = 0; axis < windows.size() && axis < 3; axis++) {
      const int values[] = {windows[axis], pads[axis], strides[axis], large.size(axis + 2), small.size(axis + 2)};
      for (size_t kind = 0; kind < 5; kind++) numbers[kind * 3 + axis] = values[kind];
    }
    const std::string walks = R"(
      const int *window = n, *pad = n + 3, *stride = n + 6, *large = n + 9, *small = n + 12;
      const bool counts_padding = p, keeps_nan = r;
      const auto walk = [&](auto first, auto end, auto visit) {
        Position at = here;
        for (at.at[2] = first(0); at.at[2] < end(0); at.at[2]++)
          for (at.at[3] = first(1); at.at[3] < end(1); at.at[3]++)
            for (at.at[4] = first(2); at.at[4] < end(2); at.at[4]++) visit(at);
      };
      const auto start = [&](const Position& output, int i) { return output.at[i + 2] * stride[i] - pad[i]; };
      const auto for_window = [&](auto visit) {
        walk([&](int i) { return most(start(here, i), 0); },
             [&](int i) { return least(start(here, i) + window[i], large[i]); }, visit);
      };
      const auto for_windows_over = [&](auto visit) {
        walk([&](int i) { return most(here.at[i + 2] + pad[i] - window[i] + stride[i], 0) / stride[i]; },
             [&](int i) { return least((here.at[i + 2] + pad[i]) / stride[i] + 1, small[i]); }, visit);
      };
      const auto divisor = [&](const Position& output) {
        int size = 1;
        for (int i = 0; i < 3; i++) {
          const int margin = counts_padding ? pad[i] : 0, from = start(output, i);
          size *= most(least(from + window[i], large[i] + margin) - most(from, -margin), 0);
        }
        return size;
      };
      const auto place = [&](const Position& output, const Position& input) {
        int place = 0;
        for (int i = 0; i < 3; i++) place = place * window[i] + input.at[i + 2] - start(output, i);
        return place;
      };
      // As in cuDNN, the search starts from the lowest finite value.
      Real best = sizeof(Real) == 4 ? -__FLT_MAX__ : -__DBL_MAX__, sum = 0;
      const auto find_best = [&] {
        int found = -1;
        for_window([&](const Position& input) {
          const Real value = a(input);
          const bool wins = value > best || (keeps_nan && value != value && best == best);
          if (wins) best = value;
          if (wins || found < 0) found = place(here, input);
        });
        return found;
      };
    )";
    return {walks + body, double(mode == miopenPoolingAverageInclusive), 0, double(nan == MIOPEN_PROPAGATE_NAN),
            numbers};
  }
};

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifySetPoolingNdDescriptor(miopenPoolingDescriptor_t descriptor, miopenPoolingMode_t mode,
                                                   miopenNanPropagation_t nan, int axes, const int* windows,
                                                   const int* pads, const int* strides) {
  if (axes < 1 || !windows || !pads || !strides) return miopenStatusBadParm;
  for (int axis = 0; axis < axes; axis++)
    if (windows[axis] < 1 || pads[axis] < 0 || strides[axis] < 1) return miopenStatusBadParm;
  const hipify::dnn::Pooling noted = {
      {windows, windows + axes}, {pads, pads + axes}, {strides, strides + axes}, mode, nan};
  // MIOpen's maximum is the deterministic one too.
  __HIPIFY_TRY(miopenSetNdPoolingDescriptor(descriptor, noted.is_maximum() ? miopenPoolingMax : mode, axes, windows,
                                            pads, strides));
  hipify::Notes<hipify::dnn::Pooling>::set(descriptor, noted);
  // The default of 8 bits overflows.
  return miopenSetPoolingIndexType(descriptor, miopenIndexUint32);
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
  const Pooling noted = hipify::Notes<Pooling>::get(descriptor);
  const Shape large(x_descriptor), small(y_descriptor);
  Job job(handle);
  const Target out = job.target(alpha, beta, {y_descriptor, y});
  // MIOpen drops NaN, and has windows only where they fit.
  std::vector<int> fitting(4);
  const auto call = [&](miopenTensorDescriptor_t) {
    return miopenPoolingForward(handle, descriptor, &one, x_descriptor, x, &zero, y_descriptor, y, false, nullptr, 0);
  };
  if (!(noted.is_maximum() && noted.nan == MIOPEN_PROPAGATE_NAN) &&
      !hipifyGetPoolingNdForwardOutputDim(descriptor, x_descriptor, 4, fitting.data()) && fitting == small.sizes &&
      job.by_miopen({{x_descriptor, x}}, out, call))
    return job.finish();
  const char* body = noted.is_maximum()
                         ? "find_best(); return best;"
                         : "for_window([&](auto& input) { sum += a(input); }); return sum / divisor(here);";
  job.gather(noted.formula(job, large, small, body), {{x_descriptor, x}}, out);
  return job.finish();
}

// MIOpen's needs indices that its forward call has left in a workspace, which cuDNN's callers do not keep.
inline miopenStatus_t hipifyPoolingBackward(miopenHandle_t handle, miopenPoolingDescriptor_t descriptor,
                                            const void* alpha, miopenTensorDescriptor_t, const void*,
                                            miopenTensorDescriptor_t dy_descriptor, const void* dy,
                                            miopenTensorDescriptor_t x_descriptor, const void* x, const void* beta,
                                            miopenTensorDescriptor_t dx_descriptor, void* dx) {
  using namespace hipify::dnn;
  const Pooling noted = hipify::Notes<Pooling>::get(descriptor);
  const Shape large(dx_descriptor), small(dy_descriptor);
  Job job(handle);
  const Tensor d_out(dy_descriptor, dy);
  const Target d_in = job.target(alpha, beta, {dx_descriptor, dx});
  if (!noted.is_maximum()) {
    const char* body = "for_windows_over([&](auto& output) { sum += a(output) / divisor(output); }); return sum;";
    job.gather(noted.formula(job, large, small, body), {d_out}, d_in);
    return job.finish();
  }
  const Tensor in(x_descriptor, x), places = job.scratch(Shape(miopenInt32, small.sizes));
  job.require_alike({in, d_in.tensor});
  job.gather(noted.formula(job, large, small, "return find_best();"), {in}, {places});
  const char* body =
      "for_windows_over([&](auto& output) { if (b(output) == place(output, here)) sum += a(output); }); return sum;";
  job.gather(noted.formula(job, large, small, body), {d_out, places}, d_in);
  return job.finish();
}
