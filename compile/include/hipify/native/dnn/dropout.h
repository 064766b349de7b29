// Dropout. MIOpen never stores its generators' state, so it would draw the same mask each time: we seed them anew.
#pragma once

#include "job.h"

namespace hipify {
namespace dnn {

// Noted under the address of the states, since a restored descriptor goes on where the saved one was.
struct Generators {
  size_t bytes = 0;
  unsigned long long seed = 0, draws = 0;
};

} // namespace dnn
} // namespace hipify

inline miopenStatus_t hipifySetDropoutDescriptor(miopenDropoutDescriptor_t descriptor, miopenHandle_t handle,
                                                 float rate, void* states, size_t bytes, unsigned long long seed,
                                                 bool uses_mask, bool evolves, miopenRNGType_t generator) {
  hipify::Notes<hipify::dnn::Generators>::set(states, {bytes, seed, 0});
  // The first draw seeds them.
  return miopenRestoreDropoutDescriptor(descriptor, handle, rate, states, bytes, seed, uses_mask, evolves, generator);
}

inline miopenStatus_t hipifyRestoreDropoutDescriptor(miopenDropoutDescriptor_t descriptor, miopenHandle_t handle,
                                                     float rate, void* states, size_t bytes, unsigned long long seed) {
  hipify::Notes<hipify::dnn::Generators>::change(
      states, [&](hipify::dnn::Generators& noted) { noted.bytes = bytes, noted.seed = seed; });
  return miopenRestoreDropoutDescriptor(descriptor, handle, rate, states, bytes, seed, false, false,
                                        MIOPEN_RNG_PSEUDO_XORWOW);
}

inline miopenStatus_t hipifyGetDropoutDescriptor(miopenDropoutDescriptor_t descriptor, miopenHandle_t handle,
                                                 float* rate, void** states, unsigned long long* seed) {
  bool uses_mask, evolves;
  miopenRNGType_t generator;
  __HIPIFY_TRY(miopenGetDropoutDescriptor(descriptor, handle, rate, states, seed, &uses_mask, &evolves, &generator));
  *seed = hipify::Notes<hipify::dnn::Generators>::get(*states).seed;
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyDropoutForward(miopenHandle_t handle, miopenDropoutDescriptor_t descriptor,
                                           miopenTensorDescriptor_t x_descriptor, const void* x,
                                           miopenTensorDescriptor_t y_descriptor, void* y, void* mask,
                                           size_t mask_bytes) {
  using namespace hipify::dnn;
  float rate;
  void* states;
  unsigned long long seed;
  __HIPIFY_TRY(hipifyGetDropoutDescriptor(descriptor, handle, &rate, &states, &seed));
  Generators generators;
  hipify::Notes<Generators>::change(states, [&](Generators& noted) { generators = noted, noted.draws++; });
  seed += generators.draws * 0x9e3779b97f4a7c15;
  Job job(handle);
  job.require(states);
  job.then([&] {
    return miopenSetDropoutDescriptor(descriptor, handle, rate, states, generators.bytes, seed, false, false,
                                      MIOPEN_RNG_PSEUDO_XORWOW);
  });
  const Tensor in = job.input(x_descriptor, x), out = job.output(&one, &zero, y_descriptor, y);
  return job.finish([&] {
    return miopenDropoutForward(handle, descriptor, in.descriptor, in.descriptor, in.data, out.descriptor, out.data,
                                mask, mask_bytes);
  });
}

inline miopenStatus_t hipifyDropoutBackward(miopenHandle_t handle, miopenDropoutDescriptor_t descriptor,
                                            miopenTensorDescriptor_t dy_descriptor, const void* dy,
                                            miopenTensorDescriptor_t dx_descriptor, void* dx, void* mask,
                                            size_t mask_bytes) {
  using namespace hipify::dnn;
  Job job(handle);
  job.require(mask);
  const Tensor d_out = job.input(dy_descriptor, dy), d_in = job.output(&one, &zero, dx_descriptor, dx);
  return job.finish([&] {
    return miopenDropoutBackward(handle, descriptor, d_out.descriptor, d_out.descriptor, d_out.data, d_in.descriptor,
                                 d_in.data, mask, mask_bytes);
  });
}
