// Texture and surface objects, on the device library's image functions.
#pragma once

#include "../texel.h"
#include "../traits.h"

namespace __hipify {

typedef float floats2 __attribute__((ext_vector_type(2)));
typedef float floats4 __attribute__((ext_vector_type(4)));
typedef int ints2 __attribute__((ext_vector_type(2)));
typedef int ints4 __attribute__((ext_vector_type(4)));
typedef __attribute__((address_space(4))) unsigned* descriptor;

// The handle points at the image's descriptor, which the sampler's follows. It is an integer in
// CUDA's host API and a pointer in HIP's.
struct image {
  descriptor texels, sampler;
  template <class Handle> __HIPIFY_DEVICE image(Handle handle) : texels((descriptor)(size_t)handle), sampler(texels + 12) {}
};

#if defined(__HIP_NO_IMAGE_SUPPORT)
__HIPIFY_NO_COUNTERPART("this GPU has no texture units; read the memory through a pointer, or build for a target that has them, such as gfx90a or gfx1100")
floats4 texture_access();
#define __HIPIFY_IMAGE(Result, name, ...) __HIPIFY_DEVICE Result image_##name(__VA_ARGS__) { return (Result)texture_access(); }
#else
#define __HIPIFY_IMAGE(Result, name, ...) __device__ Result image_##name(__VA_ARGS__) __asm__("__ockl_image_" #name);
#endif
#define __HIPIFY_SAMPLED(shape, Position)                                                          \
  __HIPIFY_IMAGE(floats4, sample_##shape, descriptor, descriptor, Position)                        \
  __HIPIFY_IMAGE(floats4, sample_lod_##shape, descriptor, descriptor, Position, float)
#define __HIPIFY_SHAPE(shape, Position, Slope, Index)                                              \
  __HIPIFY_SAMPLED(shape, Position)                                                                \
  __HIPIFY_IMAGE(floats4, sample_grad_##shape, descriptor, descriptor, Position, Slope, Slope)     \
  __HIPIFY_IMAGE(floats4, load_##shape, descriptor, Index)                                         \
  __HIPIFY_IMAGE(void, store_##shape, descriptor, Index, floats4)
__HIPIFY_SHAPE(1D, float, float, int)
__HIPIFY_SHAPE(1Da, floats2, float, ints2)
__HIPIFY_SHAPE(2D, floats2, floats2, ints2)
__HIPIFY_SHAPE(2Da, floats4, floats2, ints4)
__HIPIFY_SHAPE(3D, floats4, floats4, ints4)
__HIPIFY_SAMPLED(CM, floats4)
__HIPIFY_SAMPLED(CMa, floats4)
__HIPIFY_IMAGE(floats4, load_1Db, descriptor, int)
__HIPIFY_IMAGE(floats4, gather4r_2D, descriptor, descriptor, floats2)
__HIPIFY_IMAGE(floats4, gather4g_2D, descriptor, descriptor, floats2)
__HIPIFY_IMAGE(floats4, gather4b_2D, descriptor, descriptor, floats2)
__HIPIFY_IMAGE(floats4, gather4a_2D, descriptor, descriptor, floats2)
#undef __HIPIFY_SHAPE
#undef __HIPIFY_SAMPLED
#undef __HIPIFY_IMAGE

// The hardware gives each channel in 32 bits: a float, or an integer widened.
template <class Value> __HIPIFY_DEVICE Value from_channels(floats4 channels) {
  typedef typename texel<Value>::channel Channel;
  static_assert(texel<Value>::channels > 0, "a texel is one, two or four numbers of at most 32 bits");
  Channel parts[texel<Value>::channels];
  for (int i = 0; i < texel<Value>::channels; i++) parts[i] = __is_same(Channel, float) ? Channel(channels[i]) : Channel(to_bits(float(channels[i])));
  return bit_cast<Value>(parts);
}

template <class Value> __HIPIFY_DEVICE floats4 to_channels(Value value) {
  typedef typename texel<Value>::channel Channel;
  Channel parts[texel<Value>::channels];
  __builtin_memcpy(parts, &value, sizeof parts);
  floats4 channels = 0;
  for (int i = 0; i < texel<Value>::channels; i++) channels[i] = __is_same(Channel, float) ? float(parts[i]) : bit_cast<float>(int(parts[i]));
  return channels;
}

} // namespace __hipify

// Defines a read that returns its value and one that stores it through a first argument.
#define __HIPIFY_READ(name, channels, ...)                                                         \
  template <class Value> __HIPIFY_DEVICE Value name(__hipify::image from, __VA_ARGS__) {           \
    using namespace __hipify;                                                                      \
    return from_channels<Value>(channels);                                                         \
  }                                                                                                \
  template <class Value, class Handle, class... Position>                                          \
  __HIPIFY_DEVICE auto name(Value* value, Handle from, Position... position) -> decltype(void(name<Value>(from, position...))) { \
    *value = name<Value>(from, position...);                                                       \
  }
#define __HIPIFY_TEXTURE(name, shape, position, ...)                                               \
  __HIPIFY_READ(name, image_sample_##shape(from.texels, from.sampler, position), __VA_ARGS__)      \
  __HIPIFY_READ(name##Lod, image_sample_lod_##shape(from.texels, from.sampler, position, level), __VA_ARGS__, float level)
#define __HIPIFY_SLOPED(name, shape, position, Slope, Native, ...)                                 \
  __HIPIFY_TEXTURE(name, shape, position, __VA_ARGS__)                                             \
  __HIPIFY_READ(name##Grad, image_sample_grad_##shape(from.texels, from.sampler, position, bit_cast<Native>(along_x), bit_cast<Native>(along_y)), \
                __VA_ARGS__, Slope along_x, Slope along_y)
__HIPIFY_READ(tex1Dfetch, image_load_1Db(from.texels, x), int x)
__HIPIFY_SLOPED(tex1D, 1D, x, float, float, float x)
__HIPIFY_SLOPED(tex1DLayered, 1Da, (floats2{x, float(layer)}), float, float, float x, int layer)
__HIPIFY_SLOPED(tex2D, 2D, (floats2{x, y}), float2, floats2, float x, float y)
__HIPIFY_SLOPED(tex2DLayered, 2Da, (floats4{x, y, float(layer), 0}), float2, floats2, float x, float y, int layer)
__HIPIFY_SLOPED(tex3D, 3D, (floats4{x, y, z, 0}), float4, floats4, float x, float y, float z)
__HIPIFY_TEXTURE(texCubemap, CM, (floats4{x, y, z, 0}), float x, float y, float z)
__HIPIFY_TEXTURE(texCubemapLayered, CMa, (floats4{x, y, z, float(layer)}), float x, float y, float z, int layer)
#define __HIPIFY_GATHER(channel) image_gather4##channel##_2D(from.texels, from.sampler, floats2{x, y})
__HIPIFY_READ(tex2Dgather, channel == 0 ? __HIPIFY_GATHER(r) : channel == 1 ? __HIPIFY_GATHER(g) : channel == 2 ? __HIPIFY_GATHER(b) : __HIPIFY_GATHER(a),
              float x, float y, int channel = 0)

// `x` counts bytes. Outside the surface a read gives zero and a write is dropped, which is also
// what a program that would have trapped there gets. Clamping is not available.
namespace __hipify {
__HIPIFY_NO_COUNTERPART("surfaces on AMD GPUs cannot clamp; clamp the coordinates and pass cudaBoundaryModeZero") void clamped_surface_access();
template <class Value> __HIPIFY_DEVICE int column(int bytes, int boundary) {
  if (boundary == 1) clamped_surface_access();
  return bytes >> __builtin_ctz(sizeof(Value));
}
} // namespace __hipify
#define __HIPIFY_SURFACE(name, shape, index, ...)                                                  \
  __HIPIFY_READ(name##read, (x = column<Value>(x, boundary), image_load_##shape(from.texels, index)), __VA_ARGS__, int boundary = 0) \
  template <class Value> __HIPIFY_DEVICE void name##write(Value value, __hipify::image to, __VA_ARGS__, int boundary = 0) { \
    using namespace __hipify;                                                                      \
    x = column<Value>(x, boundary);                                                                \
    image_store_##shape(to.texels, index, to_channels(value));                                     \
  }
__HIPIFY_SURFACE(surf1D, 1D, x, int x)
__HIPIFY_SURFACE(surf1DLayered, 1Da, (ints2{x, layer}), int x, int layer)
__HIPIFY_SURFACE(surf2D, 2D, (ints2{x, y}), int x, int y)
__HIPIFY_SURFACE(surf2DLayered, 2Da, (ints4{x, y, layer, 0}), int x, int y, int layer)
__HIPIFY_SURFACE(surf3D, 3D, (ints4{x, y, z, 0}), int x, int y, int z)

#undef __HIPIFY_SURFACE
#undef __HIPIFY_GATHER
#undef __HIPIFY_SLOPED
#undef __HIPIFY_TEXTURE
#undef __HIPIFY_READ

#if defined(__CUDACC_RTC__)
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
#endif
