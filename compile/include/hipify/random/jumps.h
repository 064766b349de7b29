// Skipping ahead in a linear generator without tables. Advancing n steps is the polynomial x^n
// in the step, and that can be reduced by the step's characteristic polynomial.
#pragma once

#include "../rounding.h"

namespace __hipify {

__HIPIFY_BOTH void xorshift_step(unsigned (&words)[5]) {
  const unsigned oldest = words[0] ^ words[0] >> 2, newest = words[4];
  for (int i = 0; i < 4; i++) words[i] = words[i + 1];
  words[4] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
}

// Over GF(2), modulo the characteristic polynomial of `xorshift_step`. Bit i is the term x^i.
struct xorshift_polynomial {
  unsigned words[5];

  __HIPIFY_BOTH void times_x() {
    const unsigned characteristic[5] = {0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e};
    const unsigned overflow = 0 - (words[4] >> 31);
    for (int i = 4; i >= 0; i--) words[i] = (words[i] << 1 | (i ? words[i - 1] >> 31 : 0)) ^ (characteristic[i] & overflow);
  }

  // Replaces `value` with the sum of `step` applied i times to it, for each term x^i.
  template <class Step> __HIPIFY_BOTH void apply(unsigned (&value)[5], Step step) const {
    unsigned sum[5] = {};
    for (unsigned terms : words)
      for (int bit = 0; bit < 32; bit++, step(value))
        for (int i = 0; i < 5; i++) sum[i] ^= value[i] & (0 - (terms >> bit & 1));
    for (int i = 0; i < 5; i++) value[i] = sum[i];
  }

  __HIPIFY_BOTH xorshift_polynomial squared() const {
    xorshift_polynomial square = *this;
    apply(square.words, [&](unsigned (&)[5]) { square.times_x(); });
    return square;
  }
};

// Advances `count` steps, or `count` sequences of 2^67 steps.
__host__ __device__ inline void xorshift_jump(unsigned (&words)[5], unsigned long long count, bool sequences) {
  const xorshift_polynomial one_step = {{2}}, one_sequence = {{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}};
  for (xorshift_polynomial jump = sequences ? one_sequence : one_step; count; count /= 2) {
    if (count % 2) jump.apply(words, [](unsigned (&value)[5]) { xorshift_step(value); });
    if (count > 1) jump = jump.squared();
  }
}

// Each term is the three before it times these weights, modulo `Modulus`.
template <unsigned Modulus, unsigned Oldest, unsigned Middle, unsigned Newest> struct recurrence {
  static constexpr unsigned modulus = Modulus;
  struct triple { unsigned terms[3]; };

  static __HIPIFY_BOTH unsigned product(unsigned a, unsigned b, unsigned plus = 0) { return (1ull * a * b + plus) % Modulus; }

  static __HIPIFY_BOTH unsigned step(unsigned (&terms)[3]) {
    const unsigned next = product(Oldest, terms[0], product(Middle, terms[1], product(Newest, terms[2])));
    terms[0] = terms[1], terms[1] = terms[2];
    return terms[2] = next;
  }

  static __HIPIFY_BOTH void times_x(unsigned (&terms)[3]) {
    const unsigned top = terms[2];
    terms[2] = product(top, Newest, terms[1]), terms[1] = product(top, Middle, terms[0]), terms[0] = product(top, Oldest);
  }

  template <class Step> static __HIPIFY_BOTH void apply(triple polynomial, unsigned (&value)[3], Step advance) {
    triple sum = {};
    for (unsigned coefficient : polynomial.terms) {
      for (int i = 0; i < 3; i++) sum.terms[i] = product(coefficient, value[i], sum.terms[i]);
      advance(value);
    }
    for (int i = 0; i < 3; i++) value[i] = sum.terms[i];
  }

  // Advances `count` times 2^`doublings` steps.
  static __host__ __device__ void jump(unsigned (&terms)[3], unsigned long long count, int doublings) {
    for (triple power = {{0, 1, 0}}; count; apply(power, power.terms, [](unsigned (&value)[3]) { times_x(value); })) {
      if (doublings-- > 0) continue;
      if (count % 2) apply(power, terms, [](unsigned (&value)[3]) { step(value); });
      count /= 2;
    }
  }
};

} // namespace __hipify
