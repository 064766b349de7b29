// cuRAND's device API: distributions over the generators in hipify/random.
#pragma once

#include "hipify/random/generators.h"

#if !defined(__CUDACC_RTC__) && !defined(__HIPIFY_HIP_HOST_API__)
#include <curand.h>
#endif

#if defined(__HIPIFY_GPU_COMPILER__)
namespace __hipify {

constexpr float float_step = 1.0f / 4294967296.0f;
constexpr double word_step = 1.0 / 4294967296.0, double_step = 1.0 / 9007199254740992.0, mrg_step = 2.3283065498378288e-10;

// Each maps random bits into (0, 1].
__HIPIFY_BOTH float unit_float(unsigned bits) { return bits * float_step + float_step / 2; }
__HIPIFY_BOTH float unit_float(unsigned long long bits) { return unit_float(unsigned(bits >> 32)); }
__HIPIFY_BOTH double unit_double(unsigned bits) { return bits * word_step + word_step; }
__HIPIFY_BOTH double unit_double(unsigned long long bits) { return (bits >> 11) * double_step + double_step / 2; }
template <class State> __HIPIFY_BOTH double unit_double_of_two(State* state) {
  const unsigned low = curand(state);
  return unit_double((low ^ (unsigned long long)curand(state) << 21) << 11);
}

} // namespace __hipify

template <class State> __HIPIFY_BOTH float curand_uniform(State* state) { return __hipify::unit_float(curand(state)); }
template <class State> __HIPIFY_BOTH double curand_uniform_double(State* state) { return __hipify::unit_double(curand(state)); }
__HIPIFY_BOTH double curand_uniform_double(curandStateXORWOW_t* state) { return __hipify::unit_double_of_two(state); }
__HIPIFY_BOTH double curand_uniform_double(curandStateMRG32k3a_t* state) { return curand_MRG32k3a(state) * __hipify::mrg_step; }
__HIPIFY_BOTH float curand_uniform(curandStateMRG32k3a_t* state) { return float(curand_uniform_double(state)); }

namespace __hipify {

template <class State> __HIPIFY_BOTH double precise_uniform(State* state) { return unit_double_of_two(state); }
__HIPIFY_BOTH double precise_uniform(curandStateMRG32k3a_t* state) { return curand_uniform_double(state); }

template <class Pair, class Float> __HIPIFY_BOTH Pair box_muller(Float for_radius, Float turns) {
  const Float radius = sqrt(-2 * log(for_radius));
  return {radius * sinpi(2 * turns), radius * cospi(2 * turns)};
}

template <class Float, class MakePair> __HIPIFY_BOTH Float one_of_pair(int& has_spare, Float& spare, MakePair make_pair) {
  has_spare = !has_spare;
  if (!has_spare) return spare;
  const auto pair = make_pair();
  spare = pair.y;
  return pair.x;
}

// A quasirandom point keeps its place: the inverse of the distribution, from the nearer tail.
template <class Float, class Word> __HIPIFY_BOTH Float normal_quantile(Word bits, int width) {
  const Word top = Word(1) << (width - 1);
  const bool upper = bits > top;
  const Float twice_tail = (Float(upper ? 2 * top - 1 - bits : bits) + Float(0.5)) / Float(top);
  return Float(upper ? 1.4142135623730951 : -1.4142135623730951) * erfcinv(twice_tail);
}

} // namespace __hipify

template <class State> __HIPIFY_BOTH float2 curand_normal2(State* state) {
  const float first = curand_uniform(state);
  return __hipify::box_muller<float2>(first, curand_uniform(state));
}
template <class State> __HIPIFY_BOTH double2 curand_normal2_double(State* state) {
  const double first = __hipify::precise_uniform(state);
  return __hipify::box_muller<double2>(first, __hipify::precise_uniform(state));
}
template <class State> __HIPIFY_BOTH auto curand_normal(State* state) -> decltype(+state->boxmuller_extra) {
  return __hipify::one_of_pair(state->boxmuller_flag, state->boxmuller_extra, [=] { return curand_normal2(state); });
}
template <class State> __HIPIFY_BOTH auto curand_normal_double(State* state) -> decltype(+state->boxmuller_extra_double) {
  return __hipify::one_of_pair(state->boxmuller_flag_double, state->boxmuller_extra_double, [=] { return curand_normal2_double(state); });
}
template <class Word> __HIPIFY_BOTH float curand_normal(__hipify::sobol_state<Word>* state) {
  return __hipify::normal_quantile<float>(unsigned(curand(state) >> (8 * sizeof(Word) - 32)), 32);
}
template <class Word> __HIPIFY_BOTH double curand_normal_double(__hipify::sobol_state<Word>* state) {
  constexpr int width = sizeof(Word) == 4 ? 32 : 53;
  return __hipify::normal_quantile<double>(curand(state) >> (8 * sizeof(Word) - width), width);
}

// Braces evaluate from left to right, which keeps the order of the draws.
__HIPIFY_BOTH float4 curand_uniform4(curandStatePhilox4_32_10_t* state) {
  const uint4 bits = curand4(state);
  return {__hipify::unit_float(bits.x), __hipify::unit_float(bits.y), __hipify::unit_float(bits.z), __hipify::unit_float(bits.w)};
}
__HIPIFY_BOTH double2 curand_uniform2_double(curandStatePhilox4_32_10_t* state) {
  return {__hipify::precise_uniform(state), __hipify::precise_uniform(state)};
}
#define __HIPIFY_ROW(Quad, name, pair)                                                             \
  __HIPIFY_BOTH Quad name(curandStatePhilox4_32_10_t* state) {                                     \
    const auto first = pair(state), second = pair(state);                                          \
    return {first.x, first.y, second.x, second.y};                                                 \
  }
__HIPIFY_ROW(double4, curand_uniform4_double, curand_uniform2_double)
__HIPIFY_ROW(float4, curand_normal4, curand_normal2)
__HIPIFY_ROW(double4, curand_normal4_double, curand_normal2_double)
#undef __HIPIFY_ROW

#define __HIPIFY_ROW(suffix, Result, Float)                                                        \
  template <class State> __HIPIFY_BOTH Result curand_log_normal##suffix(State* state, Float mean, Float deviation) { \
    struct { Float values[sizeof(Result) / sizeof(Float)]; } normal;                               \
    normal = __hipify::bit_cast<decltype(normal)>(curand_normal##suffix(state));                   \
    for (Float& value : normal.values) value = exp(mean + deviation * value);                      \
    return __hipify::bit_cast<Result>(normal);                                                     \
  }
__HIPIFY_ROW(, float, float)
__HIPIFY_ROW(2, float2, float)
__HIPIFY_ROW(4, float4, float)
__HIPIFY_ROW(_double, double, double)
__HIPIFY_ROW(2_double, double2, double)
__HIPIFY_ROW(4_double, double4, double)
#undef __HIPIFY_ROW

// These depend on tables and approximations that only NVIDIA has.
#define __HIPIFY_NOT_REPRODUCED                                                                    \
  __HIPIFY_NO_COUNTERPART("cuRAND's Poisson, discrete and MTGP32 sequences cannot be reproduced; derive the values from curand_uniform")
template <class State> __HIPIFY_NOT_REPRODUCED unsigned curand_poisson(State*, double lambda);
template <class State> __HIPIFY_NOT_REPRODUCED uint4 curand_poisson4(State*, double lambda);
template <class State, class Distribution> __HIPIFY_NOT_REPRODUCED unsigned curand_discrete(State*, Distribution);
typedef struct curandStateMtgp32 curandStateMtgp32_t;
__HIPIFY_NOT_REPRODUCED unsigned curand(curandStateMtgp32_t*);
#undef __HIPIFY_NOT_REPRODUCED
#endif
