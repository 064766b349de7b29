// Half precision on the host, for any compiler.
#pragma once

#include <cmath>
#include <stdint.h>

namespace hipify {

inline float widened(uint16_t half) {
  const int exponent = half >> 10 & 31, fraction = half & 1023;
  const float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                     : exponent     ? ldexpf(1024 + fraction, exponent - 25)
                                    : ldexpf(fraction, -24);
  return half >> 15 ? -size : size;
}

inline uint16_t narrowed(float value) {
  const float size = fabsf(value);
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (!(size < 65520)) return uint16_t(sign | (size == size ? 0x7c00 : 0x7e00));
  const int exponent = size < ldexpf(1, -14) ? -14 : ilogbf(size);
  return uint16_t(sign | (((exponent + 14) << 10) + (int)nearbyintf(ldexpf(size, 10 - exponent))));
}

} // namespace hipify
