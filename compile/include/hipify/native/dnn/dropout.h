// Dropout. MIOpen never stores its generators' state, so it would draw the same mask each time. Ours is SplitMix64,
// whose state is one word in the caller's memory.
#pragma once

#include "job.h"

namespace hipify {
namespace dnn {

struct Dropout {
  float rate = 0;
  void* states = nullptr;
  unsigned long long seed = 0;

  // The generator's word, and one for a formula's result.
  static constexpr size_t state_bytes = 16;

  // Runs `body`, which can use `number` and the generator's `state`.
  void use_generator(Job& job, const char* body, Tensor output, uint64_t number = 0) const {
    const std::string generator = R"(
      unsigned long& state = *(unsigned long*)a.of.data;
      const unsigned long step = 0x9e3779b97f4a7c15, number = (unsigned long)n[0] << 32 | unsigned(n[1]);
      const auto scrambled = [](unsigned long x) {
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
        x = (x ^ x >> 27) * 0x94d049bb133111eb;
        return x ^ x >> 31;
      };
    )";
    job.gather({generator + body, rate, 0, 0, {int(number >> 32), int(number)}}, {word(job, 0), output}, {output});
  }

  void seed_generator(Job& job) const {
    use_generator(job, "state = scrambled(number + step); return 0;", word(job, 1), seed);
  }

  void draw(Job& job, Tensor mask) const {
    if (rate == 0) return job.map({"return p;", 1}, {}, {mask});
    use_generator(job,
                  "const unsigned long index = &b.at<char>(here) - (char*)b.of.data;"
                  "return unsigned(scrambled(state + index * step) >> 40) * 0x1p-24f >= p;",
                  mask);
    use_generator(job, "state += number * step; return 0;", word(job, 1), mask.shape().elements());
  }

  // Both passes are the same but for the draw. The reserve space has a byte for each element: whether it is kept.
  miopenStatus_t apply(miopenHandle_t handle, Tensor from, Tensor to, void* reserve, size_t size, bool draws) const {
    Job job(handle);
    const Tensor mask(job.describe(Shape(miopenInt8, from.shape().sizes)), reserve);
    job.require_alike({from, to});
    job.require(size >= from.shape().elements());
    if (draws) draw(job, mask);
    job.map({"return a() * b();"}, {from, mask}, {to, rate < 1 ? 1 / (1.0 - rate) : 0});
    return job.finish();
  }

private:
  Tensor word(Job& job, int number) const {
    return {job.describe(Shape(miopenInt32, {1})), states ? (uint64_t*)states + number : nullptr};
  }
};

} // namespace dnn
} // namespace hipify

// Without states, this changes only the rate.
inline miopenStatus_t hipifyRestoreDropoutDescriptor(miopenDropoutDescriptor_t descriptor, miopenHandle_t handle,
                                                     float rate, void* states, size_t bytes, unsigned long long seed) {
  using hipify::dnn::Dropout;
  if (!descriptor || !handle || !(rate >= 0 && rate <= 1) || (states && bytes < Dropout::state_bytes))
    return miopenStatusBadParm;
  hipify::Notes<Dropout>::change(descriptor, [&](Dropout& noted) {
    noted.rate = rate;
    if (states) noted.states = states, noted.seed = seed;
  });
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifySetDropoutDescriptor(miopenDropoutDescriptor_t descriptor, miopenHandle_t handle,
                                                 float rate, void* states, size_t bytes, unsigned long long seed, bool,
                                                 bool, miopenRNGType_t) {
  __HIPIFY_TRY(hipifyRestoreDropoutDescriptor(descriptor, handle, rate, states, bytes, seed));
  hipify::dnn::Job job(handle);
  if (states) hipify::Notes<hipify::dnn::Dropout>::get(descriptor).seed_generator(job);
  return job.finish();
}

inline miopenStatus_t hipifyGetDropoutDescriptor(miopenDropoutDescriptor_t descriptor, miopenHandle_t, float* rate,
                                                 void** states, unsigned long long* seed) {
  if (!descriptor) return miopenStatusBadParm;
  const auto noted = hipify::Notes<hipify::dnn::Dropout>::get(descriptor);
  if (rate) *rate = noted.rate;
  if (states) *states = noted.states;
  if (seed) *seed = noted.seed;
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyDestroyDropoutDescriptor(miopenDropoutDescriptor_t descriptor) {
  hipify::Notes<hipify::dnn::Dropout>::forget(descriptor);
  return miopenDestroyDropoutDescriptor(descriptor);
}

inline miopenStatus_t hipifyDropoutForward(miopenHandle_t handle, miopenDropoutDescriptor_t descriptor,
                                           miopenTensorDescriptor_t x_descriptor, const void* x,
                                           miopenTensorDescriptor_t y_descriptor, void* y, void* reserve, size_t size) {
  if (!descriptor) return miopenStatusBadParm;
  return hipify::Notes<hipify::dnn::Dropout>::get(descriptor)
      .apply(handle, {x_descriptor, x}, {y_descriptor, y}, reserve, size, true);
}

inline miopenStatus_t hipifyDropoutBackward(miopenHandle_t handle, miopenDropoutDescriptor_t descriptor,
                                            miopenTensorDescriptor_t dy_descriptor, const void* dy,
                                            miopenTensorDescriptor_t dx_descriptor, void* dx, void* reserve,
                                            size_t size) {
  if (!descriptor) return miopenStatusBadParm;
  return hipify::Notes<hipify::dnn::Dropout>::get(descriptor)
      .apply(handle, {dy_descriptor, dy}, {dx_descriptor, dx}, reserve, size, false);
}
