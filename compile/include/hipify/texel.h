// The element types of textures and surfaces: one, two or four numbers of at most 32 bits.
#pragma once

#include "../vector_types.h"

namespace __hipify {
template <class Value> struct texel {
  typedef Value channel;
  static constexpr int channels = sizeof(Value) <= 4 && !__is_class(Value) ? 1 : 0;
};

#define __HIPIFY_TEXEL(Vector, Channel, count)                                                     \
  template <> struct texel<Vector> {                                                               \
    typedef Channel channel;                                                                       \
    static constexpr int channels = sizeof(Channel) <= 4 ? count : 0;                              \
  };
#define __HIPIFY_ROW(name, Channel, ...)                                                           \
  __HIPIFY_TEXEL(name##1, Channel, 1) __HIPIFY_TEXEL(name##2, Channel, 2) __HIPIFY_TEXEL(name##4, Channel, 4)
__HIPIFY_VECTOR_TYPES(__HIPIFY_ROW)
#undef __HIPIFY_ROW
#undef __HIPIFY_TEXEL
} // namespace __hipify
